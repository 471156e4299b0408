import type { OverlongLine } from "../system/line-splitter.ts";
import type { Runtime } from "./runtime.ts";
import type { Overrides } from "./settings.ts";

export const MAX_LINE_CHARS = 32 * 1024 * 1024;

/** What the command line hands to a front end that a program drives: RPC or ACP. */
export interface Wire {
  /** The lines of the input that are not blank. It ends with the input, or with `stopped`. */
  lines: AsyncIterable<string | OverlongLine>;
  send(message: unknown): void;
  /** Aborted by a signal, or when nobody reads the output any more. */
  stopped: AbortSignal;
  /** A runtime under the flags, with no session yet. Whoever asks for it disposes of it. */
  createRuntime(options?: { cwd?: string; overrides?: Overrides }): Promise<Runtime>;
}
