import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestors, type Env, homeDir, isInside, repositoryRoot } from "../../system/paths.ts";

export interface Places {
  cwd: string;
  env: Env;
  configDir: string | undefined;
  trusted: boolean;
  /** From a profile. */
  skillDirs?: readonly string[];
}

export interface SkillFolders {
  skills: string[];
  prompts: string[];
}

/** Trusting a project is no reason to trust what another user has put above it, as anyone can in /tmp. */
function isSomeoneElses(skills: string): boolean {
  const owner = existsSync(skills) ? lstatSync(dirname(skills)).uid : 0;
  return owner !== 0 && owner !== process.getuid?.();
}

/** The folders that exist, the most particular first. Undefined when there is none. */
export function skillFolders({ cwd, env, configDir, trusted, skillDirs = [] }: Places): SkillFolders | undefined {
  const home = configDir && homeDir(env);
  const shared = (folder: string): string => join(folder, ".agents", "skills");
  const existing = (folders: (string | false | undefined)[]): string[] =>
    [...new Set(folders)].filter((folder): folder is string => Boolean(folder && existsSync(folder)));
  const project = repositoryRoot(cwd) ?? cwd;
  const above = trusted ? ancestors(cwd).filter((folder) => folder !== home) : [];
  const skills = existing([
    trusted && join(cwd, ".ama", "skills"),
    ...above.map(shared).filter((folder) => isInside(project, folder) || !isSomeoneElses(folder)),
    ...skillDirs,
    configDir && join(configDir, "skills"),
    home && shared(home),
  ]);
  const prompts = existing([trusted && join(cwd, ".ama", "prompts"), configDir && join(configDir, "prompts")]);
  return skills.length || prompts.length ? { skills, prompts } : undefined;
}
