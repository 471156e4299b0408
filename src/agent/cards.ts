import { didYouMean } from "../system/suggest.ts";
import type { EventStream } from "./events.ts";
import type { TaskView } from "./tasks.ts";

/** Pressing it calls `tool` with `input`, through the pipeline. */
export interface CardButton {
  id: string;
  label: string;
  tool: string;
  input: unknown;
}

export interface CardTask extends TaskView {
  /** Its latest step or, once it has ended, its outcome. */
  detail?: string;
  /** False when it would go on in spite of a stop, so that none is offered. */
  stoppable: boolean;
}

/** A view as data, which each front end draws in its own way. It is public: docs/modules.md describes it. */
export interface Card {
  id: string;
  title: string;
  state: "loading" | "failed" | "ready";
  text?: string;
  /** With `failed`: what went wrong, and what to do about it. */
  error?: string;
  fix?: string;
  facts: { label: string; value: string }[];
  table?: { columns: string[]; rows: string[][] };
  tasks: CardTask[];
  buttons: CardButton[];
}

/** The workspace's cards. Their owners draw none until a front end has opened them, and then keep them current. */
export class Cards {
  readonly #events: EventStream;
  readonly #cards = new Map<string, Card>();
  readonly #owners = new Set<() => Promise<void>>();
  #opened = false;

  constructor(events: EventStream) {
    this.#events = events;
  }

  get opened(): boolean {
    return this.#opened;
  }

  /** `load` sets the owner's cards afresh, and resolves when none of them is loading. */
  addOwner(load: () => Promise<void>): void {
    this.#owners.add(load);
  }

  async open(): Promise<Card[]> {
    this.#opened = true;
    await Promise.all([...this.#owners].map((load) => load()));
    return this.list();
  }

  list(): Card[] {
    return [...this.#cards.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  find(id: string): Card {
    const card = this.#cards.get(id.toLowerCase());
    if (!card) throw new Error(`There is no card "${id}" in this workspace.${didYouMean(id, this.#cards.keys())}`);
    return card;
  }

  set(card: Card): void {
    if (Bun.deepEquals(card, this.#cards.get(card.id))) return;
    this.#cards.set(card.id, card);
    this.#events.emit({ type: "card_update", cardId: card.id, card });
  }

  remove(id: string): void {
    if (this.#cards.delete(id)) this.#events.emit({ type: "card_update", cardId: id });
  }
}
