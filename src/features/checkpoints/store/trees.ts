import { constants } from "node:fs";
import { join, relative, sep } from "node:path";
import { isInside } from "../../../system/paths.ts";
import { type Change, isFolder, isLeftOut, isListed, isSame, type PathState, whyLeftOut } from "./nodes.ts";
import type { ObjectStore, Tree } from "./objects.ts";

export interface PathNote {
  path: string;
  reason: string;
}

/** Each path that differs between two trees. What one of them left out is named, and not entered. */
export function* treeChanges(store: ObjectStore, folder: string, from?: string, to?: string): Generator<Change> {
  if (from === to) return;
  const read = (id: string | undefined): Tree => (id ? store.readTree(id) : new Map());
  const [old, now] = [read(from), read(to)];
  const treeOf = (state: PathState): string | undefined => (isFolder(state) ? state?.id : undefined);
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    const [before = null, after = null] = [old.get(name), now.get(name)];
    if (!isSame(before, after)) yield { path: join(folder, name), before, after };
    if (!isLeftOut(before) && !isLeftOut(after))
      yield* treeChanges(store, join(folder, name), treeOf(before), treeOf(after));
  }
}

/** What a snapshot has at a path, which may be a stand-in. Undefined for a path outside it, or below a stand-in. */
export type Reader = (path: string) => PathState | undefined;

export function treeReader(store: ObjectStore, folder: string, tree: string): Reader {
  const trees = new Map<string, Tree>();
  const read = (id: string): Tree => trees.get(id) ?? (trees.set(id, store.readTree(id)).get(id) as Tree);
  return (path) => {
    if (!isInside(folder, path) || path === folder) return undefined;
    let state: PathState = { mode: constants.S_IFDIR, id: tree };
    for (const name of relative(folder, path).split(sep)) {
      if (isLeftOut(state)) return undefined;
      state = (state && isFolder(state) && read(state.id).get(name)) || null;
    }
    return state;
  };
}

/** A snapshot's tree for each folder that it covers. */
export type Trees = Record<string, string>;

/** Of folders that lie in one another, the innermost speaks for a path. */
export const folderOf = (folders: string[], path: string): string | undefined =>
  folders.filter((folder) => folder !== path && isInside(folder, path)).sort((a, b) => b.length - a.length)[0];

export function readerOf(store: ObjectStore, trees: Trees): Reader {
  const readers = new Map(Object.entries(trees).map(([folder, id]) => [folder, treeReader(store, folder, id)]));
  return (path) => readers.get(folderOf(Object.keys(trees), path) ?? "")?.(path);
}

export function* filesOf(store: ObjectStore, folder: string, tree: string): Generator<{ path: string; id: string }> {
  for (const [name, node] of store.readTree(tree)) {
    if (isFolder(node)) yield* filesOf(store, join(folder, name), node.id);
    else if (!isLeftOut(node)) yield { path: join(folder, name), id: node.id };
  }
}

/** What a tree leaves out. An ignored folder stands for all that is in it. */
export function* leftOutOf(store: ObjectStore, folder: string, tree: string): Generator<PathNote> {
  for (const [name, node] of store.readTree(tree)) {
    if (isLeftOut(node)) yield { path: join(folder, name), reason: whyLeftOut(node) };
    else if (isListed(node)) yield { path: join(folder, name), reason: "ignored" };
    else if (isFolder(node)) yield* leftOutOf(store, join(folder, name), node.id);
  }
}
