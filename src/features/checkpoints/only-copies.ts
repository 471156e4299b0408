import { basename } from "node:path";
import { isBuildOutput } from "../../system/build-output.ts";
import type { FileHistory, NetChange } from "./net-change.ts";
import { copiesOfGone } from "./sources.ts";
import { stateAt, statsAt } from "./store/disk.ts";
import { type Change, hasContent, isFolder, isLeftOut, leftOutSize, whyLeftOut } from "./store/nodes.ts";
import { blobId, type ObjectStore } from "./store/objects.ts";
import { filesOf, type PathNote } from "./store/trees.ts";

const EMPTY = blobId(new Uint8Array());
const ARCHIVE = /\.(?:tar|t?gz|t?bz2?|t?xz|t?zst|lz4|lzma|br|zip|7z|rar|gpg|age|enc|bundle)$/i;

type Steps = ReadonlyMap<string, Change>;

export interface Origins {
  /** When the command started, by the clock that stamps files. */
  since: number;
  /** Whether the file with this inode was saved beforehand. */
  holds(inode: number): boolean;
  /** Whether it may have moved files from another disk. */
  moves: boolean;
}

/** The files that are older than the command that put them there, and that nothing saved beforehand. */
export function movedIn(changes: Change[], { since, holds, moves }: Origins): string[] {
  const saved = new Set(changes.map(({ before }) => before?.id));
  // Some file systems count in steps of two seconds.
  const isOld = (time: number): boolean => time + (time % 1000 === 0 ? 2000 : 0) < since;
  const arrived = ({ path, before, after }: Change): boolean => {
    const stats = after && !isFolder(after) && !isLeftOut(before) && !saved.has(after.id) ? statsAt(path) : undefined;
    if (!stats || stats.isDirectory() || stats.nlink > 1 || (!before && isLeftOut(after))) return false;
    const { birthtimeMs, mtimeMs, ino } = stats;
    if (birthtimeMs && isOld(birthtimeMs)) return !holds(ino) && (!hasContent(before) || isOld(mtimeMs));
    // It came from another disk, or this one keeps no birth times.
    return (moves || !birthtimeMs) && isOld(mtimeMs) && !holds(ino);
  };
  return changes.filter(arrived).map(({ path }) => path);
}

/** Whether a file may be a copy, or an archive, of what was destroyed and had not been saved. */
function copyOfLost(history: FileHistory): (path: string) => string | undefined {
  const sizes = new Map<number, string>();
  let deleted: string | undefined;
  let wholeFolder: string | undefined;
  for (const { path, before, after } of history.changes) {
    if (!before || !isLeftOut(before) || before.id === after?.id || isBuildOutput(basename(path))) continue;
    const size = leftOutSize(before);
    if (size) sizes.set(size, path);
    if (!after) deleted ??= path;
    if (!after && size === undefined && ["ignored", "too large"].includes(whyLeftOut(before))) wholeFolder ??= path;
  }
  if (!sizes.size && !deleted) return () => undefined;
  return (path) => sizes.get(statsAt(path)?.size ?? 0) ?? (ARCHIVE.test(path) ? deleted : undefined) ?? wholeFolder;
}

/** Content that a command copied and whose original someone else has since replaced: its id, and the original's path. */
function orphanedCopies(store: ObjectStore, history: FileHistory, steps: Steps): Map<string, string> {
  const copies = new Set(history.changes.map(({ path, byCommand }) => byCommand && steps.get(path)?.before?.id));
  const orphans = new Map<string, string>();
  for (const [folder, tree] of Object.entries(history.opening)) {
    for (const { path, id } of filesOf(store, folder, tree)) {
      if (!copies.has(id) || steps.has(path)) continue;
      if (stateAt(path)?.id === id) {
        copies.delete(id);
        orphans.delete(id);
      } else orphans.set(id, path);
    }
  }
  return orphans;
}

/**
 * The steps that would destroy what may be the last copy of something that the session did not make. `wanted` are the
 * changes to take back, and `steps` those that can be.
 */
export function onlyCopies(
  store: ObjectStore,
  history: FileHistory,
  wanted: NetChange[],
  steps: Steps,
  overwrite: boolean,
): PathNote[] {
  const homeless = new Map([
    ...history.movedIn,
    ...(overwrite ? [] : [...history.othersWork, ...orphanedCopies(store, history, steps)]),
  ]);
  for (const { path, before } of wanted) if (before && !steps.has(path)) homeless.set(before.id, path);
  for (const { after } of steps.values()) if (after) homeless.delete(after.id);
  const lostOriginal = copyOfLost(history);
  const changed = new Set(history.changes.map(({ path }) => path));
  const fromOutside = copiesOfGone(overwrite ? [] : history.copyings, (path) => changed.has(path));
  return wanted.flatMap(({ path, byCommand }) => {
    const now = steps.get(path)?.before;
    if (!now || isFolder(now) || now.id === EMPTY || now.id === steps.get(path)?.after?.id) return [];
    const original =
      homeless.get(now.id) ??
      fromOutside.get(path) ??
      fromOutside.get(now.id) ??
      (byCommand ? lostOriginal(path) : undefined);
    return original ? { path, reason: `stays, since it may be the only copy of what ${basename(original)} held` } : [];
  });
}
