import type { SessionLog } from "../../session/log.ts";
import { messageOf } from "../../system/errors.ts";
import { type Change, isSame, type State } from "./nodes.ts";
import { MissingObject } from "./objects.ts";
import { type CheckpointRecord, recordsOf } from "./records.ts";
import { stateAt, takeSnapshot } from "./snapshot.ts";
import { leftOutOf, lookUp, type PathNote, treeChanges } from "./trees.ts";
import type { Workspace } from "./workspace.ts";

type Step<S> = Extract<CheckpointRecord, { step: S }>;

interface Turn {
  before: Step<"before">;
  paths: Map<string, State>;
  after?: Step<"after">;
}

/** All that the session did to one path. */
export interface NetChange extends Change {
  /** Someone else changed it between two of the session's changes. */
  interleaved: boolean;
  /** What it still holds if the last change was a rewind that did not get to it. */
  ifUnfinished?: State;
}

export interface FileHistory {
  changes: NetChange[];
  leftOut: PathNote[];
  /** Where the record is not whole, in words. */
  gaps: string[];
  /** Closes a turn that never ended, as it was closed here. */
  closing?: Step<"after">;
}

function stretchesAfter(log: SessionLog, entryId: number): (Turn | Step<"rewind">)[] {
  const stretches: (Turn | Step<"rewind">)[] = [];
  let open: Turn | undefined;
  for (const record of recordsOf(log)) {
    if (record.entryId <= entryId) continue;
    if (record.step === "rewind") stretches.push(record);
    else if (record.step === "before") {
      const tree = record.workspace === open?.before.workspace ? record.tree : undefined;
      if (open)
        open.after = {
          step: "after",
          tree,
          gap: tree ? undefined : "a turn has no closing snapshot",
          paths: {},
          late: true,
        };
      open = { before: record, paths: new Map() };
      stretches.push(open);
    } else if (open && record.step === "paths") {
      for (const [path, state] of Object.entries(record.paths)) if (!open.paths.has(path)) open.paths.set(path, state);
    } else if (open && record.step === "after") {
      open.after = record;
      open = undefined;
    }
  }
  return stretches;
}

async function closeNow(workspace: Workspace, { before, paths }: Turn): Promise<Step<"after">> {
  const { store } = workspace;
  const earlier = before.tree === undefined ? undefined : { tree: before.tree, verdicts: new Map() };
  return store.exclusively(async () => {
    const taken = await (earlier ? takeSnapshot(workspace, earlier) : Promise.resolve(undefined)).then(
      (snapshot) => ({ tree: snapshot?.tree }),
      (error: unknown) => ({ gap: `the snapshot failed (${messageOf(error)})` }),
    );
    const states = Object.fromEntries([...paths.keys()].map((path) => [path, stateAt(path, store)]));
    return { step: "after", ...taken, paths: states, late: true };
  });
}

/** The difference of a turn's two snapshots, and what `write` and `edit` changed beyond them. */
function changesOf(workspace: Workspace, { before, paths, after }: Turn): Change[] {
  const [from, to] = [before.tree, after?.tree];
  const changes = new Map<string, Change>();
  for (const change of from && to ? treeChanges(workspace.store, workspace.path, from, to) : [])
    changes.set(change.path, change);
  for (const [path, saved] of paths) {
    const [old, now] = [lookUp(workspace, from, path), lookUp(workspace, to, path)];
    if (old !== undefined && now !== undefined) continue;
    const ended = after?.paths[path];
    changes.set(path, {
      path,
      before: old === undefined ? saved : old,
      after: ended === undefined ? stateAt(path) : ended,
    });
  }
  return [...changes.values()].filter((change) => !isSame(change.before, change.after));
}

/** What the session, and its rewinds, have done to files since an entry of its log. */
export async function fileHistory(log: SessionLog, workspace: Workspace, sinceEntryId: number): Promise<FileHistory> {
  const net = new Map<string, NetChange>();
  const gaps = new Set<string>();
  let leftOut: PathNote[] | undefined;
  let closing: FileHistory["closing"];
  const add = ({ path, before, after }: Change, byRewind: boolean): void => {
    const earlier = net.get(path);
    const follows = !earlier || isSame(earlier.after, before) || isSame(earlier.ifUnfinished ?? earlier.after, before);
    const interleaved = Boolean(earlier?.interleaved) || !follows;
    net.set(path, {
      path,
      before: earlier ? earlier.before : before,
      after,
      interleaved,
      ...(byRewind && { ifUnfinished: before }),
    });
  };

  for (const stretch of stretchesAfter(log, sinceEntryId)) {
    const folder = ("step" in stretch ? stretch : stretch.before).workspace;
    if (folder !== workspace.path) {
      gaps.add(`What the session changed while it worked in ${folder} is covered only from there.`);
      continue;
    }
    if ("step" in stretch) {
      for (const change of stretch.changes) add(change, true);
      continue;
    }
    if (!stretch.after) stretch.after = closing = await closeNow(workspace, stretch);
    const { before, after } = stretch;
    const gap = before.gap ?? after.gap;
    if (gap) gaps.add(`Only write and edit are covered, and not what commands changed: ${gap}.`);
    if (after.late) gaps.add("A turn did not end cleanly, so what you changed after it counts as the agent's.");
    try {
      for (const change of changesOf(workspace, stretch)) add(change, false);
      if (before.tree) leftOut ??= [...leftOutOf(workspace.store, workspace.path, before.tree)];
    } catch (error) {
      if (!(error instanceof MissingObject)) throw error;
      gaps.add("The snapshots of a turn have expired or are damaged, so its changes are not covered.");
    }
  }
  const changes = [...net.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  return { changes, leftOut: leftOut ?? [], gaps: [...gaps], closing };
}
