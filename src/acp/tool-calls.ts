import type { ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import { describeCall } from "../protocol/call-text.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { Content } from "../protocol/shapes.ts";
import type { ToolCategory } from "../protocol/vocabulary.ts";
import { type Env, resolvePath } from "../system/paths.ts";
import { isRecord } from "../system/records.ts";
import { fenced, inert } from "../system/text.ts";

const KINDS: Record<ToolCategory, ToolKind> = {
  read: "read",
  edit: "edit",
  search: "search",
  lookup: "search",
  command: "execute",
  script: "execute",
  fetch: "fetch",
  agent: "think",
  plan: "think",
  question: "other",
};

/** What a call's paths are relative to. */
export interface Place {
  cwd: string;
  env: Env;
}

export function describeToolCall(
  { cwd, env }: Place,
  call: Omit<AgentEvent<"tool_execution_start">, "type">,
): ToolCall {
  const { toolCallId, toolName, category, input } = call;
  const kind = category ? KINDS[category] : "other";
  const { path, offset } = isRecord(input) && (kind === "read" || kind === "edit") ? input : {};
  const line = Number.isInteger(offset) && Number(offset) > 0 ? Number(offset) : undefined;
  return {
    toolCallId,
    name: toolName,
    title: inert(describeCall(toolName, input)),
    kind,
    rawInput: input,
    locations: typeof path === "string" ? [{ path: resolvePath(cwd, path, env), line }] : [],
  };
}

/** Editors read content as Markdown, and output has to stay as it is. */
export const verbatim = (text: string, language?: string): ToolCallContent => ({
  type: "content",
  content: { type: "text", text: fenced(text, language) },
});

export const resultContent = (blocks: readonly Content[]): ToolCallContent[] =>
  blocks.map((block) => (block.type === "image" ? { type: "content", content: block } : verbatim(block.text)));

/** A unified diff as the text before and after, a hunk at a time. One that was cut short is shown as it is. */
export function diffContent(path: string | undefined, diff: string): ToolCallContent[] {
  if (!path || /^@@ [a-z]/m.test(diff)) return [verbatim(diff, "diff")];
  const hunks: { isNew: boolean; "-": string; "+": string }[] = [];
  let sides: ("-" | "+")[] = [];
  for (const line of diff.split("\n")) {
    const [mark, hunk] = [line[0], hunks.at(-1)];
    if (mark === "@") hunks.push({ isNew: /^@@ -[01],0 /.test(line), "-": "", "+": "" });
    // "\ No newline at end of file" is about the line before it.
    else if (hunk && mark === "\\") for (const side of sides) hunk[side] = hunk[side].slice(0, -1);
    else if (hunk) {
      sides = mark === "-" || mark === "+" ? [mark] : ["-", "+"];
      for (const side of sides) hunk[side] += `${line.slice(1)}\n`;
    }
  }
  return hunks.map((hunk) => ({ type: "diff", path, oldText: hunk.isNew ? null : hunk["-"], newText: hunk["+"] }));
}
