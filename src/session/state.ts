import type { Message, ModelRef, ThinkingLevel } from "../model/types.ts";
import {
  addSpend,
  estimateBlocks,
  estimateMessages,
  estimatePrefix,
  NO_USAGE,
  type Spend,
  totalTokens,
} from "../model/usage.ts";
import {
  type Entry,
  type EntryBody,
  type Prefix,
  parseEntry,
  parseHeader,
  type Snapshot,
  type Standing,
} from "./entries.ts";

export const systemTexts = (prefix: Prefix): string[] => prefix.sections.map(({ text }) => text);

/** What the entries of one branch add up to. */
export class SessionState implements Snapshot {
  messages: Message[] = [];
  prefix: Prefix | undefined;
  model: ModelRef | undefined;
  thinking: ThinkingLevel | undefined;
  custom: Record<string, unknown> = {};
  spent: Spend = NO_USAGE;
  mode: string | undefined;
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

  get standing(): Standing {
    return { spent: this.spent, mode: this.mode };
  }

  snapshot(): Snapshot {
    const { messages, prefix, model, thinking, custom } = this;
    return { messages: [...messages], prefix, model, thinking, custom: { ...custom }, ...this.standing };
  }

  apply(entry: EntryBody): void {
    switch (entry.type) {
      case "message":
        this.#addMessage(entry.message);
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
      case "mode":
        this.mode = entry.mode;
        break;
      case "branch":
        if (entry.standing) this.#stand(entry.standing);
        break;
      case "usage":
        this.spent = addSpend(this.spent, entry.usage, entry.costUsd);
        break;
      case "rewrite": {
        const { messages, prefix, model, thinking, custom } = entry.snapshot;
        Object.assign(this, { messages: [...messages], model, thinking, custom: { ...custom } });
        this.#stand(entry.snapshot);
        this.#setPrefix(prefix);
        this.#messageTokens = estimateMessages(messages);
        this.#correction = 0;
      }
    }
  }

  #stand({ spent, mode }: Standing): void {
    this.spent = spent;
    this.mode = mode;
  }

  #setPrefix(prefix: Prefix | undefined): void {
    this.prefix = prefix;
    this.#prefixTokens = prefix ? estimatePrefix({ system: systemTexts(prefix), tools: prefix.tools }) : 0;
  }

  #addMessage(message: Message): void {
    this.messages.push(message);
    this.#messageTokens += estimateBlocks(message.content);
    if (message.role !== "assistant") return;
    this.spent = addSpend(this.spent, message.usage, message.costUsd);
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
