import { keyName, type Look } from "./look.ts";

/** A window onto rows that may be too many for the screen. */
export class Scroller {
  /** Infinite while it follows the end. */
  top = 0;
  readonly #look: Look;
  #page = 1;
  #last = 0;

  constructor(look: Look) {
    this.#look = look;
  }

  by(rows: number): void {
    this.top = Math.max(0, Math.min(Math.min(this.top, this.#last) + rows, this.#last));
  }

  /** True when the key was one that turns a page. */
  handleInput(data: string): boolean {
    const pages = this.#look.keybindings.pick(data, { "select.pageUp": -1, "select.pageDown": 1 });
    if (pages) this.by(pages * this.#page);
    return pages !== undefined && this.#last > 0;
  }

  /** At most `height` rows. When some are left out, the last says so. */
  window(rows: readonly string[], height: number): string[] {
    this.#page = Math.max(1, height - 1);
    this.#last = rows.length <= Math.max(height, 2) ? 0 : rows.length - this.#page;
    if (!this.#last) return [...rows];
    const top = Math.min(this.top, this.#last);
    const keys = `${keyName(this.#look, "select.pageUp")}/${keyName(this.#look, "select.pageDown")}`;
    const place = `… ${keys}: lines ${top + 1}–${top + this.#page} of ${rows.length}`;
    return [...rows.slice(top, top + this.#page), this.#look.theme.warning(place)];
  }
}
