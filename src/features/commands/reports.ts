import { stateOf } from "../../agent/session-state.ts";
import { toolCallsOf } from "../../model/messages.ts";
import type { Message } from "../../model/types.ts";
import { estimateMessages, estimateText } from "../../model/usage.ts";
import { modelName } from "../../protocol/content.ts";
import { formatCost, formatTokens } from "../../protocol/wording.ts";
import { count } from "../../system/text.ts";
import type { ConversationCommand } from "./command.ts";

const BAR_CELLS = 20;

const percent = (share: number): string => `${Math.round(share * 100)}%`;

export const sessionReport: ConversationCommand = async ({ session }) => {
  const { usage, costUsd, ...context } = stateOf(session);
  const { inputTokens, outputTokens, cacheReadTokens, estimated } = usage;
  const prompts = session.messages.filter((message) => message.role === "user" && !message.origin).length;
  const cached = inputTokens ? ` (${percent(cacheReadTokens / inputTokens)} from the cache)` : "";
  const facts = {
    Session: session.log.name ? `${session.id} (${session.log.name})` : session.id,
    File: session.log.file ?? "not saved",
    Folder: session.cwd,
    Model: modelName(session.model) + (session.thinking ? `, thinking ${session.thinking}` : ""),
    Mode: session.permissions.mode,
    Context: `${formatTokens(context.contextTokens)} of ${formatTokens(context.contextWindow)} tokens: ${count(prompts, "prompt")}, ${count(session.messages.flatMap(toolCallsOf).length, "tool call")}`,
    Tokens: `${estimated ? "about " : ""}${formatTokens(inputTokens)} in${cached}, ${formatTokens(outputTokens)} out`,
    Cost: costUsd !== undefined || session.model.cost ? formatCost(costUsd ?? 0) : "unknown: the model has no price",
  };
  const lines = Object.entries(facts).map(([name, value]) => name.padEnd(9) + value);
  return { text: lines.join("\n") };
};

function partOf(message: Message): string {
  if (message.role === "tool") return `Results of ${message.toolName}`;
  return message.role === "assistant" ? "Replies and calls" : message.origin ? "Notices" : "Your prompts";
}

export const contextReport: ConversationCommand = async ({ session }) => {
  const { sections, tools } = session.log.state.prefix ?? (await session.context.currentPrefix());
  const parts: [name: string, tokens: number][] = [
    ...sections.map(({ name, text }): [string, number] => [`System prompt: ${name}`, estimateText(text)]),
    [`Tool table (${tools.length})`, estimateText(JSON.stringify(tools))],
  ];
  for (const [name, messages] of Map.groupBy(session.messages, partOf)) parts.push([name, estimateMessages(messages)]);
  const { contextTokens, contextWindow } = stateOf(session);
  const estimate = parts.reduce((sum, [, tokens]) => sum + tokens, 0);
  const total = session.log.state.prefix ? contextTokens : estimate;
  const widest = Math.max(...parts.map(([name]) => name.length));
  const rows = parts
    .sort(([, a], [, b]) => b - a)
    .map(([name, tokens]) => {
      const share = tokens / estimate;
      const figures = `${formatTokens(share * total).padStart(6)} ${percent(share).padStart(4)}`;
      return `${name.padEnd(widest)} ${figures} ${"▰".repeat(Math.round(share * BAR_CELLS))}`.trimEnd();
    });
  const window = `${formatTokens(contextWindow)}${session.model.contextWindow ? "" : " (assumed)"}`;
  const heading = `${formatTokens(total)} tokens of ${window} are in use: ${percent(total / contextWindow)}. The shares are estimates.`;
  return { text: [heading, "", ...rows].join("\n") };
};
