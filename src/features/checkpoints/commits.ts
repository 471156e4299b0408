import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { statsAt } from "./store/disk.ts";

export interface Commit {
  id: string;
  subject: string;
}

/** For each repository, how long the log of its HEAD was. Git adds a line there for each commit, on any branch. */
export type Reflogs = Record<string, number>;

const MAKES_COMMIT =
  /^\w+ (\w+) [^\t\n]*\t(?:commit|cherry-pick|revert|am|merge|pull|rebase \((?!start|finish|abort))[^:\n]*: (.*)$/gm;

function reflogOf(repository: string): string {
  const dotGit = join(repository, ".git");
  const linked = statsAt(dotGit)?.isFile() && /^gitdir: (.+)$/m.exec(readFileSync(dotGit, "utf8"))?.[1];
  return join(linked ? resolve(repository, linked) : dotGit, "logs", "HEAD");
}

function lengthOf(repository: string): number {
  try {
    return statsAt(reflogOf(repository))?.size ?? 0;
  } catch {
    return 0;
  }
}

export const reflogsOf = (repositories: string[]): Reflogs =>
  Object.fromEntries(repositories.map((repository) => [repository, lengthOf(repository)]));

export function commitsSince(reflogs: Reflogs, repositories: string[]): Commit[] {
  return repositories.flatMap((repository) => {
    const known = reflogs[repository] ?? 0;
    if (lengthOf(repository) <= known) return [];
    const added = readFileSync(reflogOf(repository)).subarray(known).toString();
    return [...added.matchAll(MAKES_COMMIT)].map(([, id = "", subject = ""]) => ({ id, subject }));
  });
}
