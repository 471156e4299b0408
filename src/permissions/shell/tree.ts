import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { isInside, realPath } from "../../system/paths.ts";
import { matchesWildcard } from "../../system/wildcard.ts";

const MAX_ENTRIES = 50_000;
/** Too large to go through for every command, and not the project's own files. */
const PASSED_OVER = new Set([".git", "node_modules", ".venv"]);

export interface Search {
  /** Whether it reads what a link points to. */
  followsLinks?: boolean;
  skipsHidden?: boolean;
  /** It reads only files whose name fits one of these. */
  names?: string[];
  /** The names reach another command as arguments, where an odd one could pass for an option or another path. */
  listed?: boolean;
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
      if (entry.isDirectory()) pending.push(path);
      else if (search.names && !search.names.some((pattern) => matchesWildcard(pattern, name))) continue;
      else if (isGuarded?.(path)) found.push(path);
      else if (search.followsLinks && entry.isSymbolicLink()) {
        const target = realPath(path);
        if (!isInside(root, target) || isGuarded?.(target)) found.push(target);
      }
    }
  }
  return found;
}
