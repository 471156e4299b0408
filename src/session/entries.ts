import type { Message, ModelRef, ThinkingLevel, ToolDeclaration, Usage } from "../model/types.ts";
import type { Spend } from "../model/usage.ts";
import { isRecord } from "../system/records.ts";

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

/** All that a session needs to go on from one point of its log. */
export interface Snapshot {
  messages: Message[];
  prefix?: Prefix;
  model?: ModelRef;
  thinking?: ThinkingLevel;
  /** The latest data of each custom type. */
  custom: Record<string, unknown>;
  spent: Spend;
}

export type EntryBody =
  | { type: "message"; message: Message }
  | { type: "prefix"; prefix: Prefix }
  | { type: "model"; model: ModelRef; thinking?: ThinkingLevel }
  | { type: "custom"; customType: string; data: unknown }
  /** A request outside the conversation: a summary, a warming, a subagent's turn. */
  | { type: "usage"; purpose: string; model: ModelRef; usage: Usage; costUsd?: number }
  /** Replaces the context. It stands alone, so resuming reads no further back than the last of these. */
  | { type: "rewrite"; cause: string; snapshot: Snapshot }
  /** Changes nothing itself: its parent is the earlier entry that the session goes on from. */
  | { type: "branch"; cause: string };

export type Entry = { id: number; parentId: number | null; time: string } & EntryBody;

const isBlock = (block: unknown): boolean => {
  if (!isRecord(block)) return false;
  if (block.type === "toolCall")
    return typeof block.id === "string" && typeof block.name === "string" && isRecord(block.input);
  return typeof (block.type === "image" ? block.data : block.text) === "string";
};

function isMessage(message: unknown): boolean {
  if (!isRecord(message) || !Array.isArray(message.content) || !message.content.every(isBlock)) return false;
  if (message.role === "assistant") return isRecord(message.model) && isRecord(message.usage);
  return message.role === "user" || (message.role === "tool" && typeof message.toolCallId === "string");
}

const isPrefix = (prefix: unknown): boolean =>
  isRecord(prefix) && Array.isArray(prefix.sections) && Array.isArray(prefix.tools);

function hasItsFields(entry: Record<string, unknown>): boolean {
  const { snapshot } = entry;
  switch (entry.type) {
    case "message":
      return isMessage(entry.message);
    case "prefix":
      return isPrefix(entry.prefix);
    case "model":
      return isRecord(entry.model);
    case "usage":
      return isRecord(entry.model) && isRecord(entry.usage);
    case "rewrite":
      if (!isRecord(snapshot) || !isRecord(snapshot.custom) || !isRecord(snapshot.spent)) return false;
      return Array.isArray(snapshot.messages) && snapshot.messages.every(isMessage);
    default:
      return typeof entry.type === "string";
  }
}

function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for the header, a blank line, or a line that is cut off or damaged. */
export function parseEntry(line: string): Entry | undefined {
  const entry = parseLine(line);
  if (!entry || typeof entry.id !== "number" || !hasItsFields(entry)) return undefined;
  return entry.parentId === null || typeof entry.parentId === "number" ? (entry as unknown as Entry) : undefined;
}

export function parseHeader(line: string): SessionHeader | undefined {
  const header = parseLine(line);
  if (header?.type !== "session" || typeof header.version !== "number") return undefined;
  const texts = [header.id, header.cwd, header.title];
  return texts.every((text) => typeof text === "string") ? (header as unknown as SessionHeader) : undefined;
}
