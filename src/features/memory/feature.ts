import type { Feature } from "../feature.ts";
import { memory } from "./plugin.ts";
import { memoryFolder, projectStore } from "./project-store.ts";

export const memoryFeature: Feature = {
  perConversation(conversation) {
    const { cwd, dirs, config } = conversation.settings;
    if (!dirs.data || config.memory?.enabled === false) return undefined;
    return memory({
      store: projectStore(memoryFolder(dirs.data, cwd), (message) => conversation.session.warnOnce(message)),
    });
  },
};
