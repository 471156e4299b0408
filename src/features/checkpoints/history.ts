import type { SessionLog } from "../../session/log.ts";
import type { Commit } from "./commits.ts";
import { type Change, hasContent, isSame, type State } from "./nodes.ts";
import { MissingObject } from "./objects.ts";
import { type CheckpointRecord, type Closing, recordsOf, treesOf } from "./records.ts";
import { changesOf, closeLate, type LoggedStretch, lacksSnapshot } from "./stretch.ts";
import { leftOutOf, type PathNote, type Trees } from "./trees.ts";
import type { Workspace } from "./workspace.ts";

type Rewound = Extract<CheckpointRecord, { step: "rewind" }>;

/** All that the session did to one path. */
export interface NetChange extends Change {
  /** Someone else changed it between two of the session's changes. */
  interleaved: boolean;
  /** Why it may have been someone else who changed it. */
  contested?: string;
  /** It was given a file from where no snapshot reaches. */
  movedIn?: boolean;
  byCommand?: boolean;
  /** Its `after` was read long after the change, so later changes may be part of it. */
  guessed?: boolean;
  /** What it still holds if the last change was a rewind that did not get to it. */
  ifUnfinished?: State;
}

export interface FileHistory {
  /** Sorted by path. */
  changes: NetChange[];
  /** Content that was moved in, and that others wrote and the session then replaced or moved: its id, and its path. */
  movedIn: Map<string, string>;
  othersWork: Map<string, string>;
  commits: Commit[];
  /** The first snapshots. */
  opening: Trees;
  leftOut: PathNote[];
  /** Where the record is not whole, in words. */
  gaps: string[];
  /** Whether ama was killed in a call, or is still in one. */
  isLate: boolean;
  /** Closes a call that never ended, as it was closed here. */
  closing?: Closing;
}

export const ENDED_LATE = "A turn did not end cleanly, so its changes were worked out afterwards.";

export const emptyHistory = (): FileHistory => ({
  changes: [],
  movedIn: new Map(),
  othersWork: new Map(),
  commits: [],
  opening: {},
  leftOut: [],
  gaps: [],
  isLate: false,
});

function stretchesAfter(log: SessionLog, entryId: number): (LoggedStretch | Rewound)[] {
  const stretches: (LoggedStretch | Rewound)[] = [];
  let open: LoggedStretch | undefined;
  for (const record of recordsOf(log)) {
    if (record.entryId <= entryId) continue;
    if (record.step === "rewind") stretches.push(record);
    else if (record.step === "before") {
      const tree = record.workspace === open?.before.workspace ? record.tree : undefined;
      if (open) Object.assign(open, { after: { step: "after", tree, paths: {}, late: true } });
      open = { before: record, paths: new Map(), startedAt: Date.parse(record.time) };
      stretches.push(open);
    } else if (open && record.step === "paths") {
      for (const [path, state] of Object.entries(record.paths)) if (!open.paths.has(path)) open.paths.set(path, state);
    } else if (open && record.step === "after") {
      Object.assign(open, { after: record, endedAt: Date.parse(record.time) });
      open = undefined;
    }
  }
  return stretches;
}

/** The record that closes the log's last call, if ama was killed in it. */
export async function closingOfUnfinished(log: SessionLog, workspace: Workspace): Promise<Closing | undefined> {
  const last = stretchesAfter(log, 0).at(-1);
  const isOpen = last && "before" in last && !last.after && last.before.workspace === workspace.path;
  return isOpen ? closeLate(workspace, last) : undefined;
}

/** What the session, and its rewinds, have done to files since an entry of its log. */
export async function fileHistory(log: SessionLog, workspace: Workspace, sinceEntryId: number): Promise<FileHistory> {
  const history = emptyHistory();
  const net = new Map<string, NetChange>();
  const gaps = new Set<string>();
  if (recordsOf(log).some(({ step, entryId }) => step === "damaged" && entryId > sinceEntryId))
    gaps.add("The log's record of a call is damaged, so that call's changes may not be covered.");
  const add = (change: Omit<NetChange, "interleaved">): void => {
    const { path, before, after } = change;
    let earlier = net.get(path);
    if (earlier?.guessed && isSame(earlier.before, before)) earlier = undefined;
    const follows = !earlier || isSame(earlier.after, before) || isSame(earlier.ifUnfinished ?? earlier.after, before);
    if (!follows && before && hasContent(before)) history.othersWork.set(before.id, path);
    if (change.contested && after && hasContent(after)) history.othersWork.set(after.id, path);
    if (change.movedIn && after) history.movedIn.set(after.id, path);
    net.set(path, {
      ...change,
      before: earlier ? earlier.before : before,
      interleaved: Boolean(earlier?.interleaved) || !follows,
      contested: earlier?.contested ?? change.contested,
      movedIn: earlier?.movedIn || change.movedIn,
      byCommand: earlier?.byCommand || change.byCommand,
    });
  };

  for (const stretch of stretchesAfter(log, sinceEntryId)) {
    const folder = ("step" in stretch ? stretch : stretch.before).workspace;
    if (folder !== workspace.path) {
      gaps.add(`What the session changed while it worked in ${folder} is covered only from there.`);
      continue;
    }
    if ("step" in stretch) {
      for (const change of stretch.changes) add({ ...change, ifUnfinished: change.before });
      continue;
    }
    const { before, after: logged } = stretch;
    const guessed = !logged || lacksSnapshot(stretch, logged);
    const after = guessed ? await closeLate(workspace, stretch) : logged;
    if (!logged) history.closing = after;
    history.isLate ||= Boolean(after.late);
    history.commits.push(...((logged ?? after).commits ?? []));
    const gap = before.gap ?? after.gap;
    if (gap) gaps.add(`Only the files that calls named are covered, and not all that commands changed: ${gap}.`);
    const trees = Object.entries(treesOf(folder, before));
    const doubts = Object.entries(after.contested ?? {});
    const contested = new Map(doubts.flatMap(([reason, paths]) => paths.map((path) => [path, reason])));
    const movedIn = new Set(after.movedIn);
    const byCommand = trees.length > 0;
    try {
      for (const change of changesOf(workspace.store, stretch, after))
        add({
          ...change,
          contested: contested.get(change.path),
          movedIn: movedIn.has(change.path),
          byCommand,
          guessed,
        });
      for (const [at, tree] of trees.filter(([at]) => !history.opening[at])) {
        history.leftOut = [...history.leftOut, ...leftOutOf(workspace.store, at, tree)];
        history.opening[at] = tree;
      }
    } catch (error) {
      if (!(error instanceof MissingObject)) throw error;
      gaps.add("The snapshots of a turn have expired or are damaged, so its changes are not covered.");
    }
  }
  return { ...history, changes: [...net.values()].sort((a, b) => (a.path < b.path ? -1 : 1)), gaps: [...gaps] };
}
