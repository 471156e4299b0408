import { textOf } from "../model/messages.ts";
import type { UserMessage } from "../model/types.ts";

const MAX_QUEUED_PROMPTS = 100;

/** What waits to enter the conversation. */
export class Inbox {
  readonly #steering: UserMessage[] = [];
  readonly #followUps: UserMessage[] = [];
  readonly #notices: UserMessage[] = [];
  readonly #onChange: (queued: { steering: string[]; followUps: string[] }) => void;
  #noticeWantsAnswer = false;

  constructor(onChange: (queued: { steering: string[]; followUps: string[] }) => void) {
    this.#onChange = onChange;
  }

  get queued(): { steering: string[]; followUps: string[] } {
    const texts = (messages: UserMessage[]): string[] => messages.map(({ content }) => textOf(content));
    return { steering: texts(this.#steering), followUps: texts(this.#followUps) };
  }

  /** Whether something is waiting that the model should answer. */
  get hasWork(): boolean {
    return this.#noticeWantsAnswer || this.#steering.length + this.#followUps.length > 0;
  }

  /** Whether a notice is waiting that the model should answer. */
  get hasNews(): boolean {
    return this.#noticeWantsAnswer;
  }

  add(queue: "steering" | "followUp", message: UserMessage): void {
    if (this.#steering.length + this.#followUps.length >= MAX_QUEUED_PROMPTS) {
      throw new Error(`${MAX_QUEUED_PROMPTS} messages are waiting already.`);
    }
    (queue === "steering" ? this.#steering : this.#followUps).push(message);
    this.#onChange(this.queued);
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
  takePrompts(idle: boolean): UserMessage[] {
    const followUp = idle && !this.#steering.length && !this.#noticeWantsAnswer;
    const taken = followUp ? this.#followUps.splice(0, 1) : this.#steering.splice(0);
    if (taken.length) this.#onChange(this.queued);
    return taken;
  }

  /** Gives the user's own queued messages back. Those of hosts and features stay. */
  takeBack(): string[] {
    const taken = this.clear();
    for (const message of taken) if (message.origin) this.add("followUp", message);
    return taken.flatMap(({ origin, content }) => (origin ? [] : [textOf(content)]));
  }

  /** Empties both queues, and gives back what they held. */
  clear(): UserMessage[] {
    const taken = [...this.#steering.splice(0), ...this.#followUps.splice(0)];
    if (taken.length) this.#onChange(this.queued);
    return taken;
  }
}
