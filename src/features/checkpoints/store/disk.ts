import { constants, lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../../system/errors.ts";
import { ancestors } from "../../../system/paths.ts";
import { MAX_FILE_BYTES } from "../../../system/snapshot-limits.ts";
import { onDisk } from "./names.ts";
import { leftOut, type Node, type PathState } from "./nodes.ts";
import { blobId, type ObjectStore } from "./objects.ts";

/** Undefined where nothing can be seen. */
export function statsAt(path: string): Stats | undefined {
  try {
    return lstatSync(onDisk(path), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export const liesBeyondLink = (path: string): boolean =>
  ancestors(dirname(path)).some((folder) => statsAt(folder)?.isSymbolicLink());

export function readNode(path: string, stats: Stats, identify: (content: Uint8Array) => string): Node {
  const isLink = stats.isSymbolicLink();
  let content: Buffer;
  try {
    content = isLink ? readlinkSync(onDisk(path), "buffer") : readFileSync(onDisk(path));
  } catch {
    return leftOut("unreadable", stats);
  }
  return { mode: isLink ? constants.S_IFLNK : stats.mode, id: identify(content) };
}

/** What is at a path now. With `store`, its content is saved there. */
export function stateAt(path: string, store?: ObjectStore): PathState {
  if (liesBeyondLink(path)) return null;
  let stats: Stats;
  try {
    stats = lstatSync(onDisk(path));
  } catch (error) {
    return ["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error) ?? "") ? null : leftOut("unreadable");
  }
  if (stats.isDirectory()) return { mode: stats.mode, id: "" };
  if (!stats.isFile() && !stats.isSymbolicLink()) return leftOut("not a file");
  if (stats.size > MAX_FILE_BYTES) return leftOut("too large", stats);
  return readNode(path, stats, (content) => {
    const id = store ? store.putBlob(content) : blobId(content);
    store?.keep("blob", id);
    return id;
  });
}

/** Undefined for what is no file, is too large or cannot be read. */
export function contentAt(path: string): Buffer | undefined {
  try {
    const stats = statsAt(path);
    return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(onDisk(path)) : undefined;
  } catch {
    return undefined;
  }
}
