import { head } from "../system/text.ts";

const MAX_KEPT = 100;
const MAX_CHARS = 2000;

/** What the user has been warned of since the last result, which hands it on to programs. */
export class Warnings {
  readonly #kept = new Set<string>();
  #dropped = 0;

  add(message: string): void {
    if (this.#kept.size < MAX_KEPT) this.#kept.add(head(message, MAX_CHARS));
    else this.#dropped++;
  }

  take(): string[] {
    const all = [...this.#kept, ...(this.#dropped ? [`${this.#dropped} more warnings are left out.`] : [])];
    this.#kept.clear();
    this.#dropped = 0;
    return all;
  }
}
