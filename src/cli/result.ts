import type { RunResult } from "../agent/run.ts";
import { NO_USAGE } from "../model/usage.ts";
import { EXIT } from "../system/errors.ts";

/** The object that ends `json` and `stream-json` output. */
export function resultObject(result: RunResult): object {
  const { unanswered: _unanswered, warning: _warning, ...shown } = result;
  return { type: "result", ...shown };
}

/** The same for a run that never started. */
export function failureResult(error: string, stopReason: "error" | "aborted" = "error"): object {
  const nothing = {
    sessionId: "",
    model: "",
    text: "",
    turnCount: 0,
    toolCallCount: 0,
    deniedTools: [],
    unanswered: false,
  };
  return resultObject({ ...nothing, stopReason, usage: { ...NO_USAGE, totalTokens: 0 }, error });
}

export function exitCodeFor({ stopReason, unanswered }: Pick<RunResult, "stopReason" | "unanswered">): number {
  if (stopReason === "error" || stopReason === "truncated" || stopReason === "text-loop-recovery") return EXIT.failed;
  if (stopReason === "max-turns" || stopReason === "budget") return EXIT.limit;
  return unanswered ? EXIT.approvalNeeded : EXIT.ok;
}
