import * as z from "zod/mini";
import { APPROVAL_DECISIONS } from "../agent/approvals.ts";
import type { EventPayloads, EventType } from "../agent/events.ts";
import {
  agentReport,
  card,
  contentBlock,
  errorKind,
  finishReason,
  flag,
  maybe,
  modelRef,
  number,
  permissionMode,
  queued,
  stopReason,
  task,
  text,
  thinkingLevel,
  usage,
} from "./shapes.ts";

const call = { toolCallId: text, toolName: text, parentToolCallId: maybe(text) };

type Fields<T> = { [K in T extends unknown ? keyof T : never]: z.ZodMiniType };

/** The payload of each event, for the JSON Schema. The type checker wants a line here for each event and field. */
export const EVENT_FIELDS: { [T in EventType]: Fields<EventPayloads[T]> } = {
  session_start: {
    sessionId: text,
    sessionFile: maybe(text),
    cwd: text,
    reason: z.enum(["startup", "resume", "new", "fork"]),
  },
  session_shutdown: {},

  before_agent_start: { prompt: text },
  agent_start: {},
  turn_start: {},
  user_message: { text, images: number, origin: maybe(text) },
  message_start: {},
  message_update: { kind: z.enum(["text", "thinking", "toolInput"]), delta: text, toolName: maybe(text) },
  message_end: { text, finishReason, model: modelRef, usage, costUsd: maybe(number) },
  retry: {
    attempt: number,
    maxAttempts: number,
    delayMs: number,
    waitLeftMs: maybe(number),
    model: modelRef,
    error: text,
  },
  turn_end: {},
  agent_before_settle: {},
  agent_end: { stopReason, willRetry: flag, error: maybe(text), errorKind: maybe(errorKind) },
  agent_settled: { warning: maybe(text) },

  tool_execution_start: { ...call, input: z.unknown() },
  tool_execution_update: { ...call, partial: text },
  tool_execution_end: {
    ...call,
    result: z.object({ content: z.array(contentBlock), details: maybe(z.unknown()) }),
    isError: flag,
    durationMs: number,
  },

  tool_approval_requested: { requestId: text, toolName: text },
  tool_approval_resolved: { requestId: text, decision: z.enum(APPROVAL_DECISIONS) },
  permission_request: {
    requestId: text,
    toolName: text,
    input: z.unknown(),
    reason: z.enum(["mode", "dangerous", "hook"]),
    hookReason: maybe(text),
    preview: z.object({ facts: z.array(text), diff: maybe(text) }),
    rules: maybe(z.array(text)),
    context: z.object({ depth: number, toolCallId: text, parentToolCallId: maybe(text) }),
  },
  question_request: {
    requestId: text,
    title: text,
    body: maybe(text),
    options: z.array(z.object({ value: text, label: text, description: maybe(text) })),
    freeText: maybe(flag),
    secret: maybe(flag),
    current: maybe(text),
  },
  question_resolved: { requestId: text },

  queue_update: queued.shape,
  model_select: { model: modelRef },
  thinking_select: { level: maybe(thinkingLevel) },
  mode_select: { mode: permissionMode },
  context_rewrite: { cause: text },
  task_update: { task },
  card_update: { cardId: text, card: maybe(card) },
  subagent_end: { agent: agentReport },
  notification: { level: z.enum(["info", "warn", "error"]), message: text },
  status: { key: text, text: maybe(text) },

  hook_executed: { event: text, command: text, exitCode: z.nullable(number), durationMs: number },

  session_compact: { tokensBefore: number },
  cache_miss: { missedTokens: number, missedCost: maybe(number), reason: text, detail: maybe(text), idleMs: number },
  context_pressure: {
    percent: number,
    threshold: z.literal([70, 90]),
    remainingTokens: maybe(number),
    estimatedTurnsLeft: maybe(number),
  },
};
