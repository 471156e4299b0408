import type { AutoCompactOptions } from "../features/compaction/threshold.ts";
import type { MemoryRecord } from "../features/memory/record.ts";
import type { MemoryStore } from "../features/memory/store.ts";
import type { SkillRegistry } from "../features/skills/skill.ts";
import type { AgentRegistry } from "../features/subagents/named-agents.ts";
import type { WorkflowProgress } from "../features/workflow/engine.ts";
import type { JournalEntry } from "../features/workflow/journal.ts";
import type { Denial } from "../protocol/shapes.ts";
import type { ErrorKind, FinishReason, StopReason } from "../protocol/vocabulary.ts";
import type { Callbacks } from "./assembly.ts";
import type { AgentEvent, AgentUsage, ToolCallEvent, ToolErrorEvent, ToolResultEvent } from "./events.ts";
import type { GatewayConfig, ModelConfig, Sampling } from "./gateway.ts";
import type { HookManager } from "./managers/hook-manager.ts";
import type { Maybe, ToolCallDecision } from "./managers/hook-types.ts";
import type { PermissionManager, PermissionModeName } from "./managers/permission-manager.ts";
import type { TelemetryManager } from "./managers/telemetry-manager.ts";
import type { ToolManager } from "./managers/tool-manager.ts";
import type { AgentQueryMessage } from "./messages.ts";
import type { ChatCompletionFunctionTool, ToolContext, ToolPlugin, ToolResult } from "./tool-plugin.ts";

export interface AgentOptions extends Callbacks {
  gatewayConfig: GatewayConfig;
  modelConfig: ModelConfig;
  workdir?: string;
  systemPrompt?: string;
  maxTurns?: number;
  maxToolResultChars?: number;
  toolManager?: ToolManager;
  permissionManager?: PermissionManager;
  /** In place of the permission manager's. */
  permissionMode?: PermissionModeName;
  hooks?: HookManager;
  telemetry?: TelemetryManager;
  skillRegistry?: SkillRegistry;
  /** Gives the model a `task` tool with these agents, and names them for workflows. */
  agentRegistry?: AgentRegistry;
  compact?: boolean | Partial<AutoCompactOptions>;
}

export interface AgentMemoryHook {
  store: MemoryStore;
  /** By default, the last prompt. */
  recallQuery?(messages: AgentQueryMessage[]): AgentQueryMessage["content"];
  /** By default, a `<recalled_memories>` block. */
  format?(hits: MemoryRecord[]): string;
}

export interface ToolCallContext {
  toolName: string;
  toolCallId: string;
  sessionId: string;
  args: Record<string, unknown>;
}

export interface ToolResultContext extends ToolCallContext {
  /** Exactly one of these two is set. */
  result?: ToolResult;
  error?: Error;
  /** Epoch milliseconds. */
  startedAt: number;
  durationMs: number;
}

export type OnStreamEvent = (event: AgentEvent) => unknown;

/** What a query, a run and a workflow all take. */
export interface CommonInput extends Sampling {
  model?: string;
  systemPrompt?: string;
  sessionId?: string;
  abortSignal?: AbortSignal;
  /** Besides the tool manager's. A bare declaration is offered to the model, and cannot be run. */
  tools?: (ChatCompletionFunctionTool | ToolPlugin)[];
  toolContext?: Partial<ToolContext>;
}

/** What a run and a workflow take. It holds for their subagents too. */
export interface WorkInput extends CommonInput {
  recursionDepth?: number;
  allowedRules?: string[];
  permissionMode?: PermissionModeName;
  memory?: AgentMemoryHook;
  onToolCall?(context: ToolCallContext): Maybe<ToolCallDecision>;
  onToolResult?(context: ToolResultContext): unknown;
}

export interface AgentQueryInput extends CommonInput {
  messages: readonly AgentQueryMessage[];
  toolChoice?: "auto" | "required" | "none" | { type: "function"; function: { name: string } };
  onStreamEvent?: OnStreamEvent;
}

export interface AgentRunInput extends AgentQueryInput, WorkInput {
  maxTurns?: number;
  continuationPrompt?: string;
  textLoopRecovery?: { triggerCount?: number; maxRecoveries?: number; mildPrompt?: string; strongPrompt?: string };
  /** The run ends when a call to it succeeds, and the model is asked again when it answers in text. */
  structuredOutputTool?: ToolPlugin;
}

export interface WorkflowInput extends WorkInput {
  script: string;
  args?: unknown;
  /** Tokens, for all of its agents together. */
  budget?: number;
  maxConcurrency?: number;
  /** For each of its agents. */
  maxTurns?: number;
  resumeFrom?: Iterable<JournalEntry>;
  onCheckpoint?(entry: JournalEntry): unknown;
  onProgress?(event: WorkflowProgress): unknown;
  onLog?(message: string): unknown;
}

export interface AgentQueryResult {
  text: string;
  reasoning: string;
  toolCalls: ToolCallEvent[];
  finishReason: FinishReason;
  usage: AgentUsage;
  costUsd?: number;
  /** The reply, to append to a history. */
  message: AgentQueryMessage;
  events: AgentEvent[];
}

export interface AgentStep {
  /** From 1. */
  step: number;
  finishReason: FinishReason;
  toolNames: string[];
  usage: AgentUsage;
  startedAt: number;
  durationMs: number;
}

export interface AgentSession {
  id: string;
  status: StopReason;
  steps: AgentStep[];
}

export interface AgentRunResult {
  /** Of all turns together. */
  text: string;
  reasoning: string;
  turnCount: number;
  toolCallCount: number;
  toolNames: string[];
  stopReason: StopReason;
  /** Why the run did not finish. */
  error?: string;
  errorKind?: ErrorKind;
  warnings: string[];
  durationMs: number;
  session: AgentSession;
  turns: AgentQueryResult[];
  /** Empty with `onStreamEvent`. */
  events: AgentEvent[];
  /** With subagents and summaries. */
  usage: AgentUsage;
  costUsd?: number;
  toolCalls: ToolCallEvent[];
  toolResults: ToolResultEvent[];
  toolErrors: ToolErrorEvent[];
  deniedTools: Denial[];
  /** The output of the call that ended the run. */
  structured?: unknown;
  /** The conversation as it stands, to go on from. */
  messages: AgentQueryMessage[];
}
