import type { AssistantBlock, Message, Model, Transport } from "./types.ts";

/** Stands where a model is required and none is called. */
export const scriptedModel = (id: string): Model => ({
  provider: "scripted",
  id,
  api: "openai-completions",
  baseUrl: "http://scripted.invalid",
  compat: {},
});

/** A transport whose replies are written beforehand, for `ama demo` and `ama replay`. */
export function scriptedTransport(nextTurn: (messages: readonly Message[]) => AssistantBlock[]): Transport {
  return async (request, onDelta) => {
    const content = nextTurn(request.messages);
    for (const block of content) if (block.type !== "toolCall") onDelta({ kind: block.type, delta: block.text });
    return { content, finishReason: content.some((block) => block.type === "toolCall") ? "toolUse" : "stop" };
  };
}
