import type { PluginLog } from "../../session/log.ts";
import type { FileHistory, NetChange } from "./net-change.ts";
import { type CheckpointRecord, type Closing, recordsOf, treesOf } from "./records.ts";
import type { SnapshotSite } from "./site.ts";
import { hasContent, isSame } from "./store/nodes.ts";
import { MissingObject } from "./store/object-files.ts";
import { leftOutOf } from "./store/trees.ts";
import { changesOf, closeLate, type LoggedStretch, lacksSnapshot } from "./stretch.ts";

type Rewound = Extract<CheckpointRecord, { step: "rewind" }>;

export const ENDED_LATE = "A turn did not end cleanly, so its changes were worked out afterwards.";

export const emptyHistory = (): FileHistory => ({
  changes: [],
  movedIn: new Map(),
  othersWork: new Map(),
  copyings: [],
  commits: [],
  opening: {},
  leftOut: [],
  gaps: [],
  isLate: false,
});

function stretchesAfter(
  log: PluginLog,
  entryId: number,
  untilEntryId = Number.POSITIVE_INFINITY,
): (LoggedStretch | Rewound)[] {
  const stretches: (LoggedStretch | Rewound)[] = [];
  let open: LoggedStretch | undefined;
  for (const record of recordsOf(log)) {
    if (record.entryId <= entryId) continue;
    if (record.entryId > untilEntryId && !open) break;
    if (record.step === "rewind") {
      if (record.entryId <= untilEntryId) stretches.push(record);
    } else if (record.step === "before") {
      const tree = record.workspace === open?.before.workspace ? record.tree : undefined;
      if (open) Object.assign(open, { after: { step: "after", tree, paths: {}, late: true } });
      if (record.entryId > untilEntryId) break;
      open = { before: record, paths: new Map(), startedAt: Date.parse(record.time) };
      stretches.push(open);
    } else if (open && record.step === "paths") {
      for (const [path, state] of Object.entries(record.paths)) if (!open.paths.has(path)) open.paths.set(path, state);
      if (record.sources) open.sources = { ...record.sources, ...open.sources };
    } else if (open && record.step === "after") {
      Object.assign(open, { after: record, endedAt: Date.parse(record.time) });
      open = undefined;
    }
  }
  return stretches;
}

/** The record that closes the log's last call, if ama was killed in it. */
export async function closingOfUnfinished(log: PluginLog, workspace: SnapshotSite): Promise<Closing | undefined> {
  const last = stretchesAfter(log, 0).at(-1);
  const isOpen = last && "before" in last && !last.after && last.before.workspace === workspace.path;
  return isOpen ? closeLate(workspace, last) : undefined;
}

/** What the session, and its rewinds, have done to files since an entry of its log, and perhaps only until another. */
export async function fileHistory(
  log: PluginLog,
  workspace: SnapshotSite,
  sinceEntryId: number,
  untilEntryId?: number,
): Promise<FileHistory> {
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

  for (const stretch of stretchesAfter(log, sinceEntryId, untilEntryId)) {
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
      const made = changesOf(workspace.store, stretch, after);
      if (stretch.sources) history.copyings.push({ sources: stretch.sources, made });
      for (const change of made)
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
