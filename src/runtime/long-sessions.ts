import type { Plugin } from "../agent/plugin.ts";
import { memory } from "../features/memory/plugin.ts";
import { memoryFolder, projectStore } from "../features/memory/project-store.ts";
import { skillFolders } from "../features/skills/folders.ts";
import type { Runtime } from "./runtime.ts";
import type { Setup } from "./setup.ts";

/** A session that is not saved can be rewound only while it is open, and only if someone is there to ask for it. */
export function canBeRewound({ settings, services, store }: Runtime): boolean {
  const isSaved = store !== undefined && settings.overrides.saveSessions !== false;
  return settings.config.checkpoints?.enabled !== false && (isSaved || services.attendant.present);
}

export function projectMemory(runtime: Runtime): Plugin | undefined {
  const { cwd, dirs, config } = runtime.settings;
  if (!dirs.data || config.memory?.enabled === false) return undefined;
  return memory({ store: projectStore(memoryFolder(dirs.data, cwd), (message) => runtime.session.warnOnce(message)) });
}

/** Looked for afresh for each session, so that a new one sees new skills and a change of trust. */
export async function discoveredSkills({ settings }: Runtime, setup: Setup): Promise<Plugin | undefined> {
  const { cwd, env, dirs, config, trusted, overrides } = settings;
  const isDiy = (setup.preset ?? config.tools?.preset) === "diy";
  const folders = skillFolders({ cwd, env, configDir: dirs.config, trusted, skillDirs: overrides.profile?.skillDirs });
  if (!folders && !isDiy) return undefined;
  const [{ discover }, { skills }] = await Promise.all([
    import("../features/skills/discovery.ts"),
    import("../features/skills/plugin.ts"),
  ]);
  const found = discover(folders ?? { skills: [], prompts: [] });
  if (isDiy) found.registry.register((await import("../features/modules/diy.ts")).DIY_SKILL);
  return skills(found);
}
