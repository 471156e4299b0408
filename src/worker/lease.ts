import type { Ending } from "../agent/ending.ts";
import type { Plugin } from "../agent/plugin.ts";
import { pause, untilAborted } from "../system/abort.ts";
import type { Note } from "./messages.ts";
import type { RunRecord } from "./run-record.ts";
import type { QueueServer } from "./server.ts";

const LOOK_MS = 1000;
/** How long spending is still reported for a call that has been stopped. */
const REPORT_MS = 3_600_000;

/** Why a call was stopped. After `lost`, the job is somebody else's. */
export type Stop = "lost" | "cancelled" | "leaving";

/** One worker's right to work on one job. It ends when the lock is gone, or the server has been silent for as long. */
export class Lease {
  readonly #stopper = new AbortController();
  readonly #server: QueueServer;
  readonly #run: RunRecord;
  readonly #job: { id: string; token: string };
  readonly #silence: Timer;
  #told: Promise<unknown> = Promise.resolve();

  constructor(server: QueueServer, run: RunRecord, job: { id: string; token: string }, lockMs: number) {
    this.#server = server;
    this.#run = run;
    this.#job = job;
    this.#silence = setTimeout(() => this.stop("lost"), lockMs);
    void this.#watch();
  }

  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  get stoppedFor(): Stop | undefined {
    return this.signal.reason;
  }

  stop(why: Stop): void {
    clearTimeout(this.#silence);
    this.#stopper.abort(why);
  }

  /** Notes arrive in order, and even when the lease has ended: what was spent counts. */
  tell(note: Note): void {
    const send = (): Promise<void> =>
      this.#server.persistently(() => this.#run.tell(note), AbortSignal.timeout(REPORT_MS));
    this.#told = this.#told.then(send).catch(() => {});
  }

  get told(): Promise<unknown> {
    return this.#told;
  }

  /** Holds every agent of the call to the lease and to the run's one budget. */
  plugin(): Plugin {
    const { id } = this.#job;
    return {
      name: "the queue",
      attach: (api) => {
        const gate = async (startsTurn: boolean, spends: boolean): Promise<undefined> => {
          const limit = await this.#look(startsTurn);
          if (this.stoppedFor) api.session.run?.end({ stopReason: "aborted" });
          else if (limit && spends) api.session.run?.end(limit);
        };
        api.hook("StepStart", () => gate(true, true));
        api.hook("ModelRequest", ({ purpose }) => (purpose === "turn" ? undefined : gate(false, true)));
        api.hook("BeforeToolExecute", ({ tool, effects }) =>
          (effects.permission ?? tool.permission) === "read" ? undefined : gate(false, false),
        );
        api.hook("ModelResponse", ({ message, purpose }) => {
          if (!message) return;
          const { model, usage, costUsd } = message;
          this.tell({
            type: "spent",
            id,
            isTurn: purpose === "turn",
            spending: { requestId: crypto.randomUUID(), model, usage, costUsd },
          });
        });
      },
    };
  }

  /** Waits while the server cannot be reached, so that no request is made that the budget has not seen. */
  async #look(startsTurn: boolean): Promise<Ending | undefined> {
    const { id, token } = this.#job;
    await untilAborted(this.#told, this.signal);
    if (this.stoppedFor) return undefined;
    const looking = this.#server.persistently(() => this.#run.look(id, token, startsTurn), this.signal);
    const standing = await untilAborted(
      looking.catch(() => undefined),
      this.signal,
    );
    if (!standing) return undefined;
    if (standing.state !== "held") return void this.stop(standing.state);
    if (!this.stoppedFor) this.#silence.refresh();
    return standing.limit;
  }

  async #watch(): Promise<void> {
    while (!this.stoppedFor) {
      await pause(LOOK_MS, this.signal);
      await this.#look(false);
    }
  }
}
