import type { ErrorKind } from "../agent/ending.ts";
import { publicResult, Run, type RunResult } from "../agent/run.ts";
import { EXIT } from "../system/errors.ts";

const KIND_OF_EXIT: Readonly<Record<number, ErrorKind>> = {
  [EXIT.usage]: "usage",
  [EXIT.config]: "config",
  [EXIT.noModel]: "auth",
  [EXIT.session]: "session",
  [EXIT.startStopped]: "hook",
  [EXIT.hostVersion]: "config",
};

/** The object that ends `json` and `stream-json` output. */
export const resultObject = (result: RunResult): object => ({ type: "result", ...publicResult(result) });

/** The same for a run that never started. */
export function failureResult(error: string, exitCode: number): object {
  const stopReason = exitCode >= EXIT.sighup ? "aborted" : "error";
  const result = new Run().result({ stopReason, error, errorKind: KIND_OF_EXIT[exitCode] }, "", {
    provider: "",
    id: "",
  });
  return resultObject({ ...result, model: "" });
}

export function exitCodeFor({ stopReason, unanswered }: Pick<RunResult, "stopReason" | "unanswered">): number {
  if (stopReason === "error" || stopReason === "truncated" || stopReason === "text-loop-recovery") return EXIT.failed;
  if (stopReason === "max-turns" || stopReason === "budget") return EXIT.limit;
  return unanswered ? EXIT.approvalNeeded : EXIT.ok;
}
