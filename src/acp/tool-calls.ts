import type { ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import { describeCall } from "../agent/main-argument.ts";
import type { Session } from "../agent/session.ts";
import type { ContentBlock } from "../model/types.ts";
import { resolvePath } from "../system/paths.ts";
import { isRecord } from "../system/records.ts";
import { fenced, inert } from "../system/text.ts";

const KINDS: ReadonlyMap<string, ToolKind> = new Map([
  ["read", "read"],
  ["write", "edit"],
  ["edit", "edit"],
  ["grep", "search"],
  ["glob", "search"],
  ["tool_search", "search"],
  ["history_search", "search"],
  ["bash", "execute"],
  ["codemode", "execute"],
  ["web_fetch", "fetch"],
  ["task", "think"],
  ["todo", "think"],
]);

export function describeToolCall(session: Session, toolCallId: string, toolName: string, input: unknown): ToolCall {
  const kind = KINDS.get(toolName) ?? "other";
  const { path, offset } = isRecord(input) && (kind === "read" || kind === "edit") ? input : {};
  const line = Number.isInteger(offset) && Number(offset) > 0 ? Number(offset) : undefined;
  return {
    toolCallId,
    name: toolName,
    title: inert(describeCall(toolName, input)),
    kind,
    rawInput: input,
    locations: typeof path === "string" ? [{ path: resolvePath(session.cwd, path, session.services.env), line }] : [],
  };
}

/** Editors read content as Markdown, and output has to stay as it is. */
export const verbatim = (text: string, language?: string): ToolCallContent => ({
  type: "content",
  content: { type: "text", text: fenced(text, language) },
});

export const resultContent = (blocks: readonly ContentBlock[]): ToolCallContent[] =>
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
