// What belongs to a whole log and to no branch, so that a rewind leaves it alone.
import * as z from "zod/mini";
import type { UserMessage } from "../model/types.ts";
import { addSpend, NO_USAGE, type Spend } from "../model/usage.ts";
import { contentBlock, limits, maybe, number, openRequest, text, type Usage, usage } from "../protocol/shapes.ts";
import { DELIVERIES, type Delivery } from "../protocol/vocabulary.ts";

const spend = z.extend(usage, { costUsd: maybe(number) });

const allowance = z.object({
  limits,
  /** How much of them was used at the time `at`, which is in milliseconds since 1970. */
  used: z.object({ spent: spend, turns: number, elapsedMs: number }),
  at: number,
});
export type Allowance = z.infer<typeof allowance>;

export interface QueuedPrompt {
  key: string;
  delivery: Delivery;
  message: UserMessage;
}

const queuedPrompt: z.ZodMiniType<QueuedPrompt> = z.object({
  key: text,
  delivery: z.enum(DELIVERIES),
  message: z.object({ role: z.literal("user"), content: z.array(contentBlock), origin: maybe(text) }),
});

/** What was allowed for the session: rules or, where none fits, the hash of one call. */
const grant = z.object({ rules: z.array(text), call: maybe(text) });
export type Grant = z.infer<typeof grant>;

export const standing = z.object({
  spent: spend,
  mode: maybe(text),
  allowance: maybe(allowance),
  queue: maybe(z.array(queuedPrompt)),
  requests: maybe(z.array(openRequest)),
  grants: maybe(z.array(grant)),
  /** A run has begun, and no end of it is logged. */
  running: maybe(z.literal(true)),
});
export type Standing = z.infer<typeof standing>;

export const NEW_STANDING: Standing = Object.freeze({ spent: NO_USAGE });

/** The entries that change nothing but the standing. */
export const STANDING_ENTRIES = {
  mode: z.object({ mode: text }),
  limits: z.object({ allowance }),
  queued: z.object({ prompt: queuedPrompt }),
  unqueued: z.object({ keys: z.array(text) }),
  request: z.object({ request: openRequest }),
  resolved: z.object({ requestId: text }),
  grant: z.object({ grant }),
  /** It was opened as a new sitting, which the queue, the requests and the grants of the last are no part of. */
  reopened: z.object({}),
};

type Kinds = typeof STANDING_ENTRIES;
export type StandingEntry = {
  [K in keyof Kinds]: { type: K } & (K extends "reopened" ? unknown : z.infer<Kinds[K]>);
}[keyof Kinds];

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
    case "queued":
      return { ...before, queue: [...(queue ?? []), entry.prompt] };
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
      return { spent: before.spent, mode: before.mode };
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
