// What belongs to a whole log and to no branch, so that a rewind leaves it alone.
import { addSpend, NO_USAGE, type Spend } from "../model/usage.ts";
import type { Usage } from "../protocol/shapes.ts";
import type { Standing, StandingEntry } from "./standing-schema.ts";

const MAX_KEYS_KEPT = 200;

export const NEW_STANDING: Standing = Object.freeze({ spent: NO_USAGE });

const without = <T>(items: T[] | undefined, gone: (item: T) => boolean): T[] | undefined => {
  const left = items?.filter((item) => !gone(item));
  return left?.length ? left : undefined;
};

export function afterEntry(before: Standing, entry: StandingEntry): Standing {
  const { queue, requests, grants = [] } = before;
  switch (entry.type) {
    case "mode":
      return { ...before, mode: entry.mode };
    case "limits":
      return { ...before, allowance: entry.allowance };
    case "queued": {
      const { sentAs } = entry.prompt;
      const sent = sentAs ? [...(before.sent ?? []), sentAs].slice(-MAX_KEYS_KEPT) : before.sent;
      return { ...before, queue: [...(queue ?? []), entry.prompt], sent, running: true };
    }
    case "unqueued":
      return { ...before, queue: without(queue, ({ key }) => entry.keys.includes(key)) };
    case "request": {
      const others = without(requests, ({ requestId }) => requestId === entry.request.requestId) ?? [];
      return { ...before, requests: [...others, entry.request] };
    }
    case "resolved":
      return { ...before, requests: without(requests, ({ requestId }) => requestId === entry.requestId) };
    case "grant":
      return { ...before, grants: [...grants, entry.grant] };
    case "reopened":
      return { spent: before.spent, mode: before.mode, sent: before.sent };
    default:
      return before;
  }
}

export function afterSpending(before: Standing, cost: { usage: Usage; costUsd?: number }, isTurn: boolean): Standing {
  const add = (spent: Spend): Spend => addSpend(spent, cost.usage, cost.costUsd);
  const { allowance: given } = before;
  const used = given && { ...given.used, spent: add(given.used.spent), turns: given.used.turns + Number(isTurn) };
  return { ...before, spent: add(before.spent), allowance: given && used && { ...given, used } };
}
