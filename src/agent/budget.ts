import { addSpend, NO_USAGE, type Spend, totalTokens } from "../model/usage.ts";
import type { Limits, Usage } from "../protocol/shapes.ts";
import { formatCost } from "../protocol/wording.ts";
import type { Allowance } from "../session/standing-schema.ts";
import { count } from "../system/text.ts";
import type { Ending } from "./ending.ts";

const FLAGS: Record<keyof Limits, string> = {
  maxTurns: "--max-turns",
  maxCostUsd: "--max-cost",
  maxTotalTokens: "--max-total-tokens",
  maxTimeMs: "--max-time",
};

/** What a whole tree of agents may spend, and has. It is asked before every request. */
export class Budget {
  #limits: Readonly<Limits>;
  #earlierMs = 0;
  #spent: Spend = NO_USAGE;
  #turns = 0;
  #startedAt: number | undefined;

  readonly #isEmbedded: boolean;

  constructor(limits: Limits = {}, isEmbedded = false) {
    this.#limits = limits;
    this.#isEmbedded = isEmbedded;
  }

  /** A limit as whoever set it knows it. */
  nameOf(limit: keyof Limits): string {
    return this.#isEmbedded ? limit : FLAGS[limit];
  }

  /** The same limits, with nothing used. */
  renew(): void {
    this.#spent = NO_USAGE;
    this.#turns = 0;
    this.#earlierMs = 0;
    this.#startedAt = undefined;
  }

  get limits(): Readonly<Limits> {
    return this.#limits;
  }

  /** Changes those that are named. Undefined lifts one. */
  setLimits(limits: Limits): void {
    this.#limits = { ...this.#limits, ...limits };
  }

  /** What each limit is held against. */
  get used(): Required<Limits> {
    const spent = this.#spent;
    return {
      maxTurns: this.#turns,
      maxCostUsd: spent.costUsd ?? 0,
      maxTotalTokens: totalTokens(spent),
      maxTimeMs: this.#elapsedMs,
    };
  }

  /** The limits and what is used of them, for the log. Undefined without any. */
  get allowance(): Allowance | undefined {
    if (Object.values(this.#limits).every((limit) => limit === undefined)) return undefined;
    const used = { spent: this.#spent, turns: this.#turns, elapsedMs: Math.round(this.#elapsedMs) };
    return { limits: this.#limits, used, at: Date.now() };
  }

  /** Goes on under an earlier process's limits. The time from `endedAt` until now does not count. */
  restore({ limits, used, at }: Allowance, endedAt: number): void {
    this.#limits = limits;
    this.#spent = used.spent;
    this.#turns = used.turns;
    this.#earlierMs = used.elapsedMs + Math.max(0, endedAt - at);
  }

  get #elapsedMs(): number {
    return this.#earlierMs + (this.#startedAt === undefined ? 0 : performance.now() - this.#startedAt);
  }

  get spent(): Spend {
    return this.#spent;
  }

  /** The time that is left, counted from the first time that this is asked. Undefined without a time limit. */
  remainingMs(): number | undefined {
    if (this.limits.maxTimeMs === undefined) return undefined;
    this.#startedAt ??= performance.now();
    return Math.max(0, this.limits.maxTimeMs - this.#elapsedMs);
  }

  charge(usage: Usage, costUsd: number | undefined): void {
    this.#spent = addSpend(this.#spent, usage, costUsd);
  }

  countTurn(): void {
    this.#turns++;
  }

  get outOfTime(): Ending {
    return {
      stopReason: "budget",
      error: `The time limit of ${(this.limits.maxTimeMs ?? 0) / 1000} s was reached (${this.nameOf("maxTimeMs")}).`,
    };
  }

  /** How a run ends when a limit has been reached. */
  exhausted(): Ending | undefined {
    const { maxTurns } = this.limits;
    if (maxTurns === undefined || this.#turns < maxTurns) return this.overspent();
    const error = `The limit of ${count(maxTurns, "turn")} was reached (${this.nameOf("maxTurns")}).`;
    return this.overspent() ?? { stopReason: "max-turns", error };
  }

  /** The same, for a turn that has been counted already. */
  overspent(): Ending | undefined {
    const { maxCostUsd, maxTotalTokens } = this.limits;
    if (this.remainingMs() === 0) return this.outOfTime;
    if (maxCostUsd !== undefined && (this.#spent.costUsd ?? 0) >= maxCostUsd) {
      return {
        stopReason: "budget",
        error: `The cost limit of ${formatCost(maxCostUsd)} was reached (${this.nameOf("maxCostUsd")}).`,
      };
    }
    if (maxTotalTokens !== undefined && totalTokens(this.#spent) >= maxTotalTokens) {
      return {
        stopReason: "budget",
        error: `The limit of ${count(maxTotalTokens, "token")} was reached (${this.nameOf("maxTotalTokens")}).`,
      };
    }
    return undefined;
  }
}
