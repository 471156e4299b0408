// What a program's session takes and offers, whether it runs in the program's process or in ama's.
import * as z from "zod/mini";
import { checked } from "../../system/formats/schema.ts";
import { didYouMean } from "../../system/suggest.ts";
import type { NumberedEvent } from "../events.ts";
import { normalizeMode, PERMISSION_MODES, type PermissionMode } from "../modes.ts";
import type { Data } from "../responses.ts";
import type { CommandResult, Content, Item, Limits, Result } from "../shapes.ts";
import { THINKING_LEVELS, type ThinkingLevel } from "../vocabulary.ts";
import type { Callbacks } from "./answers.ts";
import * as is from "./arguments.ts";
import type { GivenSchema } from "./given-schema.ts";
import type { AgentMemoryHook } from "./memory.ts";
import type { RunStream } from "./run-stream.ts";

export type PermissionModeName = PermissionMode | "acceptEdits" | "bypassPermissions" | "dontAsk";

export function modeNamed(name: string): PermissionMode {
  const mode = PERMISSION_MODES.find((each) => each === normalizeMode(String(name)));
  if (mode) return mode;
  const hint = didYouMean(String(name), PERMISSION_MODES) || ` There are: ${PERMISSION_MODES.join(", ")}.`;
  throw new TypeError(`There is no permission mode "${name}".${hint}`);
}

/** An entry of mcp.json. Its values are taken as they are. */
export type McpServerConfig =
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; type?: "http" | "sse"; headers?: Record<string, string> };

export interface SessionOptions extends Callbacks {
  cwd?: string;
  /** By default, the process's. Providers' keys come from it. */
  env?: Record<string, string | undefined>;
  /** As `provider/id`. */
  model?: string;
  thinking?: ThinkingLevel;
  systemPrompt?: string;
  appendSystemPrompt?: string;
  permissionMode?: PermissionModeName;
  limits?: Limits;
  /** Only these of the built-in tools. */
  builtInTools?: string[];
  /** For strangers' input: nothing in the folder is obeyed, and the built-in tools are by default read, grep and glob. */
  lockedDown?: boolean;
  /** Loads the project's hooks, skills, agents and MCP servers. */
  trust?: boolean;
  mcpServers?: Record<string, McpServerConfig>;
  /** In place of the built-in memory. */
  memory?: AgentMemoryHook;
  /** Runs the user's modules that are shown in this folder. By default, it follows `userFiles`. */
  modules?: boolean;
  /** Uses the user's configuration and data folders, as the command does. */
  userFiles?: boolean;
  /** Saves the session in this folder. */
  sessionDir?: string;
  /** The id or the file of a saved session. */
  resume?: string;
}

export const SESSION_OPTIONS: is.Shape<SessionOptions> = {
  ...is.callbacks,
  cwd: is.text,
  env: is.checkedLater,
  model: is.name,
  thinking: z.optional(z.enum(THINKING_LEVELS)),
  systemPrompt: is.text,
  appendSystemPrompt: is.text,
  permissionMode: is.text,
  limits: is.limits,
  builtInTools: z.optional(z.array(z.string().check(z.regex(/^[^\s,]+$/, "must be a tool's name")))),
  lockedDown: is.flag,
  trust: is.flag,
  mcpServers: is.mcpServers,
  memory: is.memory,
  modules: is.flag,
  userFiles: is.flag,
  sessionDir: is.text,
  resume: is.text,
};

/** Throws for options that cannot hold together. */
export function checkCombination({ resume, sessionDir, userFiles, trust, lockedDown }: SessionOptions): void {
  if (resume && !sessionDir && !userFiles) throw new TypeError("resume needs sessionDir or userFiles.");
  if (trust && lockedDown) throw new TypeError("Give either trust or lockedDown, not both.");
}

export type Prompt = string | Content[];

const blocksSchema = z.array(
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("text"), text: z.string() }),
    z.object({ type: z.literal("image"), mimeType: z.string(), data: z.string() }),
  ]),
);

export function checkedPrompt(content: Prompt): Prompt {
  if (typeof content !== "string")
    checked(blocksSchema, content, "A prompt is text, or a list of text and image blocks");
  if (typeof content === "string" ? content.trim() : content.length) return content;
  throw new TypeError("A prompt must not be empty.");
}

export interface PromptOptions<T = unknown> {
  /** The run ends with a value that fits it, in the result's `structured`. */
  schema?: GivenSchema<T>;
  /** Ends the run, with what it has so far. */
  abortSignal?: AbortSignal;
}

export const PROMPT_OPTIONS: is.Shape<PromptOptions> = { schema: is.object, abortSignal: is.abortSignal };

export type PromptResult<T = unknown> = Omit<Result, "structured"> & { structured?: T };
export type ToolInfo = Data<"get_tools">["tools"][number];

export interface ProgramSession {
  readonly id: string;
  /** Undefined until something has been saved. */
  readonly file: string | undefined;
  readonly model: string;
  /** Every event, as `stream-json` has them. Gives the function that ends the subscription. */
  subscribe(listener: (event: NumberedEvent) => unknown): () => void;
  /** Rejects with the code `busy` during a run. */
  prompt<T = unknown>(content: Prompt, options?: PromptOptions<T>): Promise<PromptResult<T>>;
  /** The same, as its events, with those of its subagents. */
  stream<T = unknown>(content: Prompt, options?: PromptOptions<T>): RunStream<NumberedEvent, PromptResult<T>>;
  abort(): Promise<void>;
  /** Resolves when no run is in progress. */
  idle(): Promise<void>;
  setModel(model: string): Promise<void>;
  /** Runs what the terminal has as `/name`, such as `compact`. */
  command(name: string, args?: string): Promise<CommandResult>;
  /** The tools that the model may call. */
  tools(): Promise<ToolInfo[]>;
  /** All that was said and done, with what compaction has dropped. */
  transcript(): Promise<Item[]>;
  dispose(): Promise<void>;
}
