import type { OverlongLine } from "../system/line-splitter.ts";

/** The standard input and output of a front end that a program drives. */
export interface Wire {
  /** The lines of the input that are not blank. It ends with the input, or with `stopped`. */
  lines: AsyncIterable<string | OverlongLine>;
  send(message: unknown): void;
  /** Aborted by a signal, or when nobody reads the output any more. */
  stopped: AbortSignal;
}
