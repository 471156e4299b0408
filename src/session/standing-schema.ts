// The standing as it is stored. Import only its types: entries.ts loads the schemas once there is a log to read.
import * as z from "zod/mini";
import type { UserMessage } from "../model/types.ts";
import { contentBlock } from "../protocol/content-block.ts";
import { limits, maybe, number, openRequest, text, usage } from "../protocol/shapes.ts";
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
  /** The key of the command that it came with. */
  sentAs?: string;
}

const queuedPrompt: z.ZodMiniType<QueuedPrompt> = z.object({
  key: text,
  delivery: z.enum(DELIVERIES),
  message: z.object({ role: z.literal("user"), content: z.array(contentBlock), origin: maybe(text) }),
  sentAs: maybe(text),
});

/** What was allowed for the session: rules or, where none fits, the hash of one call. */
const grant = z.object({ rules: z.array(text), call: maybe(text) });

export const standing = z.object({
  spent: spend,
  mode: maybe(text),
  allowance: maybe(allowance),
  queue: maybe(z.array(queuedPrompt)),
  requests: maybe(z.array(openRequest)),
  grants: maybe(z.array(grant)),
  /** The keys of the latest commands that brought a prompt, so that one which is sent again runs once. */
  sent: maybe(z.array(text)),
  /** A run has begun, and no end of it is logged. */
  running: maybe(z.literal(true)),
});
export type Standing = z.infer<typeof standing>;

/** The entries that change nothing but the standing. */
const STANDING_ENTRIES = {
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

/** An entry of a type that only a later version knows is whole, and is passed over. */
export const isWholeEntry = (entry: { type: string }): boolean =>
  !Object.hasOwn(STANDING_ENTRIES, entry.type) || STANDING_ENTRIES[entry.type as keyof Kinds].safeParse(entry).success;
