import type { Conversation } from "../runtime/conversation.ts";
import { EXIT } from "../system/errors.ts";
import { ignoresHangup } from "../system/processes/hangup.ts";

/** How long a clean stop may take, a reader that has stalled included. */
const SHUTDOWN_MS = 10_000;

export interface Interruption {
  /** Set once a signal has come. */
  exitCode?: number;
  /** Aborted at the first signal. */
  readonly signal: AbortSignal;
}

/** Turns the first SIGINT, SIGTERM or SIGHUP into an abort. A second one ends the process at once. */
export function watchSignals(graceMs = 0): Interruption {
  const controller = new AbortController();
  const interruption: Interruption = { signal: controller.signal };
  for (const [name, exitCode] of [
    ["SIGINT", EXIT.sigint],
    ["SIGTERM", EXIT.sigterm],
    ["SIGHUP", EXIT.sighup],
  ] as const) {
    if (name === "SIGHUP" && ignoresHangup()) continue;
    process.on(name, () => {
      // A closing terminal and its shell each send one.
      if (name === "SIGHUP" && controller.signal.aborted) return;
      if (interruption.exitCode !== undefined) process.exit(interruption.exitCode);
      interruption.exitCode = exitCode;
      setTimeout(() => process.exit(exitCode), graceMs + SHUTDOWN_MS).unref();
      controller.abort();
    });
  }
  return interruption;
}

/** Runs `work` with a conversation that a signal aborts, and that is disposed of however the work ends. */
export async function withConversation<T>(
  conversation: Conversation,
  interruption: Interruption,
  work: () => Promise<T>,
): Promise<T> {
  const abort = (): void => conversation.session.run?.end({ stopReason: "aborted" });
  conversation.subscribe((event) => {
    if (event.type !== "agent_start") return;
    if (interruption.signal.aborted) abort();
    else interruption.signal.addEventListener("abort", abort);
  });
  try {
    return await work();
  } finally {
    await conversation.dispose();
  }
}
