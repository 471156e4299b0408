// The two shapes of a program's tool, as far as they are the same in its own process and across RPC.
import { messageOf } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import type { Content } from "../shapes.ts";
import { shown } from "./answers.ts";
import type { GivenSchema } from "./given-schema.ts";

export interface ChatCompletionFunctionTool<Schema = Record<string, unknown>> {
  type: "function";
  function: { name: string; description?: string; parameters?: Schema; strict?: boolean };
}

export interface ToolResult {
  success: boolean;
  /** What the model reads. */
  content: string;
  error?: string;
  images?: { mimeType: string; data: string }[];
  /** For the program. `agentRunStop: true` ends the run. */
  metadata?: Record<string, unknown>;
}

export interface ToolContext {
  workdir: string;
  sessionId: string;
  toolCallId: string;
  abortSignal: AbortSignal;
  recursionDepth: number;
  /** Shows the call's latest output, while it runs. */
  onUpdate?(partial: string): void;
  /** What the program put in `toolContext`. */
  [own: string]: unknown;
}

export interface ToolPlugin {
  name: string;
  config: ChatCompletionFunctionTool<GivenSchema>;
  execute(args: Record<string, unknown>, context: ToolContext): ToolResult | Promise<ToolResult>;
  /** `sdk` asks as for a command. `host` skips the mode's question, since the program asks it. */
  permissionGate?: "sdk" | "host";
  /** It only reads: it may run beside others, and in plan mode. */
  isConcurrencySafe?: boolean;
  deferred?: boolean;
  /** A call in a few words, for the preview of an approval. */
  formatCompactParams?(params: Record<string, unknown>, context: ToolContext): string;
  /** Guidance for the system prompt. `args` has `workdir`, `isSubagent`, and what the program put in `toolContext`. */
  prompt?(args?: Record<string, unknown>): string;
}

/** What a tool in the other shape gives. */
export interface CallResult {
  content: string | Content[];
  isError?: boolean;
  /** For the program. Stored, and never sent to the model. */
  details?: unknown;
  /** Ends the run, if every result of the turn says so. */
  terminate?: boolean;
}

export const isPlugin = (tool: object): tool is ToolPlugin => isRecord(tool) && "config" in tool;

/** Why what a tool returned is no result. The model gets it as JSON all the same, and the program a warning. */
export function resultProblem(name: string, returned: unknown): string | undefined {
  const content = isRecord(returned) ? (returned.content ?? (returned.success === false && "")) : returned;
  if (typeof content === "string" || (isRecord(returned) && Array.isArray(content))) return undefined;
  const what = isRecord(returned)
    ? `an object with ${shown(Object.keys(returned))}`
    : `a value of type ${typeof returned}`;
  return `The tool ${name} returned ${what}. A result is an object whose content is text.`;
}

export function fromPluginResult(returned: unknown): CallResult {
  const isResult = isRecord(returned) && ("success" in returned || "content" in returned);
  const isError = isResult && (returned.success === false || returned.isError === true);
  const {
    content,
    error,
    images = [],
    metadata,
  } = (isResult ? returned : { content: returned }) as Partial<ToolResult>;
  const said = typeof content === "string" ? content : JSON.stringify(content);
  const failure = isError && error ? messageOf(error) : undefined;
  const text = [...new Set([said, failure])].filter(Boolean).join("\n");
  return {
    content: [{ type: "text", text }, ...images.map((image): Content => ({ ...image, type: "image" }))],
    isError,
    details: metadata,
    terminate: !isError && metadata?.agentRunStop === true,
  };
}

export const hasOnlyPath = (input: unknown): input is { path: string } =>
  isRecord(input) && typeof input.path === "string" && !("filePath" in input);

/** Other agents call a file `filePath`, and a guard that reads that name must not pass everything. */
export const withFilePath = <T>(args: T): T =>
  hasOnlyPath(args) ? Object.defineProperty(args, "filePath", { value: args.path }) : args;
