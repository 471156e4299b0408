import type { PluginSession } from "../../agent/plugin.ts";
import { ModelError } from "../../model/errors.ts";
import { noticeMessage } from "../../model/messages.ts";
import { withoutSignedThinking } from "../../model/transcript.ts";
import type { Message } from "../../model/types.ts";
import { estimateMessages, estimateText } from "../../model/usage.ts";
import { textOf } from "../../protocol/content.ts";
import { clippedToFit, type Room } from "./room.ts";
import { clipped, groupsOf, microCompact } from "./trim.ts";

const MAX_SUMMARY_TOKENS = 8000;
const MAX_SHRINKS = 3;
/** A history of more parts than this loses its old tool results before it is read. */
const MAX_PARTS_UNPRUNED = 4;
const MAX_INPUT_VALUE_CHARS = 1000;

export const summaryRoom = (room: Room): number => Math.min(MAX_SUMMARY_TOKENS, room.window / 8);

async function ask(
  session: PluginSession,
  history: readonly Message[],
  prompt: string,
  signal: AbortSignal,
): Promise<string> {
  const prefix = session.log.state.prefix ?? (await session.context.currentPrefix());
  const { request, transformedBy } = await session.prepareRequest(prefix, [...history, noticeMessage(prompt)]);
  // Forbidding tools loses the cache on some hosts, so that waits until the model has reached for one.
  for (const toolChoice of [request.toolChoice === "auto" ? "auto" : undefined, "none"] as const) {
    const reply = await session.sideRequest("summary", { request: { ...request, toolChoice }, transformedBy }, signal);
    if (reply.finishReason === "refusal") throw new Error("the model refused to write a summary");
    const text = textOf(reply.content).trim();
    if (text && !reply.content.some((block) => block.type === "toolCall")) return text;
  }
  throw new Error("the model wrote no summary");
}

/** A reply without its thinking, and with only the ends of long texts and arguments. */
function abridged(message: Message, maxChars: number): Message {
  if (message.role !== "assistant") return message;
  const content = message.content.map((block) => {
    if (block.type !== "toolCall") return { ...block, text: clipped(block.text, maxChars) };
    const input = JSON.stringify(block.input, (_key, value: unknown) =>
      typeof value === "string" ? clipped(value, MAX_INPUT_VALUE_CHARS) : value,
    );
    return { ...block, input: JSON.parse(input) };
  });
  return { ...message, content };
}

/** A history as parts that each fit in one request. A call stays with its results. */
function partsOf(history: readonly Message[], maxTokens: number): (readonly Message[])[] {
  if (estimateMessages(history) <= maxTokens) return [history];
  // Usually only the latest results are too much, and the cache holds all that came before them.
  const seen = history.findLastIndex(({ role }) => role === "assistant") + 1;
  const answered = history.slice(0, seen);
  const whole = [...answered, ...clippedToFit(history.slice(seen), maxTokens - estimateMessages(answered), true)];
  if (estimateMessages(whole) <= maxTokens) return [whole];

  const unsigned = withoutSignedThinking(history);
  const parts: Message[][] = [];
  let free = 0;
  for (const group of groupsOf(
    estimateMessages(unsigned) > maxTokens * MAX_PARTS_UNPRUNED ? microCompact(unsigned) : unsigned,
  )) {
    const isLarge = estimateMessages(group) > maxTokens;
    const fitting = isLarge
      ? clippedToFit(
          group.map((message) => abridged(message, maxTokens / 4)),
          maxTokens,
          true,
        )
      : group;
    const size = estimateMessages(fitting);
    if (size > free || !parts.length) {
      parts.push([]);
      free = maxTokens;
    }
    parts.at(-1)?.push(...fitting);
    free -= size;
  }
  return parts;
}

/** Asks the model for a summary of `history`: in one request that extends it if that fits, and otherwise part by part. */
export async function summarise(
  session: PluginSession,
  history: readonly Message[],
  request: { prompt: string; room: Room; signal: AbortSignal },
): Promise<string> {
  const { prompt, room, signal } = request;
  const reserved = summaryRoom(room);
  let maxTokens = Math.max(room.window / 8, room.window - room.prefix - reserved - estimateText(prompt));
  for (let shrinks = 0; ; shrinks++) {
    const atOnce = partsOf(history, maxTokens);
    // Each later part also carries the summary so far.
    const parts = atOnce.length > 1 ? partsOf(history, Math.max(maxTokens / 2, maxTokens - reserved)) : atOnce;
    try {
      let summary = "";
      for (const part of parts) {
        const earlier = summary ? [noticeMessage(`A summary of the conversation before this point:\n${summary}`)] : [];
        const text = await ask(session, [...earlier, ...part], prompt, signal);
        summary = clipped(text, Math.floor((text.length * reserved) / estimateText(text)));
      }
      return summary;
    } catch (error) {
      if (!(error instanceof ModelError) || error.kind !== "overflow" || shrinks === MAX_SHRINKS) throw error;
      maxTokens = Math.min(maxTokens, estimateMessages(history)) / 2;
    }
  }
}
