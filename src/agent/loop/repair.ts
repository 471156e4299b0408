import type { ModelError } from "../../model/errors.ts";
import type { ContentBlock, Message } from "../../model/types.ts";
import { estimateMessages } from "../../model/usage.ts";
import { textOf } from "../../protocol/content.ts";
import { head } from "../../system/text.ts";

const KEPT_OF_OVERSIZE_PROMPT = 1000;

export interface Repair {
  cause: string;
  notice: string;
  messages: readonly Message[];
  /** The refusal did not name it, so it holds only if the request then succeeds. */
  isGuess?: boolean;
}

const hasImage = (message: Message): boolean => message.content.some((block) => block.type === "image");

/** Where the messages begin that no reply has followed, and that the provider has therefore never accepted. */
const firstUnanswered = (history: readonly Message[]): number =>
  history.findLastIndex((message) => message.role === "assistant") + 1;

/** Whether a failure that looks like an outage may be a server that chokes on a new image. */
export const mayBeTheImage = ({ status }: ModelError, history: readonly Message[]): boolean =>
  status === 500 && history.slice(firstUnanswered(history)).some(hasImage);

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

/** The ways to leave out of the history what a provider may have refused in it, the likeliest first. */
export function repairsFor(error: ModelError, history: readonly Message[]): Repair[] {
  if (error.kind !== "rejected" && error.kind !== "not-found" && !mayBeTheImage(error, history)) return [];
  const signed = history.some(({ content }) =>
    content.some((block) => "replay" in block && (block.type === "text" ? block.replay?.signature : block.replay)),
  );
  if (signed && /signature|encrypted.content|thinking.{0,20}block|\brs_\w+|reasoning.{0,20}item/i.test(error.message)) {
    // Every rewrite drops signed thinking.
    const notice = "The provider refused earlier thinking in this conversation, so it is left out from now on.";
    return [{ cause: "refused thinking", notice, messages: history.map(withoutReplay) }];
  }
  const isGuess = !/image|vision|multimodal/i.test(error.message);
  const notice = `The provider refused an image, so it is left out from now on: ${error.message}`;
  // Images before the last reply have been accepted once, so the newer ones are the first suspects.
  return [...new Set([firstUnanswered(history), 0])]
    .filter((from) => history.slice(from).some(hasImage))
    .map((from) => ({
      cause: from ? "refused image" : "refused images",
      notice,
      messages: history.map((message, index) => (index >= from ? withoutImages(message) : message)),
      isGuess,
    }));
}

/** The index of a prompt that the model has not answered, and that is most of a history which does not fit. */
export function oversizePrompt(history: readonly Message[]): number | undefined {
  const from = firstUnanswered(history);
  const third = estimateMessages(history) / 3;
  const found = history.findIndex(
    (message, index) =>
      index >= from &&
      message.role === "user" &&
      message.origin !== "compaction" &&
      textOf(message.content).length > KEPT_OF_OVERSIZE_PROMPT * 2 &&
      estimateMessages([message]) > third,
  );
  return found < 0 ? undefined : found;
}

/** The history with only the start of a prompt that can never be sent. The log still has all of it. */
export function withPromptCut(history: readonly Message[], index: number): Message[] {
  const start = head(textOf(history[index]?.content ?? ""), KEPT_OF_OVERSIZE_PROMPT);
  const text = `${start}\n[The rest of this message did not fit the model and was left out. Do not act on it.]`;
  return history.map((message, at) =>
    at === index && message.role === "user" ? { ...message, content: [{ type: "text", text }] } : message,
  );
}
