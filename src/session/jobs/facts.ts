import type { JobView } from "../../protocol/jobs.ts";
import { isRecord } from "../../system/records.ts";
import type { RunRecord } from "../entries.ts";
import type { SessionLog } from "../log.ts";

/** What is said of a job in whatever state. */
export function factsOf({ header, state, name }: SessionLog): Omit<JobView, "state" | "requests" | "updatedAt"> {
  const worktree = state.custom["ama.worktree"];
  return {
    sessionId: header.id,
    name,
    title: header.title,
    cwd: header.cwd,
    costUsd: state.spent.costUsd,
    branch: isRecord(worktree) && typeof worktree.branch === "string" ? worktree.branch : undefined,
  };
}

/** A run has failed when `-p` would not exit 0 for it. */
export function endOf({
  stopReason = "completed",
  error,
  unanswered,
}: Partial<Pick<RunRecord, "stopReason" | "error" | "unanswered">>): Pick<JobView, "state" | "error"> {
  if (stopReason === "aborted") return { state: "stopped", error };
  if (stopReason === "completed" && !unanswered) return { state: "done", error };
  return { state: "failed", error: error ?? (unanswered ? "A call needed an approval that nobody gave." : stopReason) };
}
