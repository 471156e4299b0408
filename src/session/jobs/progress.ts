import type { OpenRequest } from "../../protocol/shapes.ts";
import type { RunRecord } from "../entries.ts";
import type { SessionLog } from "../log.ts";

const LEFT_UNFINISHED: RunRecord = { stopReason: "aborted", durationMs: 0 };

/** How the last run on the active branch ended. Older logs do not tell. */
export function lastEnd(log: Pick<SessionLog, "branch">): RunRecord | undefined {
  let wasReopened = false;
  for (const entry of log.branch()) {
    if (entry.type === "end") return entry;
    wasReopened ||= entry.type === "reopened";
    if (entry.type === "message" && !("origin" in entry.message)) return wasReopened ? LEFT_UNFINISHED : undefined;
  }
  return undefined;
}

/** Whether the log shows work that is begun or waiting. An older log, which records no mode, records no end either. */
export function hasWorkLeft(log: Pick<SessionLog, "branch" | "state">): boolean {
  const { running, mode, queue } = log.state.standing;
  if (running) return mode !== undefined || queue !== undefined;
  return queue !== undefined && lastEnd(log)?.stopReason === "completed";
}

/** The open requests that need no process: nothing of their calls has begun, so they can be put again as they are. */
export function lastingRequests({ state }: Pick<SessionLog, "state">): OpenRequest[] {
  return (state.standing.requests ?? []).filter((request) =>
    request.type === "permission_request"
      ? state.unbegun.has(request.context.toolCallId)
      : state.unbegun.has(request.toolCallId ?? ""),
  );
}
