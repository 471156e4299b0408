import type { Message } from "../../model/types.ts";
import { estimateMessages } from "../../model/usage.ts";
import type { Room } from "./room.ts";
import { cleared } from "./trim.ts";

const MAX_RECENT_TOKENS = 40_000;
/** A rewrite costs the whole cache, so it has to buy many turns. */
const MOST_LEFT_AFTER_PRUNING = 0.6;

/** The history with its old tool results cleared. Undefined when that would not free enough to be worth a rewrite. */
export function pruned(
  messages: readonly Message[],
  room: Room,
  instructs: (toolName: string) => boolean,
): Message[] | undefined {
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  let recent = Math.min(MAX_RECENT_TOKENS, room.threshold / 5);
  const result = [...messages];
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index];
    if (message?.role !== "tool" || instructs(message.toolName)) continue;
    recent -= estimateMessages([message]);
    if (recent >= 0 || index > lastReply) continue;
    const shorter = cleared(message);
    if (shorter !== message) result[index] = { ...shorter, details: undefined };
  }
  const size = estimateMessages(result);
  const isEnough = size <= (room.threshold - room.prefix) * MOST_LEFT_AFTER_PRUNING;
  return isEnough && size < estimateMessages(messages) ? result : undefined;
}
