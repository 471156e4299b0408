export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  config: 3,
  noModel: 4,
  session: 5,
  startStopped: 6,
  approvalNeeded: 7,
  limit: 8,
  hostVersion: 78,
  sighup: 129,
  sigint: 130,
  sigterm: 143,
} as const;

/** A failure that the user can act on. Its message names the cause and the next step. */
export class AmaError extends Error {
  readonly exitCode: number;

  constructor(exitCode: number, message: string) {
    super(message);
    this.name = "AmaError";
    this.exitCode = exitCode;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for an error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

export const STRAY_ERROR_EVENTS = ["uncaughtException", "unhandledRejection"] as const;
