import type { AgentEvent } from "../protocol/events.ts";
import type { Dispose } from "./tool-registry.ts";

export type Listener = (event: AgentEvent) => void;

/** Listeners only observe. They are called in order, at once, and one that throws stops nothing. */
export class EventStream<E extends AgentEvent = AgentEvent> {
  readonly #listeners = new Set<(event: E) => void>();
  readonly #reported = new WeakSet<object>();
  readonly #warn: (message: string) => void;

  constructor(warn: (message: string) => void) {
    this.#warn = warn;
  }

  subscribe(listener: (event: E) => void): Dispose {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(event: E): void {
    for (const listener of this.#listeners) {
      try {
        Promise.resolve(listener(event)).catch((error: unknown) => this.#report(listener, event, error));
      } catch (error) {
        this.#report(listener, event, error);
      }
    }
  }

  #report(listener: object, event: E, error: unknown): void {
    if (event.type === "notification" || this.#reported.has(listener)) return;
    this.#reported.add(listener);
    this.#warn(`A listener failed on ${event.type}: ${error}`);
  }
}
