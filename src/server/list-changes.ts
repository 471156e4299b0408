/** Sessions in other processes tell the server nothing. */
const LOOK_EVERY_MS = 1000;
/** What happens in a burst is looked at once. */
const SETTLE_MS = 40;

/** Lets clients wait until a list changes. It costs nothing while none does. */
export class ListChanges {
  readonly #waiting = new Set<() => void>();

  /** Something has happened that may show in the list. */
  announce(): void {
    for (const wake of this.#waiting) wake();
  }

  async next<T>(
    read: () => T | Promise<T>,
    known: string | undefined,
    gone: AbortSignal,
    waitMs = Infinity,
  ): Promise<T & { stamp: string }> {
    const deadline = Date.now() + waitMs;
    for (;;) {
      gone.throwIfAborted();
      const now = await read();
      const stamp = Bun.hash(JSON.stringify(now)).toString(36);
      if (stamp !== known || Date.now() > deadline) return { ...now, stamp };
      const { promise, resolve: wake } = Promise.withResolvers<void>();
      const timer = setTimeout(wake, LOOK_EVERY_MS).unref();
      this.#waiting.add(wake);
      await promise;
      this.#waiting.delete(wake);
      clearTimeout(timer);
      await Bun.sleep(SETTLE_MS);
    }
  }
}
