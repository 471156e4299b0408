import { AmaError, codeOf, EXIT, messageOf } from "../system/errors.ts";
import { redact } from "../system/text.ts";
import { ERROR_CODES } from "./errors.ts";
import type { CommandId, Response } from "./messages.ts";

/** The response to a command that has failed with `error`. */
export function failureOf(
  { id = null, type }: { id?: CommandId | null; type: string | null },
  error: unknown,
  secrets: Iterable<string> = [],
  wasAborted = false,
): Response {
  const code = ERROR_CODES.find((each) => each === codeOf(error)) ?? (wasAborted ? "aborted" : "failed");
  const exitCode = error instanceof AmaError && error.exitCode !== EXIT.failed ? error.exitCode : undefined;
  return {
    id,
    type: "response",
    command: type,
    success: false,
    error: redact(messageOf(error), secrets),
    code,
    exitCode,
  };
}
