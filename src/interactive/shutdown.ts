import { EXIT, STRAY_ERROR_EVENTS } from "../system/errors.ts";
import { ignoresHangup } from "../system/processes/hangup.ts";

/** How long a clean stop may take. */
const SHUTDOWN_MS = 10_000;

/** How an interface comes to its end: by the user, by a signal, or by a fault. */
export class Shutdown {
  /** Gives the exit code, or rejects with the fault. */
  readonly reached: Promise<number>;
  readonly #settlers = Promise.withResolvers<number>();
  readonly #over = new AbortController();
  /** Aborted when the end has come. */
  readonly signal = this.#over.signal;

  /** `onInterrupt` returns true when it has dealt with a SIGINT, which then ends nothing. */
  constructor(options: { hasTerminal: boolean; onInterrupt(): boolean }) {
    this.reached = this.#settlers.promise;
    const bySignal = (exitCode: number) => (): void =>
      this.signal.aborted ? process.exit(exitCode) : this.exit(exitCode);
    process.on("SIGINT", () => (!this.signal.aborted && options.onInterrupt()) || bySignal(EXIT.sigint)());
    process.on("SIGTERM", bySignal(EXIT.sigterm));
    // It may come twice.
    if (options.hasTerminal || !ignoresHangup()) process.on("SIGHUP", () => this.exit(EXIT.sighup));
    // Another listener means that the user's code is loaded, whose errors end nothing.
    for (const event of STRAY_ERROR_EVENTS)
      process.on(event, (error: unknown) => process.listenerCount(event) === 1 && this.fail(error));
  }

  exit(exitCode: number): void {
    this.#begin(exitCode);
    this.#settlers.resolve(exitCode);
  }

  fail(error: unknown): void {
    this.#begin(EXIT.failed);
    this.#settlers.reject(error);
  }

  #begin(exitCode: number): void {
    if (!this.signal.aborted) setTimeout(() => process.exit(exitCode), SHUTDOWN_MS).unref();
    this.#over.abort();
  }
}
