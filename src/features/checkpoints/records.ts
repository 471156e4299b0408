import type { PluginLog } from "../../session/log.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import type { Commit, Reflogs } from "./commits.ts";
import type { Sources } from "./sources.ts";
import type { Change, PathState } from "./store/nodes.ts";
import type { Trees } from "./store/trees.ts";

const CHECKPOINT = "ama.checkpoint";
const FORMAT_VERSION = 2;

/** The snapshots of one moment: the workspace's `tree`, those of the `added` folders, and why any is missing. */
export interface Snapshots {
  tree?: string;
  added?: Trees;
  gap?: string;
}

/** A call is about to change something. One that only writes the files that it names needs no snapshots. */
export interface Opening extends Snapshots {
  step: "before";
  workspace: string;
  /** The id under which other sessions can see it. */
  activity?: string;
  /** When it began, by the clock that stamps files. */
  stampedAt?: number;
  reflogs?: Reflogs;
}

/** The call is over. */
export interface Closing extends Snapshots {
  step: "after";
  paths: Record<string, PathState>;
  /** That was noticed only afterwards. */
  late?: true;
  /** Paths that changed meanwhile, and that are known to be another session's work. */
  foreign?: string[];
  /** Paths that someone else could have changed as well, by the reason. */
  contested?: Record<string, string[]>;
  /** A snapshot failed while another session was at work, so any path may be contested. */
  crowded?: true;
  /** Files that were moved here from where no snapshot reaches. */
  movedIn?: string[];
  commits?: Commit[];
}

/** What checkpoints write to a session's log. The format is in docs/formats.md. */
export type CheckpointRecord =
  | Opening
  /** What these paths held, which the call may change and a snapshot may not cover. */
  | { step: "paths"; paths: Record<string, PathState>; sources?: Sources }
  | Closing
  | { step: "rewind"; workspace: string; changes: Change[]; conversation: boolean };

export const treesOf = (workspace: string, { tree, added }: Snapshots): Trees => ({
  ...added,
  ...(tree && { [workspace]: tree }),
});

/** Whether the active branch ends in a call that was never closed. It reads nothing. */
export function endsUnclosed({ state }: PluginLog): boolean {
  const last = state.custom[CHECKPOINT] as CheckpointRecord | undefined;
  return last?.step === "before" || last?.step === "paths";
}

export function appendRecord(log: PluginLog, record: CheckpointRecord): void {
  log.appendCustom(CHECKPOINT, { version: FORMAT_VERSION, ...record });
}

const SNAPSHOTS = ["tree", "added", "gap"];
const FIELDS = new Map<unknown, { needed: string[]; optional: string[] }>([
  ["before", { needed: ["workspace"], optional: [...SNAPSHOTS, "activity", "stampedAt", "reflogs"] }],
  ["paths", { needed: ["paths"], optional: ["sources"] }],
  [
    "after",
    { needed: ["paths"], optional: [...SNAPSHOTS, "late", "foreign", "contested", "crowded", "movedIn", "commits"] },
  ],
  ["rewind", { needed: ["workspace", "changes", "conversation"], optional: [] }],
]);

/** An unknown field is a known one that was damaged, since a new one comes with a new version. */
function isWhole(data: unknown): data is CheckpointRecord {
  if (!isRecord(data)) return false;
  const fields = FIELDS.get(data.step);
  if (!fields?.needed.every((name) => name in data)) return false;
  const known = ["version", "step", ...fields.needed, ...fields.optional];
  return Object.keys(data).every((name) => known.includes(name));
}

type LoggedRecord = (CheckpointRecord | { step: "damaged" }) & { entryId: number; time: string };

/** The records of every branch, oldest first: a conversation branches, but files have only one past. */
export function* recordsOf(log: PluginLog): Generator<LoggedRecord> {
  for (const entry of log.entries()) {
    if (entry.type !== "custom" || entry.customType !== CHECKPOINT) continue;
    const { data } = entry;
    if (isRecord(data) && Number(data.version) > FORMAT_VERSION)
      throw new AmaError(EXIT.session, "A newer ama made these checkpoints. Update ama.");
    yield { ...(isWhole(data) ? data : { step: "damaged" }), entryId: entry.id, time: entry.time };
  }
}

/** The folders in which the session has changed files, the latest last. It may have been resumed in another. */
export function workspacesOf(log: PluginLog): string[] {
  const paths = [...recordsOf(log).flatMap((record) => ("workspace" in record ? [record.workspace] : []))];
  return [...new Set(paths.reverse())].reverse();
}
