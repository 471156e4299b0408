import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { statIfExists } from "../../system/files.ts";
import { isInside, realPath } from "../../system/paths.ts";
import { matchesWildcard } from "../../system/wildcard.ts";
import { secretName } from "../secrets.ts";

const MAX_ENTRIES = 50_000;
/** Too large to go through for every command, and not the project's own files. */
const PASSED_OVER = new Set([".git", "node_modules", ".venv"]);

export interface Search {
  /** Whether it reads what a link points to. */
  followsLinks?: boolean;
  skipsHidden?: boolean;
  /** It reads only files whose name fits one of these. */
  names?: string[];
  /** It passes over the files, and the folders, whose name fits one of these. */
  skipsFiles?: string[];
  skipsFolders?: string[];
  /** The names reach another command as arguments, where an odd one could pass for an option or another path. */
  listed?: boolean;
}

const fitsAny = (patterns: string[] | undefined, name: string): boolean =>
  patterns?.some((pattern) => matchesWildcard(pattern, name)) ?? false;

/** Whether a search goes into a folder, or reads a file. */
function reaches(search: Search, entry: Dirent): boolean {
  const { name } = entry;
  if (PASSED_OVER.has(name) || (search.skipsHidden && name.startsWith("."))) return false;
  if (entry.isDirectory()) return !fitsAny(search.skipsFolders, name);
  return !fitsAny(search.skipsFiles, name) && (!search.names || fitsAny(search.names, name));
}

export function isDirectory(path: string): boolean {
  try {
    return statIfExists(path)?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/**
 * What a command that reads all of `root` would reach that has to be judged by itself: guarded files, and the targets
 * of links that lead out. Undefined when that cannot be told.
 */
export function notablePaths(
  root: string,
  search: Search,
  isGuarded?: (path: string) => boolean,
): string[] | undefined {
  const found: string[] = [];
  const pending = [root];
  let seen = 0;
  for (let folder = pending.pop(); folder !== undefined; folder = pending.pop()) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (++seen > MAX_ENTRIES) return undefined;
      if (PASSED_OVER.has(name) || (search.skipsHidden && name.startsWith("."))) continue;
      if (search.listed && /(?:^|\s)(?:-|\.\.$|\.\.\s)|\s$|[\n\\]|['"].*['"]/.test(name)) return undefined;
      const path = join(folder, name);
      if (!reaches(search, entry)) continue;
      if (entry.isDirectory()) pending.push(path);
      else if (isGuarded?.(path)) found.push(path);
      else if (search.followsLinks && entry.isSymbolicLink()) {
        const target = realPath(path);
        if (!isInside(root, target) || isGuarded?.(target)) found.push(target);
      }
    }
  }
  return found;
}

/** The files under `root` that are secrets by their name, the nearest first. A large tree is looked at only in part. */
export function secretFiles(root: string, search: Search): string[] {
  const found: string[] = [];
  const folders = [root];
  let seen = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (!reaches(search, entry)) continue;
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        folders.push(path);
      } else if (!entry.isSymbolicLink()) {
        if (secretName(path)) found.push(path);
      } else if (search.followsLinks && (secretName(path) || secretName(realPath(path)))) found.push(path);
      seen++;
    }
    if (seen > MAX_ENTRIES) break;
  }
  return found;
}
