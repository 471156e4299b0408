import type { AgentReport } from "../../protocol/shapes.ts";
import { formatCost } from "../../protocol/wording.ts";
import { oneLine } from "../../system/text.ts";
import { table } from "../console.ts";

const MAX_ROWS = 50;

/** What each agent spent and how far it got, for a run that a limit has ended. */
export function agentsTable(agents: readonly AgentReport[]): string {
  const rows = agents
    .slice(-MAX_ROWS)
    .map(({ label, stopReason, usage, costUsd, text }) => [
      oneLine(label, 30),
      stopReason,
      String(usage.totalTokens),
      costUsd === undefined ? "?" : formatCost(costUsd),
      oneLine(text, 60),
    ]);
  const more = agents.length > MAX_ROWS ? `\nThese are the last ${MAX_ROWS}. --output-format json lists more.` : "";
  return `What each agent spent:\n${table([["AGENT", "ENDED", "TOKENS", "COST", "LAST ANSWER"], ...rows], "  ")}${more}`;
}
