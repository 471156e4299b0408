import type { Feature } from "../feature.ts";
import { skillFolders } from "./folders.ts";

export const skillsFeature: Feature = {
  // Looked for afresh for each session, so that a new one sees new skills and a change of trust.
  async perSession({ settings: { cwd, env, dirs, config, overrides }, isTrusted }, setup) {
    const folders = skillFolders({
      cwd,
      env,
      configDir: dirs.config,
      trusted: isTrusted(),
      skillDirs: overrides.profile?.skillDirs,
    });
    const isDiy = (setup.preset ?? config.tools?.preset) === "diy";
    if (!folders && !isDiy) return undefined;
    const [{ discover }, { skills }] = await Promise.all([import("./discovery.ts"), import("./plugin.ts")]);
    const found = discover(folders ?? { skills: [], prompts: [] });
    if (isDiy) found.registry.register((await import("./diy.ts")).DIY_SKILL);
    return skills(found);
  },
};
