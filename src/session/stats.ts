import { addSpend, NO_USAGE, type Spend } from "../model/usage.ts";
import { modelName } from "../protocol/content.ts";
import { parseEntry } from "./entries.ts";
import { linesForward } from "./lines.ts";
import type { SessionSummary } from "./store.ts";

export interface UsageRow extends Spend {
  /** In local time. */
  day: string;
  model: string;
  requests: number;
}

export function localTime(iso: string): string {
  const time = new Date(iso);
  if (Number.isNaN(time.getTime())) return "unknown";
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

/** What was spent, by day and model: on every branch, and by subagents, summaries and warming too. */
export function usageByDay(sessions: readonly SessionSummary[], since = ""): UsageRow[] {
  const rows = new Map<string, UsageRow>();
  for (const { file, createdAt } of sessions) {
    for (const line of linesForward(file)) {
      const entry = line.includes('"usage":{') ? parseEntry(line) : undefined;
      const request =
        entry?.type === "message" && entry.message.role === "assistant"
          ? entry.message
          : entry?.type === "usage" && entry;
      // An entry that is older than its session was copied by a fork, and counts where it was made.
      if (!entry || !request || entry.time < createdAt || entry.time < since) continue;
      const [day, model] = [localTime(entry.time).slice(0, 10), modelName(request.model)];
      const row = rows.get(`${day} ${model}`) ?? { day, model, requests: 0, ...NO_USAGE };
      rows.set(`${day} ${model}`, {
        day,
        model,
        requests: row.requests + 1,
        ...addSpend(row, request.usage, request.costUsd),
      });
    }
  }
  return [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}
