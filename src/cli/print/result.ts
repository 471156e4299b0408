import { emptyResult } from "../../protocol/empty-result.ts";
import type { Result } from "../../protocol/shapes.ts";
import type { ErrorKind } from "../../protocol/vocabulary.ts";
import { EXIT } from "../../system/errors.ts";

const KIND_OF_EXIT: Readonly<Record<number, ErrorKind>> = {
  [EXIT.usage]: "usage",
  [EXIT.config]: "config",
  [EXIT.noModel]: "auth",
  [EXIT.session]: "session",
  [EXIT.startStopped]: "hook",
  [EXIT.hostVersion]: "config",
};

/** The object that ends `json` and `stream-json` output. */
export const resultObject = (result: Result): object => ({ type: "result", ...result });

/** The same for a run that never started. */
export function failureResult(error: string, exitCode: number): object {
  if (exitCode >= EXIT.sighup) return resultObject(emptyResult({ stopReason: "aborted", error }));
  return resultObject(emptyResult({ stopReason: "error", error, errorKind: KIND_OF_EXIT[exitCode] ?? "other" }));
}
