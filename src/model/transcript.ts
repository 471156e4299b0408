import { shortHash } from "../system/hash.ts";
import { toolCallsOf } from "./messages.ts";
import type {
  AssistantBlock,
  AssistantMessage,
  ContentBlock,
  Message,
  Model,
  ToolCallBlock,
  ToolResultMessage,
  UserMessage,
} from "./types.ts";

const PORTABLE_ID = /^[a-zA-Z0-9_-]{1,40}$/;
const NINE_ALPHANUMERICS = /^[a-zA-Z0-9]{9}$/;
const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;

export const INTERRUPTED = "Interrupted before it finished. It may have partly run: check before you repeat it.";

export function interruptedResult(call: ToolCallBlock): ToolResultMessage {
  const content: ContentBlock[] = [{ type: "text", text: INTERRUPTED }];
  return { role: "tool", toolCallId: call.id, toolName: call.name, content, isError: true };
}

/**
 * Any history as one that `model` accepts: every call is followed by one result, nothing is empty, and ids, names and
 * signatures suit the model. What is made of a message depends only on those before it, so requests extend each other.
 * `takenIds` are those of calls that are sent too, and are not in `history`.
 */
export function sendableMessages(history: readonly Message[], model: Model, takenIds?: ReadonlySet<string>): Message[] {
  const sendable: Message[] = [];
  const usedIds = new Set(takenIds);
  for (let index = 0; index < history.length; index++) {
    const message = history[index];
    if (message?.role === "user") sendable.push(withSendableContent(message, model));
    if (message?.role !== "assistant" || !isSendableReply(message)) continue;

    const results = resultsAfter(history, index);
    const native =
      message.api === model.api && message.model.provider === model.provider && message.model.id === model.id;
    const content: AssistantBlock[] = [];
    const answers: ToolResultMessage[] = [];
    for (const original of message.content) {
      const block = native || !original.replay ? original : { ...original, replay: undefined };
      if (block.type === "toolCall") {
        const id = sendableId(block.id, native, model, usedIds);
        const name = TOOL_NAME.test(block.name) ? block.name : block.name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";
        const found = results.findIndex((result) => result.toolCallId === block.id);
        const result = (found >= 0 && results.splice(found, 1)[0]) || interruptedResult(block);
        const keeps = id === block.id && name === block.name && name === result.toolName;
        content.push(keeps ? block : { ...block, id, name });
        answers.push(withSendableContent(keeps ? result : { ...result, toolCallId: id, toolName: name }, model));
      } else if (block.type === "thinking" ? native : block.text.trim()) content.push(block);
    }
    if (!sendable.length) sendable.push(continuation());
    sendable.push({ ...message, content }, ...answers);
  }
  // Current models refuse a conversation that ends with their own turn.
  if (!sendable.length || sendable.at(-1)?.role === "assistant") sendable.push(continuation());
  return sendable;
}

/** Whether this is a reply that says or does something. */
export const isSendableReply = (message: Message): boolean =>
  message.role === "assistant" &&
  message.content.some((block) => block.type === "toolCall" || (block.type === "text" && /\S/.test(block.text)));

const continuation = (): Message => ({
  role: "user",
  content: [{ type: "text", text: "Continue." }],
  origin: "notice",
});

/** The results between an assistant message and the next one. */
function resultsAfter(history: readonly Message[], index: number): ToolResultMessage[] {
  const results: ToolResultMessage[] = [];
  for (let i = index + 1; i < history.length; i++) {
    const message = history[i];
    if (message?.role === "assistant") break;
    if (message?.role === "tool") results.push(message);
  }
  return results;
}

/** The calls of the last assistant message that have no result. */
export function unansweredCalls(history: readonly Message[]): ToolCallBlock[] {
  const index = history.findLastIndex((message) => message.role === "assistant");
  const last = history[index];
  const answered = new Set(resultsAfter(history, index).map((result) => result.toolCallId));
  return last ? toolCallsOf(last).filter((call) => !answered.has(call.id)) : [];
}

const isWords = (block: ContentBlock): boolean => block.type === "text" && /\S/.test(block.text);

function withSendableContent<T extends UserMessage | ToolResultMessage>(message: T, model: Model): T {
  // Every message passes here on every turn, and few need a copy.
  if (message.content.length && message.content.every(isWords)) return message;
  const blocks = message.content
    .filter((block) => block.type !== "text" || isWords(block))
    .map((block): ContentBlock => {
      const unseen = block.type === "image" && model.images === false;
      return unseen ? { type: "text", text: "[An image was left out: this model cannot see images.]" } : block;
    });
  return { ...message, content: blocks.length ? blocks : [{ type: "text", text: "(empty)" }] };
}

function sendableId(id: string, native: boolean, model: Model, used: Set<string>): string {
  const short = model.compat.toolCallIds === "nine-alphanumerics";
  // Some models read meaning into their own ids, so those go back as they came.
  const ownId = native && id !== "" && model.api !== "anthropic-messages";
  let result = (short ? NINE_ALPHANUMERICS.test(id) : ownId || PORTABLE_ID.test(id)) ? id : undefined;
  for (let salt = used.size; result === undefined || used.has(result); salt++) {
    const hash = shortHash(`${salt} ${id}`);
    result = short ? hash.slice(-9) : `call_${hash}`;
  }
  used.add(result);
  return result;
}

/** Gives each call of a new reply an id that no other call in the conversation has. */
export function withUniqueCallIds(content: AssistantBlock[], history: readonly Message[]): AssistantBlock[] {
  const used = new Set<string>();
  const isFree = (id: string): boolean =>
    !used.has(id) && !history.some((message) => message.role === "tool" && message.toolCallId === id);
  return content.map((block) => {
    if (block.type !== "toolCall") return block;
    const id = block.id && isFree(block.id) ? block.id : `call_${shortHash(crypto.randomUUID())}`;
    used.add(id);
    return { ...block, id };
  });
}

/** The history without signed or encrypted thinking, which is bound to everything that came before it. */
export function withoutSignedThinking(history: readonly Message[]): Message[] {
  const unsigned = (message: AssistantMessage): AssistantMessage => ({
    ...message,
    content: message.content.flatMap((block): AssistantBlock[] => {
      // A progress note is signed thinking to its model, and plain words without that.
      if (block.type === "text" && block.replay?.signature) return [{ type: "text", text: block.text }];
      if (block.type !== "thinking") return [block];
      // Chat Completions hosts want the text back, and only `details` is signed.
      const keepsText = message.api === "openai-completions";
      return keepsText ? [{ ...block, replay: { ...block.replay, details: undefined } }] : [];
    }),
  });
  return history.map((message) => (message.role === "assistant" ? unsigned(message) : message));
}
