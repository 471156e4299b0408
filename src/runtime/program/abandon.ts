import { untilAborted } from "../../system/abort.ts";

const ABORT_GRACE_MS = 2000;

/** A program's answer, or undefined when `signal` has been aborted and the answer still does not come. */
export function unlessAbandoned<T>(
  answer: T | Promise<T>,
  signal: AbortSignal | undefined,
): T | Promise<T | undefined> {
  return signal && answer instanceof Promise ? untilAborted(answer, signal, ABORT_GRACE_MS) : answer;
}
