import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { repositoryRoot } from "../paths.ts";

const MAX_BYTES = 4096;

function smallFile(path: string): string {
  const stats = statSync(path);
  return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, "utf8").trim() : "";
}

/** The branch that is checked out, or the start of the commit's id. It starts no process, so a screen may ask often. */
export function branchOf(cwd: string): string | undefined {
  const root = repositoryRoot(cwd);
  if (!root) return undefined;
  try {
    const folder = resolve(root, /^gitdir: (.+)/.exec(smallFile(join(root, ".git")))?.[1] ?? ".git");
    const [, branch, commit] = /^(?:ref: refs\/heads\/(.+)|([0-9a-f]{7}))/.exec(smallFile(join(folder, "HEAD"))) ?? [];
    // With reftables, HEAD holds only this stand-in.
    return branch === ".invalid" ? undefined : (branch ?? commit);
  } catch {
    return undefined;
  }
}
