import { join, relative, sep } from "node:path";
import { isInside } from "../../system/paths.ts";
import { type Change, isFolder, isLeftOut, isSame, type State, whyLeftOut } from "./nodes.ts";
import type { ObjectStore, Tree } from "./objects.ts";
import type { Workspace } from "./workspace.ts";

export interface PathNote {
  path: string;
  reason: string;
}

/** Each path that differs between two trees. What one of them left out is named, and not entered. */
export function* treeChanges(store: ObjectStore, folder: string, from?: string, to?: string): Generator<Change> {
  if (from === to) return;
  const read = (id: string | undefined): Tree => (id ? store.readTree(id) : new Map());
  const [old, now] = [read(from), read(to)];
  const treeOf = (state: State): string | undefined => (isFolder(state) ? state?.id : undefined);
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    const [before = null, after = null] = [old.get(name), now.get(name)];
    if (!isSame(before, after)) yield { path: join(folder, name), before, after };
    if (!isLeftOut(before) && !isLeftOut(after))
      yield* treeChanges(store, join(folder, name), treeOf(before), treeOf(after));
  }
}

/** What a snapshot holds at a path. Undefined when the path is beyond what it covers. */
export function lookUp(workspace: Workspace, tree: string | undefined, path: string): State | undefined {
  if (!tree || !isInside(workspace.path, path) || path === workspace.path) return undefined;
  let [state, folder]: [State, string | undefined] = [null, tree];
  for (const name of relative(workspace.path, path).split(sep)) {
    state = (folder && workspace.store.readTree(folder).get(name)) || null;
    if (isLeftOut(state)) return undefined;
    folder = isFolder(state) ? state?.id : undefined;
  }
  return state;
}

export function* leftOutOf(store: ObjectStore, folder: string, tree: string): Generator<PathNote> {
  for (const [name, node] of store.readTree(tree)) {
    if (isLeftOut(node)) yield { path: join(folder, name), reason: whyLeftOut(node) };
    else if (isFolder(node)) yield* leftOutOf(store, join(folder, name), node.id);
  }
}
