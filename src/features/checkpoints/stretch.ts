import { Pace } from "../../system/pace.ts";
import { type Claim, claimOf, claimsBeside } from "./activity.ts";
import { commitsSince } from "./commits.ts";
import { stateSince } from "./named-paths.ts";
import { movedIn, type Origins } from "./only-copies.ts";
import { authorship } from "./other-sessions.ts";
import { type Closing, type Opening, treesOf } from "./records.ts";
import type { SnapshotSite } from "./site.ts";
import type { Sources } from "./sources.ts";
import { Camera, type Shot } from "./store/camera.ts";
import { stateAt, statsAt } from "./store/disk.ts";
import { type Change, isFolder, isLeftOut, isSame, type PathState } from "./store/nodes.ts";
import { MissingObject } from "./store/object-files.ts";
import type { ObjectStore } from "./store/objects.ts";
import { folderOf, readerOf, treeChanges } from "./store/trees.ts";

const BY_EITHER = "another session was at work too, and may have changed it";

/** A time in which the session was changing files: one call, or several that overlap. In format 1, a whole turn. */
export interface Stretch {
  before: Opening;
  paths: Map<string, PathState>;
}

export interface LoggedStretch extends Stretch {
  after?: Closing;
  sources?: Sources;
  startedAt: number;
  endedAt?: number;
}

/** The difference of a stretch's snapshots, and what it changed beyond them. */
export function changesOf(store: ObjectStore, { before, paths }: Stretch, after: Closing): Change[] {
  const [from, to] = [treesOf(before.workspace, before), treesOf(before.workspace, after)];
  const folders = Object.keys(from).filter((folder) => to[folder]);
  const changes = new Map<string, Change>();
  for (const folder of folders) {
    for (const change of treeChanges(store, folder, from[folder], to[folder]))
      if (folderOf(folders, change.path) === folder) changes.set(change.path, change);
  }
  const [readOld, readNew] = [readerOf(store, from), readerOf(store, to)];
  const isHeld = (state: PathState | undefined): state is PathState => state !== undefined && !isLeftOut(state);
  for (const [path, saved] of paths) {
    const [old, ended] = [readOld(path), after.paths[path]];
    if (isHeld(old) && isHeld(readNew(path))) continue;
    changes.set(path, { path, before: isHeld(old) ? old : saved, after: ended === undefined ? stateAt(path) : ended });
  }
  for (const path of after.foreign ?? []) changes.delete(path);
  return [...changes.values()].filter((change) => !isSame(change.before, change.after));
}

export function lacksSnapshot({ before }: Stretch, after: Closing): boolean {
  const closed = treesOf(before.workspace, after);
  return Object.keys(treesOf(before.workspace, before)).some((folder) => !closed[folder]);
}

interface Circumstances {
  shot?: Shot;
  /** The stretch's own. Without it, other sessions are not known. */
  claim?: Claim;
  /** Absent when no command ran. */
  origins?: Origins;
  /** Why a change may not be the session's, for a reason of the caller's. */
  doubt?(change: Change): string | undefined;
}

/** The record that closes a stretch, and the changes that it then stands for. */
export async function closeStretch(
  workspace: SnapshotSite,
  stretch: Stretch,
  { shot, claim, origins, doubt }: Circumstances,
): Promise<{ closing: Closing; changes: Change[] }> {
  const { store } = workspace;
  const closing: Closing = { step: "after", ...shot?.snapshots, paths: {} };
  const pace = new Pace();
  const readPaths = async (into?: ObjectStore): Promise<void> => {
    for (const [path, before] of stretch.paths) {
      closing.paths[path] = stateSince(path, before, into);
      if (pace.isDue) await pace.breathe();
    }
  };
  // Only /diff needs the new content, so a store that cannot take it must not cost the undo.
  await store.exclusively(() => readPaths(store)).catch(() => readPaths());
  let all: Change[] = [];
  try {
    all = changesOf(store, stretch, closing);
  } catch (error) {
    if (!(error instanceof MissingObject)) throw error;
    closing.gap ??= "a snapshot has expired or is damaged";
  }

  const others = claim?.folders ? claimsBeside(workspace, claim) : [];
  if (others.length && lacksSnapshot(stretch, closing)) closing.crowded = true;
  const authorOf = authorship(workspace, others);
  const changes: Change[] = [];
  const foreign: string[] = [];
  const contested: Record<string, string[]> = {};
  for (const change of all) {
    if (pace.isDue) await pace.breathe();
    const author = claim?.onlyWrites && stretch.paths.has(change.path) ? "ours" : authorOf(change);
    if (author === "theirs") {
      foreign.push(change.path);
      continue;
    }
    changes.push(change);
    const reason = author === "either" ? BY_EITHER : doubt?.(change);
    if (!reason) continue;
    contested[reason] ??= [];
    contested[reason].push(change.path);
  }
  if (foreign.length) closing.foreign = foreign;
  if (Object.keys(contested).length) closing.contested = contested;
  const arrivals = origins ? movedIn(changes, origins) : [];
  const commits = commitsSince(stretch.before.reflogs ?? {}, stretch.before.reflogs ? (shot?.repositories ?? []) : []);
  if (arrivals.length) closing.movedIn = arrivals;
  if (commits.length) closing.commits = commits;
  return { closing, changes };
}

/**
 * Closes a stretch by what is on the disk now: ama was killed in it, or its closing snapshot failed at `endedAt`. What
 * was changed after it ended is not taken for the session's.
 */
export async function closeLate(workspace: SnapshotSite, stretch: LoggedStretch): Promise<Closing> {
  const trees = treesOf(workspace.path, stretch.before);
  const claim = stretch.before.activity ? claimOf(workspace, stretch.before.activity) : undefined;
  const endedAt = stretch.endedAt ?? claim?.endedAt ?? Number.POSITIVE_INFINITY;
  const hasTrees = Object.keys(trees).length > 0;
  const { closing } = await closeStretch(workspace, stretch, {
    shot: hasTrees ? await new Camera(workspace, Object.keys(trees), trees).shoot() : undefined,
    claim,
    origins: hasTrees
      ? { since: stretch.before.stampedAt ?? stretch.startedAt, holds: () => false, moves: false }
      : undefined,
    doubt({ path, after }) {
      if (stretch.after?.crowded) return BY_EITHER;
      const isNewer = !isFolder(after) && (statsAt(path)?.ctimeMs ?? 0) > endedAt;
      return isNewer ? "changed after the agent had stopped" : undefined;
    },
  });
  return { ...closing, late: true };
}
