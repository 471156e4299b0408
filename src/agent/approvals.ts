import { MAX_TIMER_MS, untilAborted } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import type { EventStream } from "./events.ts";
import type { Preview } from "./tool.ts";

const DEFAULT_TIMEOUT_MS = 600_000;

export const APPROVAL_DECISIONS = ["allow", "allow_session", "always", "deny"] as const;
export type ApprovalDecision = (typeof APPROVAL_DECISIONS)[number];

export interface ApprovalAnswer {
  decision: ApprovalDecision;
  /** For the model, with a denial. */
  note?: string;
}

export interface ApprovalRequest {
  requestId: string;
  toolName: string;
  input: unknown;
  reason: "mode" | "dangerous" | "hook";
  hookReason?: string;
  preview: Preview;
  /** The rules that "always" would save. Without any, it is not offered. */
  rules?: string[];
  context: { depth: number; toolCallId: string; parentToolCallId?: string };
}

/** Answers an approval, or passes it on with undefined. */
export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Promise<ApprovalAnswer | undefined>;

/** Puts approvals to the host and then to the interface, one at a time for the whole tree of agents. */
export class Approvals {
  host: Approver | undefined;
  readonly #interface: Approver;
  readonly #events: EventStream;
  readonly #timeoutMs: number;
  #last: Promise<unknown> = Promise.resolve();

  constructor(events: EventStream, askInterface: Approver, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.#events = events;
    this.#interface = askInterface;
    this.#timeoutMs = Math.min(timeoutMs, MAX_TIMER_MS);
  }

  /** Runs `action` when the approvals before it are over. Undefined when aborted first. */
  inTurn<T>(signal: AbortSignal, action: () => Promise<T>): Promise<T | undefined> {
    const result = this.#last.then(() => (signal.aborted ? undefined : action()));
    this.#last = result.catch(() => {});
    return untilAborted(result, signal);
  }

  /** Undefined when nobody answered: there is no one, the time ran out, or the run was aborted. */
  async ask(request: ApprovalRequest, runSignal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const { requestId, toolName } = request;
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), this.#timeoutMs);
    const signal = AbortSignal.any([runSignal, timeout.signal]);
    this.#events.emit({ type: "tool_approval_requested", requestId, toolName });
    let answer: ApprovalAnswer | undefined;
    try {
      for (const approver of [this.host, this.#interface]) {
        if (approver && !signal.aborted) answer ??= await untilAborted(approver(request, signal), signal);
      }
    } catch (error) {
      answer = { decision: "deny", note: `The approval handler failed: ${messageOf(error)}` };
    }
    clearTimeout(timer);
    this.#events.emit({ type: "tool_approval_resolved", requestId, decision: answer?.decision ?? "deny" });
    return answer;
  }
}
