import * as z from "zod/mini";
import type { Exchange } from "../../agent/hook-events.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import { stateSlot } from "../../agent/stored-state.ts";
import type { Model, ModelRequest, ToolDeclaration } from "../../model/types.ts";
import { modelName } from "../../protocol/content.ts";
import type { EventPayloads } from "../../protocol/events.ts";
import type { Usage } from "../../protocol/shapes.ts";
import { formatCost } from "../../protocol/wording.ts";
import { systemTexts } from "../../session/state.ts";
import { shortHash } from "../../system/hash.ts";
import {
  CacheReporting,
  causeOf,
  isCacheable,
  LARGE_MISS_TOKENS,
  missCost,
  missedTokens,
  type Sent,
} from "./misses.ts";

const MISSES = stateSlot<Misses>("ama.cache-misses", () => {
  const [text, number] = [z.string(), z.number()];
  const miss = { missedTokens: number, missedCost: z.optional(number), reason: text, detail: z.optional(text) };
  const latest = z.array(z.object({ ...miss, idleMs: number, time: text }));
  return z.object({ count: number, tokens: number, costUsd: z.optional(number), latest });
});
const MAX_MISSES_LISTED = 10;
const COSTLY_MISS_USD = 0.1;
/** The request after one of these is meant to miss. */
const PLANNED_REWRITES = ["compaction", "pruning", "rewind", "tree"];

export type Miss = EventPayloads["cache_miss"] & { time: string };

export interface Misses {
  count: number;
  tokens: number;
  costUsd?: number;
  latest: Miss[];
}

export function missText({ missedTokens, missedCost, reason, detail }: EventPayloads["cache_miss"]): string {
  const cost = missedCost === undefined ? "" : `, ${formatCost(missedCost)}`;
  return `${missedTokens} tokens${cost}: ${reason}${detail ? ` (${detail})` : ""}`;
}

/** Compares each request of a session with the one before it, and gives each miss a cause and a cost. */
export class Ledger {
  readonly #session: PluginSession;
  readonly #hosts: Map<string, CacheReporting>;
  #tools: { table: ToolDeclaration[]; hash: string } | undefined;
  #rewrite: string | undefined;
  #subtaskMs = 0;
  last: Sent | undefined;

  /** `hosts` is shared by all the sessions of a conversation. */
  constructor(session: PluginSession, hosts: Map<string, CacheReporting>) {
    this.#session = session;
    this.#hosts = hosts;
    if (session.messages.length) this.#resume();
  }

  get misses(): Misses {
    return this.#session.state.get(MISSES) ?? { count: 0, tokens: 0, latest: [] };
  }

  reportingOf(model: Model = this.#session.model): CacheReporting {
    const key = `${modelName(model)} ${model.baseUrl}`;
    const reporting = this.#hosts.get(key) ?? new CacheReporting();
    this.#hosts.set(key, reporting);
    return reporting;
  }

  rewritten(cause: string): void {
    if (PLANNED_REWRITES.includes(cause)) this.last = undefined;
    else this.#rewrite = cause;
  }

  waitedForSubagent(ms: number): void {
    this.#subtaskMs += ms;
  }

  renewed(sentAt: number): void {
    if (this.last && sentAt > this.last.sentAt) this.last = { ...this.last, sentAt };
  }

  record({ request, startedAt, transformedBy }: Exchange, usage: Usage): void {
    const { model, thinking } = request;
    const previous = this.last;
    const current = {
      model: modelName(model),
      thinking,
      ...this.#fingerprint(request),
      promptTokens: usage.inputTokens,
      sentAt: startedAt,
    };
    const about = { ttlMs: model.cacheTtlMs, rewrite: this.#rewrite, transformedBy, subtaskMs: this.#subtaskMs };
    this.last = current;
    this.#rewrite = undefined;
    this.#subtaskMs = 0;
    if (usage.estimated) return;

    const reporting = this.reportingOf(model);
    const cause = previous && isCacheable(previous.promptTokens) ? causeOf(previous, current, about) : undefined;
    reporting.see(usage.cacheReadTokens, usage.cacheWriteTokens, cause?.reason === "evicted");
    // A model that has had no request yet cannot have reported, and the switch to it has a cost all the same.
    const counts =
      reporting.state === "reported" ||
      (reporting.state === "unknown" && cause?.reason === "model_changed" && this.#hasUsedCache);
    const missed =
      previous && counts ? missedTokens(previous, current, usage.cacheReadTokens, reporting.noiseFloor) : 0;
    if (!previous || !cause || !missed) return;
    const missedCost = missCost(model.cost, missed, usage.inputTokens);
    this.#report({ missedTokens: missed, missedCost, ...cause, idleMs: Math.max(0, startedAt - previous.sentAt) });
  }

  get #hasUsedCache(): boolean {
    const { cacheReadTokens, cacheWriteTokens } = this.#session.log.state.spent;
    return cacheReadTokens + cacheWriteTokens > 0;
  }

  #report(miss: EventPayloads["cache_miss"]): void {
    const { count, tokens, costUsd, latest } = this.misses;
    this.#session.state.set(MISSES, {
      count: count + 1,
      tokens: tokens + miss.missedTokens,
      costUsd: miss.missedCost === undefined ? costUsd : (costUsd ?? 0) + miss.missedCost,
      latest: [...latest, { ...miss, time: new Date().toISOString() }].slice(-MAX_MISSES_LISTED),
    } satisfies Misses);
    this.#session.emit({ type: "cache_miss", ...miss });
    if (miss.missedTokens >= LARGE_MISS_TOKENS || (miss.missedCost ?? 0) >= COSTLY_MISS_USD)
      this.#session.notify("info", `The prompt cache missed ${missText(miss)}.`);
  }

  #fingerprint({ system, tools }: Pick<ModelRequest, "system" | "tools">): { system: string; tools: string } {
    if (this.#tools?.table !== tools) this.#tools = { table: tools, hash: shortHash(JSON.stringify(tools)) };
    return { system: shortHash(system.join("\0")), tools: this.#tools.hash };
  }

  /** Takes the last request from the log, so that a miss after a resume is explained too. */
  #resume(): void {
    const { log, model } = this.#session;
    const { prefix, thinking } = log.state;
    for (const message of log.state.messages) {
      if (message.role !== "assistant" || modelName(message.model) !== modelName(model)) continue;
      this.reportingOf().see(message.usage.cacheReadTokens, message.usage.cacheWriteTokens, false);
    }
    const entry = log
      .branch()
      .find((each) => each.type === "rewrite" || (each.type === "message" && each.message.role === "assistant"));
    if (!prefix || entry?.type !== "message" || entry.message.role !== "assistant") return;
    this.last = {
      model: modelName(entry.message.model),
      thinking,
      ...this.#fingerprint({ system: systemTexts(prefix), tools: prefix.tools }),
      promptTokens: entry.message.usage.inputTokens,
      sentAt: Date.parse(entry.time),
    };
  }
}
