import { existsSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { statIfExists } from "../../system/files.ts";
import { shortHash } from "../../system/hash.ts";
import { ancestors, isInside, repositoryRoot } from "../../system/paths.ts";
import type { ScratchDir } from "../../system/scratch.ts";

/** From the lowest in rank. */
const IGNORE_FILES = [join(".git", "info", "exclude"), ".gitignore", ".ignore", ".rgignore"];

export interface IgnoreRules {
  /** Where ripgrep must run for `flags` to mean what they should: the folder that is searched, or one above it. */
  cwd: string;
  flags: string[];
}

/** The flag that gives ripgrep these patterns. */
export function ignoreFileFlag(patterns: string[], scratch: ScratchDir): string {
  const text = patterns.join("\n");
  const file = join(scratch.path, `${shortHash(text)}.ignore`);
  if (!existsSync(file)) writeFileSync(file, text);
  return `--ignore-file=${file}`;
}

const slashed = (from: string, to: string): string => relative(from, to).replaceAll(sep, "/");

async function filesAbove(folder: string, top: string): Promise<{ owner: string; text: string }[]> {
  const owners = ancestors(folder).filter((owner) => owner !== folder && isInside(top, owner));
  const files = owners.reverse().flatMap((owner) => IGNORE_FILES.map((name) => ({ owner, path: join(owner, name) })));
  const existing = files.filter(({ path }) => statIfExists(path)?.isFile());
  const read = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");
  return Promise.all(existing.map(async ({ owner, path }) => ({ owner, text: await read(path) })));
}

/** An ignore file's patterns as they would be written in a folder further up. */
const movedUp = (text: string, by: string): string =>
  text
    .replace(/^\ufeff/, "")
    .replace(/^(?!#)(!?)(?=[^/\n]*\/\S|\/)\/?/gm, (_, not: string) =>
      by ? `${not}/${by.replace(/[*?[\]{}\\]/g, "\\$&")}/` : `${not}/`,
    );

/**
 * Ignore files above a folder count as far up as its repository or, outside one, the workspace. One that ignores the
 * whole folder does not count, as a home folder's `*` would hide every file that was asked for.
 */
export async function ignoreRules(folder: string, workspace: string, scratch: ScratchDir): Promise<IgnoreRules> {
  const repository = repositoryRoot(folder);
  const top = repository ?? (isInside(workspace, folder) ? workspace : folder);
  const above = await filesAbove(folder, top);
  const ignore = above.length ? (await import("ignore")).default : undefined;
  const counting = above.filter(({ owner, text }) => {
    const rules = ignore?.({ ignorecase: false, allowRelativePaths: true }).add(text);
    return !rules?.ignores(`${slashed(owner, folder)}/any file`);
  });
  if (repository && counting.length === above.length) return { cwd: folder, flags: [] };
  const flags = ["--no-require-git", "--no-ignore-parent"];
  if (!counting.length) return { cwd: folder, flags };
  const patterns = counting.map(({ owner, text }) => movedUp(text, slashed(top, owner)));
  return { cwd: top, flags: [...flags, ignoreFileFlag(patterns, scratch)] };
}
