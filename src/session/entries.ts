import type { Message, ToolDeclaration } from "../model/types.ts";
import type { ModelRef, Result, Usage } from "../protocol/shapes.ts";
import type { ThinkingLevel } from "../protocol/vocabulary.ts";
import { isRecord } from "../system/records.ts";
import type { Standing, StandingEntry } from "./standing-schema.ts";

export const SESSION_FORMAT_VERSION = 1;

/** The first line of a log. It holds all that a listing shows. */
export interface SessionHeader {
  type: "session";
  version: number;
  id: string;
  cwd: string;
  createdAt: string;
  agent: { name: "ama"; version: string };
  /** The start of the first prompt. */
  title: string;
  /** The session that spawned this one, or that it was forked from. */
  parentSession?: string;
  /** Never stored: the first line could not be read, and this stands in for it. */
  damaged?: true;
}

export interface PromptSection {
  name: string;
  text: string;
}

/** What every request starts with. */
export interface Prefix {
  sections: PromptSection[];
  tools: ToolDeclaration[];
}

/** How a run ended. */
export interface RunRecord {
  stopReason: string;
  error?: string;
  errorKind?: string;
  /** A call needed an approval that nobody gave or refused. */
  unanswered?: true;
  warnings?: string[];
  durationMs: number;
  /** The rest of its result, for whoever asks later. */
  outcome?: Omit<Result, keyof RunRecord | "sessionId">;
}

/** All that a session needs to go on from one point of its log. */
export interface LogSnapshot extends Standing {
  messages: Message[];
  prefix?: Prefix;
  model?: ModelRef;
  thinking?: ThinkingLevel;
  /** The latest data of each custom type. */
  custom: Record<string, unknown>;
}

export type EntryBody =
  | {
      type: "message";
      message: Message;
      /** The key that it was queued under. */
      dequeued?: string;
      /** Each of its calls gets a `began` entry first, so one without has not run. */
      tracksCalls?: true;
    }
  | { type: "began"; toolCallId: string }
  | StandingEntry
  | { type: "prefix"; prefix: Prefix }
  | { type: "model"; model: ModelRef; thinking?: ThinkingLevel }
  | { type: "custom"; customType: string; data: unknown }
  | ({ type: "end" } & RunRecord)
  /** A request outside the conversation: a summary, a warming, a subagent's turn. */
  | { type: "usage"; purpose: string; model: ModelRef; usage: Usage; costUsd?: number }
  /** Replaces the context. It stands alone, so resuming reads no further back than the last of these. */
  | { type: "rewrite"; cause: string; snapshot: LogSnapshot }
  /** Its parent is the earlier entry that the session goes on from. */
  | { type: "branch"; cause: string; standing?: Standing };

export type Entry = { id: number; parentId: number | null; time: string } & EntryBody;

type Guard = (value: unknown) => boolean;

// These run over every live message at each resume, and so are plain functions.
const isText: Guard = (value) => typeof value === "string";
const isNumber: Guard = (value) => typeof value === "number";
const optional =
  (guard: Guard): Guard =>
  (value) =>
    value === undefined || guard(value);
const listOf =
  (guard: Guard): Guard =>
  (value) =>
    Array.isArray(value) && value.every(guard);

const schemas = (): typeof import("./standing-schema.ts") => require("./standing-schema.ts");
const isStanding: Guard = (value) => schemas().standing.safeParse(value).success;

function having(fields: Record<string, Guard>): Guard {
  const guards = Object.entries(fields);
  return (value) => isRecord(value) && guards.every(([name, guard]) => guard(value[name]));
}

function byField(field: string, kinds: Record<string, Guard>, other: Guard = () => false): Guard {
  const guards = new Map(Object.entries(kinds));
  return (value) => isRecord(value) && typeof value[field] === "string" && (guards.get(value[field]) ?? other)(value);
}

const isModel = having({ provider: isText, id: isText });
const isUsage = having({
  inputTokens: isNumber,
  outputTokens: isNumber,
  cacheReadTokens: isNumber,
  cacheWriteTokens: isNumber,
});
const isContent = listOf(
  byField("type", {
    text: having({ text: isText }),
    thinking: having({ text: isText }),
    image: having({ data: isText, mimeType: isText }),
    toolCall: having({ id: isText, name: isText, input: isRecord }),
  }),
);
const isMessage = byField("role", {
  user: having({ content: isContent }),
  assistant: having({ content: isContent, model: isModel, usage: isUsage }),
  tool: having({ content: isContent, toolCallId: isText, toolName: isText }),
});
const isPrefix = having({
  sections: listOf(having({ name: isText, text: isText })),
  tools: listOf(having({ name: isText, description: optional(isText), parameters: isRecord })),
});

const isContext = having({
  messages: listOf(isMessage),
  prefix: optional(isPrefix),
  model: optional(isModel),
  custom: isRecord,
});

const hasItsFields = byField(
  "type",
  {
    message: having({ message: isMessage }),
    prefix: having({ prefix: isPrefix }),
    model: having({ model: isModel }),
    custom: having({ customType: isText }),
    // Every log has these two, and most have no other entry that needs the schemas.
    mode: having({ mode: isText }),
    reopened: () => true,
    began: having({ toolCallId: isText }),
    end: having({ stopReason: isText, warnings: optional(listOf(isText)) }),
    usage: having({ model: isModel, usage: isUsage }),
    rewrite: having({
      cause: isText,
      snapshot: (value) => isContext(value) && isStanding(value),
    }),
    branch: having({ cause: isText, standing: optional(isStanding) }),
  },
  (value) => schemas().isWholeEntry(value as { type: string }),
);

function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    // A block that a power cut left unwritten reads as NULs, and may end where a whole line begins.
    const value: unknown = JSON.parse(line.startsWith("\0") ? line.slice(line.lastIndexOf("\0") + 1) : line);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for the header, a blank line, or a line that is cut off or damaged. */
export function parseEntry(line: string): Entry | undefined {
  const entry = parseLine(line);
  if (!entry || typeof entry.id !== "number" || !isText(entry.time) || !hasItsFields(entry)) return undefined;
  return entry.parentId === null || typeof entry.parentId === "number" ? (entry as unknown as Entry) : undefined;
}

export function parseHeader(line: string): SessionHeader | undefined {
  const header = parseLine(line);
  if (header?.type !== "session" || typeof header.version !== "number") return undefined;
  const texts = [header.id, header.cwd, header.title, header.createdAt];
  return texts.every(isText) ? (header as unknown as SessionHeader) : undefined;
}
