import { padToWidth, visibleWidth } from "../ansi.ts";
import type { Component } from "../component.ts";
import { plainTheme, type Theme } from "../theme.ts";
import { hang, wrapTextWithAnsi } from "../wrap.ts";

const MIN_VALUE_WIDTH = 12;

/** Labelled values in two columns or, where those do not fit, each value under its label. */
export class KeyValue implements Component {
  entries: readonly (readonly [key: string, value: string])[];
  readonly #theme: Theme;

  constructor(entries: KeyValue["entries"] = [], options: { theme?: Theme } = {}) {
    this.entries = entries;
    this.#theme = options.theme ?? plainTheme;
  }

  render(width: number): string[] {
    const column = this.entries.reduce((widest, [key]) => Math.max(widest, visibleWidth(key)), 0) + 2;
    return this.entries.flatMap(([key, value]) => {
      const label = this.#theme.muted(key);
      if (width - column >= MIN_VALUE_WIDTH)
        return hang(wrapTextWithAnsi(value, width - column), padToWidth(label, column));
      return [...wrapTextWithAnsi(label, width), ...hang(wrapTextWithAnsi(value, width - 2), "  ")];
    });
  }
}
