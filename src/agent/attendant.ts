import { untilAborted } from "../system/abort.ts";
import type { ApprovalAnswer, ApprovalRequest } from "./approvals.ts";
import type { EventStream } from "./events.ts";

export interface Question {
  title: string;
  /** Markdown, shown under the title. */
  body?: string;
  options: { value: string; label: string; description?: string }[];
  /** Whether an answer may be typed instead of picked. */
  freeText?: boolean;
  /** What is typed is a key or a password, and must not be shown. */
  secret?: boolean;
  /** The value of the option to start on. */
  current?: string;
}

/** The person or program at the front end. It is asked by event, and answers by command. */
export class Attendant {
  /** Whether anyone can answer. */
  readonly present: boolean;
  readonly #events: EventStream;
  readonly #approvals = new Map<string, (answer: ApprovalAnswer | undefined) => void>();
  readonly #questions = new Map<string, (answer: string | undefined) => void>();
  #gone = false;

  constructor(events: EventStream, present: boolean) {
    this.#events = events;
    this.present = present;
  }

  requestApproval(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const announce = (): void => this.#events.emit({ type: "permission_request", ...request });
    return this.#await(this.#approvals, request.requestId, announce, signal);
  }

  /** The value picked or the text typed. Undefined when it was dismissed, or nobody is there. */
  async ask(question: Question, signal: AbortSignal): Promise<string | undefined> {
    if (!this.present) return undefined;
    const requestId = crypto.randomUUID();
    const announce = (): void => this.#events.emit({ type: "question_request", requestId, ...question });
    const answer = await this.#await(this.#questions, requestId, announce, signal);
    this.#events.emit({ type: "question_resolved", requestId });
    return answer;
  }

  /** Anything but a clear yes is a no. */
  async confirm(question: Pick<Question, "title" | "body">, signal: AbortSignal): Promise<boolean> {
    const options = [
      { value: "yes", label: "Yes" },
      { value: "no", label: "No" },
    ];
    return (await this.ask({ ...question, options, current: "no" }, signal)) === "yes";
  }

  /** False when no such request is waiting. */
  answerApproval(requestId: string, answer: ApprovalAnswer): boolean {
    this.#approvals.get(requestId)?.(answer);
    return this.#approvals.delete(requestId);
  }

  answerQuestion(requestId: string, answer: string | undefined): boolean {
    this.#questions.get(requestId)?.(answer);
    return this.#questions.delete(requestId);
  }

  /** For when the front end's input has ended: what waits now, and whatever comes later, goes unanswered. */
  leave(): void {
    this.#gone = true;
    for (const resolve of [...this.#approvals.values(), ...this.#questions.values()]) resolve(undefined);
  }

  async #await<T>(
    waiting: Map<string, (answer: T | undefined) => void>,
    requestId: string,
    announce: () => void,
    signal: AbortSignal,
  ): Promise<T | undefined> {
    if (!this.present || this.#gone || signal.aborted) return undefined;
    const { promise, resolve } = Promise.withResolvers<T | undefined>();
    waiting.set(requestId, resolve);
    announce();
    try {
      return await untilAborted(promise, signal);
    } finally {
      waiting.delete(requestId);
    }
  }
}
