import { AmaError, EXIT } from "../system/errors.ts";

export const ERROR_CODES = ["parse", "too_large", "unknown_command", "invalid", "busy", "aborted", "failed"] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** A failure that a program can tell by its `code`. A client throws it for each error response. */
export class CodedError extends AmaError {
  readonly code: ErrorCode | "tool_exists";

  constructor(code: CodedError["code"], message: string, exitCode: number = EXIT.failed) {
    super(exitCode, message);
    this.code = code;
  }
}

export const busyError = (): CodedError => new CodedError("busy", "That has to wait until the agent has stopped.");

/** What a server answers while it stops. A client may send the command again to the next one. */
export const STOPPING = "The server is stopping.";
