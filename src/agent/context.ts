import * as z from "zod/mini";
import { noticeMessage } from "../model/messages.ts";
import { withoutSignedThinking } from "../model/transcript.ts";
import type { Message } from "../model/types.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { Prefix, PromptSection } from "../session/entries.ts";
import type { SessionLog } from "../session/log.ts";
import { shortHash } from "../system/hash.ts";
import { redact } from "../system/text.ts";
import type { HookBus } from "./hooks.ts";
import { type StoredState, stateSlot } from "./stored-state.ts";
import { type Dispose, declarationOf, type ToolRegistry } from "./tool-registry.ts";

export interface Instructions {
  /** Sources with one name share a section of the system prompt. */
  section: string;
  /** A function is asked before every turn. */
  text: string | (() => string | undefined);
  /** A later change waits for the next rewrite, instead of being announced. */
  silent?: boolean;
}

/** What the model has been told since the prefix was frozen: a hash for each section, and the tools it can call. */
interface Told {
  sections: Record<string, string>;
  tools: string[];
}

/** What it needs of its session. */
interface Speaker {
  log: SessionLog;
  state: StoredState;
  tools: ToolRegistry;
  hooks: HookBus;
  services: { secrets: ReadonlySet<string> };
  emit(event: AgentEvent): void;
  append(message: Message): void;
}

const TOLD = stateSlot<Told>("ama.told", () =>
  z.object({ sections: z.record(z.string(), z.string()), tools: z.array(z.string()) }),
);
const MAX_NAMES_ANNOUNCED = 20;

/** From what all sessions share to what is particular to one, so that prefixes agree for as long as they can. */
const SECTION_ORDER = [
  "base",
  "tools",
  "rules",
  "skills",
  "project",
  "*",
  "environment",
  "date",
  "mode",
  "memory",
  "hooks",
  "host",
];

const positionOf = ({ name }: PromptSection): number =>
  SECTION_ORDER.indexOf(SECTION_ORDER.includes(name) ? name : "*");

