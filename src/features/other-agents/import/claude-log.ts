import { noticeMessage, toolCallsOf, userMessage } from "../../../model/messages.ts";
import { interruptedResult } from "../../../model/transcript.ts";
import type { AssistantBlock, ContentBlock, Message } from "../../../model/types.ts";
import { textOf } from "../../../protocol/content.ts";
import { ownInput, toolCalled } from "../../../settings/other-agents/claude/tools.ts";
import { type Line, recordOf, recordsIn, replyOf, type Step, textBlock } from "./history.ts";

const NOT_THE_USERS = /^\s*<(?:command-(?:name|message)|local-command-\w+|ide_\w+)>/;
const REMINDER = /<system-reminder>[\s\S]*?(?:<\/system-reminder>\s*|$)/g;

export const isClaudeLine = (line: Line): boolean => typeof line.uuid === "string" && "parentUuid" in line;

function blocksOf(line: Line): Line[] {
  const { type, prompt } = recordOf(line.attachment);
  const content = type === "queued_command" ? prompt : recordOf(line.message).content;
  return typeof content === "string" ? [{ type: "text", text: content }] : recordsIn(content);
}

function contentOf(blocks: Line[]): ContentBlock[] {
  return blocks.flatMap(({ type, text, source }): ContentBlock[] => {
    const { data, media_type: mimeType } = recordOf(source);
    if (type === "image" && typeof data === "string") return [{ type, data, mimeType: String(mimeType) }];
    if (type === "document") return textBlock("[A document was left out.]");
    return typeof text === "string" ? textBlock(text.replace(REMINDER, "")) : [];
  });
}

export const promptIn = (line: Line): ContentBlock[] =>
  line.isMeta || line.type === "assistant"
    ? []
    : contentOf(blocksOf(line).filter(({ text }) => !NOT_THE_USERS.test(String(text))));

/** A `/name` as it was typed. */
function commandIn(line: Line): string | undefined {
  const text = String(blocksOf(line)[0]?.text);
  const part = (name: string): string => new RegExp(`<command-${name}>([^<]*)`).exec(text)?.[1] ?? "";
  return NOT_THE_USERS.test(text) ? `${part("name")} ${part("args")}`.trim() : undefined;
}

function replyBlock({ type, text, thinking, id, name, input }: Line): AssistantBlock[] {
  if (type === "text" && typeof text === "string") return text.trim() ? [{ type, text }] : [];
  if (type === "thinking" && typeof thinking === "string") return thinking ? [{ type, text: thinking }] : [];
  if (type !== "tool_use") return [];
  const tool = toolCalled(String(name));
  if (!tool) return [{ type: "toolCall", id: String(id), name: String(name), input: recordOf(input) }];
  const { description: _remark, ...rest } = ownInput(tool, input);
  return [{ type: "toolCall", id: String(id), name: tool, input: rest }];
}

const isBoundary = (line: Line): boolean => line.subtype === "compact_boundary";

/** The lines that a compaction kept beside its summary. */
function keptBy(boundary: Line): unknown[] {
  const { preservedMessages, preservedSegment } = recordOf(boundary.compactMetadata);
  return [recordOf(preservedMessages).uuids ?? recordOf(preservedSegment).tailUuid ?? []].flat();
}

/** The lines from the start to the last one written. A prompt that the user went back over is on another branch. */
function activeBranch(lines: Line[]): Line[] {
  const indexOf = new Map(lines.map(({ uuid }, index): [unknown, number] => [uuid, index]).reverse());
  const keptAt = new Map(
    lines.flatMap((line, index) =>
      isBoundary(line) ? keptBy(line).map((uuid): [unknown, number] => [uuid, index]) : [],
    ),
  );
  const branch: Line[] = [];
  for (let at = lines.findLastIndex(({ type }) => type === "user" || type === "assistant"); at >= 0; ) {
    const line = lines[at] ?? {};
    branch.push(line);
    const parent = line.parentUuid ?? line.logicalParentUuid;
    if (!parent && !isBoundary(line)) break;
    const parentAt = indexOf.get(parent) ?? at;
    // Where the parent's line is lost, or lies behind a summary, the way goes on through the line above.
    at = parentAt >= at || (keptAt.get(parent) ?? at) < at ? at - 1 : parentAt;
  }
  return branch.reverse();
}

export function readClaudeLog(records: Iterable<Line>): Step[] {
  const all: Line[] = [];
  for (const record of records) {
    // Lines are kept until the end, and these parts can be most of a file.
    const { toolUseResult: _result, rendered: _rendered, attachment, ...line } = record;
    if (isClaudeLine(line)) all.push(recordOf(attachment).type === "queued_command" ? { ...line, attachment } : line);
  }
  const lines = all.every(({ isSidechain }) => isSidechain) ? all : all.filter(({ isSidechain }) => !isSidechain);
  const replyIdOf = (line: Line): unknown => recordOf(line.message).id ?? line.uuid;
  const unique = [...new Map(lines.map((line) => [line.uuid, line])).values()];
  // Parallel calls fork the tree, so a reply's blocks and results are gathered from all of it.
  const replies = Map.groupBy(
    unique.filter(({ type }) => type === "assistant"),
    replyIdOf,
  );
  const results = new Map(
    lines.flatMap(blocksOf).flatMap((block) => (block.type === "tool_result" ? [[block.tool_use_id, block]] : [])),
  );

  function replyWithResults(line: Line): Message[] {
    const { model } = recordOf(line.message);
    const parts = replies.get(replyIdOf(line)) ?? [];
    replies.delete(replyIdOf(line));
    const reply = replyOf("claude-code", model, parts.flatMap(blocksOf).flatMap(replyBlock));
    if (!reply.content.length || model === "<synthetic>" || line.isApiErrorMessage) return [];
    const answers = toolCallsOf(reply).map((call): Message => {
      const { content, is_error: isError } = results.get(call.id) ?? {};
      if (!results.has(call.id)) return interruptedResult(call);
      const blocks = contentOf(typeof content === "string" ? [{ text: content }] : recordsIn(content));
      return { role: "tool", toolCallId: call.id, toolName: call.name, content: blocks, isError: isError === true };
    });
    return [reply, ...answers];
  }

  const steps: Step[] = [];
  const madeOf = new Map<unknown, Message[]>();
  let kept: unknown[] = [];
  let command: string | undefined;
  for (const line of activeBranch(lines)) {
    if (isBoundary(line)) kept = keptBy(line);
    const prompt = promptIn(line);
    if (line.isCompactSummary) {
      const tail = kept.flatMap((uuid) => madeOf.get(uuid) ?? []);
      steps.push({ role: "compaction", context: [noticeMessage(textOf(prompt), "compaction"), ...new Set(tail)] });
      continue;
    }
    const messages = line.type === "assistant" ? replyWithResults(line) : prompt.length ? [userMessage(prompt)] : [];
    // A command that the model answered was the prompt. Any other was Claude Code's own business.
    if (command && messages[0]?.role === "assistant") steps.push(userMessage(command));
    command = messages.length ? undefined : (commandIn(line) ?? command);
    madeOf.set(line.uuid, messages);
    steps.push(...messages);
  }
  return steps;
}
