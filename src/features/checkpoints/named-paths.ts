import { dirname, join, sep } from "node:path";
import { Pace } from "../../system/pace.ts";
import { isInside } from "../../system/paths.ts";
import { MAX_FILE_BYTES, MIB } from "../../system/snapshot-limits.ts";
import type { Intent } from "./intent.ts";
import type { SnapshotSite } from "./site.ts";
import { stateAt, statsAt } from "./store/disk.ts";
import { ALWAYS_IGNORED } from "./store/ignored.ts";
import { listFolder } from "./store/names.ts";
import { isFolder, isLeftOut, isListed, isSame, leftOut, type PathState } from "./store/nodes.ts";
import type { ObjectStore } from "./store/objects.ts";
import { leftOutOf, readerOf, type Trees } from "./store/trees.ts";

/** What is saved for one command, beyond the snapshots. */
export const BUDGET = { paths: 2000, bytes: 64 * MIB };

/** A folder and all that is in it. Undefined when that is more than `limit` paths, or cannot be read. */
export function walk(top: string, limit: number): string[] | undefined {
  const paths = [top];
  try {
    for (const path of paths) {
      const names = statsAt(path)?.isDirectory() && !path.endsWith(`${sep}.git`) ? listFolder(path) : [];
      if (paths.length + names.length > limit) return undefined;
      for (const name of names) if (!ALWAYS_IGNORED.includes(name)) paths.push(join(path, name));
    }
  } catch {
    return undefined;
  }
  return paths;
}

/**
 * Saves what a call names and the snapshots do not hold, except the paths that are `known` already. Call it inside
 * `store.exclusively`.
 */
export async function saveNamedPaths(
  { store, own, path: workspace }: SnapshotSite,
  { writes, touches, folders }: Pick<Intent, "writes" | "touches" | "folders">,
  trees: Trees,
  known: ReadonlyMap<string, PathState>,
): Promise<Map<string, PathState>> {
  const saved = new Map<string, PathState>();
  for (const file of writes.filter((path) => !known.has(path))) {
    saved.set(file, stateAt(file, store));
    for (let folder = dirname(file); !stateAt(folder); folder = dirname(folder)) saved.set(folder, null);
  }

  const read = readerOf(store, trees);
  const isCovered = (path: string): boolean => read(path) !== undefined && !isLeftOut(read(path) ?? null);
  // A worktree lies in the data folder.
  const isOwn = (path: string): boolean =>
    own.some((folder) => isInside(folder, path) && !(isInside(folder, workspace) && isInside(workspace, path)));
  const room = { ...BUDGET };
  const pace = new Pace();
  const save = (path: string): void => {
    const stats = known.has(path) || saved.has(path) || isCovered(path) ? undefined : statsAt(path);
    if (!stats || isOwn(path) || dirname(path).split(sep).includes(".git")) return;
    const bytes = stats.isFile() && stats.size <= MAX_FILE_BYTES ? stats.size : 0;
    if (path.endsWith(`${sep}.git`)) saved.set(path, leftOut("git's own data"));
    else if (room.paths-- <= 0 || bytes > room.bytes)
      saved.set(path, leftOut("too large", stats.isDirectory() ? undefined : stats));
    else {
      room.bytes -= bytes;
      saved.set(path, stateAt(path, store));
    }
  };
  /** The parts of a path that no snapshot holds. */
  const beyondSnapshots = (path: string): string[] => {
    const state = read(path);
    const tree = trees[path] ?? (state && isFolder(state) && !isListed(state) ? state.id : undefined);
    return tree ? [...leftOutOf(store, path, tree).map((note) => note.path)] : [path];
  };

  for (const top of folders.flatMap(beyondSnapshots)) {
    if (ALWAYS_IGNORED.some((name) => top.endsWith(sep + name))) continue;
    const paths = walk(top, Math.max(room.paths, 1));
    if (!paths && !isCovered(top) && !known.has(top)) saved.set(top, leftOut("too large"));
    for (const path of paths ?? []) {
      save(path);
      if (pace.isDue) await pace.breathe();
    }
  }
  for (const path of touches) {
    if (!statsAt(path)?.isDirectory()) save(path);
    if (pace.isDue) await pace.breathe();
  }
  return saved;
}

/** What is now at a path that held `before`. What was left out and is unchanged is not read. */
export function stateSince(path: string, before: PathState, store?: ObjectStore): PathState {
  const stats = isLeftOut(before) ? statsAt(path) : undefined;
  const standIn = stats && leftOut("too large", stats.isFile() ? stats : undefined);
  const isGit = stats && isSame(before, leftOut("git's own data"));
  return isGit || (standIn && isSame(before, standIn)) ? before : stateAt(path, store);
}
