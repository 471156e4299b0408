import { a as Content, t as GivenSchema } from "./given-schema.js";
interface ChatCompletionFunctionTool<Schema = Record<string, unknown>> {
  type: "function";
  function: {
    name: string;
    description?: string;
    parameters?: Schema;
    strict?: boolean;
  };
}
interface ToolResult {
  success: boolean;
  /** What the model reads. */
  content: string;
  error?: string;
  images?: {
    mimeType: string;
    data: string;
  }[];
  /** For the program. `agentRunStop: true` ends the run. */
  metadata?: Record<string, unknown>;
}
interface ToolContext {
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
interface ToolPlugin {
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
interface CallResult {
  content: string | Content[];
  isError?: boolean;
  /** For the program. Stored, and never sent to the model. */
  details?: unknown;
  /** Ends the run, if every result of the turn says so. */
  terminate?: boolean;
}
export { ToolResult as a, ToolPlugin as i, ChatCompletionFunctionTool as n, ToolContext as r, CallResult as t };