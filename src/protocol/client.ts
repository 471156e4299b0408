import type { CommandType, Fields } from "./commands.ts";
import { CodedError } from "./errors.ts";
import type { NumberedEvent } from "./events.ts";
import type { Command, Link, ProtocolMessage, Response } from "./messages.ts";
import type { Data } from "./responses.ts";
import type { View } from "./shapes.ts";
import { EMPTY_VIEW, reduce } from "./view.ts";

type Envelope = Pick<Command<"abort">, "sessionId" | "key">;
type Arguments<T extends CommandType> =
  Record<never, never> extends Fields<T>
    ? [fields?: Fields<T> & Envelope, signal?: AbortSignal]
    : [fields: Fields<T> & Envelope, signal?: AbortSignal];

/** One terminal, tab, pipe or program on a conversation. It holds only what it shows. */
export class Client {
  /** Is given the responses to the commands that were relayed. */
  onRelayed: ((response: Response) => void) | undefined;
  /** Is told why, when the conversation has gone by itself. */
  onEnd: ((why: string) => void) | undefined;
  readonly #link: Link;
  readonly #listeners = new Set<(event: NumberedEvent) => void>();
  readonly #unanswered = new Map<unknown, (response: Response) => void>();
  /** Keeps its ids apart from those of relayed commands. */
  readonly #prefix = Math.random().toString(36).slice(2);
  #sent = 0;
  #view: View | undefined;
  #seq = 0;
  #ended: string | undefined;

  constructor(link: Link) {
    this.#link = link;
    link.listen(
      (message) => this.#take(message),
      (why) => {
        this.#end(why);
        this.onEnd?.(why);
      },
    );
  }

  /** Empty until `subscribe` has been requested, and current from then on. */
  get view(): View {
    return this.#view ?? EMPTY_VIEW;
  }

  /** Each listener is called once `view` has taken the event in. */
  listen(listener: (event: NumberedEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Gives the response's data, or throws its error as a CodedError. The signal cancels the command. */
  request<T extends CommandType>(type: T, ...[fields, signal]: Arguments<T>): Promise<Data<T>> {
    if (this.#ended ?? signal?.aborted)
      return Promise.reject(new CodedError("aborted", this.#ended ?? "It was cancelled."));
    const id = `${this.#prefix}-${++this.#sent}`;
    const cancel = (): void => this.tell("cancel", { commandId: id });
    signal?.addEventListener("abort", cancel);
    return new Promise((resolve, reject) => {
      this.#unanswered.set(id, (response) => {
        this.#unanswered.delete(id);
        signal?.removeEventListener("abort", cancel);
        if (response.success) resolve(response.data as Data<T>);
        else reject(new CodedError(response.code, response.error, response.exitCode));
      });
      void this.#link.send({ id, type, ...fields });
    });
  }

  /** A request whose failure changes nothing, such as an answer that another client gave first. */
  tell<T extends CommandType>(type: T, ...rest: Arguments<T>): void {
    this.request(type, ...rest).catch(() => {});
  }

  /** Passes on someone else's command as it is. */
  relay(command: unknown): void | Promise<void> {
    return this.#link.send(command);
  }

  async close(): Promise<void> {
    await this.#link.close();
    this.#end("The connection is closed.");
  }

  #take(message: ProtocolMessage): void {
    if (message.type === "hello") return;
    if (message.type === "response") {
      (this.#unanswered.get(message.id) ?? this.onRelayed)?.(message);
      return;
    }
    // An event that was on its way when the snapshot was made is part of it.
    if (message.seq <= this.#seq && message.type !== "snapshot") return;
    this.#seq = message.seq;
    if (this.#view || message.type === "snapshot") this.#view = reduce(this.view, message);
    for (const listener of this.#listeners) listener(message);
  }

  #end(error: string): void {
    this.#ended ??= error;
    for (const answer of this.#unanswered.values())
      answer({ id: null, type: "response", command: null, success: false, code: "aborted", error });
  }
}
