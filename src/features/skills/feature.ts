import type { Feature } from "../feature.ts";
import { skillFolders } from "./folders.ts";

export const skillsFeature: Feature = {
  // Looked for afresh for each session, so that a new one sees new skills and a change of trust.
  async perSession({ settings: { cwd, env, dirs, config, overrides, adopted }, isTrusted }, setup) {
    const folders = skillFolders({
      cwd,
      env,
      configDir: dirs.config,
      trusted: isTrusted(),
      skillDirs: overrides.profile?.skillDirs,
    });
    const isDiy = (setup.preset ?? config.tools?.preset) === "diy";
    const prompts = adopted?.prompts.filter(({ ofProject }) => !ofProject || isTrusted()) ?? [];
    if (!folders && !isDiy && !prompts.length) return undefined;
    const [{ discover }, { skills }] = await Promise.all([import("./discovery.ts"), import("./plugin.ts")]);
    const found = discover(folders ?? { skills: [], prompts: [] });
    if (isDiy) found.registry.register((await import("./diy.ts")).DIY_SKILL);
    if (!prompts.length) return skills(found);
    const { adoptedPrompts, adoptedSkills } = await import("./adopted.ts");
    const ownNames = [...found.templates, ...found.registry.list()].map(({ name }) => name);
    for (const skill of adoptedSkills(prompts)) if (!found.registry.get(skill.name)) found.registry.register(skill);
    const plugins = [skills(found), adoptedPrompts(prompts, (name) => ownNames.includes(name))];
    return {
      name: "skills",
      async attach(api) {
        for (const plugin of plugins) await plugin.attach(api);
      },
    };
  },
};
