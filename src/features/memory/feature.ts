import { namesTool } from "../../permissions/tool-names.ts";
import type { Feature } from "../feature.ts";
import { memory } from "./plugin.ts";
import { memoryFolder, projectStore } from "./project-store.ts";

export const memoryFeature: Feature = {
  perConversation(conversation) {
    const { cwd, dirs, config, overrides } = conversation.settings;
    const home = dirs.data ?? overrides.profile?.sessionDir;
    // A stranger's prompt would otherwise draw out the user's notes.
    const isWithheld = overrides.lockedDown && !overrides.tools?.some((name) => namesTool(name, "memory"));
    if (!home || isWithheld || config.memory?.enabled === false) return undefined;
    return memory({
      store: projectStore(memoryFolder(home, cwd), (message) => conversation.session.warnOnce(message)),
    });
  },
};
