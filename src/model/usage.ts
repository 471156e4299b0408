import type { Usage } from "../protocol/shapes.ts";
import type { AssistantBlock, ContentBlock, Message, Prices, ToolDeclaration } from "./types.ts";

const BYTES_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1200;
const TOKENS_PER_BLOCK = 8;
/** Times the price of input. */
const HOUR_CACHE_FACTOR = 2;

/** What a run, an agent or a session has used. */
export interface Spend extends Usage {
  /** Absent until a model with prices has been used. */
  costUsd?: number;
}

export const NO_USAGE: Usage = Object.freeze({
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
});

export const totalTokens = (usage: Usage): number => usage.inputTokens + usage.outputTokens;

export function addSpend(total: Spend, usage: Usage, costUsd: number | undefined): Spend {
  return {
    inputTokens: total.inputTokens + usage.inputTokens,
    outputTokens: total.outputTokens + usage.outputTokens,
    cacheReadTokens: total.cacheReadTokens + usage.cacheReadTokens,
    cacheWriteTokens: total.cacheWriteTokens + usage.cacheWriteTokens,
    ...((total.estimated || usage.estimated) && { estimated: true }),
    ...((total.costUsd ?? costUsd) !== undefined && { costUsd: (total.costUsd ?? 0) + (costUsd ?? 0) }),
  };
}

export function costOf(prices: Prices | undefined, usage: Usage, hourCacheTokens = 0): number | undefined {
  if (!prices) return undefined;
  const { longContext } = prices;
  const factor = longContext && usage.inputTokens > longContext.aboveTokens ? longContext : { input: 1, output: 1 };
  const input =
    Math.max(0, usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens) * prices.input +
    usage.cacheReadTokens * (prices.cacheRead ?? prices.input) +
    Math.max(0, usage.cacheWriteTokens - hourCacheTokens) * (prices.cacheWrite ?? prices.input) +
    Math.min(usage.cacheWriteTokens, hourCacheTokens) * prices.input * HOUR_CACHE_FACTOR;
  return (input * factor.input + usage.outputTokens * prices.output * factor.output) / 1e6;
}

/** Counts bytes rather than characters, which comes nearer for Chinese. */
export const estimateText = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

export function estimateBlocks(blocks: readonly (ContentBlock | AssistantBlock)[]): number {
  let tokens = 0;
  for (const block of blocks) {
    if (block.type === "image") tokens += TOKENS_PER_IMAGE;
    else if (block.type === "toolCall")
      tokens += TOKENS_PER_BLOCK + estimateText(block.name + JSON.stringify(block.input));
    else tokens += TOKENS_PER_BLOCK + estimateText(block.text);
  }
  return tokens;
}

export function estimateMessages(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + estimateBlocks(message.content), 0);
}

export function estimatePrefix(prefix: { system: readonly string[]; tools: readonly ToolDeclaration[] }): number {
  return estimateText(prefix.system.join("") + JSON.stringify(prefix.tools));
}
