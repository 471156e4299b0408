import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { ContentBlockParam, ImageBlockParam, TextBlockParam } from "@anthropic-ai/sdk/resources/messages";
import { type Adapter, cacheMarker, SDK_OPTIONS, THINKING_BUDGETS } from "../adapter.ts";
import { ADJUSTMENTS } from "../adjustments.ts";
import type { AssistantBlock, ContentBlock, Message, ModelRequest, ToolChoice } from "../types.ts";
import { MessagesDecoder } from "./messages-decoder.ts";

const DEFAULT_MAX_TOKENS = 32_000;
const MIN_THINKING_BUDGET = 1024;
const PROGRESS_NOTES_BETA = "thinking-display-updates-2026-08-18";

const WEB_SEARCH = { type: "web_search_20260318", name: "web_search", max_uses: 3, allowed_callers: ["direct"] };

type WireMessage = { role: "user" | "assistant"; content: ContentBlockParam[] };

function encodeContent(block: ContentBlock): TextBlockParam | ImageBlockParam {
  if (block.type === "text") return { type: "text", text: block.text };
  return { type: "image", source: { type: "base64", media_type: block.mimeType as "image/png", data: block.data } };
}

function encodeBlock(block: AssistantBlock): ContentBlockParam[] {
  if (block.type === "toolCall") return [{ type: "tool_use", id: block.id, name: block.name, input: block.input }];
  const { signature, redacted, note } = block.replay ?? {};
  if (block.type === "text") {
    const isNote = typeof signature === "string" && typeof note === "string";
    return [isNote ? { type: "thinking", thinking: note, signature } : encodeContent(block)];
  }
  if (typeof redacted === "string") return [{ type: "redacted_thinking", data: redacted }];
  return typeof signature === "string" ? [{ type: "thinking", thinking: block.text, signature }] : [];
}

function encodeMessages(messages: Message[]): WireMessage[] {
  const wire: WireMessage[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "user") wire.push({ role: "user", content: message.content.map(encodeContent) });
    else if (message.role === "assistant")
      wire.push({ role: "assistant", content: message.content.flatMap(encodeBlock) });
    else {
      // An error result may hold no image.
      const isError = message.isError && message.content.every((block) => block.type === "text");
      if (messages[index - 1]?.role !== "tool") wire.push({ role: "user", content: [] });
      wire.at(-1)?.content.push({
        type: "tool_result",
        tool_use_id: message.toolCallId,
        content: message.content.map(encodeContent),
        ...(isError && { is_error: true }),
      });
    }
  }
  return wire;
}

/** Marks the end of the prefix, of this request, and of the one before, which may lie past the 20-block look-back. */
function markForCache(prefix: object[], wire: WireMessage[], marker: object): void {
  const previousEnd = wire.findLastIndex((message) => message.role === "assistant") - 1;
  for (const blocks of [
    prefix,
    wire[previousEnd]?.role === "user" && wire[previousEnd].content,
    wire.at(-1)?.content,
  ]) {
    if (blocks) Object.assign(blocks.at(-1) ?? {}, marker);
  }
}

const thinksAdaptively = ({ thinking: level, model }: ModelRequest): boolean =>
  model.compat.thinkingFormat !== "budget" && (level ? level !== "off" : Boolean(model.thinkingLevels?.length));

/** Whether its thinking blocks are to hold notes for the user, in place of summaries of its reasoning. */
const asksForNotes = (request: ModelRequest): boolean =>
  request.model.compat.progressNotes === true &&
  thinksAdaptively(request) &&
  !request.adjustments?.includes(ADJUSTMENTS.noProgressNotes);

function encodeThinking(request: ModelRequest, maxTokens: number): object | undefined {
  const { thinking: level, model } = request;
  if (level === "off") return { thinking: { type: "disabled" } };
  if (model.compat.thinkingFormat === "budget") {
    const budget = level && Math.min(THINKING_BUDGETS[level], maxTokens - MIN_THINKING_BUDGET);
    return budget && budget >= MIN_THINKING_BUDGET
      ? { thinking: { type: "enabled", budget_tokens: budget } }
      : undefined;
  }
  if (!thinksAdaptively(request)) return undefined;
  const display = asksForNotes(request) ? "updates" : "summarized";
  return { thinking: { type: "adaptive", display }, output_config: level && { effort: level } };
}

function encodeToolChoice(choice: ToolChoice | undefined): object | undefined {
  if (typeof choice === "object") return { type: "tool", name: choice.name };
  return choice && { type: choice === "required" ? "any" : choice };
}

export const messagesAdapter: Adapter = {
  encode(request, messages) {
    const { model, warmOnly } = request;
    const system = request.system.filter((text) => text.trim()).map((text) => ({ type: "text", text }));
    const streamsInput = model.compat.streamedToolInput && !request.adjustments?.includes(ADJUSTMENTS.noStreamedInput);
    const tools = request.tools.map(({ name, description, parameters, strict }) => ({
      name,
      description,
      input_schema: parameters,
      ...(strict && { strict }),
      ...(streamsInput && { eager_input_streaming: true }),
    }));
    const wire = encodeMessages(messages);
    if (model.compat.cacheControl !== false && !request.adjustments?.includes(ADJUSTMENTS.noCacheMarkers)) {
      markForCache(system.length ? system : tools, wire, cacheMarker(model));
    }
    const maxTokens = request.maxTokens ?? model.maxOutputTokens ?? DEFAULT_MAX_TOKENS;
    return {
      model: model.id,
      max_tokens: warmOnly ? 0 : maxTokens,
      system: system.length ? system : undefined,
      messages: wire,
      ...(tools.length && { tools, tool_choice: encodeToolChoice(request.toolChoice) }),
      ...(request.webSearch && { tools: [WEB_SEARCH] }),
      stream: !warmOnly,
      temperature: request.temperature,
      top_p: request.topP,
      ...encodeThinking(request, maxTokens),
    };
  },
  post(baseURL, body, fetch) {
    const client = new BaseAnthropic({ ...SDK_OPTIONS, authToken: null, openTelemetry: false, baseURL, fetch });
    return client.post("/v1/messages", { body }).asResponse();
  },
  headers: (request): Record<string, string> =>
    asksForNotes(request) ? { "anthropic-beta": PROGRESS_NOTES_BETA } : {},
  decoder: (onDelta, request) => new MessagesDecoder(onDelta, request !== undefined && asksForNotes(request)),
};
