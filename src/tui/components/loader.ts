import { truncateToWidth } from "../ansi.ts";
import type { Component } from "../component.ts";
import { plainTheme, type Theme } from "../theme.ts";

export const LOADER_FRAMES: readonly string[] = [..."⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"];
const FRAME_MS = 100;

/** As in `8s`, `2m 05s` and `1h 02m`. */
export function formatElapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const two = (amount: number): string => String(amount % 60).padStart(2, "0");
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${two(minutes)}m`;
  return minutes ? `${minutes}m ${two(seconds)}s` : `${seconds}s`;
}

/** A spinner with a message and the time that has passed. While it is stopped, it has no rows and no timer. */
export class Loader implements Component {
  message: string;
  /** Shown after the time. */
  hint = "";
  readonly #ui: { requestRender(): void };
  readonly #theme: Theme;
  #startedAt = 0;
  #timer: Timer | undefined;

  constructor(ui: { requestRender(): void }, message = "", options: { theme?: Theme } = {}) {
    this.#ui = ui;
    this.message = message;
    this.#theme = options.theme ?? plainTheme;
  }

  /** `since` is when the work began, in epoch milliseconds. */
  start(since = Date.now()): void {
    this.#startedAt = since;
    this.#timer ??= setInterval(() => this.#ui.requestRender(), FRAME_MS).unref();
    this.#ui.requestRender();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#ui.requestRender();
  }

  render(width: number): string[] {
    if (!this.#timer) return [];
    const elapsed = Math.max(0, Date.now() - this.#startedAt);
    const frame = LOADER_FRAMES[Math.floor(elapsed / FRAME_MS) % LOADER_FRAMES.length] ?? "";
    const aside = [formatElapsed(elapsed), this.hint].filter(Boolean).join(" · ");
    return [truncateToWidth(`${this.#theme.accent(frame)} ${this.message} ${this.#theme.muted(aside)}`, width)];
  }
}
