import { toolCallsOf } from "../model/messages.ts";
import type { Message } from "../model/types.ts";
import { estimateBlocks, estimateMessages, estimatePrefix, type Spend, totalTokens } from "../model/usage.ts";
import type { ModelRef } from "../protocol/shapes.ts";
import type { ThinkingLevel } from "../protocol/vocabulary.ts";
import { type Entry, type EntryBody, type LogSnapshot, type Prefix, parseEntry, parseHeader } from "./entries.ts";
import { afterEntry, afterSpending, NEW_STANDING } from "./standing.ts";
import type { Standing } from "./standing-schema.ts";

export const systemTexts = (prefix: Prefix): string[] => prefix.sections.map(({ text }) => text);

/** What the entries of one branch add up to. */
export class SessionState {
  messages: Message[] = [];
  prefix: Prefix | undefined;
  model: ModelRef | undefined;
  thinking: ThinkingLevel | undefined;
  custom: Record<string, unknown> = {};
  standing: Standing = NEW_STANDING;
  /** The last reply's calls that are known not to have begun. */
  unbegun = new Set<string>();
  #prefixTokens = 0;
  #messageTokens = 0;
  /** The provider's last count less our estimate at that moment. A rewrite or another model makes it void. */
  #correction = 0;

  /** The size of the next request, from its text alone. */
  get estimatedTokens(): number {
    return this.#prefixTokens + this.#messageTokens;
  }

  /** The size of the next request: the provider's last count, plus an estimate of what came since. */
  get contextTokens(): number {
    return this.estimatedTokens + this.#correction;
  }

  get spent(): Spend {
    return this.standing.spent;
  }

  snapshot(): LogSnapshot {
    const { messages, prefix, model, thinking, custom } = this;
    return { messages: [...messages], prefix, model, thinking, custom: { ...custom }, ...this.standing };
  }

  apply(entry: EntryBody): void {
    switch (entry.type) {
      case "message":
        this.#addMessage(entry);
        break;
      case "began":
        this.unbegun.delete(entry.toolCallId);
        break;
      case "end":
        this.standing = { ...this.standing, running: undefined };
        break;
      case "prefix":
        this.#setPrefix(entry.prefix);
        break;
      case "model":
        if (entry.model.id !== this.model?.id) this.#correction = 0;
        this.model = entry.model;
        this.thinking = entry.thinking;
        break;
      case "custom":
        this.custom[entry.customType] = entry.data;
        break;
      case "branch":
        this.standing = entry.standing ?? this.standing;
        this.unbegun.clear();
        break;
      case "usage":
        this.standing = afterSpending(this.standing, entry, entry.purpose === "subagent");
        break;
      case "rewrite": {
        const { messages, prefix, model, thinking, custom, ...standing } = entry.snapshot;
        Object.assign(this, { messages: [...messages], model, thinking, custom: { ...custom }, standing });
        this.#setPrefix(prefix);
        this.#messageTokens = estimateMessages(messages);
        this.#correction = 0;
        break;
      }
      default:
        this.standing = afterEntry(this.standing, entry);
    }
  }

  #setPrefix(prefix: Prefix | undefined): void {
    this.prefix = prefix;
    this.#prefixTokens = prefix ? estimatePrefix({ system: systemTexts(prefix), tools: prefix.tools }) : 0;
  }

  #addMessage({ message, dequeued, tracksCalls }: Extract<EntryBody, { type: "message" }>): void {
    if (dequeued) this.apply({ type: "unqueued", keys: [dequeued] });
    const isWork = message.role !== "user" || !message.origin;
    if (isWork && !this.standing.running) this.standing = { ...this.standing, running: true };
    this.messages.push(message);
    this.#messageTokens += estimateBlocks(message.content);
    if (message.role !== "assistant") return;
    this.standing = afterSpending(this.standing, message, true);
    this.unbegun = new Set(tracksCalls && toolCallsOf(message).map(({ id }) => id));
    if (!message.usage.estimated) this.#correction = totalTokens(message.usage) - this.estimatedTokens;
  }
}

/**
 * The entries of the branch that ends at `leafId` (by default, at the last entry), newest first.
 * Where an entry is damaged, the branch goes on with the one before it, and `onGap` is given the damaged one's id.
 */
export function* branchBackward(
  linesNewestFirst: Iterable<string>,
  leafId: number | undefined,
  onGap: (entryId: number | undefined) => void = () => {},
): Generator<Entry> {
  let wanted = leafId;
  let isLastLine = true;
  for (const line of linesNewestFirst) {
    // What follows the last line break was cut off while it was written, and never counted.
    const wasWhole = !isLastLine;
    isLastLine = false;
    // Entries of other branches are passed over without being parsed.
    if (wanted !== undefined && Number(/^\{"id":(\d+),/.exec(line)?.[1]) > wanted) continue;
    const entry = parseEntry(line);
    if (!entry && wanted === undefined && wasWhole && line.trim() && !parseHeader(line)) onGap(undefined);
    if (!entry || (wanted !== undefined && entry.id > wanted)) continue;
    if (wanted !== undefined && entry.id < wanted) onGap(wanted);
    yield entry;
    if (entry.parentId === null) return;
    wanted = entry.parentId;
  }
  if (wanted !== undefined) onGap(wanted);
}

/** The state at the newest entry of a branch, which is read back only as far as its last rewrite. */
export function stateOf(newestFirst: Iterable<Entry>): { state: SessionState; leafId: number | null } {
  const live: Entry[] = [];
  for (const entry of newestFirst) {
    live.push(entry);
    if (entry.type === "rewrite") break;
  }
  const state = new SessionState();
  for (const entry of live.toReversed()) state.apply(entry);
  return { state, leafId: live[0]?.id ?? null };
}