function listed(names: string[]): string {
  const more = names.length - MAX_NAMES_ANNOUNCED;
  return names.slice(0, MAX_NAMES_ANNOUNCED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/**
 * Keeps each request an extension of the one before. The system prompt and the tool table are frozen at the first
 * request; later changes are appended as notices, and only `rewrite` alters what has been sent.
 */
export class Context {
  readonly #session: Speaker;
  readonly #sources = new Set<Instructions>();
  #refreezeCause: string | undefined;
  /** Goes up with every rewrite. */
  revision = 0;

  constructor(session: Speaker) {
    this.#session = session;
  }

  addInstructions(source: Instructions): Dispose {
    this.#sources.add(source);
    return () => this.#sources.delete(source);
  }

  /** Has the next turn start from today's prompt and tools, should they differ from the frozen ones. */
  refreeze(cause: string): void {
    this.#refreezeCause = cause;
  }

  /** The prefix that would be frozen now. */
  async currentPrefix(): Promise<Prefix> {
    const declared = this.#session.tools.callable().filter((tool) => !tool.deferred);
    const { tools } = await this.#session.hooks.transform("DeclareTools", { tools: declared.map(declarationOf) });
    const lines = (heading: string, items: string[]): string =>
      items.length ? `${heading}\n- ${items.join("\n- ")}` : "";
    const snippets = declared.flatMap(({ name, promptSnippet }) =>
      promptSnippet ? [`${name}: ${promptSnippet}`] : [],
    );
    const sections = this.#sections([
      ...this.#sources,
      { section: "tools", text: lines("Tools:", snippets) },
      {
        section: "rules",
        text: lines(
          "Rules:",
          declared.flatMap((tool) => tool.promptGuidelines ?? []),
        ),
      },
    ]);
    const { secrets } = this.#session.services;
    return { sections: sections.map(({ name, text }) => ({ name, text: redact(text, secrets) })), tools };
  }

  /** Before a turn: freezes the prefix if it is the first, and otherwise appends what has changed. */
  async prepare(): Promise<Prefix> {
    const { log } = this.#session;
    const cause = this.#refreezeCause;
    this.#refreezeCause = undefined;
    const frozen = log.state.prefix;
    if (frozen && !cause) {
      this.#announceChanges(frozen);
      return frozen;
    }
    const prefix = await this.currentPrefix();
    if (!frozen) {
      log.append({ type: "prefix", prefix });
      this.#session.state.set(TOLD, this.#toldNow());
    } else if (cause && !Bun.deepEquals(prefix, frozen)) this.#replace(cause, log.state.messages, prefix);
    else this.#announceChanges(frozen);
    return log.state.prefix ?? prefix;
  }

  /** Replaces the conversation and freezes the prefix anew. The cache is lost, and `cause` is logged as the reason. */
  async rewrite(cause: string, messages: readonly Message[]): Promise<void> {
    this.#replace(cause, messages, await this.currentPrefix());
  }

  /** Goes back to an earlier entry of the log, or to its start. */
  branchFrom(entryId: number | null, cause: string): void {
    this.#session.log.branchFrom(entryId, cause);
    this.#rewritten(cause);
  }

  #replace(cause: string, messages: readonly Message[], prefix: Prefix): void {
    const { log } = this.#session;
    const before = log.state.snapshot();
    const custom = { ...before.custom, [TOLD.name]: this.#toldNow() };
    log.append({
      type: "rewrite",
      cause,
      snapshot: { ...before, messages: withoutSignedThinking(messages), prefix, custom },
    });
    this.#rewritten(cause);
  }

  #rewritten(cause: string): void {
    this.revision++;
    this.#session.emit({ type: "context_rewrite", cause });
  }

  #sections(sources: Iterable<Instructions>): PromptSection[] {
    const texts = new Map<string, string>();
    for (const { section, text } of sources) {
      const value = (typeof text === "string" ? text : text())?.trim().toWellFormed();
      if (value) texts.set(section, texts.has(section) ? `${texts.get(section)}\n\n${value}` : value);
    }
    return [...texts].map(([name, text]) => ({ name, text })).sort((a, b) => positionOf(a) - positionOf(b));
  }

  #announcedSections(): PromptSection[] {
    return this.#sections([...this.#sources].filter((source) => !source.silent));
  }

  #toldNow(sections = this.#announcedSections()): Told {
    return {
      sections: Object.fromEntries(sections.map(({ name, text }) => [name, shortHash(text)])),
      tools: this.#session.tools.callable().map((tool) => tool.name),
    };
  }

  #announceChanges(frozen: Prefix): void {
    const sections = this.#announcedSections();
    const now = this.#toldNow(sections);
    const told = this.#session.state.get(TOLD) ?? {
      sections: {},
      tools: frozen.tools.map(({ name }) => name),
    };
    if (Bun.deepEquals(now, told)) return;
    const isDeclared = (name: string): boolean => frozen.tools.some((tool) => tool.name === name);
    const added = [...new Set(now.tools).difference(new Set(told.tools))];
    const removed = [...new Set(told.tools).difference(new Set(now.tools))];
    const restored = added.filter(isDeclared);
    const searchable = isDeclared("tool_search") ? added.filter((name) => !isDeclared(name)) : [];
    const changes = [
      ...sections
        .filter(({ name }) => now.sections[name] !== told.sections[name])
        .map(({ name, text }) =>
          name in told.sections ? `This replaces the earlier "${name}" information:\n${text}` : text,
        ),
      ...Object.keys(told.sections)
        .filter((name) => !(name in now.sections))
        .map((name) => `The earlier "${name}" information no longer applies.`),
      removed.length && `These tools are no longer available: ${listed(removed)}.`,
      restored.length && `These tools are available again: ${listed(restored)}.`,
      searchable.length && `New tools, to find with tool_search and run with tool_call: ${listed(searchable)}.`,
    ].filter(Boolean);
    if (changes.length) this.#session.append(noticeMessage(changes.join("\n\n")));
    this.#session.state.set(TOLD, now);
  }
}
