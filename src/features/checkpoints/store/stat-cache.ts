import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { shortHash } from "../../../system/hash.ts";
import type { Pace } from "../../../system/pace.ts";
import type { SnapshotSite } from "../site.ts";
import { hasContent } from "./nodes.ts";

const VERSION = 2;

/** What the last snapshot saw, so that the next reads only what has changed. It can always be thrown away. */
export interface StatCache {
  /** The paths that git was asked about. */
  asked: string[];
  /** For each folder: its path, its tree, and the stamps of what was in it, between slashes. The top comes last. */
  folders: [path: string, tree: string, stamps: string][];
}

const cacheFile = ({ store, path }: SnapshotSite): string => join(store.gitDir, `stat-cache-${shortHash(path)}.json`);
/** Its time is that at which all the objects that the cache names were known to be whole. */
const checkedFile = (workspace: SnapshotSite): string => `${cacheFile(workspace)}.checked`;

async function namesWholeObjects(workspace: SnapshotSite, { folders }: StatCache, pace: Pace): Promise<boolean> {
  const { store } = workspace;
  const markedAt = statSync(checkedFile(workspace), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // A power cut damages a file without changing its times.
  const checkedAt = markedAt > Date.now() - uptime() * 1000 ? markedAt : 0;
  for (const [, tree] of folders) {
    for (const node of store.readTree(tree).values()) {
      if (hasContent(node) && !store.has(node.id, checkedAt)) return false;
      if (pace.isDue) await pace.breathe();
    }
  }
  return true;
}

/** With `check`, a cache that names a damaged object is dropped, so that the snapshot writes that object again. */
export async function readStatCache(workspace: SnapshotSite, check: boolean, pace: Pace): Promise<StatCache> {
  try {
    const cache: StatCache & { version: number } = JSON.parse(readFileSync(cacheFile(workspace), "utf8"));
    const usable = cache.version === VERSION && workspace.store.has(cache.folders.at(-1)?.[1] ?? "");
    if (usable && (!check || (await namesWholeObjects(workspace, cache, pace)))) return cache;
  } catch {
    // There is none yet, or it or one of its trees is damaged.
  }
  return { asked: [], folders: [] };
}

export function writeStatCache(workspace: SnapshotSite, cache: StatCache, checked: boolean): void {
  const file = cacheFile(workspace);
  writeFileSync(`${file}.new`, JSON.stringify({ version: VERSION, ...cache }));
  renameSync(`${file}.new`, file);
  if (checked) writeFileSync(checkedFile(workspace), "\n");
}
