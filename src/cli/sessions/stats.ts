import { workflowStore } from "../../features/workflow/saved-runs.ts";
import { addSpend, NO_USAGE, type Spend } from "../../model/usage.ts";
import { formatCost } from "../../protocol/wording.ts";
import { usageByDay } from "../../session/stats.ts";
import { userDirs } from "../../settings/dirs.ts";
import { realPath } from "../../system/paths.ts";
import type { Invocation } from "../command.ts";
import { table } from "../console.ts";
import { noneText, sessionsInScope } from "./browse.ts";

function figures(row: Spend & { requests: number }): string[] {
  const { requests, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, costUsd, estimated } = row;
  const about = estimated ? "~" : "";
  const cached = cacheReadTokens + cacheWriteTokens ? `${Math.round((cacheReadTokens / inputTokens) * 100)}%` : "-";
  return [
    String(requests),
    about + inputTokens,
    about + outputTokens,
    cached,
    costUsd === undefined ? "-" : about + formatCost(costUsd),
  ];
}

function startOfDaysAgo(days: number): string {
  const start = new Date();
  start.setHours(-24 * Math.min(days - 1, 36_500), 0, 0, 0);
  return start.toISOString();
}

export function stats(invocation: Invocation): void {
  const { args, console } = invocation;
  const days = args.positive("days", "whole number");
  const since = days ? startOfDaysAgo(days) : "";
  const { data = "" } = userDirs(invocation.env);
  const workflowRuns = workflowStore(data).list(args.has("all") ? undefined : realPath(invocation.cwd));
  const rows = usageByDay(
    [...sessionsInScope(invocation), ...workflowRuns].filter(({ updatedAt }) => updatedAt >= since),
    since,
  );
  const total = {
    requests: rows.reduce((sum, { requests }) => sum + requests, 0),
    ...rows.reduce<Spend>((sum, row) => addSpend(sum, row, row.costUsd), NO_USAGE),
  };
  if (args.has("json")) console.json({ rows, total }, 2);
  else if (!rows.length) console.print(noneText(invocation, "requests"));
  else {
    const heading = ["DAY", "MODEL", "REQUESTS", "INPUT", "OUTPUT", "CACHED", "COST"];
    console.print(
      table([heading, ...rows.map((row) => [row.day, row.model, ...figures(row)]), ["total", "", ...figures(total)]]),
    );
  }
}
