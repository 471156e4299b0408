/** Runs jobs one after another, in the order given. With nothing waiting, a job starts at once. */
export class Serial {
  readonly #waiting: (() => unknown)[] = [];
  readonly #onError: (error: unknown) => void;
  #working: Promise<void> | undefined;

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  get length(): number {
    return this.#waiting.length;
  }

  add(job: () => unknown): void {
    this.#waiting.push(job);
    if (!this.#working) void this.#work();
  }

  /** Resolves when no job is left. */
  async drained(): Promise<void> {
    await this.#working;
  }

  clear(): void {
    this.#waiting.length = 0;
  }

  async #work(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#working = promise;
    for (let job = this.#waiting.shift(); job; job = this.#waiting.shift()) {
      try {
        const result = job();
        if (result instanceof Promise) await result;
      } catch (error) {
        this.#onError(error);
      }
    }
    this.#working = undefined;
    resolve();
  }
}
