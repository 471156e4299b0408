const BREATH_MS = 15;

/** Lets long synchronous work share the event loop: `if (pace.isDue) await pace.breathe()`. */
export class Pace {
  readonly #signal: AbortSignal | undefined;
  #breathedAt = performance.now();

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  get isDue(): boolean {
    return performance.now() - this.#breathedAt >= BREATH_MS;
  }

  async breathe(): Promise<void> {
    await new Promise(setImmediate);
    this.#signal?.throwIfAborted();
    this.#breathedAt = performance.now();
  }
}
