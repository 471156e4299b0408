import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { PluginSession } from "../../agent/plugin.ts";
import { readingOf } from "../../permissions/needs.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { repositoryRoot } from "../../system/paths.ts";
import { runGit } from "../../system/processes/git.ts";
import { fileDiff } from "../../tools/file-diff.ts";

const MAX_FILES = 1000;
const MAX_NEW_FILE_BYTES = 256 * 1024;
const USUAL_BASES = ["origin/HEAD", "main", "master"];

export interface Changes {
  /** What they are measured from. */
  base: string;
  files: string[];
  diff: string;
  /** Files that the diff has no room for, or cannot be relied on to show. */
  leftOut: string[];
  /** Files that may not be read without asking. */
  withheld: string[];
}

export interface Scope {
  base?: string;
  maxChars: number;
  runsFilters: boolean;
  signal: AbortSignal;
}

/** With the number that each line has in the new file, which a model cannot work out from a hunk's header. */
function numbered(diff: string): string {
  let next: number | undefined;
  const withNumber = (line: string): string => {
    const start = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
    if (start || line.startsWith("diff --git ")) next = start ? Number(start) : undefined;
    else if (next !== undefined && /^[ +]/.test(line)) return `${next++} ${line}`;
    return line;
  };
  return diff.trimEnd().split("\n").map(withNumber).join("\n");
}

/** By its bytes, since an attribute can say anything, and a script runs with a NUL in a comment. */
const isBinary = (text: string): boolean => text.includes("\0") && text.includes("\ufffd");

const withVisibleNuls = (text: string): string => text.replaceAll("\0", "␀");

function asNewFile(cwd: string, name: string): string | undefined {
  const stats = lstatSync(join(cwd, name), { throwIfNoEntry: false });
  if (!stats?.isFile()) return `${name} is new, and is no regular file.`;
  if (stats.size > MAX_NEW_FILE_BYTES) return undefined;
  const text = readFileSync(join(cwd, name), "utf8");
  const diff = isBinary(text) ? `${name} is a new binary file.` : fileDiff(name, "", withVisibleNuls(text));
  return /^@@ [a-z]/m.test(diff) ? undefined : diff;
}

/** The folder's changes since it left `base`, uncommitted and untracked ones included. */
export async function changesToReview(session: PluginSession, scope: Scope): Promise<Changes> {
  const { cwd, services, permissions } = session;
  if (!repositoryRoot(cwd))
    throw new AmaError(EXIT.usage, `${cwd} is not in a git repository, so it has no changes to review.`);
  const options = { cwd, env: services.commandEnv, signal: scope.signal, filters: scope.runsFilters };
  const git = async (args: string[], accept = [0], input?: string): Promise<string> =>
    (await runGit(services.processes, args, { ...options, accept, input })).stdout;
  const commitOf = async (ref: string): Promise<string> =>
    (await git(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`], [0, 1])).trim();
  const forkFrom = async (ref: string): Promise<string> => {
    const commit = await commitOf(ref);
    return commit && (await git(["merge-base", commit, "HEAD"], [0, 1])).trim();
  };
  const names = async (args: string[]): Promise<string[]> => (await git(args)).split("\0").filter(Boolean);
  const changedSince = (commit: string): Promise<string[]> =>
    names(["diff", "--name-only", "-z", "--relative", "--no-renames", commit, "--"]);

  let base = scope.base ?? "HEAD";
  let from = scope.base
    ? await forkFrom(base)
    : (await commitOf(base)) || (await git(["hash-object", "-t", "tree", "--stdin"])).trim();
  if (!from)
    throw new AmaError(
      EXIT.usage,
      `"${base}" is no commit that shares its history with this branch. In a shallow clone, fetch more of it.`,
    );
  const untracked = new Set(await names(["ls-files", "-z", "--others", "--exclude-standard"]));
  let tracked = await changedSince(from);
  for (const usual of scope.base || tracked.length || untracked.size ? [] : USUAL_BASES) {
    const fork = await forkFrom(usual);
    if (!fork) continue;
    [base, from, tracked] = [usual, fork, await changedSince(fork)];
    break;
  }
  const all = [...new Set([...tracked, ...untracked])];
  if (all.length > MAX_FILES)
    throw new AmaError(
      EXIT.usage,
      `${all.length} files have changed, and a review takes ${MAX_FILES}. Give a nearer --base, or run it in a subfolder.`,
    );

  // Git shows such a file as it is stored, which need not look like what is checked out.
  const encodings = await git(["check-attr", "-z", "--stdin", "working-tree-encoding"], [0], tracked.join("\0"));
  const recoded = new Set(
    encodings
      .matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)
      .flatMap(([, name, value]) => (/^un(?:specified|set)$/.test(value ?? "") ? [] : [name])),
  );
  const diffOf = async (name: string): Promise<string | undefined> => {
    if (recoded.has(name)) return undefined;
    const paths = [`:(literal)${name}`, `:(exclude,literal)${name}/`];
    const args = ["--no-color", "--no-prefix", "--relative", "--no-renames", from, "--", ...paths];
    const usual = await git(["diff", ...args]);
    if (!/^Binary files /m.test(usual)) return usual;
    const asText = await git(["diff", "--text", ...args]).catch(() => undefined);
    return asText && (isBinary(asText) ? usual : withVisibleNuls(asText));
  };

  const changes: Changes = { base, files: [], diff: "", leftOut: [], withheld: [] };
  for (const name of all) {
    if ((await permissions.judge(readingOf(join(cwd, name)), { cwd })).verdict !== "allow") {
      changes.withheld.push(name);
      continue;
    }
    const diff = untracked.has(name) ? asNewFile(cwd, name) : await diffOf(name);
    const part = diff && `${numbered(diff)}\n`;
    changes.files.push(name);
    if (part !== undefined && changes.diff.length + part.length <= scope.maxChars) changes.diff += part;
    else changes.leftOut.push(name);
  }
  return changes;
}
