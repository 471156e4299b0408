// The types that `ama-agent` and `ama-agent/rpc` both export.
export type {
  AgentReport,
  ApprovalRequest,
  CommandResult,
  Content,
  Denial,
  Item,
  Limits,
  Question,
  Usage,
} from "../shapes.ts";
export type { ErrorKind, FinishReason, ThinkingLevel } from "../vocabulary.ts";
export type { Approval, ApprovalDecision, Callbacks } from "./answers.ts";
export type { AgentQueryMessage, ContentPart } from "./chat-message.ts";
export type { GivenSchema } from "./given-schema.ts";
export type {
  AgentHookEvent,
  AgentHookEventName,
  AgentHookHandler,
  HookHandlers,
  Sampling,
  ToolCallDecision,
} from "./hook-types.ts";
export type { AgentMemoryHook, MemoryRecord, MemoryStore } from "./memory.ts";
export type { RunStream } from "./run-stream.ts";
export type {
  McpServerConfig,
  PermissionModeName,
  ProgramSession,
  Prompt,
  PromptOptions,
  PromptResult,
  SessionOptions,
  ToolInfo,
} from "./session.ts";
export type { CallResult, ChatCompletionFunctionTool, ToolContext, ToolPlugin, ToolResult } from "./tools.ts";
