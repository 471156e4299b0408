import type { ApprovalAnswer, ApprovalRequest, Question } from "../protocol/shapes.ts";
import type { Attendance } from "../protocol/vocabulary.ts";
import { untilAborted } from "../system/abort.ts";
import { shortHash } from "../system/hash.ts";
import type { EventStream } from "./events.ts";

/** Whoever answers for the user, at any client or at none yet. They are asked by event, and answer by command. */
export class Attendant {
  /** A program that answers questions, in place of any client. */
  host: ((question: Question, signal: AbortSignal) => Promise<string | undefined>) | undefined;
  readonly #events: EventStream;
  readonly #approvals = new Map<string, (answer: ApprovalAnswer | undefined) => void>();
  readonly #questions = new Map<string, (answer: string | undefined) => void>();
  #attendance: Attendance;
  #present: boolean;

  constructor(events: EventStream, attendance: Attendance) {
    this.#events = events;
    this.#attendance = attendance;
    this.#present = attendance !== "deny";
  }

  /** Whether the conversation has had someone to ask. It stays so when they leave, since the tool table must. */
  get present(): boolean {
    return this.#present || this.host !== undefined;
  }

  get attendance(): Attendance {
    return this.#attendance;
  }

  /** With `deny`, what waits now goes unanswered too. */
  set attendance(attendance: Attendance) {
    this.#attendance = attendance;
    if (attendance !== "deny") this.#present = true;
    else for (const resolve of [...this.#approvals.values(), ...this.#questions.values()]) resolve(undefined);
  }

  requestApproval(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const announce = (): void => this.#events.emit({ type: "permission_request", ...request });
    return this.#await(this.#approvals, request.requestId, announce, signal);
  }

  /** The value picked or the text typed. Undefined when it was dismissed, or nobody is there. */
  async ask(question: Question & { requestId?: string }, signal: AbortSignal): Promise<string | undefined> {
    if (this.host) return untilAborted(this.host(question, signal), signal);
    if (!this.present) return undefined;
    // A call's question keeps its id when a later process puts it again.
    const requestId = question.toolCallId
      ? `question-${shortHash(`${question.toolCallId} ${question.title}`)}`
      : (question.requestId ?? crypto.randomUUID());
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

  async #await<T>(
    waiting: Map<string, (answer: T | undefined) => void>,
    requestId: string,
    announce: () => void,
    signal: AbortSignal,
  ): Promise<T | undefined> {
    if (this.#attendance === "deny" || signal.aborted) return undefined;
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
