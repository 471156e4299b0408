// What a locked-down session searches, where the folder's ignore files are a stranger's.

import { posix } from "node:path";
import type { PluginServices } from "../../agent/services.ts";
import { repositoryRoot } from "../../system/paths.ts";
import { runGit } from "../../system/processes/git.ts";
import { type IgnoreRules, ignoreFileFlag } from "./ignore-rules.ts";

/** The usual folders of what is installed or built. */
const GENERATED = ["node_modules", ".venv", "venv", ".tox", "__pycache__", ".next", "target", "dist", "build"];

const OUTERMOST_GENERATED = new RegExp(`^(?:[^/]+/)*?(?:${GENERATED.map((name) => RegExp.escape(name)).join("|")})/`);

export const generatedFolderOf = (path: string): string | undefined => OUTERMOST_GENERATED.exec(path)?.[0];

/** A name may hold any byte, and a pattern that fits too much hides nothing. */
const patternFor = (path: string): string => path.replace(/[^\w./@+-]+/g, "*");

type Services = Pick<PluginServices, "processes" | "scratch" | "env">;

/** Skips only what git does not track in the usual generated folders, and nothing if git cannot say what that is. */
export async function fixedRules(folder: string, services: Services, signal: AbortSignal): Promise<IgnoreRules> {
  const { processes, scratch, env } = services;
  const tracked = repositoryRoot(folder)
    ? await runGit(processes, ["ls-files", "-z", "--recurse-submodules"], { cwd: folder, env, signal }).then(
        ({ stdout }) => stdout.split("\0"),
        () => undefined,
      )
    : [];
  if (!tracked) return { cwd: folder, flags: ["--no-ignore"] };
  const kept = new Set<string>();
  for (let path of tracked)
    for (; generatedFolderOf(path) && !kept.has(path); path = posix.dirname(path)) kept.add(path);
  const rules = [...GENERATED.map((name) => `**/${name}/**`), ...[...kept].map((path) => `!/${patternFor(path)}`)];
  return { cwd: folder, flags: ["--no-ignore", ignoreFileFlag(rules, scratch)] };
}
