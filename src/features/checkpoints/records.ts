import type { SessionLog } from "../../session/log.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import type { Change, State } from "./nodes.ts";

const CHECKPOINT = "ama.checkpoint";
const FORMAT_VERSION = 1;

/** What checkpoints write to a session's log. The format is in docs/rewind.md. */
export type CheckpointRecord =
  /** A turn is about to change something. There is a `tree`, or a `gap` that says why not. */
  | { step: "before"; workspace: string; tree?: string; gap?: string }
  /** `write` or `edit` is about to change these paths, which a snapshot may not cover. */
  | { step: "paths"; paths: Record<string, State> }
  /** The turn is over. `late` when that was noticed only afterwards. */
  | { step: "after"; tree?: string; gap?: string; paths: Record<string, State>; late?: true }
  | { step: "rewind"; workspace: string; changes: Change[]; conversation: boolean };

export function appendRecord(log: SessionLog, record: CheckpointRecord): void {
  log.append({ type: "custom", customType: CHECKPOINT, data: { version: FORMAT_VERSION, ...record } });
}

/** The records of every branch, oldest first: a conversation branches, but files have only one past. */
export function* recordsOf(log: SessionLog): Generator<CheckpointRecord & { entryId: number }> {
  for (const entry of log.entries()) {
    if (entry.type !== "custom" || entry.customType !== CHECKPOINT) continue;
    const record = entry.data as CheckpointRecord & { version: number };
    if (record.version > FORMAT_VERSION)
      throw new AmaError(EXIT.session, "A newer ama made these checkpoints. Update ama.");
    yield { ...record, entryId: entry.id };
  }
}

/** The folders in which the session has changed files, the latest last. It may have been resumed in another. */
export function workspacesOf(log: SessionLog): string[] {
  const paths = [...recordsOf(log).flatMap((record) => ("workspace" in record ? [record.workspace] : []))];
  return [...new Set(paths.reverse())].reverse();
}
