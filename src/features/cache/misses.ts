import type { Prices } from "../../model/types.ts";
import { costOf, NO_USAGE } from "../../model/usage.ts";

const MIN_CACHEABLE_TOKENS = 1024;
const MAX_GRANULARITY = 8192;
/** A miss of this size always counts. */
export const LARGE_MISS_TOKENS = 20_000;
export const UNKNOWN_TTL_MS = 10 * 60_000;
const REQUESTS_TO_SILENT = 3;

export type MissReason = "prefix_changed" | "model_changed" | "idle" | "subtask" | "evicted";

/** A request, as far as the cache is concerned. */
export interface Sent {
  model: string;
  thinking: string | undefined;
  system: string;
  tools: string;
  promptTokens: number;
  /** Epoch milliseconds. A warming moves it on. */
  sentAt: number;
}

const gcd = (a: number, b: number): number => (b ? gcd(b, a % b) : a);

/** What has been learned about one model on one host: whether it reports its cache, and in what steps. */
export class CacheReporting {
  state: "unknown" | "reported" | "silent" = "unknown";
  #silentInARow = 0;
  #reads = 0;
  #step = 0;

  /** `comparable` when the request could have hit the one before it. */
  see(readTokens: number, writtenTokens: number, comparable: boolean): void {
    if (readTokens) {
      this.#reads++;
      this.#step = gcd(readTokens, this.#step);
    }
    if (readTokens || writtenTokens) this.state = "reported";
    else if (this.state === "unknown" && comparable && ++this.#silentInARow >= REQUESTS_TO_SILENT)
      this.state = "silent";
  }

  /** A shortfall up to this is rounding, and no miss. */
  get noiseFloor(): number {
    return Math.max(MIN_CACHEABLE_TOKENS, this.#reads >= 2 && this.#step <= MAX_GRANULARITY ? this.#step : 0);
  }
}

export const isCacheable = (promptTokens: number): boolean => promptTokens >= MIN_CACHEABLE_TOKENS;

/** The tokens that should have been read from the cache and were not. Zero when that is too few to count. */
export function missedTokens(previous: Sent, current: Sent, readTokens: number, noiseFloor: number): number {
  const shared = Math.min(previous.promptTokens, current.promptTokens);
  const missed = shared - readTokens;
  const share = Math.min(0.3, Math.max(0.02, 0.1 * Math.sqrt(100_000 / shared)));
  return missed > noiseFloor && (missed >= LARGE_MISS_TOKENS || missed > shared * share) ? missed : 0;
}

/** What `tokens` of a prompt cost more when they are sent afresh than when they are read. */
export function missCost(prices: Prices | undefined, tokens: number, promptTokens = tokens): number | undefined {
  const hit = costOf(prices, { ...NO_USAGE, inputTokens: promptTokens, cacheReadTokens: tokens });
  const miss = costOf(prices, { ...NO_USAGE, inputTokens: promptTokens, cacheWriteTokens: tokens });
  return hit === undefined || miss === undefined ? undefined : miss - hit;
}

export interface Circumstances {
  ttlMs: number | undefined;
  /** The cause of a rewrite since the last request. */
  rewrite: string | undefined;
  transformedBy: string[];
  /** How much of the gap was spent waiting for subagents. */
  subtaskMs: number;
}

export function durationText(ms: number): string {
  if (ms < 120_000) return `${Math.round(ms / 1000)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}

export function causeOf(previous: Sent, current: Sent, about: Circumstances): { reason: MissReason; detail?: string } {
  const { ttlMs = UNKNOWN_TTL_MS, rewrite, transformedBy, subtaskMs } = about;
  const hooks = transformedBy.join(", ");
  const changed = [
    previous.system !== current.system && "the system prompt",
    previous.tools !== current.tools && "the tools",
  ];
  const what = changed.filter(Boolean).join(" and ") || (rewrite && "earlier messages");
  const by = rewrite ?? hooks;
  if (what) return { reason: "prefix_changed", detail: `${what} changed${by && `: ${by}`}` };
  if (previous.model !== current.model)
    return { reason: "model_changed", detail: `${previous.model} to ${current.model}` };
  if (previous.thinking !== current.thinking) return { reason: "model_changed", detail: "the thinking level changed" };
  const gapMs = current.sentAt - previous.sentAt;
  if (gapMs > ttlMs) return { reason: "idle", detail: `${durationText(gapMs)} since the last request` };
  const rewriters = transformedBy.filter((hook) => hook.startsWith("MessagesTransform")).join(", ");
  if (rewriters) return { reason: "prefix_changed", detail: `earlier messages changed: ${rewriters}` };
  return subtaskMs > gapMs * 0.8 ? { reason: "subtask", detail: "while a subagent worked" } : { reason: "evicted" };
}
