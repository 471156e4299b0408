import type { AgentEvent } from "../protocol/events.ts";
import type { Card } from "../protocol/shapes.ts";
import { didYouMean } from "../system/suggest.ts";

/** The workspace's cards. Their owners draw none until a front end has opened them, and then keep them current. */
export class Cards {
  readonly #onChange: (event: AgentEvent<"card_update">) => void;
  readonly #cards = new Map<string, Card>();
  readonly #owners = new Set<() => Promise<void>>();
  #opened = false;

  constructor(onChange: (event: AgentEvent<"card_update">) => void) {
    this.#onChange = onChange;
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
    return [...this.#cards.values()].sort((a, b) => a.place - b.place);
  }

  find(id: string): Card {
    const card = this.#cards.get(id.toLowerCase());
    if (!card) throw new Error(`There is no card "${id}" in this workspace.${didYouMean(id, this.#cards.keys())}`);
    return card;
  }

  set(card: Card): void {
    if (Bun.deepEquals(card, this.#cards.get(card.id))) return;
    this.#cards.set(card.id, card);
    this.#onChange({ type: "card_update", cardId: card.id, card });
  }

  remove(id: string): void {
    if (this.#cards.delete(id)) this.#onChange({ type: "card_update", cardId: id });
  }
}
