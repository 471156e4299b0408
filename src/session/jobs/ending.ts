import { SessionLog } from "../log.ts";
import { hasWorkLeft } from "./progress.ts";

/** Ends, in its log, the run of a session that no process has open. With an error it has failed, and else is stopped. */
export function endUnfinished(file: string, error?: string, warnings: string[] = []): void {
  const log = SessionLog.open(file);
  try {
    if (!hasWorkLeft(log)) return;
    const { queue, requests = [] } = log.state.standing;
    if (queue && !error) log.append({ type: "unqueued", keys: queue.map(({ key }) => key) });
    for (const { requestId } of requests) log.append({ type: "resolved", requestId });
    log.append({
      type: "end",
      ...(error ? { stopReason: "error", error, errorKind: "other" } : { stopReason: "aborted" }),
      ...(warnings.length > 0 && { warnings }),
      durationMs: 0,
    });
    log.ensureSaved();
  } finally {
    log.close();
  }
}
