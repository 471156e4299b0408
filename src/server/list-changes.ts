import type { JobView } from "../protocol/jobs.ts";
import type { Data } from "../protocol/responses.ts";

/** Sessions in other processes tell the server nothing. */
const LOOK_EVERY_MS = 1000;
/** What happens in a burst is looked at once. */
const SETTLE_MS = 40;

/** Lets clients wait until the list of jobs changes. It costs nothing while none does. */
export class ListChanges {
  readonly #waiting = new Set<() => void>();

  /** Something has happened that may show in the list. */
  announce(): void {
    for (const wake of this.#waiting) wake();
  }

  async next(read: () => JobView[], known: string | undefined, gone: AbortSignal): Promise<Data<"get_jobs">> {
    for (;;) {
      gone.throwIfAborted();
      const jobs = read();
      const stamp = Bun.hash(JSON.stringify(jobs)).toString(36);
      if (stamp !== known) return { jobs, stamp };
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
