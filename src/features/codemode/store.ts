import * as z from "zod/mini";
import { type StoredState, stateSlot } from "../../agent/stored-state.ts";
import { isRecord } from "../../system/records.ts";

/** Not `z.record`, which drops the key `__proto__`. */
const VALUES = stateSlot("ama.codemode-store", () => z.custom<Record<string, unknown>>(isRecord));
const MAX_VALUE_CHARS = 262_144;
const MAX_TOTAL_CHARS = 1_048_576;
const MAX_KEY_CHARS = 256;
const MAX_KEYS = 10_000;

/** One script's view of the values that scripts keep on the active branch. Nothing is written before `commit`. */
export class Store {
  readonly #state: StoredState;
  readonly #json = new Map<string, string>();
  #totalChars = 0;
  #changed = false;

  constructor(state: StoredState) {
    this.#state = state;
    for (const [key, value] of Object.entries(state.get(VALUES) ?? {})) this.set(key, JSON.stringify(value));
    this.#changed = false;
  }

  get(key: string): unknown {
    const json = this.#json.get(key);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** Without `json`, removes the key. */
  set(key: string, json: string | undefined): void {
    const size = json?.length ?? 0;
    const total = this.#totalChars - (this.#json.get(key)?.length ?? 0) + size;
    if (key.length > MAX_KEY_CHARS) throw new RangeError(`A key may have ${MAX_KEY_CHARS} characters.`);
    if (size > MAX_VALUE_CHARS)
      throw new RangeError(`A stored value may have ${MAX_VALUE_CHARS} characters of JSON, not ${size}.`);
    if (total > MAX_TOTAL_CHARS || (size && !this.#json.has(key) && this.#json.size >= MAX_KEYS)) {
      throw new RangeError(
        `The store holds ${MAX_TOTAL_CHARS} characters and ${MAX_KEYS} keys. Free some with store(key, undefined).`,
      );
    }
    if (json === undefined) this.#json.delete(key);
    else this.#json.set(key, json);
    this.#totalChars = total;
    this.#changed = true;
  }

  commit(): void {
    if (!this.#changed) return;
    this.#state.set(VALUES, Object.fromEntries([...this.#json.keys()].map((key) => [key, this.get(key)])));
  }
}
