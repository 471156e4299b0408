import { noticeMessage, toolCallsOf, userMessage } from "../../../model/messages.ts";
import { interruptedResult } from "../../../model/transcript.ts";
import type { AssistantBlock, AssistantMessage, ContentBlock, Message, ToolCallBlock } from "../../../model/types.ts";
import { textOf } from "../../../protocol/content.ts";
import { shellQuote } from "../../../system/processes/shell.ts";
import { type Line, recordOf, recordsIn, replyOf, type Step, textBlock } from "./history.ts";

const NOT_THE_USERS =
  /^\s*(?:<(?:environment_context|user_instructions|turn_aborted|skill|recommended_plugins|subagent_notification)>|<\/?image\b|# AGENTS\.md instructions)/;
const FAILED = /^(?:Process exited with code|Exit code:) [1-9]|"exit_code":[1-9]/m;

/** In early versions, an item has no wrapper. */
const itemOf = (line: Line): Line => (line.type === "response_item" ? recordOf(line.payload) : line);

export const isCodexLine = (line: Line): boolean =>
  ["session_meta", "response_item"].includes(String(line.type)) ||
  (line.type === "message" && Array.isArray(line.content) && "role" in line);

function contentOf(value: unknown): ContentBlock[] {
  if (!Array.isArray(value)) return textBlock(typeof value === "string" ? value : recordOf(value).content);
  return recordsIn(value).flatMap(({ text, image_url: url }): ContentBlock[] => {
    const [, mimeType, data] = /^data:([\w/+.-]+);base64,(.*)/s.exec(String(url)) ?? [];
    return mimeType && data ? [{ type: "image", mimeType, data }] : textBlock(text);
  });
}

export function promptIn(line: Line): ContentBlock[] {
  const { role, content } = itemOf(line);
  return role === "user"
    ? contentOf(content).filter((block) => block.type !== "text" || !NOT_THE_USERS.test(block.text))
    : [];
}

function parsed(text: unknown): Line {
  try {
    return recordOf(JSON.parse(String(text)));
  } catch {
    return {};
  }
}

function callOf(item: Line): ToolCallBlock {
  const input =
    item.type === "custom_tool_call"
      ? { input: item.input }
      : item.action
        ? recordOf(item.action)
        : parsed(item.arguments);
  const call = {
    type: "toolCall",
    id: String(item.call_id ?? item.id),
    name: String(item.name ?? "shell"),
    input,
  } as const;
  const words = [input.cmd ?? input.command ?? []].flat().map(String);
  if (call.name === "view_image") return { ...call, name: "read", input: { path: input.path } };
  if (!/^(?:exec_command|shell(?:_command)?|container\.exec)$/.test(call.name) || !words.length) return call;
  const script =
    words.length === 1 || (words.length === 3 && /^-l?c$/.test(words[1] ?? ""))
      ? words.at(-1)
      : words.map(shellQuote).join(" ");
  const command = typeof input.workdir === "string" ? `cd ${shellQuote(input.workdir)} && ${script}` : script;
  return { ...call, name: "bash", input: { command } };
}

function replyBlocks(item: Line): AssistantBlock[] {
  if (/^(?:function|custom_tool|local_shell)_call$/.test(String(item.type))) return [callOf(item)];
  const text = textOf(
    contentOf(item.type === "reasoning" ? item.summary : item.role === "assistant" ? item.content : []),
  );
  return text ? [{ type: item.type === "reasoning" ? "thinking" : "text", text }] : [];
}

/** Items as messages: the blocks up to a result or a prompt are one reply, and its results follow it. */
function messagesOf(items: Line[], model: unknown): Message[] {
  const outputs = new Map(
    items.flatMap((item) => (String(item.type).endsWith("_call_output") ? [[item.call_id, item.output]] : [])),
  );
  const messages: Message[] = [];
  let reply: AssistantMessage | undefined;
  for (const item of items) {
    const [prompt, blocks] = [promptIn(item), replyBlocks(item)];
    if (prompt.length) messages.push(userMessage(prompt));
    if (prompt.length || String(item.type).endsWith("_call_output")) reply = undefined;
    if (!blocks.length) continue;
    if (reply) reply.content.push(...blocks);
    else {
      reply = replyOf("codex", model, blocks);
      messages.push(reply);
    }
  }
  const resultOf = (call: ToolCallBlock): Message => {
    if (!outputs.has(call.id)) return interruptedResult(call);
    const content = contentOf(outputs.get(call.id));
    return {
      role: "tool",
      toolCallId: call.id,
      toolName: call.name,
      content,
      isError: call.name === "bash" && FAILED.test(textOf(content).split("\nOutput:\n")[0] ?? ""),
    };
  };
  return messages.flatMap((message) => [message, ...toolCallsOf(message).map(resultOf)]);
}

export function readCodexLog(records: Iterable<Line>): Step[] {
  let steps: Step[] = [];
  let items: Line[] = [];
  let model: unknown;
  const settle = (): void => {
    steps = steps.concat(messagesOf(items, model));
    items = [];
  };
  for (const line of records) {
    const payload = recordOf(line.payload);
    if (line.type === "turn_context") model = payload.model;
    else if (line.type === "response_item" || !line.payload) items.push(itemOf(line));
    else if (payload.type === "thread_rolled_back") {
      settle();
      const prompts = steps.flatMap(({ role }, index) => (role === "user" ? index : []));
      if (Number(payload.num_turns) > 0) steps = steps.slice(0, prompts.at(-Number(payload.num_turns)) ?? 0);
    } else if (line.type === "compacted") {
      const replacement = recordsIn(payload.replacement_history);
      const summary = textOf(textBlock(payload.message));
      // OpenAI's own summary is encrypted, and nobody else can read it. All that it stood for is kept instead.
      if (!summary || replacement.some(({ encrypted_content: sealed, type }) => sealed && type !== "reasoning"))
        continue;
      settle();
      const kept = messagesOf(replacement, model).filter(({ content }) => textOf(content) !== summary);
      steps.push({ role: "compaction", context: [...kept, noticeMessage(summary, "compaction")] });
    }
  }
  settle();
  return steps;
}
