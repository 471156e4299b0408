import * as z from "zod/mini";
import { THINKING_LEVELS } from "../model/types.ts";
import { isRecord } from "../system/records.ts";
import { checked } from "../system/schema.ts";
import { didYouMean } from "../system/suggest.ts";
import type { AgentSessionOptions } from "./agent-session.ts";
import type {
  AgentOptions,
  AgentQueryInput,
  AgentRunInput,
  CommonInput,
  WorkflowInput,
  WorkInput,
} from "./agent-types.ts";
import type { Callbacks } from "./assembly.ts";
import { samplingSchema } from "./hook-translation.ts";
import { AS_PLUGIN, printWarning } from "./internal.ts";
import type { ExecuteOptions } from "./tool-manager.ts";

/** Every key of `T`, so that an option cannot be added to a type and be reported as unknown. */
type Shape<T> = Record<keyof T, z.core.$ZodType>;

const checkedLater = z.optional(z.unknown());
const text = z.optional(z.string());
const name = z.optional(z.string().check(z.minLength(1)));
const flag = z.optional(z.boolean());
const list = z.optional(z.array(z.unknown()));
const positive = z.optional(z.number().check(z.positive()));
const atLeast = (least: number) => z.optional(z.int().check(z.minimum(least)));
const callback = z.optional(z.custom((value) => typeof value === "function", "must be a function"));
const having = (method: PropertyKey, what: string) =>
  z.custom((value) => isRecord(value) && typeof Reflect.get(value, method) === "function", `must be ${what}`);
const telemetry = z.optional(having(AS_PLUGIN, "a TelemetryManager"));

const callbacks: Shape<Callbacks> = { onApproval: callback, onWarning: callback };

export const EXECUTE_OPTIONS: Shape<ExecuteOptions> = {
  ...callbacks,
  permissionManager: z.optional(having("checkPermission", "a PermissionManager")),
  permissionMode: text,
  hooks: z.optional(having(AS_PLUGIN, "a HookManager")),
};

export const AGENT_OPTIONS: Shape<AgentOptions> = {
  ...EXECUTE_OPTIONS,
  gatewayConfig: checkedLater,
  modelConfig: samplingSchema,
  workdir: text,
  systemPrompt: text,
  maxTurns: atLeast(1),
  toolManager: z.optional(having("getToolsConfig", "a ToolManager")),
  telemetry,
  skillRegistry: z.optional(having("list", "a SkillRegistry")),
  agentRegistry: z.optional(having("list", "an AgentRegistry")),
  compact: z.optional(z.union([z.boolean(), z.object({ contextWindow: atLeast(1), compactBuffer: atLeast(0) })])),
};

const common: Shape<CommonInput> = {
  ...samplingSchema.shape,
  model: name,
  systemPrompt: text,
  sessionId: name,
  abortSignal: z.optional(having("throwIfAborted", "an AbortSignal")),
  tools: list,
  toolContext: z.optional(z.object({ workdir: text, sessionId: name })),
};

const work: Shape<WorkInput> = {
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

/** Throws for a value of the wrong kind, and warns of each key that nothing reads: it may have been meant as a guard. */
export function checkArguments(
  taker: string,
  shape: z.core.$ZodShape,
  given: object,
  { onWarning = printWarning }: Callbacks,
): void {
  checked(z.object(shape), given, taker);
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined || Object.hasOwn(shape, key)) continue;
    onWarning(`${taker} takes no "${key}", so it has no effect.${didYouMean(key, Object.keys(shape))}`);
  }
}
