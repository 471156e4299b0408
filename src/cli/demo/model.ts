import { setTimeout as pause } from "node:timers/promises";
import type { AssistantBlock, Message, Transport } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import { DEMO_JOBS, EXPLORER } from "./jobs.ts";

const WORD_MS = 20;
const CHARS_PER_TOKEN = 4;
const UNSCRIPTED =
  "This demo's model is scripted, and has no answer to that. With a key, `ama web` gives you a real one.";

const priced = (id: string, input: number) => ({
  id,
  contextWindow: 200_000,
  cost: { input, output: input * 5, cacheRead: input / 10 },
});

/** Its address is never contacted: the transport below answers for it. */
export const DEMO_CONFIG = {
  version: 1,
  defaultModel: "scripted/large",
  providers: { scripted: { baseUrl: "http://scripted.invalid", models: [priced("large", 15), priced("small", 3)] } },
};

function replyTo(messages: readonly Message[]): AssistantBlock[] {
  const prompts = messages.filter((message) => message.role === "user" && !message.origin);
  const script = [EXPLORER, ...DEMO_JOBS].find(({ message }) =>
    messages.some(({ role, content }) => role === "user" && textOf(content).startsWith(message)),
  );
  const step =
    prompts.length > 1 ? undefined : script?.steps[messages.filter(({ role }) => role === "assistant").length];
  const hasFailed = messages.findLast((message) => message.role === "tool")?.isError ?? false;
  return typeof step === "function" ? step(hasFailed) : (step ?? [{ type: "text", text: UNSCRIPTED }]);
}

/** Plays the jobs' scripts a word at a time, and counts tokens as a provider with a cache would. */
export const demoTransport: Transport = async ({ system, tools, messages }, onDelta, signal) => {
  const content = replyTo(messages);
  for (const block of content) {
    if (block.type === "toolCall") continue;
    for (const delta of block.text.split(/(?<= )/)) {
      await pause(WORD_MS, undefined, { signal });
      onDelta({ kind: block.type, delta });
    }
  }
  const tokensOf = (...parts: unknown[]): number => Math.ceil(JSON.stringify(parts).length / CHARS_PER_TOKEN);
  const sentBefore = messages.findLastIndex(({ role }) => role === "assistant");
  const usage = {
    inputTokens: tokensOf(system, tools, messages),
    outputTokens: tokensOf(content),
    cacheReadTokens: sentBefore < 0 ? 0 : tokensOf(system, tools, messages.slice(0, sentBefore)),
    cacheWriteTokens: 0,
  };
  return { content, usage, finishReason: content.some(({ type }) => type === "toolCall") ? "toolUse" : "stop" };
};
