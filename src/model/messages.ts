import { messageOf } from "../system/errors.ts";
import type { ContentBlock, Message, ToolCallBlock, UserMessage } from "./types.ts";

export function toBlocks(content: string | readonly ContentBlock[]): ContentBlock[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : [...content];
}

export function toolCallsOf(message: Message): ToolCallBlock[] {
  return message.role === "assistant" ? message.content.filter((block) => block.type === "toolCall") : [];
}

export function userMessage(content: string | readonly ContentBlock[], origin?: string): UserMessage {
  return { role: "user", content: toBlocks(content), ...(origin && { origin }) };
}

/** A message from ama to the model, marked so that it is not taken for the user's. */
export function noticeMessage(text: string, origin = "notice"): UserMessage {
  // It may quote a command's output, which must not be able to end the notice and go on as the user.
  return userMessage(`<notice>\n${text.replace(/<\/notice/gi, "<\\/notice")}\n</notice>`, origin);
}

/** Blocks that are safe to keep in a conversation: each image is scaled to fit, or replaced by a note. */
export async function withSendableImages(blocks: ContentBlock[]): Promise<ContentBlock[]> {
  if (!blocks.some((block) => block.type === "image")) return blocks;
  const { prepareImage } = await import("../system/image.ts");
  return Promise.all(
    blocks.map(async (block): Promise<ContentBlock> => {
      if (block.type !== "image") return block;
      try {
        return { type: "image", ...(await prepareImage(Uint8Array.fromBase64(block.data))) };
      } catch (error) {
        return { type: "text", text: `[An image was left out because it cannot be read: ${messageOf(error)}]` };
      }
    }),
  );
}
