import type { Session } from "../agent/session.ts";
import { ASSUMED_CONTEXT_WINDOW } from "../model/providers.ts";
import type { Spend } from "../model/usage.ts";

export interface SessionStats extends Spend {
  /** The size of the next request. */
  contextTokens: number;
  contextWindow: number;
  /** The share of all input that was read from the cache. Undefined before the first reply. */
  cacheHitRate?: number;
}

/** Running totals, so that asking costs the same in a session of any length. */
export function sessionStats({ log, model }: Session): SessionStats {
  const { spent, contextTokens } = log.state;
  return {
    ...spent,
    contextTokens,
    contextWindow: model.contextWindow ?? ASSUMED_CONTEXT_WINDOW,
    cacheHitRate: spent.inputTokens ? spent.cacheReadTokens / spent.inputTokens : undefined,
  };
}
