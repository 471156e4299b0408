import { truncateToWidth } from "../ansi.ts";
import type { Component } from "../component.ts";
import { wrapTextWithAnsi } from "../wrap.ts";

/** Text that wraps. It is laid out again only when it or the width changes. */
export class Text implements Component {
  #text: string;
  #cache: { width: number; rows: string[] } | undefined;

  constructor(text = "") {
    this.#text = text;
  }

  setText(text: string): void {
    this.#text = text;
    this.invalidate();
  }

  invalidate(): void {
    this.#cache = undefined;
  }

  render(width: number): string[] {
    if (this.#cache?.width !== width) this.#cache = { width, rows: this.#text ? this.layOut(this.#text, width) : [] };
    return this.#cache.rows;
  }

  protected layOut(text: string, width: number): string[] {
    return wrapTextWithAnsi(text, width);
  }
}

/** One row: the first line of a text, cut to fit. */
export class TruncatedText extends Text {
  protected override layOut(text: string, width: number): string[] {
    return [truncateToWidth(text.split(/\r?\n/, 1)[0] ?? "", width)];
  }
}
