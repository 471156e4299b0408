import type { ResponseInputContent, ResponseInputItem } from "openai/resources/responses/responses";
import { textOf } from "../../protocol/content.ts";
import { type Adapter, dataUrl } from "../adapter.ts";
import type { AssistantBlock, ContentBlock, Message, ToolDeclaration } from "../types.ts";
import { postToOpenAI } from "./openai-client.ts";
import { ResponsesDecoder } from "./responses-decoder.ts";

const MIN_OUTPUT_TOKENS = 16;

function encodeParts(content: ContentBlock[]): ResponseInputContent[] {
  return content.map((block) =>
    block.type === "text"
      ? { type: "input_text", text: block.text }
      : { type: "input_image", image_url: dataUrl(block), detail: "auto" },
  );
}

/** Items go back without their ids, which would tie them to reasoning that a later rewrite removes. */
function encodeBlock(block: AssistantBlock, custom: ReadonlySet<string>): object[] {
  if (block.type === "thinking") return block.replay?.encrypted_content ? [{ type: "reasoning", ...block.replay }] : [];
  if (block.type === "toolCall") {
    if (custom.has(block.name))
      return [
        { type: "custom_tool_call", call_id: block.id, name: block.name, input: String(block.input.input ?? "") },
      ];
    return [{ type: "function_call", call_id: block.id, name: block.name, arguments: JSON.stringify(block.input) }];
  }
  const content = [{ type: "output_text", text: block.text, annotations: [] }];
  return [{ type: "message", role: "assistant", status: "completed", content, ...block.replay }];
}

function encodeMessage(message: Message, custom: ReadonlySet<string>): (ResponseInputItem | object)[] {
  if (message.role === "user") return [{ type: "message", role: "user", content: encodeParts(message.content) }];
  if (message.role === "assistant") return message.content.flatMap((block) => encodeBlock(block, custom));
  const onlyText = message.content.every((block) => block.type === "text");
  const output = onlyText ? textOf(message.content) : encodeParts(message.content);
  const type = custom.has(message.toolName) ? "custom_tool_call_output" : "function_call_output";
  return [{ type, call_id: message.toolCallId, output }];
}

function encodeTool({ grammar, ...tool }: ToolDeclaration, custom: ReadonlySet<string>): object {
  const { name, description } = tool;
  return custom.has(name)
    ? { type: "custom", name, description, format: { type: "grammar", syntax: "lark", definition: grammar } }
    : { type: "function", ...tool, strict: tool.strict ?? false };
}

export const responsesAdapter: Adapter = {
  encode(request, messages) {
    const { model, tools, toolChoice, thinking } = request;
    const maxTokens = request.warmOnly ? MIN_OUTPUT_TOKENS : request.maxTokens;
    const thinks = thinking === undefined ? Boolean(model.thinkingLevels?.length) : thinking !== "off";
    const custom = new Set(tools.flatMap(({ name, grammar }) => (grammar && model.compat.customTools ? name : [])));
    const system = request.system.join("\n\n");
    // From GPT-6.2, `instructions` is placed after the input, where it is never cached.
    const opening =
      system && model.compat.developerMessage ? [{ type: "message", role: "developer", content: system }] : [];
    return {
      model: model.id,
      instructions: opening.length ? undefined : system || undefined,
      input: [...opening, ...messages.flatMap((message) => encodeMessage(message, custom))],
      ...(tools.length && {
        tools: tools.map((tool) => encodeTool(tool, custom)),
        tool_choice:
          typeof toolChoice === "object"
            ? { type: custom.has(toolChoice.name) ? "custom" : "function", ...toolChoice }
            : toolChoice,
      }),
      stream: true,
      store: false,
      include: ["reasoning.encrypted_content"],
      ...(request.webSearch && { tools: [{ type: "web_search" }], include: ["web_search_call.action.sources"] }),
      reasoning: thinks ? { effort: thinking, summary: "auto" } : thinking && { effort: "none" },
      max_output_tokens: maxTokens && Math.max(maxTokens, MIN_OUTPUT_TOKENS),
      temperature: request.temperature,
      top_p: request.topP,
      ...(model.compat.promptCacheKey && {
        prompt_cache_key: request.cacheKey,
        prompt_cache_options: request.warmOnly ? { prewarm: true } : undefined,
      }),
    };
  },
  post: (baseUrl, body, fetch) => postToOpenAI("/responses", baseUrl, body, fetch),
  decoder: (onDelta) => new ResponsesDecoder(onDelta),
};
