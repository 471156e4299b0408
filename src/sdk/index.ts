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
export { toMcpToolName } from "../features/mcp/tool-adapter.ts";
export type { MemoryRecord } from "../features/memory/record.ts";
export { FileMemoryStore, type MemoryStore } from "../features/memory/store.ts";
export {
  parseSkillMarkdown,
  renderAvailableSkills,
  type SkillDefinition,
  SkillRegistry,
} from "../features/skills/skill.ts";
export { AgentRegistry, createAgentRegistryFromConfig } from "../features/subagents/named-agents.ts";
export type { WorkflowResult } from "../features/workflow/engine.ts";
export type { JournalEntry } from "../features/workflow/journal.ts";
export type { AgentEvent as SessionEvent } from "../protocol/events.ts";
export type { ApprovalRequest } from "../protocol/shapes.ts";
export type { StopReason as AgentRunStopReason } from "../protocol/vocabulary.ts";
export { AMA_VERSION } from "../system/version.ts";
export { Agent } from "./agent.ts";
export type { AgentSessionOptions } from "./agent-arguments.ts";
export { type AgentSessionHandle, createAgentSession } from "./agent-session.ts";
export type {
  AgentMemoryHook,
  AgentOptions,
  AgentQueryInput,
  AgentQueryResult,
  AgentRunInput,
  AgentRunResult,
  AgentSession,
  AgentStep,
  WorkflowInput,
} from "./agent-types.ts";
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
export type { AgentEvent, NativeStreamEvent } from "./events.ts";
export type { HookInput, HookOutput } from "./managers/command-hook-types.ts";
export { HookManager } from "./managers/hook-manager.ts";
export type { AgentHookEvent } from "./managers/hook-types.ts";
export { PermissionManager } from "./managers/permission-manager.ts";
export { SubagentManager } from "./managers/subagent-manager.ts";
export { TelemetryManager, type TelemetrySpan } from "./managers/telemetry-manager.ts";
export { ToolManager } from "./managers/tool-manager.ts";
export { registerMcpClient, registerMcpServer } from "./mcp.ts";
export type { AgentQueryMessage } from "./messages.ts";
export { applyPluginPackage, type PluginPackage, unapplyPluginPackage } from "./plugin-package.ts";
export {
  nativeStream,
  raceWithAbort,
  serializeAgentEvents,
  toChatCompletionsStream,
  toolExecution,
} from "./streams.ts";
export type { ChatCompletionFunctionTool, ToolContext, ToolPlugin, ToolResult } from "./tool-plugin.ts";
