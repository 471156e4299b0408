import { failed } from "../../agent/ending.ts";
import { oversizePrompt } from "../../agent/loop/repair.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import type { ModelError } from "../../model/errors.ts";
import type { Message } from "../../model/types.ts";
import { estimateMessages } from "../../model/usage.ts";
import { modelName } from "../../protocol/content.ts";
import { messageOf } from "../../system/errors.ts";
import { pruneResults, summariseHistory } from "./compact.ts";
import { type Room, roomIn } from "./room.ts";
import { LEARNED_WINDOWS, windowOf } from "./state.ts";
import {
  type AutoCompactOptions,
  createAutoCompactState,
  isTripped,
  MAX_ATTEMPTS,
  recordAttempt,
} from "./threshold.ts";

const MIN_WINDOW = 1000;
const NAMED_WINDOW =
  /(?:maximum(?: context| prompt)? length(?: is| of)?|context (?:size|length|window)(?: is| of)?|token limit|allowed)\D{0,12}?(\d[\d,]{3,})|(\d[\d,]{3,14}) maximum/i;

/** As in "17198 + 4096 > 16000", where the second number is kept free for the reply. */
const NAMED_SUM = /\d \+ (\d+) > (\d+)/;

/** The limit that a provider's refusal names, if it names one. */
function windowNamedIn({ message }: ModelError): number | undefined {
  const [, reserved, total] = NAMED_SUM.exec(message) ?? [];
  if (total) return Number(total) - Number(reserved) >= MIN_WINDOW ? Number(total) - Number(reserved) : undefined;
  const [, before, after] = NAMED_WINDOW.exec(message) ?? [];
  const window = Number((before ?? after)?.replaceAll(",", ""));
  return window >= MIN_WINDOW ? window : undefined;
}

/** Somewhere between what was last accepted and what has just been refused. A 413 is about bytes, and tells nothing. */
function windowGuessedFrom({ status }: ModelError, { messages, log }: PluginSession): number | undefined {
  const accepted = messages.findLast((message) => message.role === "assistant")?.usage.inputTokens ?? 0;
  const refused = log.state.contextTokens;
  const guess = Math.floor(Math.max(Math.min(accepted, refused), refused * 0.75));
  return status === 413 || guess < MIN_WINDOW ? undefined : guess;
}

function describeLargest(messages: readonly Message[], room: Room): string {
  const sized = messages.map((message) => ({ message, tokens: estimateMessages([message]) }));
  const { message, tokens = 0 } = sized.sort((a, b) => b.tokens - a.tokens)[0] ?? {};
  if (!message || room.prefix > tokens) return `the system prompt and tools take about ${room.prefix} tokens`;
  const ownWords = message.role === "user" && message.origin === "compaction";
  const what = ownWords
    ? "what is kept across compaction"
    : message.role === "tool"
      ? `a result of ${message.toolName}`
      : `one ${message.role} message`;
  return `${what} takes about ${tokens} tokens`;
}

/** Keeps one session inside its model's window, and gives up when that no longer helps. */
export class AutoCompactor {
  readonly #session: PluginSession;
  readonly #breaker = createAutoCompactState();
  #whyStopped = "";
  #lengthAfterRewrite: number | undefined;

  constructor(session: PluginSession) {
    this.#session = session;
  }

  /** Each run starts afresh: the user may have changed the model, or the task. */
  reset(): void {
    recordAttempt(this.#breaker, true);
    this.#lengthAfterRewrite = undefined;
  }

  async onThreshold(limits: AutoCompactOptions): Promise<void> {
    if (this.#promptAloneExceeds(limits.contextWindow)) return;
    if (!this.#hasGivenUp()) await this.#compact(roomIn(this.#session, limits), true);
    else this.#session.warnOnce(this.#whyStopped);
  }

  async onOverflow(error: ModelError, attempt: number): Promise<void> {
    const session = this.#session;
    const { revision } = session.context;
    const named = windowNamedIn(error) ?? windowGuessedFrom(error, session);
    if (named && named < (windowOf(session) ?? Number.POSITIVE_INFINITY))
      session.state.set(LEARNED_WINDOWS, { ...session.state.get(LEARNED_WINDOWS), [modelName(session.model)]: named });
    if (this.#promptAloneExceeds(windowOf(session))) return;
    // What has just been refused does not fit, whatever the window is said to be.
    const contextWindow = Math.min(
      windowOf(session) ?? Number.POSITIVE_INFINITY,
      session.log.state.contextTokens * 0.9,
    );
    if (!this.#hasGivenUp()) await this.#compact(roomIn(session, { contextWindow }), attempt === 1);
    if (isTripped(this.#breaker) && session.context.revision === revision)
      session.run?.end(failed("context", `The conversation no longer fits the model. ${this.#whyStopped}`));
  }

  /** A summary would then cost the conversation, and make no room. */
  #promptAloneExceeds(window = Number.POSITIVE_INFINITY): boolean {
    const { messages } = this.#session;
    const index = oversizePrompt(messages);
    return index !== undefined && estimateMessages(messages.slice(index, index + 1)) >= window;
  }

  /** Whether the last rewrite helped is known only when the next is needed: it did if it lasted more than one turn. */
  #hasGivenUp(): boolean {
    const { messages } = this.#session;
    const replies = messages
      .slice(this.#lengthAfterRewrite ?? messages.length)
      .filter(({ role }) => role === "assistant");
    if (replies.length > 1) recordAttempt(this.#breaker, true);
    this.#lengthAfterRewrite = undefined;
    return isTripped(this.#breaker);
  }

  async #compact(room: Room, mayPrune: boolean): Promise<void> {
    const session = this.#session;
    const { run } = session;
    if (!run) return;
    const largest = describeLargest(session.messages, room);
    const stopped = `Compaction has stopped after ${MAX_ATTEMPTS} attempts`;
    try {
      const pruned = mayPrune && (await pruneResults(session, room));
      const result = pruned
        ? undefined
        : await summariseHistory(session, { trigger: "auto", room, signal: run.signal });
      if (result && !result.compacted) {
        if (session.messages.some(({ role }) => role === "assistant"))
          session.warnOnce(`The conversation was not compacted: ${result.reason}.`);
        return;
      }
      this.#lengthAfterRewrite = session.messages.length;
      // It counts as no help until it has proved to be some.
      recordAttempt(this.#breaker, false);
      this.#whyStopped = `${stopped}: the context fills again at once, and ${largest}. Ask for less at a time, or use a model with a larger window.`;
    } catch (error) {
      if (run.ending || session.services.budget.exhausted()) return;
      recordAttempt(this.#breaker, false);
      this.#whyStopped = `${stopped}, the last because: ${messageOf(error)}`;
      session.warn(`Compaction failed, and the conversation is unchanged: ${messageOf(error)}`);
    }
  }
}
