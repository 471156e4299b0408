import { head, tail } from "../../system/text.ts";

const MAX_CHARS = 16 * 1024 * 1024;
const MAX_PRINTS = 200_000;
const UPDATE_CHARS = 4000;
const UPDATE_INTERVAL_MS = 100;

/** What a script prints. */
export class Output {
  readonly #lines: string[] = [];
  readonly #onUpdate: (latest: string) => void;
  #chars = 0;
  #update: Timer | undefined;

  constructor(onUpdate: (latest: string) => void) {
    this.#onUpdate = onUpdate;
  }

  print(line: string): void {
    this.#lines.push(head(line, MAX_CHARS - this.#chars));
    this.#chars += line.length;
    if (this.#chars >= MAX_CHARS || this.#lines.length >= MAX_PRINTS) {
      throw new RangeError(`A script may print 16 MiB, in ${MAX_PRINTS} calls. Filter the output.`);
    }
    this.#update ??= setTimeout(() => this.#showLatest(), UPDATE_INTERVAL_MS);
  }

  finish(): string {
    if (this.#update) this.#showLatest();
    return this.#lines.join("\n");
  }

  #showLatest(): void {
    clearTimeout(this.#update);
    this.#update = undefined;
    const latest: string[] = [];
    for (let at = this.#lines.length - 1, chars = 0; at >= 0 && chars < UPDATE_CHARS; at--) {
      const line = tail(this.#lines[at] ?? "", UPDATE_CHARS);
      latest.push(line);
      chars += line.length + 1;
    }
    this.#onUpdate(latest.reverse().join("\n"));
  }
}
