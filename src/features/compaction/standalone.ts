import { ModelError, mentionsOverflow } from "../../model/errors.ts";
import { estimateText } from "../../model/usage.ts";
import { messageOf } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import { boundedPrompts, fairShare, promptsSection } from "./prompts.ts";
import {
  type AutoCompactOptions,
  type AutoCompactState,
  compactionThreshold,
  isTripped,
  recordAttempt,
} from "./threshold.ts";
import { type CompactMessage, clipped, groupsOf, isInstruction, plainText, withText } from "./trim.ts";

const SUMMARY_HEADING = "The earlier conversation was compacted.";
const BYTES_PER_TOKEN = 3;

type Prompt = { role: "user"; content: string };
export type Summarize<M> = (messages: M[]) => string | Promise<string>;

export interface AutoCompactResult<M> {
  wasCompacted: boolean;
  messages: (M | Prompt)[];
  summary?: string;
  /** Why the summary failed. The messages are then as they were. */
  error?: unknown;
}

export interface ReactiveCompactResult<M> extends Omit<AutoCompactResult<M>, "wasCompacted"> {
  recovered: boolean;
}

const sizeOf = (messages: readonly CompactMessage[]): number => estimateText(JSON.stringify(messages));

export function isPromptTooLongError(error: unknown): boolean {
  if (error instanceof ModelError) return error.kind === "overflow";
  const { status, statusCode, code, message } = isRecord(error) ? error : ({} as Record<string, unknown>);
  const text = `${code ?? ""} ${message ?? messageOf(error)}`;
  if ((status ?? statusCode) === 429 || /rate.?limit/i.test(text)) return false;
  return (
    (status ?? statusCode) === 413 || /^\s*(?:(?:error|http|status):? )?413\b/i.test(text) || mentionsOverflow(text)
  );
}

function transcriptOf(message: CompactMessage): string {
  const { content, tool_calls: calls = [] } = message as CompactMessage & { tool_calls?: { function?: object }[] };
  const ownCalls = Array.isArray(content) ? content.filter((part) => isRecord(part) && part.type === "toolCall") : [];
  const made = [...calls.map((call) => call.function), ...ownCalls.map(({ name, input }) => ({ name, input }))];
  return [`${message.role}: ${plainText(message)}`, ...made.map((call) => `call: ${JSON.stringify(call)}`)].join("\n");
}

/** A history as one prompt that asks for its summary. It holds no call, so it needs no tools. */
export function buildCompactMessages(messages: readonly CompactMessage[]): Prompt[] {
  const transcript = messages.map(transcriptOf).join("\n\n").toWellFormed();
  return [
    {
      role: "user",
      content: `<conversation>\n${transcript}\n</conversation>\n\nWrite the summary of this conversation.`,
    },
  ];
}

/** Cuts the longest texts first. */
function fitted<M extends CompactMessage>(messages: M[], maxTokens: number): M[] {
  const cuttable = (message: M): boolean => message.role === "tool" || message.role === "user";
  const room = (maxTokens - sizeOf(messages.filter((message) => !cuttable(message)))) * BYTES_PER_TOKEN;
  const share = Math.max(
    200,
    fairShare(
      messages.filter(cuttable).map((message) => plainText(message).length),
      room,
    ),
  );
  return messages.map((message) =>
    cuttable(message) && plainText(message).length > share
      ? withText(message, clipped(plainText(message), share))
      : message,
  );
}

/** The user's words in a message, which may be an earlier summary that carries them. */
function promptsIn(message: CompactMessage): string[] {
  const text = message.role === "user" ? plainText(message) : "";
  if (!text.startsWith(SUMMARY_HEADING)) return [text];
  return [...text.matchAll(/<user_message>\n(.*?)\n<\/user_message>/gs)].map(([, prompt = ""]) => prompt);
}

async function summarised<M extends CompactMessage>(
  messages: readonly M[],
  shown: M[],
  state: AutoCompactState,
  threshold: number,
  summarize: Summarize<M>,
): Promise<AutoCompactResult<M>> {
  try {
    const summary = (await summarize(shown)).trim();
    if (!summary) throw new Error("The summary is empty.");
    const groups = groupsOf(messages.filter((message) => !isInstruction(message)));
    const last = groups.at(-1) ?? [];
    const recent = last[0]?.role === "user" ? groups.splice(-1).flat() : [];
    while (groups.length > 1 && recent.length < 4 && sizeOf([...(groups.at(-1) ?? []), ...recent]) <= threshold / 4)
      recent.unshift(...(groups.pop() ?? []));
    const prompts = promptsSection(boundedPrompts(groups.flat().flatMap(promptsIn), threshold * 0.2 * BYTES_PER_TOKEN));
    const content = [SUMMARY_HEADING, prompts, `<summary>\n${summary}\n</summary>`].filter(Boolean).join("\n\n");
    recordAttempt(state, true);
    return {
      wasCompacted: true,
      summary,
      messages: [...messages.filter(isInstruction), { role: "user", content }, ...recent],
    };
  } catch (error) {
    recordAttempt(state, false);
    return { wasCompacted: false, messages: [...messages], error };
  }
}

/** Has `summarize` replace a history that has reached the threshold. Without `lastUsage`, its size is estimated. */
export async function autoCompact<M extends CompactMessage>(
  messages: readonly M[],
  lastUsage: { inputTokens?: number; outputTokens?: number; totalTokens?: number } | null | undefined,
  state: AutoCompactState,
  options: AutoCompactOptions,
  summarize: Summarize<M>,
): Promise<AutoCompactResult<M>> {
  const threshold = compactionThreshold(options);
  const counted = lastUsage?.totalTokens || (lastUsage?.inputTokens ?? 0) + (lastUsage?.outputTokens ?? 0);
  if (!messages.length || isTripped(state) || (counted || sizeOf(messages)) < threshold)
    return { wasCompacted: false, messages: [...messages] };
  const shown = sizeOf(messages) > options.contextWindow ? fitted([...messages], threshold) : [...messages];
  return summarised(messages, shown, state, threshold, summarize);
}

/** Recovers from a prompt that was too long, by a summary of its first tenth and its last fifth. It tries only once. */
export async function reactiveCompact<M extends CompactMessage>(
  messages: readonly M[],
  error: unknown,
  state: AutoCompactState,
  options: AutoCompactOptions,
  hasAttempted: boolean,
  summarize: Summarize<M>,
): Promise<ReactiveCompactResult<M>> {
  if (hasAttempted || !messages.length || isTripped(state) || !isPromptTooLongError(error))
    return { recovered: false, messages: [...messages] };
  const threshold = compactionThreshold(options);
  const [firstTenth, lastFifth] = [
    Math.ceil(messages.length * 0.1),
    messages.length - Math.ceil(messages.length * 0.2),
  ];
  let end = 0;
  const ends = groupsOf(messages).filter((group) => {
    end += group.length;
    return end - group.length < firstTenth || end > lastFifth;
  });
  const { wasCompacted, ...outcome } = await summarised(
    messages,
    fitted(ends.flat(), threshold),
    state,
    threshold,
    summarize,
  );
  return { recovered: wasCompacted, ...outcome };
}
