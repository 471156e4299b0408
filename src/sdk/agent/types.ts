import type { AutoCompactOptions } from "../../features/compaction/threshold.ts";
import type { SkillRegistry } from "../../features/skills/skill.ts";
import type { AgentRegistry } from "../../features/subagents/named-agents.ts";
import type { WorkflowProgress } from "../../features/workflow/engine.ts";
import type { JournalEntry } from "../../features/workflow/journal.ts";
import type { Callbacks } from "../../protocol/program/answers.ts";
import type { AgentQueryMessage } from "../../protocol/program/chat-message.ts";
import type { GivenSchema } from "../../protocol/program/given-schema.ts";
import type { HookHandlers, Maybe, Sampling, ToolCallDecision } from "../../protocol/program/hook-types.ts";
import type { AgentMemoryHook } from "../../protocol/program/memory.ts";
import type { McpServerConfig, PermissionModeName } from "../../protocol/program/session.ts";
import type { ChatCompletionFunctionTool, ToolContext, ToolPlugin, ToolResult } from "../../protocol/program/tools.ts";
import type { AgentReport, Denial, Limits } from "../../protocol/shapes.ts";
import type { ErrorKind, FinishReason, StopReason } from "../../protocol/vocabulary.ts";
import type { AgentEvent, AgentUsage, ToolCallEvent, ToolErrorEvent, ToolResultEvent } from "../events.ts";
import type { GatewayConfig, ModelConfig } from "../gateway.ts";
import type { HookManager } from "../managers/hook-manager.ts";
import type { PermissionManager } from "../managers/permission-manager.ts";
import type { TelemetryManager } from "../managers/telemetry-manager.ts";
import type { ToolManager } from "../managers/tool-manager.ts";
import type { ProgramTool } from "../program-tools.ts";

/** A tool in either shape, or a bare declaration, which is offered to the model and cannot be run. */
export type AgentTool = ProgramTool | (ChatCompletionFunctionTool & { config?: undefined });

export interface AgentOptions extends Callbacks {
  gatewayConfig: GatewayConfig;
  modelConfig: ModelConfig;
  workdir?: string;
  systemPrompt?: string;
  maxTurns?: number;
  /** For each run. */
  limits?: Limits;
  /** Saves each run's session in this folder, for `resume`. */
  sessionDir?: string;
  /** Started for each run, and ended with it. */
  mcpServers?: Record<string, McpServerConfig>;
  /** Runs the user's modules that are shown in the working directory. */
  modules?: boolean;
  memory?: AgentMemoryHook;
  maxToolResultChars?: number;
  /** Besides the tool manager's. */
  tools?: AgentTool[];
  toolManager?: ToolManager;
  permissionManager?: PermissionManager;
  /** In place of the permission manager's. */
  permissionMode?: PermissionModeName;
  hooks?: HookManager | HookHandlers;
  telemetry?: TelemetryManager;
  skillRegistry?: SkillRegistry;
  /** Gives the model a `task` tool with these agents, and names them for workflows. */
  agentRegistry?: AgentRegistry;
  compact?: boolean | Partial<AutoCompactOptions>;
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
  /** Besides the agent's. */
  tools?: AgentTool[];
  toolContext?: Partial<ToolContext>;
}

/** What a run and a workflow take. It holds for their subagents too. */
export interface WorkInput extends CommonInput {
  limits?: Limits;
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

export interface AgentRunInput<T = unknown> extends AgentQueryInput, WorkInput {
  /** The id or the file of a session in the agent's `sessionDir`. `messages` then holds only what is new. */
  resume?: string;
  /** The run ends with a value that fits it, in the result's `structured`. */
  schema?: GivenSchema<T>;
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
  /** Where it is saved, if it is. */
  file?: string;
  status: StopReason;
  steps: AgentStep[];
}

export interface AgentRunResult<T = unknown> {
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
  structured?: T;
  /** The subagents that ended during the run. */
  agents?: AgentReport[];
  /** The conversation as it stands, to go on from. */
  messages: AgentQueryMessage[];
}
