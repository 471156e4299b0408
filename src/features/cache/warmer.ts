import type { Exchange, WarmDecision } from "../../agent/hook-events.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import { costOf, NO_USAGE } from "../../model/usage.ts";
import { MAX_TIMER_MS, within } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import type { Ledger } from "./ledger.ts";
import { missCost } from "./misses.ts";

export type WarmingMode = "off" | "streaming" | "idle";

const MARGIN_MS = 10_000;
const MIN_SAVING_USD = 0.05;
const MAX_HITLESS = 2;
const SETTLE_MS = 2000;
const PHASES = {
  streaming: { probability: 1, maxMs: 60 * 60_000 },
  idle: { probability: 0.15, maxMs: 30 * 60_000 },
};

/** The warming of one request, from its reply until the next request. */
interface Spell {
  exchange: Exchange;
  promptTokens: number;
  ttlMs: number;
  renewedAt: number;
  hitless: number;
  timer?: Timer;
}

/** Sends the last request again, for no output, shortly before the provider would forget it. */
export class Warmer {
  readonly #session: PluginSession;
  readonly #ledger: Ledger;
  readonly #closed = new AbortController();
  #spell: Spell | undefined;
  #inFlight: Promise<unknown> | undefined;
  readonly mode: WarmingMode;
  sent = 0;
  costUsd = 0;
  /** Why the last spell ended or never began. */
  stoppedBecause: string | undefined;

  constructor(session: PluginSession, ledger: Ledger, mode: WarmingMode) {
    this.#session = session;
    this.#ledger = ledger;
    this.mode = mode;
  }

  start(exchange: Exchange, promptTokens: number): void {
    this.stop(this.#obstacle(exchange));
    const ttlMs = exchange.request.model.cacheTtlMs;
    if (this.stoppedBecause || !ttlMs) return;
    this.#spell = { exchange, promptTokens, ttlMs, renewedAt: exchange.startedAt, hitless: 0 };
    this.#schedule(this.#spell);
  }

  stop(reason?: string): void {
    clearTimeout(this.#spell?.timer);
    this.#spell = undefined;
    this.stoppedBecause = reason;
  }

  /** Lets a warming that is on its way arrive, so that the run's result counts it. */
  async runEnded(): Promise<void> {
    if (this.mode !== "idle" && this.#spell) this.stop();
    if (this.#inFlight) await within(SETTLE_MS, this.#inFlight);
  }

  close(): void {
    this.stop();
    this.#closed.abort();
  }

  #obstacle({ request }: Exchange): string | undefined {
    const { model, thinking, toolChoice } = request;
    if ((model.cacheTtlMs ?? 0) <= MARGIN_MS) return "the model has no cacheTtlMs above 10 s";
    if (this.#ledger.reportingOf(model).state !== "reported") return "the provider has not reported a cache";
    // The Messages API refuses these in a request for no output, and without them it would be another prompt.
    if (model.api !== "anthropic-messages") return undefined;
    if (model.compat.thinkingFormat === "budget" && thinking && thinking !== "off")
      return "thinking has a token budget";
    return toolChoice === "required" || typeof toolChoice === "object" ? "a tool call is forced" : undefined;
  }

  #schedule(spell: Spell): void {
    const { ttlMs, renewedAt } = spell;
    const dueAt = renewedAt + Math.max(1000, Math.min(ttlMs * 0.9, ttlMs - MARGIN_MS));
    const fire = (): void => {
      this.#warm(spell).catch((error: unknown) => {
        if (this.#spell === spell) this.stop(`a warming failed: ${messageOf(error)}`);
      });
    };
    spell.timer = setTimeout(fire, Math.min(MAX_TIMER_MS, Math.max(0, dueAt - Date.now()))).unref();
  }

  #decide({ exchange, promptTokens, hitless }: Spell): WarmDecision {
    const prices = exchange.request.model.cost;
    const phase = this.#session.run ? "streaming" : "idle";
    const { probability, maxMs } = PHASES[phase];
    const warmCost = costOf(prices, {
      ...NO_USAGE,
      inputTokens: promptTokens,
      cacheReadTokens: promptTokens,
      outputTokens: 1,
    });
    const lost = missCost(prices, promptTokens);
    let reason: string | undefined;
    if (warmCost === undefined || lost === undefined) reason = "the model has no prices";
    else if (hitless >= MAX_HITLESS) reason = "two warmings in a row hit nothing";
    else if (Date.now() - exchange.startedAt > maxMs) reason = "it has gone on too long";
    else if (probability * lost - warmCost < MIN_SAVING_USD) reason = "it would save less than $0.05";
    return { action: reason ? "stop" : "warm", phase, promptTokens, warmCost, missCost: lost, probability, reason };
  }

  async #warm(spell: Spell): Promise<void> {
    const session = this.#session;
    // As after the machine has slept: the cache is gone, and a warming would pay for all of it.
    if (Date.now() - spell.renewedAt >= spell.ttlMs) return this.stop("the timer was late");
    const builtIn = this.#decide(spell);
    const { action } = await session.hooks.transform("WarmDecision", builtIn);
    if (this.#spell !== spell) return;
    if (action !== "warm") return this.stop(builtIn.reason ?? "declined");

    const { request, transformedBy } = spell.exchange;
    const warming = { ...request, warmOnly: true, model: { ...request.model, maxRetries: 0 } };
    const sentAt = Date.now();
    const reply = session.sideRequest("warming", { request: warming, transformedBy }, this.#closed.signal);
    this.#inFlight = reply.catch(() => {});
    const { usage, costUsd = 0 } = await reply;
    this.sent++;
    this.costUsd += costUsd;
    this.#ledger.renewed(sentAt);
    if (this.#spell !== spell) return;
    spell.renewedAt = sentAt;
    spell.hitless = usage.cacheReadTokens ? 0 : spell.hitless + 1;
    this.#schedule(spell);
  }
}
