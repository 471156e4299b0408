import { dirname } from "node:path";
import type { Claim } from "./activity.ts";
import type { SnapshotSite } from "./site.ts";
import { type Change, isSame, type PathState } from "./store/nodes.ts";
import { MissingObject } from "./store/object-files.ts";
import { ObjectStore } from "./store/objects.ts";
import { folderOf, readerOf } from "./store/trees.ts";

/** Whether a claim's command could have made a change. Only a path that it is seen to have left alone is safe from it. */
function reachOf({ store }: SnapshotSite, claim: Claim): (change: Change) => boolean {
  const { folders = [], before, after } = claim;
  if (!before) return () => false;
  const theirs = new ObjectStore(dirname(store.gitDir), claim.workspace);
  const [from, to] = [readerOf(theirs, before), readerOf(theirs, after ?? {})];
  return (change) => {
    if (!folderOf(folders, change.path) || (claim.onlyWrites && claim.paths?.[change.path])) return false;
    try {
      const [old, ended] = [from(change.path), to(change.path)];
      return old === undefined || !isSame(old, ended === undefined ? change.after : ended);
    } catch (error) {
      if (error instanceof MissingObject) return true;
      throw error;
    }
  };
}

/** Says whose a change is that happened while a command ran: "theirs" only when others' writes explain all of it. */
export function authorship(workspace: SnapshotSite, claims: Claim[]): (change: Change) => "ours" | "theirs" | "either" {
  const reaches = claims.map((claim) => reachOf(workspace, claim));
  return (change) => {
    if (reaches.some((couldHave) => couldHave(change))) return "either";
    let state: PathState = change.before;
    let written = false;
    for (const { paths, folders, onlyWrites } of claims) {
      const write = paths?.[change.path];
      if (!write || (write.after !== undefined && isSame(write.before, write.after))) continue;
      if ((folders && !onlyWrites) || write.after === undefined || !isSame(state, write.before)) return "either";
      [state, written] = [write.after, true];
    }
    return !written ? "ours" : isSame(state, change.after) ? "theirs" : "either";
  };
}
