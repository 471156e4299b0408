import type { ChatCompletionContentPart, ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { textOf } from "../../protocol/content.ts";
import { type Adapter, cacheMarker, dataUrl, THINKING_BUDGETS } from "../adapter.ts";
import { ADJUSTMENTS } from "../adjustments.ts";
import { toolCallsOf } from "../messages.ts";
import type { AssistantMessage, ContentBlock, Message, ModelRequest } from "../types.ts";
import { ChatDecoder } from "./chat-decoder.ts";
import { postToOpenAI } from "./openai-client.ts";

const FOREIGN_THOUGHT = { google: { thought_signature: "skip_thought_signature_validator" } };

function encodeParts(content: ContentBlock[]): string | ChatCompletionContentPart[] {
  if (content.every((block) => block.type === "text")) return textOf(content);
  return content.map((block) =>
    block.type === "text"
      ? { type: "text", text: block.text }
      : { type: "image_url", image_url: { url: dataUrl(block) } },
  );
}

function encodeReasoning(message: AssistantMessage, { model, adjustments }: ModelRequest): object | undefined {
  if (adjustments?.includes(ADJUSTMENTS.noReasoning)) return undefined;
  const thinking = message.content.find((block) => block.type === "thinking");
  const { field, details } = thinking?.replay ?? {};
  if (details) return { reasoning_details: details };
  if (model.compat.requiresReasoningContent || adjustments?.includes(ADJUSTMENTS.alwaysReasoning)) {
    return { reasoning_content: thinking?.text || " " };
  }
  return typeof field === "string" ? { [field]: thinking?.text } : undefined;
}

function encodeAssistant(message: AssistantMessage, request: ModelRequest): ChatCompletionMessageParam {
  const foreignThought = request.model.compat.requiresThoughtSignature ? FOREIGN_THOUGHT : undefined;
  const calls = toolCallsOf(message).map(({ id, name, input, replay }, index) => ({
    id,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(input) },
    extra_content: replay?.extraContent ?? (index === 0 ? foreignThought : undefined),
  }));
  return {
    role: "assistant",
    content: textOf(message.content),
    tool_calls: calls.length ? calls : undefined,
    ...encodeReasoning(message, request),
  };
}

function encodeMessages(request: ModelRequest, messages: Message[]): ChatCompletionMessageParam[] {
  const { compat } = request.model;
  const wire: ChatCompletionMessageParam[] = [];
  if (request.system.length) wire.push({ role: "system", content: request.system.join("\n\n") });
  const pushUser = (content: ContentBlock[]): void => {
    if (compat.assistantAfterToolResult && wire.at(-1)?.role === "tool")
      wire.push({ role: "assistant", content: "OK." });
    wire.push({ role: "user", content: encodeParts(content) });
  };
  // A tool message holds only text, so its images follow the last result of the turn.
  let images: ContentBlock[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "user") pushUser(message.content);
    else if (message.role === "assistant") wire.push(encodeAssistant(message, request));
    else {
      const content = textOf(message.content) || "See the image below.";
      wire.push({
        role: "tool",
        tool_call_id: message.toolCallId,
        content,
        ...(compat.toolResultName && { name: message.toolName }),
      });
      images.push(...message.content.filter((block) => block.type === "image"));
      if (images.length && messages[index + 1]?.role !== "tool") {
        pushUser([{ type: "text", text: "The images from the tool results above:" }, ...images]);
        images = [];
      }
    }
  }
  return compat.cacheControl && !request.adjustments?.includes(ADJUSTMENTS.noCacheMarkers)
    ? withCacheMarkers(wire, cacheMarker(request.model))
    : wire;
}

/** For gateways to Claude. All content becomes parts, so that a message keeps its shape when the marker moves on. */
function withCacheMarkers(wire: ChatCompletionMessageParam[], marker: object): ChatCompletionMessageParam[] {
  return wire.map((message, index) => {
    if (message.role === "assistant" || !message.content) return message;
    const parts = typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
    const marked = index === 0 || index === wire.length - 1;
    const content = marked ? [...parts.slice(0, -1), { ...parts.at(-1), ...marker }] : parts;
    return { ...message, content } as ChatCompletionMessageParam;
  });
}

function encodeThinking({ thinking: level, model }: ModelRequest): object | undefined {
  if (level === undefined) return undefined;
  const on = level !== "off";
  const effort = on ? level : "none";
  // Their older models know only on and off.
  const graded = on && model.thinkingLevels ? { reasoning_effort: level } : undefined;
  switch (model.compat.thinkingFormat) {
    case "deepseek":
      return { thinking: { type: on ? "enabled" : "disabled" }, ...graded };
    case "zhipu":
      return { thinking: { type: on ? "enabled" : "disabled", clear_thinking: false }, ...graded };
    case "qwen":
      return { enable_thinking: on, thinking_budget: on ? THINKING_BUDGETS[level] : undefined };
    case "openrouter":
      return { reasoning: { effort } };
    case "chat-template":
      return { chat_template_kwargs: { enable_thinking: on } };
    default:
      return { reasoning_effort: effort };
  }
}

export const chatAdapter: Adapter = {
  encode(request, messages) {
    const { model, tools, toolChoice } = request;
    const renamed = request.adjustments?.includes(ADJUSTMENTS.maxCompletionTokens);
    const maxTokensField = renamed ? "max_completion_tokens" : (model.compat.maxTokensField ?? "max_tokens");
    return {
      model: model.id,
      messages: encodeMessages(request, messages),
      ...(tools.length && {
        tools: tools.map(({ grammar: _, ...tool }) => ({ type: "function", function: tool })),
        tool_choice: typeof toolChoice === "object" ? { type: "function", function: toolChoice } : toolChoice,
      }),
      stream: true,
      stream_options: { include_usage: true },
      [maxTokensField]: request.warmOnly ? 1 : request.maxTokens,
      temperature: request.temperature,
      top_p: request.topP,
      prompt_cache_key: model.compat.promptCacheKey ? request.cacheKey : undefined,
      ...encodeThinking(request),
    };
  },
  post: (baseUrl, body, fetch) => postToOpenAI("/chat/completions", baseUrl, body, fetch),
  decoder: (onDelta) => new ChatDecoder(onDelta),
};
