import type * as z from "zod/mini";
import type { ContentBlock, JsonSchema } from "../model/types.ts";
import type { Effects, PermissionClass } from "../permissions/needs.ts";
import type { ModelRef, Preview } from "../protocol/shapes.ts";
import type { ThinkingLevel, ToolCategory } from "../protocol/vocabulary.ts";
import type { Env } from "../system/paths.ts";

export type LogLevel = "debug" | "info" | "warn" | "error";

export interface ToolResult {
  content: string | ContentBlock[];
  isError?: boolean;
  /** For interfaces. Stored in the log, and never sent to the model. */
  details?: unknown;
  /** What a script gets in place of the text. */
  structured?: unknown;
  /** Ends the run, if every result of the turn says so. */
  terminate?: boolean;
}

/** A result as the pipeline leaves it. */
export interface SettledResult extends ToolResult {
  content: ContentBlock[];
  isError: boolean;
  /** What hooks have added for the model. It is also the last block of `content`. */
  hookContext?: string;
}

export interface ToolContext {
  toolCallId: string;
  cwd: string;
  sessionId: string;
  sessionFile?: string;
  signal: AbortSignal;
  depth: number;
  /** The user made this call, with a card's button. */
  byUser?: boolean;
  model?: ModelRef;
  thinkingLevel?: ThinkingLevel;
  /** Where output that is too long for a result may be written. It may not exist yet. */
  readonly outputDir?: string;
  /** The environment for commands, without providers' keys. */
  env: Env;
  /** The most characters that a result may have before it is cut. */
  maxResultChars: number;
  /** Shows the latest output of a call that is still running. */
  onUpdate(partial: string | ToolResult): void;
  /** The files that the model has seen, by real path, each with a hash of what it held then. */
  readFiles: ReadonlyMap<string, string>;
  /** Records that the model has seen a file as it is now. */
  markRead(path: string, content?: Uint8Array): void;
  /** @internal What is kept from the model, for the built-in file tools. */
  withheld?: { file(path: string): Promise<boolean>; keysIn(text: string): string[] };
  tools: {
    /** Calls another tool through the whole pipeline. The result stays out of the model's context. */
    executeTool(name: string, input: unknown, options?: { signal?: AbortSignal }): Promise<SettledResult>;
  };
  session: {
    appendCustom(customType: string, data: unknown): void;
    /** The data last appended under this type on the active branch. */
    lastCustom(customType: string): unknown;
  };
  log(level: LogLevel, message: string, detail?: unknown): void;
}

export interface ToolDefinition<I = unknown> {
  name: string;
  label?: string;
  description: string;
  parameters: JsonSchema;
  /** Has the provider hold the model to `parameters`. */
  strict?: boolean;
  /** @internal A Lark grammar for its one parameter, `input`. A provider that can has the model write that as plain text. */
  grammar?: string;
  /** Validates the input in place of `parameters`. */
  schema?: z.core.$ZodType<I>;
  permission: PermissionClass;
  /** By default, tools of class `read` run side by side and the others one at a time. */
  executionMode?: "sequential" | "parallel";
  annotations?: { readOnly?: boolean; destructive?: boolean; openWorld?: boolean };
  /** Left out of the tool table. The model finds it with `tool_search`. */
  deferred?: boolean;
  /** With `deferred`: `tool_search` finds it, but does not name it beforehand. */
  unlisted?: boolean;
  /** The program that started the session brought it along, so no selection of built-in tools leaves it out. */
  chosen?: boolean;
  /** @internal Gives way to a tool of the same name, which a user may have had before ama had this one. */
  yields?: boolean;
  /** A line for the `tools` section of the system prompt. */
  promptSnippet?: string;
  /** Lines for its `rules` section. */
  promptGuidelines?: string[];
  category?: ToolCategory;
  /** Its results are instructions and not data, so they are never pruned. */
  instructs?: boolean;
  /** What a call does, from its input alone. The verdict, hooks' matchers, snapshots and compaction all go by this. */
  effects?(input: I): Effects | undefined;
  /** What has to be added to that from how things stand now, such as whose task a call would stop. */
  needs?(input: I, ctx: ToolContext): Effects | undefined | Promise<Effects | undefined>;
  execute(input: I, ctx: ToolContext): Promise<ToolResult>;
  preview?(input: I, ctx: ToolContext): Promise<Preview>;
  renderCall?(input: I, width: number): string[];
  renderResult?(result: ToolResult, width: number, expanded: boolean): string[];
}

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
  /** Why its arguments could not be read. */
  invalid?: string;
}

/** Shows the user what their own call would do, a fact a line. */
export type Confirm = (facts: string[], translations?: Preview["translations"]) => Promise<boolean>;

export interface CallSite {
  signal: AbortSignal;
  /** The call that makes this one. */
  parent?: { toolCallId: string; viaCodemode: boolean; nesting: number };
  /** For a call that the user makes, in place of an approval. */
  confirm?: Confirm;
  /** It sends no events, since it is no part of the transcript. Hooks see it all the same. */
  quiet?: boolean;
  /** `confirm` only finds out what to put to the user. Until it says yes there is no call to show, and no denial. */
  mayOnlyAsk?: boolean;
  /** A tool that the caller brings along, in place of the session's of that name. */
  tool?: ToolDefinition;
}

/** Thrown by a `preview` whose call would fail whatever the answer, so that nobody is asked. */
export class FutileCall extends Error {}

export const errorResult = (content: string): ToolResult => ({ content, isError: true });
