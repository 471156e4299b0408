import type { UserMessage } from "../model/types.ts";
import { textOf } from "../protocol/content.ts";
import type { Queued } from "../protocol/shapes.ts";
import type { Delivery } from "../protocol/vocabulary.ts";
import type { SessionLog } from "../session/log.ts";
import type { QueuedPrompt } from "../session/standing-schema.ts";

const MAX_QUEUED_PROMPTS = 100;

/** What waits to enter the conversation. A prompt stays queued in the log until it has entered, or is given up. */
export class Inbox {
  readonly #log: SessionLog;
  readonly #notices: UserMessage[] = [];
  readonly #onChange: (queued: Queued) => void;
  #prompts: QueuedPrompt[] = [];
  #noticeWantsAnswer = false;

  constructor(log: SessionLog, onChange: (queued: Queued) => void) {
    this.#log = log;
    this.#onChange = onChange;
  }

  get queued(): Queued {
    const texts = (delivery: Delivery): string[] =>
      this.#waiting(delivery).map(({ message }) => textOf(message.content));
    return { steering: texts("steer"), followUps: texts("follow_up") };
  }

  /** Whether something is waiting that the model should answer. */
  get hasWork(): boolean {
    return this.#noticeWantsAnswer || this.#prompts.length > 0;
  }

  /** Whether a notice is waiting that the model should answer. */
  get hasNews(): boolean {
    return this.#noticeWantsAnswer;
  }

  add(delivery: Delivery, message: UserMessage, sentAs?: string): void {
    if (this.#prompts.length >= MAX_QUEUED_PROMPTS)
      throw new Error(`${MAX_QUEUED_PROMPTS} messages are waiting already.`);
    this.#set([...this.#prompts, this.logged(delivery, message, sentAs)]);
  }

  /** Puts a prompt into the log's queue only. */
  logged(delivery: Delivery, message: UserMessage, sentAs?: string): QueuedPrompt {
    const prompt = { key: crypto.randomUUID(), delivery, message, sentAs };
    this.#log.append({ type: "queued", prompt });
    return prompt;
  }

  /** Takes on what an earlier process left in the log's queue. */
  restore(): void {
    const { queue } = this.#log.state.standing;
    if (queue) this.#set(queue);
  }

  addNotice(message: UserMessage, wantsAnswer: boolean): void {
    this.#notices.push(message);
    this.#noticeWantsAnswer ||= wantsAnswer;
  }

  takeNotices(): UserMessage[] {
    this.#noticeWantsAnswer = false;
    return this.#notices.splice(0);
  }

  /** The steering messages. When the model has nothing else to do, the next follow-up instead. */
  takePrompts(idle: boolean): QueuedPrompt[] {
    const steering = this.#waiting("steer");
    return this.#take(idle && !steering.length && !this.#noticeWantsAnswer ? this.#prompts.slice(0, 1) : steering);
  }

  /** Gives the user's own queued messages back. Those of hosts and features stay. */
  takeBack(): string[] {
    return this.clear(({ origin }) => !origin).map(({ content }) => textOf(content));
  }

  /** Gives up the queued messages, and hands them back. */
  clear(which: (message: UserMessage) => boolean = () => true): UserMessage[] {
    const taken = this.#take(
      [...this.#waiting("steer"), ...this.#waiting("follow_up")].filter(({ message }) => which(message)),
    );
    if (taken.length) this.#log.append({ type: "unqueued", keys: taken.map(({ key }) => key) });
    return taken.map(({ message }) => message);
  }

  #waiting(delivery: Delivery): QueuedPrompt[] {
    return this.#prompts.filter((prompt) => prompt.delivery === delivery);
  }

  #take(taken: QueuedPrompt[]): QueuedPrompt[] {
    if (taken.length) this.#set(this.#prompts.filter((prompt) => !taken.includes(prompt)));
    return taken;
  }

  #set(prompts: QueuedPrompt[]): void {
    this.#prompts = prompts;
    this.#onChange(this.queued);
  }
}
