import { truncateToWidth } from "../ansi.ts";
import type { Component } from "../component.ts";
import { plainTheme, type Theme } from "../theme.ts";

export const METER_FULL = "▰";
export const METER_EMPTY = "▱";

export interface MeterOptions {
  label?: string;
  /** Default 10. */
  cells?: number;
  theme?: Theme;
}

/** How full something is, from 0 to 1. It takes the warning colour at 70% and the error colour at 90%. */
export class Meter implements Component {
  value: number;
  readonly #options: MeterOptions;

  constructor(value = 0, options: MeterOptions = {}) {
    this.value = value;
    this.#options = options;
  }

  render(width: number): string[] {
    const { label, cells = 10, theme = plainTheme } = this.#options;
    const share = Math.max(0, Math.min(1, this.value || 0));
    const full = Math.round(share * cells);
    const alarm = share >= 0.9 ? theme.error : share >= 0.7 ? theme.warning : undefined;
    const bar = (alarm ?? theme.accent)(METER_FULL.repeat(full)) + theme.border(METER_EMPTY.repeat(cells - full));
    const parts = [label && theme.muted(label), bar, (alarm ?? theme.muted)(`${Math.round(share * 100)}%`)];
    return [truncateToWidth(parts.filter(Boolean).join(" "), width)];
  }
}
