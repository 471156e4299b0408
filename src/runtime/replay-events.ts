import type { AgentEvent } from "../agent/events.ts";
import { unwrapped } from "../agent/pipeline.ts";
import type { Session } from "../agent/session.ts";
import { textOf } from "../model/messages.ts";
import type { Message, ToolCallBlock } from "../model/types.ts";
import { count } from "../system/text.ts";

/** The end of a conversation as the events that made it, so that it is shown just as it was when it happened. */
export function* replayEvents(session: Session, maxMessages: number): Generator<AgentEvent> {
  const { messages } = session;
  const skipped = Math.max(0, messages.length - maxMessages);
  if (skipped) {
    const message = `${count(skipped, "earlier message")} not shown. /export saves them all.`;
    yield { type: "notification", level: "info", message };
  }
  yield* eventsOf(session, messages.slice(skipped));
}

export function* eventsOf(session: Session, messages: Iterable<Message>): Generator<AgentEvent> {
  const calls = new Map<string, ToolCallBlock>();
  for (const message of messages) {
    if (message.role === "user" && message.origin === "compaction") {
      yield { type: "notification", level: "info", message: "Earlier turns were summarised. /export saves them all." };
    } else if (message.role === "user") {
      const images = message.content.filter(({ type }) => type === "image").length;
      yield { type: "user_message", text: textOf(message.content), images, origin: message.origin };
    } else if (message.role === "assistant") {
      yield { type: "message_start" };
      for (const block of message.content) {
        if (block.type === "toolCall") calls.set(block.id, block);
        else yield { type: "message_update", kind: block.type, delta: `${block.text}\n\n` };
      }
      const { finishReason, model, usage } = message;
      yield { type: "message_end", text: textOf(message.content), finishReason, model, usage };
    } else {
      const { toolCallId, content, details, isError } = message;
      const call = calls.get(toolCallId);
      if (!call) continue;
      const { name: toolName, input } = unwrapped(session, call);
      yield { type: "tool_execution_start", toolCallId, toolName, input };
      yield { type: "tool_execution_end", toolCallId, toolName, result: { content, details }, isError, durationMs: 0 };
    }
  }
}
