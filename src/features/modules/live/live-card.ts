import type { WorkspaceServices } from "../../../agent/services.ts";
import type { Card } from "../../../protocol/shapes.ts";
import { messageOf } from "../../../system/errors.ts";
import { redactData } from "../../../system/text.ts";
import { type CardBody, plainCard } from "../card.ts";

import type { RunRow } from "./run-history.ts";

const ROWS_INTERVAL_MS = 100;

export interface CardSource {
  /** Undefined while the module is not shown. */
  body(): Promise<CardBody> | undefined;
  rows(): RunRow[];
  /** `revision` counts the times that the module's data may have changed. */
  frame(revision: number): Pick<Card, "place" | "tools" | "client">;
}

/** Keeps one module's card current, once the cards have been opened. What it showed stays up while it is drawn again. */
export class LiveCard {
  readonly #id: string;
  readonly #services: WorkspaceServices;
  readonly #source: CardSource;
  #body: CardBody | undefined;
  #drawing: Promise<void> | undefined;
  #stale = false;
  #revision = 0;
  #rowsTimer: Timer | undefined;

  constructor(id: string, services: WorkspaceServices, source: CardSource) {
    this.#id = id;
    this.#services = services;
    this.#source = source;
  }

  /** Resolves when the card is current, or has been drawn once more since this call. */
  async refresh({ keepsAnswers = false } = {}): Promise<void> {
    if (!this.#services.cards.opened) return;
    this.#stale = true;
    // The clock keeps it apart from what an earlier server counted.
    if (!keepsAnswers) this.#revision = Math.max(this.#revision + 1, Date.now());
    await this.#drawing;
    if (this.#stale && !this.#drawing) {
      this.#drawing = this.#draw().finally(() => {
        this.#drawing = undefined;
      });
    }
    await this.#drawing;
  }

  refreshRows(): void {
    if (!this.#body) return;
    this.#rowsTimer ??= setTimeout(() => this.#show(this.#body), ROWS_INTERVAL_MS).unref();
  }

  async #draw(): Promise<void> {
    this.#stale = false;
    const loading = this.#source.body();
    if (loading && !this.#body) this.#show(plainCard(this.#id, { state: "loading" }));
    this.#show(
      await loading?.catch((error: unknown) => plainCard(this.#id, { state: "failed", error: messageOf(error) })),
    );
  }

  #show(body: CardBody | undefined): void {
    const { cards, secrets } = this.#services;
    clearTimeout(this.#rowsTimer);
    this.#rowsTimer = undefined;
    this.#body = body;
    if (body) cards.set(redactData(this.#framed(body), secrets));
    else cards.remove(this.#id);
  }

  #framed(body: CardBody): Card {
    const rows = this.#source.rows();
    const translations = [...(body.translations ?? []), ...rows.flatMap((each) => each.translations)];
    return {
      ...body,
      ...this.#source.frame(this.#revision),
      tasks: rows.map(({ row }) => row),
      translations: translations.length ? translations : undefined,
    };
  }
}
