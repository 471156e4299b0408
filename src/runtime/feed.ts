import { EventStream } from "../agent/events.ts";
import type { Dispose } from "../agent/tool-registry.ts";
import type { AgentEvent, NumberedEvent } from "../protocol/events.ts";
import type { View } from "../protocol/shapes.ts";
import { EMPTY_VIEW, reduce } from "../protocol/view.ts";

/** Whatever follows these changes nothing in the state, and there are many of them. */
const STREAMED: readonly AgentEvent["type"][] = ["message_update", "tool_execution_update", "subagent_event"];

export interface FeedSource {
  /** Undefined until a session is open. */
  standing(): Pick<Required<View>, "state" | "commands"> | undefined;
  /** What the session that has just been opened held already. */
  history(): Pick<View, "items" | "earlier" | "tasks" | "cards" | "todos">;
  /** A number that no earlier process has given an event of that session. */
  firstSeq(): number;
}

/** A conversation's events as clients get them: numbered, in one order for all, and with a snapshot at any moment. */
export class Feed {
  readonly #source: FeedSource;
  readonly #clients = new EventStream<NumberedEvent>((message) =>
    this.publish({ type: "notification", level: "warn", message }),
  );
  /** A client may send a command from its listener, whose events must not overtake the one that is being delivered. */
  readonly #waiting: (() => void)[] = [];
  #view = EMPTY_VIEW;
  #sessionId = "";
  #seq = 0;
  #isWatched = false;
  #isClosed = false;

  constructor(source: FeedSource) {
    this.#source = source;
  }

  get view(): View {
    return this.#view;
  }

  subscribe(listener: (event: NumberedEvent) => void): Dispose {
    return this.#clients.subscribe(listener);
  }

  /** From the first snapshot on, changes of the state are sent as events too. */
  snapshot(): NumberedEvent<"snapshot"> {
    if (!this.#isWatched) this.#view = { ...this.#view, ...this.#source.standing() };
    this.#isWatched = true;
    return { type: "snapshot", view: this.#view, sessionId: this.#sessionId, seq: this.#seq };
  }

  publish(event: AgentEvent): void {
    this.#inOrder(() => {
      if (event.type === "session_start") return this.#beginSession(event);
      if (!STREAMED.includes(event.type)) this.#sendChanges();
      this.#deliver(event);
    });
  }

  /** For after whatever may have changed the state without an event. */
  refresh(): void {
    this.#inOrder(() => this.#sendChanges());
  }

  /** For after the session has moved to another branch: the transcript is what the log now has. */
  redraw(): void {
    this.#inOrder(() =>
      this.#deliver({
        type: "snapshot",
        view: { ...this.#view, ...this.#source.history(), ...this.#source.standing() },
      }),
    );
  }

  close(): void {
    this.#isClosed = true;
  }

  #inOrder(step: () => void): void {
    if (this.#isClosed) return;
    if (this.#waiting.push(step) > 1) return;
    try {
      for (const each of this.#waiting) each();
    } finally {
      this.#waiting.length = 0;
    }
  }

  #beginSession(event: AgentEvent<"session_start">): void {
    this.#sessionId = event.sessionId;
    this.#seq = Math.max(this.#seq, this.#source.firstSeq() - 1);
    this.#deliver(event);
    const view = { ...this.#view, ...this.#source.history(), ...(this.#isWatched && this.#source.standing()) };
    if (this.#isWatched) this.#deliver({ type: "snapshot", view });
    else this.#view = view;
  }

  #sendChanges(): void {
    const { state, commands } = (this.#isWatched && this.#source.standing()) || {};
    if (state?.sessionId !== this.#sessionId) return;
    const changed = Bun.deepEquals(commands, this.#view.commands) ? undefined : commands;
    if (changed || !Bun.deepEquals(state, this.#view.state))
      this.#deliver({ type: "state_update", state, commands: changed });
  }

  #deliver(event: AgentEvent): void {
    this.#view = reduce(this.#view, event);
    this.#clients.emit({ ...event, sessionId: this.#sessionId, seq: ++this.#seq });
  }
}
