import type { CoreSession } from "../core-session.ts";
import { failed } from "../ending.ts";
import { blocks } from "../hooks.ts";
import type { Run } from "../run.ts";

const MAX_STOP_BLOCKS = 3;

/** Asks whether a run that the model takes for finished may end: first the stop hooks, then whoever verifies it. */
export class Settling {
  readonly #session: CoreSession;
  readonly #run: Run;
  #stopBlocks = 0;
  #verifyBlocks = 0;

  constructor(session: CoreSession, run: Run) {
    this.#session = session;
    this.#run = run;
  }

  /** What is still to be done, if anything. The run may have been ended meanwhile. */
  async demand(): Promise<string | undefined> {
    const objection = await this.#stopHooksObjection();
    if (objection !== undefined && this.#stopBlocks++ === MAX_STOP_BLOCKS)
      this.#run.end(failed("hook", `A stop hook still objected after ${MAX_STOP_BLOCKS} extra rounds: ${objection}`));
    if (objection !== undefined || this.#run.ending) return objection;
    const verdict = await this.#session.hooks.decide("Verify", { blockCount: this.#verifyBlocks });
    if (!blocks(verdict)) return undefined;
    this.#verifyBlocks++;
    return verdict.reason;
  }

  async #stopHooksObjection(): Promise<string | undefined> {
    const { text, structured } = this.#run;
    const stopping = {
      lastAssistantText: structured === undefined ? text : JSON.stringify(structured),
      stopHookActive: this.#stopBlocks > 0,
      blockCount: this.#stopBlocks,
    };
    const { depth, hooks } = this.#session;
    const votes = depth
      ? [
          () => hooks.decide("SubagentStop", stopping),
          () => hooks.decide("ActorPreStop", stopping),
          () => hooks.decide("ActorPostStop", { lastAssistantText: stopping.lastAssistantText, status: "completed" }),
        ]
      : [() => hooks.decide("Stop", stopping)];
    for (const vote of votes) {
      const outcome = await vote();
      if (blocks(outcome)) return outcome.reason || "The task is not finished. Go on.";
    }
    return undefined;
  }
}
