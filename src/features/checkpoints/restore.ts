import { chmodSync, lstatSync, mkdirSync, rmdirSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../system/errors.ts";
import { overwriteFile, writeFileSafely } from "../../system/files.ts";
import { liesBeyondLink, stateAt } from "./store/disk.ts";
import { onDisk } from "./store/names.ts";
import { type Change, isFile, isFolder, isLink, type Node } from "./store/nodes.ts";
import type { ObjectStore } from "./store/objects.ts";
import type { PathNote } from "./store/trees.ts";

const PERMISSIONS = 0o7777;
const OWNER_MAY_ALL = 0o700;

/** Whether the old one can be turned into the new, without being removed first. */
const changesInPlace = ({ before, after }: Change): boolean =>
  (isFolder(before) && isFolder(after)) || (isFile(before) && isFile(after));

function put(store: ObjectStore, { path: name, before }: Change, node: Node, keepsLinks: boolean): void {
  if (liesBeyondLink(name)) throw new Error("its folder is a link");
  mkdirSync(onDisk(isFolder(node) ? name : dirname(name)), { recursive: true });
  const path = onDisk(name);
  if (isLink(node)) symlinkSync(store.read(node.id), path);
  if (!isFile(node)) return;
  const isThere = before !== null && isFile(before);
  // A new file puts nothing at risk, and syncing each of thousands would take most of the time.
  if (!isThere) writeFileSync(path, store.read(node.id), { flag: "wx", mode: node.mode & PERMISSIONS });
  else if (before.id !== node.id) {
    const content = store.read(node.id);
    if (!(before.mode & 0o200)) chmodSync(path, (before.mode & PERMISSIONS) | 0o200);
    if (typeof path !== "string") writeFileSync(path, content);
    else if (keepsLinks && lstatSync(path).nlink > 1) overwriteFile(path, content);
    else writeFileSafely(path, content, node.mode & PERMISSIONS);
  }
  if (lstatSync(path).mode !== node.mode) chmodSync(path, node.mode & PERMISSIONS);
}

/**
 * Carries out a plan's steps. One that fails stops no other, and is returned. A hard link is split only at the paths
 * that a command changed, since the command may have made it, to a file that is no part of the rewind.
 */
export function restore(store: ObjectStore, steps: Change[], byCommands: Set<string>): PathNote[] {
  const failures = new Map<string, string>();
  const attempt = (path: string, action: () => void): void => {
    try {
      if (!failures.has(path)) action();
    } catch (error) {
      failures.set(path, messageOf(error));
    }
  };
  // A folder gets its mode last, since that may forbid the changes inside it.
  const folderModes = new Map<string, number>();
  for (const folder of new Set(steps.map(({ path }) => dirname(path)))) {
    const state = stateAt(folder);
    if (!state || !isFolder(state) || (state.mode & OWNER_MAY_ALL) === OWNER_MAY_ALL) continue;
    folderModes.set(folder, state.mode);
    attempt(folder, () => chmodSync(onDisk(folder), (state.mode & PERMISSIONS) | OWNER_MAY_ALL));
  }
  for (const step of steps.toReversed()) {
    if (!step.before || changesInPlace(step)) continue;
    attempt(step.path, () => {
      // A damaged copy is found before the file that it should replace is gone.
      if (step.after && !isFolder(step.after)) store.read(step.after.id);
      (isFolder(step.before) ? rmdirSync : unlinkSync)(onDisk(step.path));
      folderModes.delete(step.path);
    });
  }
  for (const step of steps) {
    const { path, after } = step;
    if (after) attempt(path, () => put(store, step, after, !byCommands.has(path)));
    if (after && isFolder(after)) folderModes.set(path, after.mode);
  }
  for (const [folder, mode] of [...folderModes].sort(([a], [b]) => (a < b ? 1 : -1)))
    attempt(folder, () => chmodSync(onDisk(folder), mode & PERMISSIONS));
  return [...failures].map(([path, reason]) => ({ path, reason }));
}
