import { join } from "node:path";
import { type Env, repositoryRoot } from "../system/paths.ts";
import { runGit } from "../system/processes/git.ts";
import type { ProcessRunner } from "../system/processes/process.ts";
import type { GitView } from "./needs.ts";

const TIMEOUT_MS = 3000;

export interface GitFiles {
  /** The files whose content the command prints, as the repository is now. */
  shown: string[];
  /** With `wide`, those that it could print, were they to change. Undefined when git could not say. */
  tracked: string[] | undefined;
}

/** Asks git which files a command would print. What git cannot say in time counts as every tracked file. */
export async function filesInView(
  { folder, listing, objects = [], objectsOnly, pathspecs, untracked }: GitView,
  { processes, env, wide }: { processes: ProcessRunner; env: Env; wide: boolean },
): Promise<GitFiles> {
  const root = repositoryRoot(folder) ?? folder;
  const ask = (args: string[], accept = [0]): Promise<string[] | undefined> =>
    runGit(processes, args, { cwd: folder, env, timeoutMs: TIMEOUT_MS, accept }).then(
      ({ stdout }) => stdout.split(/[\0\n]/).filter(Boolean),
      () => undefined,
    );
  // `git grep` puts the revision before each name.
  const placed = (names: string[]): string[] =>
    [...new Set(names)].map((name) => join(root, listing?.[0] === "grep" ? name.replace(/^.*:/, "") : name));
  const listFiles = (...flags: string[]) => ask(["ls-files", "-z", "--full-name", ...flags, "--", ...pathspecs]);

  const blobs: string[] = [];
  for (const id of objects) blobs.push(...((await ask(["rev-parse", "--quiet", "--verify", `${id}^{blob}`])) ?? []));
  if (objectsOnly && !blobs.length) return { shown: [], tracked: [] };
  const ofBlobs = ["log", "--all", "--name-only", "-z", "--format=", ...blobs.map((id) => `--find-object=${id}`)];
  const listed = blobs.length ? await ask(ofBlobs) : listing && (await ask(listing, [0, 1]));
  const isComplete = listed !== undefined && !blobs.length;
  const tracked = wide || !isComplete ? await listFiles() : [];
  const added = untracked ? await listFiles("--others", "--exclude-standard") : [];
  const shown = [listed, isComplete ? [] : tracked, added].flatMap((names) => names ?? []);
  return { shown: placed(shown), tracked: tracked && placed(tracked) };
}
