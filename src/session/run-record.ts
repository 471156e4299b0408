import type { JsonSchema } from "../model/types.ts";
import { isRecord } from "../system/records.ts";
import { duration } from "../system/text.ts";
import type { Entry, RunRecord } from "./entries.ts";
import type { PluginLog } from "./log.ts";

/** How a run ended, for people. */
export function describeEnd({
  stopReason,
  error,
  errorKind,
  unanswered,
  warnings = [],
  durationMs,
}: RunRecord): string {
  const how = [errorKind ? `${stopReason} (${errorKind})` : stopReason, unanswered && "an approval went unanswered"];
  const heading = `run ended after ${duration(durationMs)}: ${how.filter(Boolean).join(", ")}`;
  return [heading, error, ...warnings.map((warning) => `warning: ${warning}`)].filter(Boolean).join("\n");
}

/** Whether the last run has no recorded end: it is going on, or its process died. Older logs never tell. */
export function lastRunIsOpen(log: PluginLog): boolean {
  if (log.state.standing.mode === undefined) return false;
  // A notice may be added between runs.
  const last = log
    .branch()
    .find((entry) => entry.type === "end" || (entry.type === "message" && !("origin" in entry.message)));
  return last?.type === "message";
}

export const ANSWER_SCHEMA_ENTRY = "ama.answer-schema";

/** The schema that an entry sets for the run after it. */
export const schemaIn = (entry: Entry): JsonSchema | undefined =>
  entry.type === "custom" && entry.customType === ANSWER_SCHEMA_ENTRY && isRecord(entry.data) ? entry.data : undefined;

/** What the answer of the last run that has ended was to fit. */
export function lastSchema(log: Pick<PluginLog, "branch">): JsonSchema | undefined {
  let ends = 0;
  for (const entry of log.branch()) {
    if (entry.type === "end" && ends++) break;
    if (ends && schemaIn(entry)) return schemaIn(entry);
  }
  return undefined;
}
