import * as z from "zod/mini";
import type { ToolDefinition } from "../agent/tool.ts";
import type { HookConfig } from "../features/command-hooks/hooks-file.ts";
import type { Limits } from "../protocol/shapes.ts";
import { THINKING_LEVELS, type ThinkingLevel } from "../protocol/vocabulary.ts";
import type { Config } from "../settings/config-schema.ts";
import type { Env } from "../system/paths.ts";
import type {
  AgentOptions,
  AgentQueryInput,
  AgentRunInput,
  CommonInput,
  WorkflowInput,
  WorkInput,
} from "./agent-types.ts";
import {
  atLeast,
  callback,
  callbacks,
  checkedLater,
  EXECUTE_OPTIONS,
  flag,
  having,
  list,
  name,
  positive,
  type Shape,
  telemetry,
  text,
} from "./arguments.ts";
import type { Callbacks } from "./assembly.ts";
import type { HookManager } from "./managers/hook-manager.ts";
import { samplingSchema } from "./managers/hook-translation.ts";
import type { PermissionModeName } from "./managers/permission-manager.ts";
import type { TelemetryManager } from "./managers/telemetry-manager.ts";

export const AGENT_OPTIONS: Shape<AgentOptions> = {
  ...EXECUTE_OPTIONS,
  gatewayConfig: checkedLater,
  modelConfig: samplingSchema,
  workdir: text,
  systemPrompt: text,
  maxTurns: atLeast(1),
  maxToolResultChars: atLeast(2000),
  toolManager: z.optional(having("getToolsConfig", "a ToolManager")),
  telemetry,
  skillRegistry: z.optional(having("list", "a SkillRegistry")),
  agentRegistry: z.optional(having("list", "an AgentRegistry")),
  compact: z.optional(z.union([z.boolean(), z.object({ contextWindow: atLeast(1), compactBuffer: atLeast(0) })])),
};

export const common: Shape<CommonInput> = {
  ...samplingSchema.shape,
  model: name,
  systemPrompt: text,
  sessionId: name,
  abortSignal: z.optional(having("throwIfAborted", "an AbortSignal")),
  tools: list,
  toolContext: z.optional(z.object({ workdir: text, sessionId: name })),
};

export const work: Shape<WorkInput> = {
  ...common,
  recursionDepth: atLeast(0),
  allowedRules: z.optional(z.array(z.string())),
  permissionMode: text,
  memory: z.optional(z.object({ store: having("recall", "a MemoryStore"), recallQuery: callback, format: callback })),
  onToolCall: callback,
  onToolResult: callback,
};

export const QUERY_INPUT: Shape<AgentQueryInput> = {
  ...common,
  messages: checkedLater,
  toolChoice: z.optional(
    z.union([z.enum(["auto", "required", "none"]), z.object({ function: z.object({ name: z.string() }) })]),
  ),
  onStreamEvent: callback,
};

export const RUN_INPUT: Shape<AgentRunInput> = {
  ...QUERY_INPUT,
  ...work,
  maxTurns: atLeast(1),
  continuationPrompt: text,
  textLoopRecovery: z.optional(
    z.object({ triggerCount: atLeast(2), maxRecoveries: atLeast(0), mildPrompt: text, strongPrompt: text }),
  ),
  structuredOutputTool: checkedLater,
};

export const WORKFLOW_INPUT: Shape<WorkflowInput> = {
  ...work,
  script: z.string(),
  args: checkedLater,
  budget: atLeast(1),
  maxConcurrency: atLeast(1),
  maxTurns: atLeast(1),
  resumeFrom: z.optional(
    z.custom(
      (value) => typeof value === "object" && value !== null && Symbol.iterator in value,
      "must be a list of journal entries",
    ),
  ),
  onCheckpoint: callback,
  onProgress: callback,
  onLog: callback,
};

export const SESSION_OPTIONS: Shape<AgentSessionOptions> = {
  ...callbacks,
  cwd: text,
  env: checkedLater,
  config: checkedLater,
  model: name,
  thinking: z.optional(z.enum(THINKING_LEVELS)),
  systemPrompt: text,
  permissionMode: text,
  tools: list,
  hooks: checkedLater,
  telemetry,
  limits: z.optional(
    z.strictObject({ maxTurns: atLeast(1), maxCostUsd: positive, maxTotalTokens: atLeast(1), maxTimeMs: positive }),
  ),
  trust: flag,
  userFiles: flag,
  sessionDir: text,
  resume: text,
};

export interface AgentSessionOptions extends Callbacks {
  cwd?: string;
  /** By default, the process's. Providers' keys come from it. */
  env?: Env;
  /** What config.json would hold. */
  config?: Config;
  /** As `provider/id`. */
  model?: string;
  thinking?: ThinkingLevel;
  systemPrompt?: string;
  permissionMode?: PermissionModeName;
  /** Besides the built-in ones. */
  tools?: ToolDefinition<Record<string, unknown>>[];
  /** What hooks.json would hold, or handlers in this process. */
  hooks?: HookConfig | HookManager;
  telemetry?: TelemetryManager;
  limits?: Limits;
  /** Loads the project's hooks, skills, agents and MCP servers. */
  trust?: boolean;
  /** Uses the user's configuration and data folders, as the command does. */
  userFiles?: boolean;
  /** Saves the session in this folder. */
  sessionDir?: string;
  /** The id or the file of a saved session. */
  resume?: string;
}
