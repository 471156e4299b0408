import { toolCallsOf } from "../../model/messages.ts";
import type { AssistantMessage, ToolResultMessage } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import { shortHash } from "../../system/hash.ts";
import { isRecord } from "../../system/records.ts";

const TURNS_REMEMBERED = 100;
/** What differs between two runs of a command that did the same. */
const TIMING = /(?<![\w.])\d+(?:\.\d+)? ?(?:ms|µs|s|secs?|seconds?)\b/g;

const MIN_POLL_MS = 1000;

/** A command that took its time and then exited may be waiting for something, as `sleep 60; gh pr checks` does. */
const mayBePolling = ({ details }: ToolResultMessage): boolean =>
  isRecord(details) && typeof details.exitCode === "number" && Number(details.wallTimeMs) >= MIN_POLL_MS;

const RUNAWAY = { minLength: 300, minRepeats: 8, maxUnitLength: 2000 };

/** Whether a text ends in the same words over and over. Figures and rules repeat for good reasons, and do not count. */
export function runsAway(text: string): boolean {
  for (let unit = 1; unit <= RUNAWAY.maxUnitLength; unit++) {
    const length = Math.max(RUNAWAY.minLength, unit * RUNAWAY.minRepeats);
    if (length > text.length) break;
    if (text.endsWith(text.slice(-length, -unit))) return /\p{L}/u.test(text.slice(-unit));
  }
  return false;
}

/** How many turns in a row, this one included, have gone each way. */
export interface Streaks {
  /** The same reply with the same results, or the same calls failing in the same way. */
  identical: number;
  /** Calls and results that have all been seen before, in whatever cycle. */
  nothingNew: number;
  /** Every call failed, and they were not those of the turn before. */
  flailing: number;
}

/** Tells a model that goes round in circles from one that gets somewhere. A result that changes is progress. */
export class Repetition {
  readonly #seen = new Set<string>();
  readonly #streaks: Streaks = { identical: 0, nothingNew: 0, flailing: 0 };
  #last: { calls?: string; turn?: string } = {};

  see(message: AssistantMessage, results: ToolResultMessage[]): Streaks {
    const made = toolCallsOf(message).map(({ name, input }) => [name, input]);
    const calls = made.length ? shortHash(JSON.stringify(made)) : undefined;
    const answers = results.map(({ content, toolCallId }) =>
      // The path of a spill file holds the call's id.
      content.map((block) =>
        block.type === "text" ? block.text.replaceAll(`${toolCallId}.txt`, "").replace(TIMING, "") : block.data,
      ),
    );
    const exchange = calls && `${calls} ${shortHash(answers.flat().join("\0"))}`;
    const text = textOf(message.content).trim();
    const failing = results.length > 0 && results.every(({ isError }) => isError);
    // The same words before different calls ("Next file.") are progress, not a loop.
    const alike = failing ? exchange : text ? `${shortHash(text)} ${exchange}` : undefined;
    const turn = results.some(mayBePolling) ? undefined : alike;

    const streaks = this.#streaks;
    streaks.identical = turn === undefined ? 0 : turn === this.#last.turn ? streaks.identical + 1 : 1;
    streaks.flailing = failing ? streaks.flailing + Number(calls !== this.#last.calls) : 0;
    if (exchange) streaks.nothingNew = this.#remember(exchange) ? 0 : streaks.nothingNew + 1;
    this.#last = { calls, turn };
    return { ...streaks };
  }

  /** Whether it is new. */
  #remember(exchange: string): boolean {
    const isNew = !this.#seen.delete(exchange);
    this.#seen.add(exchange);
    if (this.#seen.size > TURNS_REMEMBERED) this.#seen.delete(this.#seen.values().next().value ?? "");
    return isNew;
  }
}
