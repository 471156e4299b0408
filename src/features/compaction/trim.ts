import { searchTerms } from "../../system/ranking.ts";
import { isRecord } from "../../system/records.ts";
import { count, head, oneLine, tail } from "../../system/text.ts";

/** A message of ama's own or of Chat Completions: both have these roles, and content that is text or a list of parts. */
export interface CompactMessage {
  role: string;
  content?: unknown;
}

/** A result shorter than this is not worth its placeholder. */
const MIN_CLEARED_CHARS = 200;
const KEYWORDS_PER_FOLD = 30;

export function plainText({ content }: CompactMessage): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content
    .flatMap((part) => (isRecord(part) && part.type !== "thinking" && typeof part.text === "string" ? [part.text] : []))
    .join("\n");
}

/** The message with other text, in the form that its content had. */
export const withText = <M extends CompactMessage>(message: M, text: string): M => ({
  ...message,
  content: Array.isArray(message.content) ? [{ type: "text", text }] : text,
});

/** The start and the end of a text that is longer than `maxChars`. */
export function clipped(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const [start, end] = [head(text, Math.ceil(maxChars * 0.7)), tail(text, Math.floor(maxChars * 0.3))];
  return `${start}\n[${count(text.length - start.length - end.length, "character")} cut to save room]\n${end}`;
}

/** Splits a history where it may be split: a call and its results always stay in one group. */
export function groupsOf<M extends CompactMessage>(messages: readonly M[]): M[][] {
  const groups: M[][] = [];
  for (const message of messages) {
    const last = groups.at(-1);
    if (last && message.role === "tool") last.push(message);
    else groups.push([message]);
  }
  return groups;
}

export const isInstruction = ({ role }: CompactMessage): boolean => role === "system" || role === "developer";

export function cleared<M extends CompactMessage>(result: M): M {
  const hasImage =
    Array.isArray(result.content) && result.content.some((part) => isRecord(part) && part.type !== "text");
  return hasImage || plainText(result).length >= MIN_CLEARED_CHARS
    ? withText(result, "[Old result cleared to save room.]")
    : result;
}

/** Replaces all but the latest `keepRecent` tool results with a placeholder. Results that the model has not answered stay. */
export function microCompact<M extends CompactMessage>(
  messages: readonly M[],
  { keepRecent = 5 }: { keepRecent?: number } = {},
): M[] {
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  let older = messages.filter(({ role }) => role === "tool").length - keepRecent;
  return messages.map((message, index) =>
    message.role === "tool" && older-- > 0 && index < lastReply ? cleared(message) : message,
  );
}

/** Where the latest `amount` messages start, moved back so that no result loses its call. */
function startOfRecent(messages: readonly CompactMessage[], amount: number): number {
  let start = Math.max(0, messages.length - amount);
  while (start > 0 && messages[start]?.role === "tool") start--;
  return start;
}

/** Drops the old messages, but for instructions, the first prompt and the latest `keepRecent`. */
export function snipCompact<M extends CompactMessage>(
  messages: readonly M[],
  { keepRecent = 40 }: { keepRecent?: number } = {},
): M[] {
  const start = startOfRecent(messages, keepRecent);
  const firstPrompt = messages.findIndex(({ role }) => role === "user");
  return messages.filter((message, index) => index >= start || index === firstPrompt || isInstruction(message));
}

function keywordsOf(messages: CompactMessage[]): string {
  const seen = new Map<string, number>();
  for (const message of messages) {
    const { tool_calls: calls } = message as CompactMessage & { tool_calls?: { function?: object }[] };
    const text = `${calls?.map((call) => Object.values(call.function ?? {}).join(" ")).join(" ") ?? ""} ${plainText(message)}`;
    for (const word of text.match(/[\p{L}\p{N}_][\p{L}\p{N}_./-]{2,38}[\p{L}\p{N}_]/gu) ?? []) {
      // A path or an identifier says more than a plain word.
      seen.set(word, (seen.get(word) ?? 0) + searchTerms(word).length);
    }
  }
  return [...seen]
    .sort((a, b) => b[1] - a[1])
    .slice(0, KEYWORDS_PER_FOLD)
    .map(([word]) => word)
    .join(", ");
}

const FOLDED = "[Earlier steps, folded.";

/** Folds what the model did after each old prompt into one line of keywords. Prompts and the latest `keepRecent` stay. */
export function contextCollapse<M extends CompactMessage>(
  messages: readonly M[],
  { keepRecent = 20 }: { keepRecent?: number } = {},
): M[] {
  const start = startOfRecent(messages, keepRecent);
  const result: M[] = [];
  let steps: M[] = [];
  const fold = (): void => {
    const [first] = steps;
    if (!first) return;
    const conclusion = oneLine(plainText(steps.findLast(({ role }) => role === "assistant") ?? first), 200);
    const text = `${FOLDED} Keywords: ${keywordsOf(steps)}] ${conclusion}`.trimEnd();
    const stays = steps.length === 1 && (plainText(first).startsWith(FOLDED) || plainText(first).length <= text.length);
    const {
      tool_calls: _calls,
      reasoning_content: _reasoning,
      ...bare
    } = first as M & { tool_calls?: unknown; reasoning_content?: unknown };
    result.push(stays ? first : withText({ ...bare, role: "assistant" } as M, text));
    steps = [];
  };
  for (const message of messages.slice(0, start)) {
    if (message.role === "assistant" || message.role === "tool") steps.push(message);
    else {
      fold();
      result.push(message);
    }
  }
  fold();
  return [...result, ...messages.slice(start)];
}
