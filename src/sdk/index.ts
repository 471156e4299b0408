/// <reference path="../assets.d.ts" />
export type { AgentOutcome as WorkflowAgentResult } from "../agent/agent-call.ts";
export type { HookConfig } from "../features/command-hooks/hooks-file.ts";
export { COMPACT_SYSTEM_PROMPT } from "../features/compaction/prompts.ts";
export {
  autoCompact,
  buildCompactMessages,
  isPromptTooLongError,
  reactiveCompact,
} from "../features/compaction/standalone.ts";
export { type AutoCompactOptions, createAutoCompactState } from "../features/compaction/threshold.ts";
export { contextCollapse, microCompact, snipCompact } from "../features/compaction/trim.ts";
export type { ToolDefinition } from "../features/host/types.ts";
export { toMcpToolName } from "../features/mcp/tool-adapter.ts";
export { FileMemoryStore } from "../features/memory/store.ts";
export {
  parseSkillMarkdown,
  renderAvailableSkills,
  type SkillDefinition,
  SkillRegistry,
} from "../features/skills/skill.ts";
export { type AgentConfig, AgentRegistry, createAgentRegistryFromConfig } from "../features/subagents/named-agents.ts";
export type { WorkflowProgress, WorkflowResult } from "../features/workflow/engine.ts";
export type { JournalEntry } from "../features/workflow/journal.ts";
export type { AgentEvent as SessionEvent } from "../protocol/events.ts";
export type * from "../protocol/program/types.ts";
export type { StopReason as AgentRunStopReason } from "../protocol/vocabulary.ts";
export type { Config } from "../settings/config-schema.ts";
export { AMA_VERSION } from "../system/version.ts";
export { Agent } from "./agent/agent.ts";
export type {
  AgentOptions,
  AgentQueryInput,
  AgentQueryResult,
  AgentRunInput,
  AgentRunResult,
  AgentSession,
  AgentStep,
  AgentTool,
  ToolCallContext,
  ToolResultContext,
  WorkflowInput,
} from "./agent/types.ts";
export { type AgentSessionHandle, type AgentSessionOptions, createAgentSession } from "./agent-session.ts";
export type { ExecuteOptions } from "./arguments.ts";
export { createSkillTool } from "./backed-tool.ts";
export {
  ASK_USER_QUESTION_TOOL_NAME,
  BASH_TOOL_NAME,
  DANGEROUS_COMMANDS,
  DEFAULT_ALLOWED_RULES,
  RESTRICTED_TOOLS,
  SAFE_COMMANDS,
} from "./constants.ts";
export { decideDeferredTools, searchDeferredTools } from "./deferred-tools.ts";
export type {
  AgentEvent,
  AgentUsage,
  NativeStreamEvent,
  ToolCallEvent,
  ToolErrorEvent,
  ToolResultEvent,
} from "./events.ts";
export type { GatewayConfig, ModelConfig } from "./gateway.ts";
export type { HookInput, HookOutput } from "./managers/command-hook-types.ts";
export { HookManager } from "./managers/hook-manager.ts";
export {
  PermissionManager,
  type PermissionManagerOptions,
  type PermissionRule,
  type PermissionVerdict,
} from "./managers/permission-manager.ts";
export { type SubagentHandle, SubagentManager, type SubagentStatus } from "./managers/subagent-manager.ts";
export { TelemetryManager, type TelemetrySpan } from "./managers/telemetry-manager.ts";
export { ToolManager } from "./managers/tool-manager.ts";
export { type McpOptions, registerMcpClient, registerMcpServer } from "./mcp.ts";
export { applyPluginPackage, type PluginPackage, unapplyPluginPackage } from "./plugin-package.ts";
export { defineTool, type ProgramTool } from "./program-tools.ts";
export {
  nativeStream,
  raceWithAbort,
  serializeAgentEvents,
  toChatCompletionsStream,
  toolExecution,
} from "./streams.ts";
