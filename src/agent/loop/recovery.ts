import { toolCallsOf } from "../../model/messages.ts";
import type { AssistantMessage, ToolDeclaration, ToolResultMessage } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import { type Ending, failed } from "../ending.ts";
import { Repetition, runsAway, type Streaks } from "./repetition.ts";
import { holdsWrittenCall, isWrittenResult } from "./written-call.ts";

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
const MAX_NON_ANSWERS = 3;
/** Polling is slow work and no loop, so calls that bring nothing new are given this many turns after each nudge. */
const TURNS_PER_NUDGE = 7;
const FLAILING_TURNS_PER_NUDGE = 10;

const NON_ANSWERS = {
  empty: {
    nudge: "Your reply was empty. Go on with the task, or give your answer.",
    error: "The model kept sending empty replies. Try again, or try another model.",
  },
  writtenCall: {
    nudge:
      "You wrote a tool call as text, so nothing was run. Make it a real tool call. If it was only an example, put it in a code fence.",
    error:
      "The model kept writing its tool calls as text, so they were not run. Turn on the server's tool-call parser (llama.cpp: --jinja; vLLM: --tool-call-parser), or try another model.",
  },
  writtenResult: {
    nudge: "You wrote a tool's result yourself. Only a tool can give one. Make a real tool call, or give your answer.",
    error: "The model kept making up tools' results in place of an answer. Try another model.",
  },
  echo: {
    nudge: "That only repeated a notice. Go on with the task, or give your answer.",
    error: "The model kept repeating what it was told in place of an answer. Try another model.",
  },
} as const;

/** A shorter sentence may end an honest reply by chance. */
const MIN_ECHO_LENGTH = 20;

/** Whether a reply is little more than a nudge said back. Weak models reword its start, and keep its last sentence. */
function echoes(reply: string, nudge: string): boolean {
  const said = reply.replace(/<\/?notice>/g, "").trim();
  const lastSentence =
    nudge
      .trim()
      .split(/(?<=[.!?])\s+/)
      .at(-1) ?? "";
  return lastSentence.length >= MIN_ECHO_LENGTH && said.length < nudge.length * 2 && said.endsWith(lastSentence);
}

const SAME_CALLS_NOTICE =
  "You have made the same call several times. Unless you expect a change, use the result that you have.";

/** What the loop should do about a turn, beyond the usual. */
export type Correction = { nudge: string; continues?: true } | { ending: Ending } | undefined;

const looping = (what: string): Correction => ({
  ending: {
    stopReason: "text-loop-recovery",
    error: `The model kept ${what}. Rephrase the task, or try another model.`,
  },
});

/** Watches one run for replies that are cut off or are no answer, and for a model that goes round in circles. */
export class Recovery {
  readonly #options: Required<RecoveryOptions>;
  #repetition = new Repetition();
  #continuations = 0;
  #recoveries = 0;
  #nonAnswers = 0;
  /** Those given since the last turn that needed none. */
  #nudges: string[] = [];

  constructor(options: RecoveryOptions = {}) {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    this.#options = { ...DEFAULTS, ...Object.fromEntries(given) };
  }

  /** The user has asked for something, which may well be the same again. */
  startAfresh(): void {
    this.#repetition = new Repetition();
    this.#nudges = [];
  }

  review(message: AssistantMessage, results: ToolResultMessage[], tools: readonly ToolDeclaration[]): Correction {
    const correction = this.#correctionFor(message, results, tools);
    this.#nudges = correction && "nudge" in correction ? [...this.#nudges, correction.nudge] : [];
    return correction;
  }

  #correctionFor(
    message: AssistantMessage,
    results: ToolResultMessage[],
    tools: readonly ToolDeclaration[],
  ): Correction {
    const hasCalls = toolCallsOf(message).length > 0;
    const unfinished = message.finishReason === "length" || message.finishReason === "pause";
    const streaks = this.#repetition.see(message, results);
    const failing = results.length > 0 && results.every(({ isError }) => isError);
    const last = message.content.at(-1);
    // Asked to go on, it would fill the limit with the same words again.
    if (unfinished && last && "text" in last && runsAway(last.text))
      return this.#escalate(++this.#recoveries, "repeating the same words until the output limit");
    if (streaks.identical >= this.#options.triggerCount && (hasCalls || unfinished))
      return this.#escalate(
        ++this.#recoveries,
        `repeating ${failing ? "a call that keeps failing" : "the same reply"}`,
      );
    if (streaks.identical <= 1 && !failing) this.#recoveries = 0;

    this.#continuations = unfinished ? this.#continuations + 1 : 0;
    if (this.#continuations > MAX_CONTINUATIONS && streaks.identical < 2) {
      const error = "The reply kept hitting the output limit. Ask for less at a time.";
      return { ending: { stopReason: "truncated", error } };
    }
    if (hasCalls) return this.#reviewCalls(streaks, failing);
    if (unfinished) return { nudge: this.#options.continuationPrompt, continues: true };
    return this.#reviewAnswer(textOf(message.content), tools);
  }

  #reviewCalls({ nothingNew, flailing }: Streaks, failing: boolean): Correction {
    if (!failing) this.#nonAnswers = 0;
    const sinceNotice = nothingNew + 1 - this.#options.triggerCount;
    if (sinceNotice > 0 && sinceNotice % TURNS_PER_NUDGE === 0)
      return this.#escalate(sinceNotice / TURNS_PER_NUDGE, "making the same calls, with the same results");
    if (flailing && flailing % FLAILING_TURNS_PER_NUDGE === 0)
      return this.#escalate(flailing / FLAILING_TURNS_PER_NUDGE, "making calls that all failed");
    return nothingNew && !sinceNotice && !failing ? { nudge: SAME_CALLS_NOTICE } : undefined;
  }

  #reviewAnswer(text: string, tools: readonly ToolDeclaration[]): Correction {
    const fault =
      (!text.trim() && NON_ANSWERS.empty) ||
      (holdsWrittenCall(text, tools) && NON_ANSWERS.writtenCall) ||
      (isWrittenResult(text, tools) && NON_ANSWERS.writtenResult) ||
      (this.#nudges.some((nudge) => echoes(text, nudge)) && NON_ANSWERS.echo);
    this.#nonAnswers = fault ? this.#nonAnswers + 1 : 0;
    if (!fault) return undefined;
    return this.#nonAnswers > MAX_NON_ANSWERS ? { ending: failed("no-answer", fault.error) } : { nudge: fault.nudge };
  }

  #escalate(round: number, what: string): Correction {
    const { maxRecoveries, mildPrompt, strongPrompt } = this.#options;
    return round > maxRecoveries ? looping(what) : { nudge: round === 1 ? mildPrompt : strongPrompt };
  }
}
