import type { Message } from "../model/types.ts";
import { describeCall } from "../protocol/call-text.ts";
import { modelName, textOf } from "../protocol/content.ts";
import type { Entry } from "../session/entries.ts";
import { describeEnd } from "../session/run-record.ts";
import { count, head } from "../system/text.ts";

const RESULT_LINES_SHOWN = 8;

/** The first lines of a text, indented, and how many more there are. */
export function excerpt(text: string, maxLines: number): string {
  const lines = text.trimEnd().split("\n");
  const shown = lines.slice(0, maxLines).map((line) => `    ${head(line, 200)}`.trimEnd());
  return [...shown, ...(lines.length > maxLines ? [`    (${count(lines.length - maxLines, "more line")})`] : [])].join(
    "\n",
  );
}

function messageText(message: Message, full: boolean): string {
  const text = [
    textOf(message.content),
    ...message.content.flatMap((block) => (block.type === "image" ? ["[image]"] : [])),
  ].join("\n");
  if (message.role === "user") return `\n${message.origin ?? "user"}: ${text}`;
  if (message.role === "tool") return full ? text : excerpt(text, RESULT_LINES_SHOWN);
  const calls = message.content.flatMap((block) =>
    block.type === "toolCall"
      ? [`> ${full ? `${block.name} ${JSON.stringify(block.input)}` : describeCall(block.name, block.input)}`]
      : [],
  );
  return ["", ...(text ? [`assistant: ${text}`] : []), ...calls].join("\n");
}

/** An entry of a log as a person reads it, or undefined for bookkeeping. */
export function entryText(entry: Entry, full: boolean): string | undefined {
  if (entry.type === "message") return messageText(entry.message, full);
  if (entry.type === "model")
    return `\n[model: ${modelName(entry.model)}${entry.thinking ? `, thinking ${entry.thinking}` : ""}]`;
  if (entry.type === "end") return `\n[${describeEnd(entry)}]`;
  if (entry.type === "rewrite" || entry.type === "branch") return `\n[${entry.type}: ${entry.cause}]`;
  return undefined;
}
