import pLimit from "p-limit";
import type { ApprovalAnswer, ApprovalRequest } from "../../protocol/shapes.ts";
import { MAX_TIMER_MS, untilAborted } from "../../system/abort.ts";
import type { Attendant } from "../attendant.ts";
import type { EventStream } from "../events.ts";

const DEFAULT_TIMEOUT_MS = 600_000;

/** Answers an approval, or passes it on with undefined. */
export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Promise<ApprovalAnswer | undefined>;

/** Puts approvals to the host and then to the attendant, one at a time for the whole tree of agents. */
export class Approvals {
  host: Approver | undefined;
  readonly #attendant: Attendant;
  readonly #events: EventStream;
  readonly #timeoutMs: number;
  readonly #oneAtATime = pLimit(1);

  constructor(events: EventStream, attendant: Attendant, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.#events = events;
    this.#attendant = attendant;
    this.#timeoutMs = Math.min(timeoutMs, MAX_TIMER_MS);
  }

  /** Runs `action` when the approvals before it are over. Undefined when aborted first. */
  inTurn<T>(signal: AbortSignal, action: () => Promise<T>): Promise<T | undefined> {
    return untilAborted(
      this.#oneAtATime(() => (signal.aborted ? undefined : action())),
      signal,
    );
  }

  /** Undefined when nobody answered: there is no one, the time ran out, or the run was aborted. Rejects when the host does. */
  async ask(request: ApprovalRequest, runSignal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const { requestId, toolName } = request;
    const timeout = new AbortController();
    const timer = setTimeout(
      () => (this.#attendant.attendance === "wait" ? timer.refresh() : timeout.abort()),
      this.#timeoutMs,
    );
    const signal = AbortSignal.any([runSignal, timeout.signal]);
    this.#events.emit({ type: "tool_approval_requested", requestId, toolName });
    let answer: ApprovalAnswer | undefined;
    try {
      if (this.host && !signal.aborted) answer = await untilAborted(this.host(request, signal), signal);
      answer ??= await this.#attendant.requestApproval(request, signal);
      return answer;
    } finally {
      clearTimeout(timer);
      this.#events.emit({ type: "tool_approval_resolved", requestId, decision: answer?.decision ?? "deny" });
    }
  }
}
