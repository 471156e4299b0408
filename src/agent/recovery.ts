import { textOf, toolCallsOf } from "../model/messages.ts";
import type { AssistantMessage, ToolResultMessage } from "../model/types.ts";
import { shortHash } from "../system/text.ts";
import type { Ending } from "./run.ts";

export interface RecoveryOptions {
  continuationPrompt?: string;
  /** How many turns alike in a row count as a loop. */
  triggerCount?: number;
  maxRecoveries?: number;
  mildPrompt?: string;
  strongPrompt?: string;
}

const DEFAULTS: Required<RecoveryOptions> = {
  continuationPrompt: "Your reply was cut off by the output limit. Go on from exactly where it stopped.",
  triggerCount: 3,
  maxRecoveries: 2,
  mildPrompt: "You are repeating yourself without progress. Work out why, and try another approach.",
  strongPrompt: "You are still repeating yourself. Do something different now, or stop and say what blocks you.",
};

const MAX_CONTINUATIONS = 3;
const SAME_CALLS_NOTICE =
  "You have made the same call several times. Unless you expect a change, use the result that you have.";

/** What the loop should do about a turn, beyond the usual. */
export type Correction = { nudge: string } | { ending: Ending } | undefined;

/** How many times in a row one value has been seen. */
class Streak {
  #last: string | undefined;
  length = 0;

  see(value: string | undefined): number {
    this.length = value === undefined ? 0 : value === this.#last ? this.length + 1 : 1;
    this.#last = value;
    return this.length;
  }
}

/** Watches one run for replies that are cut off and for a model that goes round in circles. */
export class Recovery {
  readonly #options: Required<RecoveryOptions>;
  readonly #sameCalls = new Streak();
  readonly #stuck = new Streak();
  #continuations = 0;
  #recoveries = 0;

  constructor(options: RecoveryOptions = {}) {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    this.#options = { ...DEFAULTS, ...Object.fromEntries(given) };
  }

  review(message: AssistantMessage, results: ToolResultMessage[]): Correction {
    const { triggerCount, maxRecoveries, mildPrompt, strongPrompt, continuationPrompt } = this.#options;
    const calls = toolCallsOf(message);
    const text = textOf(message.content).trim();
    const callsKey = calls.length
      ? shortHash(JSON.stringify(calls.map(({ name, input }) => [name, input])))
      : undefined;
    const failing = results.length > 0 && results.every((result) => result.isError);
    // The same words before different calls ("Next file.") are progress, not a loop.
    const repeatable = failing ? callsKey : text ? `${shortHash(text)} ${callsKey}` : undefined;
    const sameCalls = this.#sameCalls.see(callsKey);
    const stuck = this.#stuck.see(repeatable);
    const unfinished = message.finishReason === "length" || message.finishReason === "pause";

    if (stuck >= triggerCount && (calls.length || unfinished)) {
      if (this.#recoveries++ < maxRecoveries) return { nudge: this.#recoveries === 1 ? mildPrompt : strongPrompt };
      const what = failing ? "a call that keeps failing" : "the same reply";
      return {
        ending: {
          stopReason: "text-loop-recovery",
          error: `The model kept repeating ${what}. Rephrase the task, or try another model.`,
        },
      };
    }
    if (stuck <= 1 && !failing) this.#recoveries = 0;
    this.#continuations = unfinished ? this.#continuations + 1 : 0;
    if (this.#continuations > MAX_CONTINUATIONS && stuck < 2) {
      return {
        ending: { stopReason: "truncated", error: "The reply kept hitting the output limit. Ask for less at a time." },
      };
    }
    if (unfinished && !calls.length) return { nudge: continuationPrompt };
    return sameCalls === triggerCount && !failing ? { nudge: SAME_CALLS_NOTICE } : undefined;
  }
}
