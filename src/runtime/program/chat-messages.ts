import * as z from "zod/mini";
import { toolCallsOf } from "../../model/messages.ts";
import type {
  AssistantBlock,
  AssistantMessage,
  ContentBlock,
  Message,
  Model,
  ToolCallBlock,
} from "../../model/types.ts";
import { NO_USAGE } from "../../model/usage.ts";
import { textOf } from "../../protocol/content.ts";
import type { AgentQueryMessage, ContentPart } from "../../protocol/program/chat-message.ts";
import { checked } from "../../system/formats/schema.ts";
import { isRecord } from "../../system/records.ts";

const DATA_URL = /^data:(image\/[\w.+-]+);base64,/;

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({
    type: z.literal("image_url"),
    image_url: z.object({ url: z.string().check(z.regex(DATA_URL, "must be a base64 data: URL of an image")) }),
  }),
]);
const call = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });
const messagesSchema = z.object({
  messages: z.array(
    z
      .object({
        role: z.enum(["system", "developer", "user", "assistant", "tool"]),
        content: z.nullish(z.union([z.string(), z.array(part)])),
        tool_calls: z.nullish(z.array(call)),
        tool_call_id: z.optional(z.string()),
        reasoning_content: z.nullish(z.string()),
      })
      .check(z.refine(({ role, tool_call_id }) => role !== "tool" || !!tool_call_id, "needs a tool_call_id")),
  ),
});

export const checkMessages = (messages: unknown): void => void checked(messagesSchema, { messages });

export const isSystem = ({ role }: AgentQueryMessage): boolean => role === "system" || role === "developer";

export function blocksOf(content: AgentQueryMessage["content"]): ContentBlock[] {
  if (!Array.isArray(content)) return content ? [{ type: "text", text: content }] : [];
  return content.map((each): ContentBlock => {
    if (each.type === "text") return { type: "text", text: each.text };
    const [start = "", mimeType = ""] = DATA_URL.exec(each.image_url.url) ?? [];
    return { type: "image", mimeType, data: each.image_url.url.slice(start.length) };
  });
}

export function partsOf(blocks: readonly ContentBlock[]): string | ContentPart[] {
  if (blocks.every((block) => block.type === "text")) return textOf(blocks);
  return blocks.map((block) =>
    block.type === "text"
      ? { type: "text", text: block.text }
      : { type: "image_url", image_url: { url: `data:${block.mimeType};base64,${block.data}` } },
  );
}

export const reasoningOf = ({ content }: AssistantMessage): string =>
  content.flatMap((block) => (block.type === "thinking" ? block.text : [])).join("\n");

function inputOf(json: string): ToolCallBlock["input"] {
  try {
    const value: unknown = JSON.parse(json);
    return isRecord(value) ? value : {};
  } catch {
    return {}; // The call is history, and its result has said what became of it.
  }
}

function toAssistant({ content, tool_calls, reasoning_content }: AgentQueryMessage, model: Model): AssistantMessage {
  // The other protocols take thinking back only with a signature, which this shape does not hold.
  const thinking: AssistantBlock[] =
    reasoning_content && model.api === "openai-completions" ? [{ type: "thinking", text: reasoning_content }] : [];
  const calls = (tool_calls ?? []).map(
    ({ id, function: made }): ToolCallBlock => ({
      type: "toolCall",
      id,
      name: made.name,
      input: inputOf(made.arguments),
    }),
  );
  return {
    role: "assistant",
    content: [...thinking, ...blocksOf(content).filter((block) => block.type === "text"), ...calls],
    model: { provider: model.provider, id: model.id },
    api: model.api,
    finishReason: calls.length ? "toolUse" : "stop",
    usage: { ...NO_USAGE, estimated: true },
  };
}

/** A system message becomes the user's here. Those of a run's input are taken out first, for the system prompt. */
export function fromChat(message: AgentQueryMessage, model: Model): Message {
  if (message.role === "assistant") return toAssistant(message, model);
  const content = blocksOf(message.content);
  if (message.role !== "tool") return { role: "user", content };
  return {
    role: "tool",
    toolCallId: message.tool_call_id ?? "",
    toolName: "",
    content,
    isError: message.is_error === true,
  };
}

export function toChat(message: Message): AgentQueryMessage {
  if (message.role === "user") return { role: "user", content: partsOf(message.content) };
  if (message.role === "tool")
    return {
      role: "tool",
      tool_call_id: message.toolCallId,
      content: partsOf(message.content),
      ...(message.isError && { is_error: true }),
    };
  const calls = toolCallsOf(message).map(({ id, name, input }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(input) },
  }));
  const reasoning = reasoningOf(message);
  return {
    role: "assistant",
    content: textOf(message.content),
    ...(calls.length && { tool_calls: calls }),
    ...(reasoning && { reasoning_content: reasoning }),
  };
}

/** `edited` as the loop's messages. One that is as it was stays the original, with its signed thinking. */
export function withEdits(originals: readonly Message[], edited: AgentQueryMessage[], model: Model): Message[] {
  const known = Map.groupBy(originals, (message) => JSON.stringify(toChat(message)));
  return edited.map((message) => known.get(JSON.stringify(message))?.shift() ?? fromChat(message, model));
}
