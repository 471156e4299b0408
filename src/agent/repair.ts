import type { ModelError } from "../model/errors.ts";
import type { ContentBlock, Message } from "../model/types.ts";

export interface Repair {
  cause: string;
  notice: string;
  messages: readonly Message[];
}

const hasImage = (message: Message): boolean => message.content.some((block) => block.type === "image");

function withoutImages(message: Message): Message {
  if (message.role === "assistant") return message;
  const note: ContentBlock = { type: "text", text: "[An image was removed because the provider refused it.]" };
  return { ...message, content: message.content.map((block) => (block.type === "image" ? note : block)) };
}

function withoutReplay(message: Message): Message {
  if (message.role !== "assistant") return message;
  return {
    ...message,
    content: message.content.map((block) => (block.type === "toolCall" ? { ...block, replay: undefined } : block)),
  };
}

/** The history without what a provider has refused in it, when the refusal names something that can be left out. */
export function repairFor(error: ModelError, history: readonly Message[]): Repair | undefined {
  if (error.kind !== "rejected" && error.kind !== "not-found") return undefined;
  const signed = history.some(({ content }) =>
    content.some((block) => block.type !== "text" && "replay" in block && block.replay),
  );
  if (signed && /signature|encrypted.content|thinking.{0,20}block|\brs_\w+|reasoning.{0,20}item/i.test(error.message)) {
    // Every rewrite drops signed thinking.
    const notice = "The provider refused earlier thinking in this conversation, so it is left out from now on.";
    return { cause: "refused thinking", notice, messages: history.map(withoutReplay) };
  }
  if (!/image|vision|multimodal/i.test(error.message) || !history.some(hasImage)) return undefined;
  // Images before the last reply have been accepted once, so the newer ones are the first suspects.
  const lastReply = history.findLastIndex((message) => message.role === "assistant");
  const from = history.slice(lastReply + 1).some(hasImage) ? lastReply + 1 : 0;
  return {
    cause: from ? "refused image" : "refused images",
    notice: `The provider refused an image, so it is left out from now on: ${error.message}`,
    messages: history.map((message, index) => (index >= from ? withoutImages(message) : message)),
  };
}
