// What the two readers of other agents' logs share.
import type { AssistantBlock, AssistantMessage, ContentBlock, Message } from "../../../model/types.ts";
import { NO_USAGE } from "../../../model/usage.ts";
import { linesForward } from "../../../session/lines.ts";
import { isRecord } from "../../../system/records.ts";

export type Line = Record<string, unknown>;

/** A message, or a compaction with all that the model saw after it. */
export type Step = Message | { role: "compaction"; context: Message[] };

export const recordOf = (value: unknown): Line => (isRecord(value) ? value : {});
export const recordsIn = (value: unknown): Line[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const textBlock = (text: unknown): ContentBlock[] =>
  typeof text === "string" && text.trim() ? [{ type: "text", text }] : [];

/** A file's JSON objects. `onDamage` is told of each line that is something else. */
export function* recordsOf(file: string, onDamage = (): void => {}): Generator<Line> {
  for (const line of linesForward(file)) {
    if (!line.trim()) continue;
    try {
      yield recordOf(JSON.parse(line));
    } catch {
      onDamage();
    }
  }
}

/** Its provider is the other agent, so that nothing in it is taken for a model's own. What it cost was paid there. */
export const replyOf = (agent: string, id: unknown, content: AssistantBlock[]): AssistantMessage => ({
  role: "assistant",
  content,
  model: { provider: agent, id: typeof id === "string" ? id : "unknown" },
  api: agent === "codex" ? "openai-responses" : "anthropic-messages",
  finishReason: "stop",
  usage: NO_USAGE,
});
