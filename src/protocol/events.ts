import * as z from "zod/mini";
import {
  agentReport,
  approvalRequest,
  callEnd,
  callRef,
  callStart,
  card,
  commandInfo,
  errorKind,
  flag,
  maybe,
  modelRef,
  notice,
  number,
  permissionMode,
  question,
  queued,
  state,
  stopReason,
  task,
  text,
  thinkingLevel,
  usage,
  view,
} from "./shapes.ts";
import { APPROVAL_DECISIONS, FINISH_REASONS, START_REASONS } from "./vocabulary.ts";

/** What any agent may send. */
const OWN_EVENTS = {
  session_start: { sessionId: text, sessionFile: maybe(text), cwd: text, reason: z.enum(START_REASONS) },
  session_shutdown: {},
  /** These two are sent only once a client has subscribed. */
  snapshot: { view },
  state_update: { state, commands: maybe(z.array(commandInfo)) },

  before_agent_start: { prompt: text },
  agent_start: {},
  turn_start: {},
  /** A prompt or a notice has entered the conversation. */
  user_message: { text, images: number, origin: maybe(text) },
  message_start: {},
  message_update: {
    kind: z.enum(["text", "thinking", "toolInput"]),
    delta: text,
    toolName: maybe(text),
    toolCallId: maybe(text),
  },
  message_end: { text, finishReason: z.enum(FINISH_REASONS), model: modelRef, usage, costUsd: maybe(number) },
  /** The request is sent again. What was streamed since `message_start` is void. */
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
  agent_end: { stopReason, willRetry: flag, error: maybe(text), errorKind: maybe(errorKind), unanswered: maybe(flag) },
  agent_settled: { warning: maybe(text) },

  tool_execution_start: callStart.shape,
  /** The latest output of a running call. It replaces the one before. */
  tool_execution_update: { ...callRef.shape, partial: text },
  tool_execution_end: { ...callRef.shape, ...callEnd.shape },

  tool_approval_requested: { requestId: text, toolName: text },
  tool_approval_resolved: { requestId: text, decision: z.enum(APPROVAL_DECISIONS) },
  permission_request: approvalRequest.shape,
  question_request: { requestId: text, ...question.shape },
  /** Answered, timed out or aborted: its dialog can go. */
  question_resolved: { requestId: text },

  /** For the client that sent `set_callbacks`. */
  callback_request: {
    requestId: text,
    kind: z.enum(["tool", "hook", "memory", "approval", "question"]),
    name: text,
    input: z.unknown(),
    context: z.object({ sessionId: text, cwd: text, depth: number, toolCallId: maybe(text) }),
  },
  callback_cancelled: { requestId: text },

  queue_update: queued.shape,
  model_select: { model: modelRef },
  thinking_select: { level: maybe(thinkingLevel) },
  mode_select: { mode: permissionMode },
  /** Earlier messages have changed or gone. */
  context_rewrite: { cause: text },
  task_update: { task },
  /** Without `card`, it has gone. */
  card_update: { cardId: text, card: maybe(card) },
  subagent_end: { agent: agentReport },
  notification: notice.shape,
  /** An item for the status line. Without text, it is removed. */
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

type PayloadsOf<Events extends Record<string, z.core.$ZodShape>> = {
  [T in keyof Events]: keyof Events[T] extends never ? Record<never, never> : z.output<z.ZodMiniObject<Events[T]>>;
};

type OwnPayloads = PayloadsOf<typeof OWN_EVENTS>;
export type OwnEvent = { [T in keyof OwnPayloads]: { type: T } & OwnPayloads[T] }[keyof OwnPayloads];

/** Every event and its payload. docs/rpc.md lists them. */
export const EVENTS = {
  ...OWN_EVENTS,
  subagent_event: { agentId: text, depth: number, taskCallId: maybe(text), event: z.looseObject({ type: text }) },
};

export interface EventPayloads extends OwnPayloads {
  subagent_event: { agentId: string; depth: number; taskCallId?: string; event: OwnEvent };
}

export type EventType = keyof EventPayloads;

/** An event as it happens. */
export type AgentEvent<T extends EventType = EventType> = { [K in T]: { type: K } & EventPayloads[K] }[T];

/** An event as a client gets it. `sessionId` is empty until a session is open, and `seq` only ever rises. */
export type NumberedEvent<T extends EventType = EventType> = AgentEvent<T> & { sessionId: string; seq: number };
