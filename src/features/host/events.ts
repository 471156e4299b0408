import { messageOf } from "../../system/errors.ts";
import { Serial } from "../../system/serial.ts";
import { didYouMean } from "../../system/suggest.ts";
import { inTime } from "./load.ts";
import { FORWARDED_EVENTS, type HostEvents } from "./types.ts";

const MAX_WAITING = 10_000;
const NAMES: readonly string[] = [...FORWARDED_EVENTS, "tool_call", "tool_result"];

/** Hands events to a host's handlers, one at a time. The run does not wait for them. */
export class HostListeners {
  readonly #listeners = new Set<{ name: string; handler(event: never): unknown }>();
  readonly #queue: Serial;
  readonly #warn: (message: string) => void;

  constructor(warn: (message: string) => void) {
    this.#warn = warn;
    this.#queue = new Serial((error) => warn(messageOf(error)));
  }

  on(name: string, handler: (event: never) => unknown): () => void {
    if (!NAMES.includes(name)) this.#warn(`There is no host event "${name}".${didYouMean(name, NAMES)}`);
    const listener = { name, handler };
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  emit<N extends keyof HostEvents>(name: N, event: HostEvents[N]): void {
    for (const listener of [...this.#listeners].filter((each) => each.name === name)) {
      if (this.#queue.length >= MAX_WAITING) {
        this.#queue.clear();
        this.#warn(`Its handlers fell ${MAX_WAITING} events behind, and those are dropped.`);
      }
      // A copy, since a call's input is about to be used.
      const copy = structuredClone(event) as never;
      this.#queue.add(() =>
        inTime(() => this.#listeners.has(listener) && listener.handler(copy)).catch((error: unknown) =>
          this.#warn(`Its ${name} handler failed: ${messageOf(error)}`),
        ),
      );
    }
  }

  drained(): Promise<void> {
    return this.#queue.drained();
  }

  clear(): void {
    this.#listeners.clear();
  }
}
