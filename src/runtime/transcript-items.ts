import { unwrapped } from "../agent/calls/near-miss.ts";
import type { PluginSession } from "../agent/plugin.ts";
import type { Message, ToolCallBlock } from "../model/types.ts";
import { textOf } from "../protocol/content.ts";
import type { Item } from "../protocol/shapes.ts";
import { isShown, SUMMARISED } from "../protocol/wording.ts";

/** Logged messages as the items that their events made, so that they are shown just as when they happened. */
export function* itemsOf(session: PluginSession | undefined, messages: Iterable<Message>): Generator<Item> {
  const calls = new Map<string, ToolCallBlock>();
  for (const message of messages) {
    const text = textOf(message.content);
    if (message.role === "user") {
      const { origin, content } = message;
      const images = content.filter(({ type }) => type === "image").length;
      if (origin === "compaction") yield { kind: "notice", level: "info", message: SUMMARISED };
      else if (isShown({ text, origin })) yield { kind: "prompt", text, images, origin };
    } else if (message.role === "assistant") {
      for (const block of message.content) if (block.type === "toolCall") calls.set(block.id, block);
      const thinking = message.content.flatMap((block) => (block.type === "thinking" ? block.text : [])).join("\n\n");
      if (text || thinking) yield { kind: "reply", thinking, text, streaming: false };
    } else {
      const { toolCallId, content, details, isError } = message;
      const call = calls.get(toolCallId);
      if (!call) continue;
      const { name: toolName, input } = session ? unwrapped(session, call) : call;
      const { category, label } = session?.tools.get(toolName) ?? {};
      yield {
        kind: "call",
        toolCallId,
        toolName,
        category,
        label,
        input,
        end: { result: { content, details }, isError, durationMs: 0 },
      };
    }
  }
}

/** The whole active branch, with what compaction has dropped. */
export function transcriptOf(session: PluginSession): Item[] {
  const messages = session.log.branchForward().flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
  return [...itemsOf(session, messages)];
}
