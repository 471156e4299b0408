import type { PluginSession } from "../../agent/plugin.ts";

const THRESHOLDS = [90, 70] as const;
/** The weight of the latest turn in the running mean of growth. */
const RECENCY = 0.3;

/** Gives the function to call after each turn. It emits `context_pressure` when the context has passed 70% or 90%. */
export function pressureGauge(session: PluginSession): () => void {
  let passed = 0;
  let lastTokens: number | undefined;
  let growth: number | undefined;
  return () => {
    const window = session.model.contextWindow;
    if (!window) return;
    const tokens = session.log.state.contextTokens;
    const added = tokens - (lastTokens ?? tokens);
    if (added > 0) growth = growth === undefined ? added : growth + (added - growth) * RECENCY;
    lastTokens = tokens;
    const percent = Math.floor((tokens / window) * 100);
    const threshold = THRESHOLDS.find((each) => percent >= each);
    if (threshold && threshold > passed) {
      const remainingTokens = Math.max(0, window - tokens);
      const estimatedTurnsLeft = growth && Math.floor(remainingTokens / growth);
      session.emit({ type: "context_pressure", percent, threshold, remainingTokens, estimatedTurnsLeft });
    }
    passed = threshold ?? 0;
  };
}
