import { EXIT, STRAY_ERROR_EVENTS } from "../system/errors.ts";

/** How long a clean stop may take. */
const SHUTDOWN_MS = 10_000;

/** How an interface comes to its end: by the user, by a signal, or by a fault. */
export class Ending {
  /** Gives the exit code, or rejects with the fault. */
  readonly reached: Promise<number>;
  readonly #settlers = Promise.withResolvers<number>();
  #over = false;

  /** `onInterrupt` returns true when it has dealt with a SIGINT, which then ends nothing. */
  constructor(options: { hasTerminal: boolean; onInterrupt(): boolean }) {
    this.reached = this.#settlers.promise;
    const bySignal = (exitCode: number) => (): void => (this.#over ? process.exit(exitCode) : this.exit(exitCode));
    process.on("SIGINT", () => (!this.#over && options.onInterrupt()) || bySignal(EXIT.sigint)());
    process.on("SIGTERM", bySignal(EXIT.sigterm));
    // Without a terminal a handler would undo `nohup`. With one, the signal may come twice.
    if (options.hasTerminal) process.on("SIGHUP", () => this.exit(EXIT.sighup));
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
    if (!this.#over) setTimeout(() => process.exit(exitCode), SHUTDOWN_MS).unref();
    this.#over = true;
  }
}
