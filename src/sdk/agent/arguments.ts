import * as z from "zod/mini";
import type { Shape } from "../../protocol/program/arguments.ts";
import {
  abortSignal,
  atLeast,
  callback,
  checkedLater,
  flag,
  having,
  limits,
  list,
  mcpServers,
  memory,
  name,
  object,
  text,
} from "../../protocol/program/arguments.ts";
import { samplingSchema } from "../../runtime/program/hook-translation.ts";
import { EXECUTE_OPTIONS, telemetry } from "../arguments.ts";
import type { AgentOptions, AgentQueryInput, AgentRunInput, CommonInput, WorkflowInput, WorkInput } from "./types.ts";

export const AGENT_OPTIONS: Shape<AgentOptions> = {
  ...EXECUTE_OPTIONS,
  gatewayConfig: checkedLater,
  modelConfig: samplingSchema,
  workdir: text,
  systemPrompt: text,
  maxTurns: atLeast(1),
  limits,
  sessionDir: text,
  mcpServers,
  modules: flag,
  memory,
  maxToolResultChars: atLeast(2000),
  tools: list,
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
  abortSignal,
  tools: list,
  toolContext: z.optional(z.object({ workdir: text, sessionId: name })),
};

export const work: Shape<WorkInput> = {
  ...common,
  limits,
  recursionDepth: atLeast(0),
  allowedRules: z.optional(z.array(z.string())),
  permissionMode: text,
  memory,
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
  resume: name,
  schema: object,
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
