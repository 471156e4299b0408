import { join } from "node:path";
import { failed } from "../../agent/ending.ts";
import { userMessage } from "../../model/messages.ts";
import { SessionLog } from "../../session/log.ts";
import { SessionStore } from "../../session/store.ts";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { runWorkflow, type WorkflowOptions, type WorkflowResult } from "./engine.ts";
import type { JournalEntry } from "./journal.ts";

// A run's journal is a session log of its own, with these entries. docs/formats.md describes them.
const START = "ama.workflow.start";
const CALL = "ama.workflow.call";
const END = "ama.workflow.end";

export interface RunSource {
  script: string;
  args?: unknown;
  /** Where the script was read from. */
  file?: string;
}

export const workflowStore = (dataDir: string): SessionStore =>
  new SessionStore(join(dataDir, "workflows"), { noun: "workflow run", listCommand: "ama workflow list --all" });

/** A new journal, or with `resume` an earlier run's. Without a data folder it is kept in memory. */
export function openJournal(dataDir: string | undefined, cwd: string, resume: string | undefined): SessionLog {
  const store = dataDir ? workflowStore(dataDir) : undefined;
  const id = crypto.randomUUID();
  if (resume === undefined) return SessionLog.create({ id, cwd, path: store?.pathFor(cwd, id) });
  if (!store) throw new AmaError(EXIT.session, "There is no folder for workflow runs. Set HOME or AMA_DATA_DIR.");
  const log = SessionLog.open(store.find(resume, cwd), { cwd });
  if (log.header.cwd === cwd) return log;
  log.close();
  throw new AmaError(
    EXIT.session,
    `That run was made in ${log.header.cwd}, and its results are about that folder. Resume it there.`,
  );
}

export const sourceOf = (log: SessionLog): RunSource | undefined => log.state.custom[START] as RunSource | undefined;

/** How the latest attempt ended. Undefined while it runs, and when it was killed. */
export function endingOf(log: SessionLog): WorkflowResult | undefined {
  for (const entry of log.branch()) {
    if (entry.type === "custom" && entry.customType === START) break;
    if (entry.type === "custom" && entry.customType === END) return entry.data as WorkflowResult;
  }
  return undefined;
}

export function* finishedCalls(log: SessionLog): Generator<JournalEntry> {
  for (const entry of log.entries())
    if (entry.type === "custom" && entry.customType === CALL) yield entry.data as JournalEntry;
}

/** Puts the run on disk, so that from here on its id can be resumed. */
export function beginRun(log: SessionLog, source: RunSource): void {
  const name = /\bmeta\s*=\s*\{[^}]*?\bname["']?\s*:\s*["'`]([^"'`\n]+)/.exec(source.script)?.[1];
  log.append({ type: "custom", customType: START, data: source });
  if (!log.state.messages.length)
    log.append({ type: "message", message: userMessage(name ?? source.file ?? "workflow", "workflow") });
}

/** Runs the script that was last begun in a journal, and writes each finished call to it at once. */
export async function runJournalled(
  log: SessionLog,
  options: Omit<WorkflowOptions, "script">,
): Promise<WorkflowResult> {
  const { script = "", args } = sourceOf(log) ?? {};
  const result = await runWorkflow({
    ...options,
    script,
    args,
    resumeFrom: finishedCalls(log),
    onCheckpoint: (data) => log.append({ type: "custom", customType: CALL, data }),
  });
  log.append({ type: "custom", customType: END, data: result });
  try {
    log.ensureSaved();
    return result;
  } catch (error) {
    return { ...result, ...failed("storage", messageOf(error)) };
  }
}
