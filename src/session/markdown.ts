import type { AssistantBlock, ContentBlock, Message } from "../model/types.ts";
import { totalTokens } from "../model/usage.ts";
import { modelName, textOf } from "../protocol/content.ts";
import { formatCost } from "../protocol/wording.ts";
import { fenced, inert, oneLine } from "../system/text.ts";
import type { Entry } from "./entries.ts";
import { inertMarkdown } from "./inert-markdown.ts";
import type { PluginLog } from "./log.ts";
import { describeEnd } from "./run-record.ts";

const escaped = (text: string): string => inert(text).replace(/[\\`*_[\]<>&]/g, "\\$&");

const folded = (label: string, text: string): string =>
  `<details>\n<summary>${Bun.escapeHTML(label)}</summary>\n\n${fenced(text)}\n\n</details>`;

function inputMarkdown(input: Record<string, unknown>): string {
  const { command, ...rest } = input;
  const json = (value: object): string => fenced(JSON.stringify(value, null, 2), "json");
  if (typeof command !== "string") return json(input);
  return Object.keys(rest).length ? `${fenced(command, "sh")}\n\n${json(rest)}` : fenced(command, "sh");
}

function blockMarkdown(block: ContentBlock | AssistantBlock): string {
  if (block.type === "text") return inertMarkdown(block.text);
  if (block.type === "image") return `*(an image, ${escaped(block.mimeType)})*`;
  if (block.type === "thinking") return block.text.trim() && folded("Thinking", block.text);
  return `**${escaped(oneLine(block.name, 80))}**\n\n${inputMarkdown(block.input)}`;
}

function messageMarkdown(message: Message): string {
  if (message.role === "tool") {
    const text = textOf(message.content) || "(no text)";
    return folded(`${message.toolName}: ${message.isError ? "error" : "result"}`, text);
  }
  if (message.role === "user" && message.origin) return folded(`From: ${message.origin}`, textOf(message.content));
  return message.content.map(blockMarkdown).filter(Boolean).join("\n\n");
}

function entryMarkdown(entry: Entry): string {
  if (entry.type === "message") return messageMarkdown(entry.message);
  if (entry.type === "model") return `*Model: ${escaped(modelName(entry.model))}*`;
  if (entry.type === "end") {
    const isPlain = entry.stopReason === "completed" && !entry.unanswered && !entry.warnings;
    return isPlain ? "" : fenced(describeEnd(entry));
  }
  return entry.type === "rewrite" ? `*The context was rewritten: ${escaped(entry.cause)}*` : "";
}

/** The active branch as Markdown, a piece at a time, with what compaction has since dropped. */
export function* markdownPieces(log: PluginLog): Generator<string> {
  const { header, state } = log;
  const { costUsd, estimated } = state.spent;
  const cost = costUsd === undefined ? "" : `, ${formatCost(costUsd)}`;
  const about = [
    `# ${escaped(log.name ?? header.title) || "Session"}\n`,
    `- Session: ${escaped(header.id)}`,
    `- Folder: ${escaped(header.cwd)}`,
    `- Started: ${header.createdAt}`,
    `- Used: ${estimated ? "about " : ""}${totalTokens(state.spent)} tokens${cost}\n`,
  ];
  yield inert(about.join("\n"));
  let speaker: string | undefined;
  for (const entry of log.branchForward()) {
    if (entry.type === "message" && entry.message.role !== "tool") {
      const { message } = entry;
      const next = message.role === "assistant" ? "Assistant" : message.origin ? speaker : "User";
      if (next !== speaker) yield `\n## ${next}\n`;
      speaker = next;
    }
    const text = entryMarkdown(entry);
    if (text) yield `\n${inert(text)}\n`;
  }
}
