import { stateOf } from "../../agent/session-state.ts";
import { toolCallsOf } from "../../model/messages.ts";
import type { Message } from "../../model/types.ts";
import { addSpend, estimateMessages, estimateText, NO_USAGE, type Spend } from "../../model/usage.ts";
import { modelName } from "../../protocol/content.ts";
import { formatCost, formatTokens } from "../../protocol/wording.ts";
import { count } from "../../system/text.ts";
import { AMA_VERSION } from "../../system/version.ts";
import { branchOf } from "../../system/worktrees/branch.ts";
import type { ConversationCommand } from "./command.ts";
import { describeLimits } from "./limits.ts";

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

const asColumns = (facts: Record<string, string | undefined>): string =>
  Object.entries(facts)
    .flatMap(([name, value]) => (value ? name.padEnd(10) + value : []))
    .join("\n");

export const statusReport: ConversationCommand = async (conversation) => {
  const { session, settings, services } = conversation;
  const { model, permissions, cwd, log } = session;
  const { contextTokens, contextWindow, costUsd } = stateOf(session);
  const [branch, key] = [branchOf(cwd), settings.credentials.sourceOf(model.provider)?.from];
  const running = services.tasks.live().filter(({ view }) => view.owner === session.id).length;
  const text = asColumns({
    Version: AMA_VERSION,
    Session: log.name ? `${session.id} (${log.name})` : session.id,
    Folder: `${cwd}${branch ? `, on ${branch}` : ""}, ${conversation.isTrusted() ? "" : "not "}trusted`,
    Added: permissions.roots.slice(1).join(", "),
    Model: modelName(model) + (session.thinking ? `, thinking ${session.thinking}` : ""),
    Provider: `${URL.parse(model.baseUrl)?.origin ?? model.provider}${key ? `, with the key from ${key}` : ""}`,
    Mode: `${permissions.mode}, with ${count(permissions.rules.length, "rule")}`,
    Sandbox: permissions.confinement ? "on" : "off",
    Context: `${formatTokens(contextTokens)} of ${formatTokens(contextWindow)} tokens`,
    Cost: costUsd === undefined ? undefined : formatCost(costUsd),
    Limits: describeLimits(session).join(", "),
    Tasks: running ? `${running} running` : undefined,
    Settings: settings.layers.map(({ file }) => file).join(", "),
  });
  return { text };
};

export const costReport: ConversationCommand = async ({ session }) => {
  const byUse = new Map<string, Spend>();
  for (const entry of session.log.branch()) {
    const request = entry.type === "message" ? entry.message : entry.type === "usage" ? entry : undefined;
    if (!request || !("usage" in request)) continue;
    const purpose = "purpose" in request && request.purpose !== request.model.id ? ` (${request.purpose})` : "";
    const name = modelName(request.model) + purpose;
    byUse.set(name, addSpend(byUse.get(name) ?? NO_USAGE, request.usage, request.costUsd));
  }
  const { usage, costUsd } = stateOf(session);
  if (!byUse.size && !usage.totalTokens) return { text: "Nothing has been spent yet." };
  const rows: [string, Spend][] = [...[...byUse].reverse(), ["Total", { ...usage, costUsd }]];
  const widest = Math.max(...rows.map(([name]) => name.length));
  const lines = rows.map(([name, spend]) => {
    const cost = spend.costUsd === undefined ? "no price" : `${spend.estimated ? "~" : ""}${formatCost(spend.costUsd)}`;
    const cached = spend.cacheReadTokens ? ` (${percent(spend.cacheReadTokens / spend.inputTokens)} cached)` : "";
    return `${name.padEnd(widest)}  ${cost.padStart(8)}  ${formatTokens(spend.inputTokens)} in${cached}, ${formatTokens(spend.outputTokens)} out`;
  });
  const limits = describeLimits(session);
  return { text: [...lines, ...(limits.length ? [`Limits: ${limits.join(", ")}`] : [])].join("\n") };
};
