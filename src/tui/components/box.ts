import { padToWidth, truncateToWidth, visibleWidth } from "../ansi.ts";
import type { Component } from "../component.ts";
import { plainTheme, type Theme } from "../theme.ts";
import { Container } from "./container.ts";

export interface BoxOptions {
  title?: string;
  /** Default true. */
  border?: boolean;
  /** Columns on each side of the content. Default 1. */
  padding?: number;
  theme?: Theme;
}

/** Its children in a frame. Where there is no room for the frame, it is left out. */
export class Box extends Container {
  readonly #options: BoxOptions;

  constructor(children: Component[] = [], options: BoxOptions = {}) {
    super(children);
    this.#options = options;
  }

  override render(width: number): string[] {
    const { title, border = true, padding = 1, theme = plainTheme } = this.#options;
    const inner = width - 2 * (padding + Number(border));
    if (inner < 2) return super.render(width);
    const [gap, side] = [" ".repeat(padding), border ? theme.border("│") : ""];
    const rows = super
      .render(inner)
      .map((row) => side + gap + padToWidth(truncateToWidth(row, inner), inner) + gap + side);
    if (!border) return rows;
    const heading = title && width > 6 ? ` ${theme.bold(truncateToWidth(title, width - 5))} ` : "";
    const top = theme.border("╭─") + heading + theme.border(`${"─".repeat(width - 3 - visibleWidth(heading))}╮`);
    return [top, ...rows, theme.border(`╰${"─".repeat(width - 2)}╯`)];
  }
}
