import type { Runtime, SessionChoice } from "../runtime/runtime.ts";
import type { Wire } from "../runtime/wire.ts";
import { untilAborted, within } from "../system/abort.ts";
import { codeOf, messageOf } from "../system/errors.ts";
import { Serial } from "../system/serial.ts";
import { redact } from "../system/text.ts";
import { ERROR_CODES, type Reading, RPC_PROTOCOL_VERSION, readCommand } from "./protocol.ts";

const MAX_WAITING = 1000;
const MAKE_ROOM_MS = 1000;
/** How long a run that no command waits for may go on after the input has ended. */
const LAST_RUN_MS = 2000;

/** Carries out commands in the order of their lines, and answers each one once. */
class Dispatcher {
  readonly #runtime: Runtime;
  readonly #wire: Wire;
  readonly #turns = new Serial(() => {});
  readonly #unanswered = new Set<Promise<void>>();
  #interruption = new AbortController();

  constructor(runtime: Runtime, wire: Wire) {
    this.#runtime = runtime;
    this.#wire = wire;
  }

  async serve(): Promise<void> {
    for await (const line of this.#wire.lines) {
      const reading = readCommand(line);
      if ("spec" in reading && reading.command === "abort") this.interrupt();
      if ("spec" in reading && reading.spec.immediate) await this.#carryOut(reading, this.#interruption.signal);
      else if (this.#turns.length < MAX_WAITING) this.#enqueue(reading);
      else this.#refuse(reading, "busy", `${MAX_WAITING} commands are waiting already.`);
      if (this.#turns.length === MAX_WAITING - 1) await within(MAKE_ROOM_MS, this.#turns.drained());
    }
  }

  async answered(): Promise<void> {
    await this.#turns.drained();
    await Promise.all(this.#unanswered);
  }

  /** Ends the run now, and tells each command that has come so far to give up. */
  interrupt(): void {
    this.#interruption.abort();
    this.#interruption = new AbortController();
    void this.#runtime.session.abort();
  }

  #enqueue(reading: Reading): void {
    const { signal } = this.#interruption;
    this.#turns.add(() => this.#carryOut(reading, signal));
  }

  /** Resolves when the next command may start. */
  #carryOut(reading: Reading, signal: AbortSignal): Promise<void> | undefined {
    if ("error" in reading) return void this.#refuse(reading, reading.code, reading.error);
    if (this.#wire.stopped.aborted) return void this.#refuse(reading, "aborted", "ama is ending.");
    const { id, command, spec, input } = reading;
    const { promise, resolve: release } = Promise.withResolvers<void>();
    const answering = Promise.try(() => spec.run(input, { runtime: this.#runtime, signal, release }))
      .then((data) => this.#wire.send({ id, type: "response", command, success: true, data }))
      .catch((error: unknown) => {
        const code = ERROR_CODES.find((each) => each === codeOf(error)) ?? (signal.aborted ? "aborted" : "failed");
        this.#refuse(reading, code, messageOf(error));
      })
      .finally(() => {
        this.#unanswered.delete(answering);
        release();
      });
    this.#unanswered.add(answering);
    return promise;
  }

  #refuse({ id, command }: Reading, code: (typeof ERROR_CODES)[number], why: string): void {
    const error = redact(why, this.#runtime.services.secrets);
    this.#wire.send({ id, type: "response", command, success: false, error, code });
  }
}

/** `ama --mode rpc`: commands in, responses and events out, until the input ends. */
export async function serveRpc(wire: Wire, choice: SessionChoice): Promise<void> {
  wire.send({ type: "hello", protocol: RPC_PROTOCOL_VERSION });
  let runtime: Runtime | undefined;
  try {
    runtime = await wire.createRuntime();
    runtime.subscribe((event) => wire.send(event));
    await runtime.open(choice);
    const dispatcher = new Dispatcher(runtime, wire);
    await dispatcher.serve();

    runtime.services.attendant.leave();
    await untilAborted(dispatcher.answered(), wire.stopped);
    await untilAborted(within(LAST_RUN_MS, runtime.session.idle()), wire.stopped);
    dispatcher.interrupt();
    await within(LAST_RUN_MS, dispatcher.answered());
  } catch (error) {
    wire.send({ type: "notification", level: "error", message: messageOf(error) });
    throw error;
  } finally {
    await runtime?.dispose();
  }
}
