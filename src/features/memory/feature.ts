import type { Feature } from "../feature.ts";
import { memory } from "./plugin.ts";
import { memoryFolder, projectStore } from "./project-store.ts";

export const memoryFeature: Feature = {
  perConversation(conversation) {
    const { cwd, dirs, config, overrides } = conversation.settings;
    const home = dirs.data ?? overrides.profile?.sessionDir;
    if (!home || config.memory?.enabled === false) return undefined;
    return memory({
      store: projectStore(memoryFolder(home, cwd), (message) => conversation.session.warnOnce(message)),
    });
  },
};
