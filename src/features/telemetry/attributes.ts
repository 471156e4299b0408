import type { Attributes } from "@opentelemetry/api";
import type { AssistantMessage, Message, ModelRequest } from "../../model/types.ts";

const FINISH_REASONS: Readonly<Record<string, string>> = { toolUse: "tool_call", refusal: "content_filter" };

/** Where the conventions have another name than ama. */
const PROVIDER_NAMES: Readonly<Record<string, string>> = {
  gemini: "gcp.gemini",
  xai: "x_ai",
  mistral: "mistral_ai",
  bedrock: "aws.bedrock",
  mantle: "aws.bedrock",
  "mantle-openai": "aws.bedrock",
  vertex: "gcp.vertex_ai",
  azure: "azure.ai.openai",
};

const finishReasonOf = ({ finishReason }: AssistantMessage): string => FINISH_REASONS[finishReason] ?? finishReason;

export function requestAttributes({ model, temperature, topP, maxTokens }: ModelRequest): Attributes {
  const { hostname, port, protocol } = new URL(model.baseUrl);
  return {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": PROVIDER_NAMES[model.provider] ?? model.provider,
    "gen_ai.request.model": model.id,
    "gen_ai.request.temperature": temperature,
    "gen_ai.request.top_p": topP,
    "gen_ai.request.max_tokens": maxTokens,
    "server.address": hostname.replace(/^\[|\]$/g, ""),
    "server.port": Number(port) || (protocol === "https:" ? 443 : 80),
  };
}

export function responseAttributes(message: AssistantMessage): Attributes {
  const { model, responseId, usage, costUsd } = message;
  return {
    "gen_ai.response.model": model.id,
    "gen_ai.response.id": responseId,
    "gen_ai.response.finish_reasons": [finishReasonOf(message)],
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cacheReadTokens,
    "gen_ai.usage.cache_write.input_tokens": usage.cacheWriteTokens,
    "ama.usage.estimated": usage.estimated,
    "ama.cost_usd": costUsd,
  };
}

/** A message in the shape of the GenAI conventions. An image is only named. */
export function conventionalMessage(message: Message): object {
  const parts = message.content.map((block) => {
    if (block.type === "image") return { type: "image", mime_type: block.mimeType };
    if (block.type === "toolCall") return { type: "tool_call", id: block.id, name: block.name, arguments: block.input };
    if (message.role === "tool") return { type: "tool_call_response", id: message.toolCallId, response: block.text };
    return { type: block.type === "thinking" ? "reasoning" : "text", content: block.text };
  });
  return { role: message.role, parts, ...(message.role === "assistant" && { finish_reason: finishReasonOf(message) }) };
}
