import { workflowStore } from "../../features/workflow/saved-runs.ts";
import { addSpend, NO_USAGE } from "../../model/usage.ts";
import type { Data } from "../../protocol/responses.ts";
import { localTime, usageByDay } from "../../session/stats.ts";
import { Pace } from "../../system/pace.ts";
import type { Surroundings } from "../surroundings.ts";

type Row = Data<"get_spending">["rows"][number];

function startOfDay(daysAgo: number): string {
  const start = new Date();
  start.setHours(-24 * daysAgo, 0, 0, 0);
  return start.toISOString();
}

/** The last days by the server's clock, today included. */
export async function spendingOver(count: number, { list, places }: Surroundings): Promise<Data<"get_spending">> {
  const since = startOfDay(count - 1);
  const sessions = [...list.store.list(), ...workflowStore(places.dirs.data).list()];
  const rows = new Map<string, Row>();
  const pace = new Pace();
  for (const session of sessions.filter(({ updatedAt }) => updatedAt >= since)) {
    if (pace.isDue) await pace.breathe();
    for (const spent of usageByDay([session], since)) {
      const { day, model, costUsd } = spent;
      const key = [day, model, session.cwd].join("\0");
      const row = rows.get(key) ?? { ...NO_USAGE, requests: 0 };
      const requests = row.requests + spent.requests;
      rows.set(key, { ...addSpend(row, spent, costUsd), day, model, cwd: session.cwd, requests });
    }
  }
  const days = Array.from({ length: count }, (_, at) => localTime(startOfDay(count - 1 - at)).slice(0, 10));
  return { days, rows: [...rows.values()] };
}
