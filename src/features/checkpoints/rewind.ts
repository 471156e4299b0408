import type { PluginLog } from "../../session/log.ts";
import { findTurn } from "../../session/turns.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { displayPath, isInside } from "../../system/paths.ts";
import { Announcements } from "./activity.ts";
import type { Commit } from "./commits.ts";
import { ENDED_LATE, emptyHistory, fileHistory } from "./history.ts";
import type { FileHistory } from "./net-change.ts";
import { appendRecord, recordsOf } from "./records.ts";
import { restore } from "./restore.ts";
import { planRestore } from "./restore-plan.ts";
import type { SnapshotSite } from "./site.ts";
import { stateAt } from "./store/disk.ts";
import { spelledOut } from "./store/names.ts";
import { type Change, isFolder } from "./store/nodes.ts";
import type { PathNote } from "./store/trees.ts";

const MAX_PATHS_TOLD = 30;

export interface RewindTarget {
  log: PluginLog;
  workspace: SnapshotSite;
  /** Moves the conversation. A live session also has to tell its plugins. */
  branchFrom(entryId: number | null, cause: string): void;
}

export interface RewindOptions {
  /** Go back to before this user turn. By default, the last. */
  turn?: number;
  /** Take back the last rewind instead. */
  undo?: boolean;
  /** For a log with no prompts, a workflow run's: take back all that it changed in files. */
  wholeRun?: boolean;
  restore?: "both" | "files" | "conversation";
  /** Also restore files that someone else has changed since. */
  overwrite?: boolean;
  /** Change nothing, and say what would change. */
  dryRun?: boolean;
}

export interface FileAction {
  path: string;
  action: "restore" | "recreate" | "delete" | "chmod";
  folder: boolean;
}

/** Paths are relative to the workspace where they lie inside it. */
export interface RewindResult {
  applied: boolean;
  /** False when something that was there before is not back, or may not be. The lists below say what. */
  complete: boolean;
  /** The turn that was gone back before, and its prompt. Absent for an undo. A workflow run has only its name. */
  turn?: number;
  prompt?: string;
  conversation: boolean;
  files: FileAction[];
  conflicts: PathNote[];
  unrecoverable: PathNote[];
  /** What no snapshot holds, such as ignored folders. */
  leftOut: PathNote[];
  /** Made since then. A rewind leaves git's history as it is. */
  commits: Commit[];
  gaps: string[];
  failed: PathNote[];
}

interface Destination {
  turn?: number;
  prompt?: string;
  /** Undefined when the conversation has nowhere to go. */
  entryId?: number | null;
  history(): Promise<FileHistory>;
}

function beforeTurn({ log, workspace }: RewindTarget, { turn: wanted, wholeRun }: RewindOptions): Destination {
  if (wholeRun) return { prompt: log.header.title ?? "", history: () => fileHistory(log, workspace, 0) };
  const { turn, prompt, entryId, parentId } = findTurn(log, wanted);
  return { turn, prompt, entryId: parentId, history: () => fileHistory(log, workspace, entryId) };
}

function beforeLastRewind({ log, workspace }: RewindTarget): Destination {
  const last = [...recordsOf(log).filter((record) => record.step === "rewind")].at(-1);
  if (last?.step !== "rewind") throw new AmaError(EXIT.usage, "There is no rewind to undo in this session.");
  return {
    entryId: last.conversation ? last.entryId : undefined,
    // Turns since then are taken back too, or the files would match neither conversation.
    history: () => fileHistory(log, workspace, last.entryId - 1),
  };
}

function actionOf({ before, after }: Change): FileAction["action"] {
  if (!before || !after) return after ? "recreate" : "delete";
  return before.id === after.id || (isFolder(before) && isFolder(after)) ? "chmod" : "restore";
}

function tellModel(log: PluginLog, files: FileAction[]): void {
  const paths = files.slice(0, MAX_PATHS_TOLD).map(({ path }) => path);
  const more = files.length > paths.length ? ` and ${files.length - paths.length} more` : "";
  const text = `The user has put these files back to an earlier state: ${paths.join(", ")}${more}.`;
  log.appendNotice(text);
}

/** Takes files, the conversation or both back. What it replaces is saved first, so it can itself be undone. */
export async function rewind(target: RewindTarget, options: RewindOptions = {}): Promise<RewindResult> {
  const { log, workspace } = target;
  const { store } = workspace;
  const { restore: scope = "both", overwrite = false, dryRun = false } = options;
  const { turn, prompt, entryId, history } = options.undo ? beforeLastRewind(target) : beforeTurn(target, options);
  const destination = scope === "files" ? undefined : entryId;
  const past = await history();
  const takenBack = scope === "conversation" ? emptyHistory() : past;
  const plan = planRestore(store, takenBack, overwrite);
  const shown = <T extends { path: string }>(item: T): T => ({
    ...item,
    path: spelledOut(displayPath(workspace.path, item.path)),
  });
  const newlyLeftOut = plan.staying.filter(({ path }) => !past.leftOut.some((note) => isInside(note.path, path)));
  const result: RewindResult = {
    applied: false,
    complete: plan.isComplete && !takenBack.gaps.length,
    turn,
    prompt,
    conversation: destination !== undefined,
    files: plan.steps.map((step) =>
      shown({ path: step.path, action: actionOf(step), folder: isFolder(step.after ?? step.before) }),
    ),
    conflicts: plan.conflicts.map(shown),
    unrecoverable: plan.unrecoverable.map(shown),
    leftOut: [...takenBack.leftOut, ...newlyLeftOut].map(shown),
    commits: past.commits,
    gaps: takenBack.isLate ? [...takenBack.gaps, ENDED_LATE] : takenBack.gaps,
    failed: [],
  };
  if (dryRun || (!result.conversation && !plan.steps.length)) return result;

  const apply = (): PathNote[] => {
    const changes = plan.steps.map((step) => ({ ...step, before: stateAt(step.path, store) }));
    if (past.closing) appendRecord(log, past.closing);
    appendRecord(log, { step: "rewind", workspace: workspace.path, changes, conversation: result.conversation });
    if (!changes.length) return [];
    const activity = new Announcements(workspace, log.header.id);
    try {
      activity.announce({ paths: Object.fromEntries(changes.map(({ path, ...change }) => [path, change])) });
      return restore(store, changes, new Set(past.changes.flatMap(({ path, byCommand }) => (byCommand ? path : []))));
    } finally {
      activity.end();
    }
  };
  const failed = plan.steps.length ? await store.exclusively(apply) : apply();
  if (destination === undefined) tellModel(log, result.files);
  else target.branchFrom(destination, "rewind");
  return { ...result, applied: true, complete: result.complete && !failed.length, failed: failed.map(shown) };
}
