import type { PluginSession } from "../../agent/plugin.ts";
import type { Message } from "../../model/types.ts";
import { estimateMessages } from "../../model/usage.ts";
import { textOf } from "../../protocol/content.ts";
import { fairShare } from "./prompts.ts";
import { type AutoCompactOptions, compactionThreshold } from "./threshold.ts";
import { clipped, withText } from "./trim.ts";

const MIN_CLIPPED_TOKENS = 50;

/** How much a model takes, in the units of our own estimate, which runs above or below each provider's count. */
export interface Room {
  window: number;
  threshold: number;
  /** The system prompt and the tools. */
  prefix: number;
}

export function roomIn({ log, messages }: PluginSession, limits: AutoCompactOptions): Room {
  const { contextTokens, estimatedTokens } = log.state;
  const scale = Math.min(3, Math.max(1, contextTokens / Math.max(1, estimatedTokens)));
  return {
    window: limits.contextWindow / scale,
    threshold: compactionThreshold(limits) / scale,
    prefix: estimatedTokens - estimateMessages(messages),
  };
}

/** The messages with their longest results (with `prompts`, user messages too) cut so that all fit, if that is enough. */
export function clippedToFit(messages: Message[], maxTokens: number, prompts = false): Message[] {
  if (estimateMessages(messages) <= maxTokens) return messages;
  const cuttable = ({ role }: Message): boolean => role === "tool" || (prompts && role === "user");
  const sizes = messages.filter(cuttable).map((message) => estimateMessages([message]));
  const fixed = estimateMessages(messages.filter((message) => !cuttable(message)));
  const share = Math.max(MIN_CLIPPED_TOKENS, fairShare(sizes, maxTokens - fixed) - MIN_CLIPPED_TOKENS);
  return messages.map((message) => {
    if (!cuttable(message) || estimateMessages([message]) <= share) return message;
    const text = textOf(message.content);
    const size = estimateMessages([withText(message, text)]);
    const images = message.content.some((block) => block.type === "image") ? "\n[An image was cut to save room.]" : "";
    return withText(message, clipped(text, Math.floor((text.length * share) / size)) + images);
  });
}
