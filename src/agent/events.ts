import type { ContentBlock, Delta, FinishReason, ModelRef, ThinkingLevel, Usage } from "../model/types.ts";
import type { PermissionMode } from "../permissions/modes.ts";
import type { AgentReport } from "./agent-call.ts";
import type { ApprovalDecision, ApprovalRequest } from "./approvals.ts";
import type { Question } from "./attendant.ts";
import type { Card } from "./cards.ts";
import type { ErrorKind, StopReason } from "./ending.ts";
import type { TaskView } from "./tasks.ts";
import type { Dispose } from "./tool-registry.ts";

export type NotificationLevel = "info" | "warn" | "error";
export type StartReason = "startup" | "resume" | "new" | "fork";

type Nothing = Record<never, never>;

interface ToolCallRef {
  toolCallId: string;
  toolName: string;
  /** Set for a call that another tool made. */
  parentToolCallId?: string;
}

/** Every event and its payload. They are public: docs/events.md lists them. */
export interface EventPayloads {
  session_start: { sessionId: string; sessionFile?: string; cwd: string; reason: StartReason };
  session_shutdown: Nothing;

  before_agent_start: { prompt: string };
  agent_start: Nothing;
  turn_start: Nothing;
  /** A prompt or a notice has entered the conversation. */
  user_message: { text: string; images: number; origin?: string };
  message_start: Nothing;
  message_update: Delta;
  message_end: { text: string; finishReason: FinishReason; model: ModelRef; usage: Usage; costUsd?: number };
  /** The request is sent again. What was streamed since `message_start` is void. */
  retry: { attempt: number; maxAttempts: number; delayMs: number; waitLeftMs?: number; model: ModelRef; error: string };
  turn_end: Nothing;
  agent_before_settle: Nothing;
  agent_end: { stopReason: StopReason; willRetry: boolean; error?: string; errorKind?: ErrorKind };
  agent_settled: { warning?: string };

  tool_execution_start: ToolCallRef & { input: unknown };
  /** The latest output of a running call. It replaces the one before. */
  tool_execution_update: ToolCallRef & { partial: string };
  tool_execution_end: ToolCallRef & {
    result: { content: ContentBlock[]; details?: unknown };
    isError: boolean;
    durationMs: number;
  };

  tool_approval_requested: { requestId: string; toolName: string };
  tool_approval_resolved: { requestId: string; decision: ApprovalDecision };
  permission_request: ApprovalRequest;
  question_request: Question & { requestId: string };
  /** Answered, timed out or aborted: its dialog can go. */
  question_resolved: { requestId: string };

  queue_update: { steering: string[]; followUps: string[] };
  model_select: { model: ModelRef };
  thinking_select: { level?: ThinkingLevel };
  mode_select: { mode: PermissionMode };
  /** Earlier messages have changed or gone. */
  context_rewrite: { cause: string };
  task_update: { task: TaskView };
  /** Without `card`, it has gone. */
  card_update: { cardId: string; card?: Card };
  subagent_end: { agent: AgentReport };
  notification: { level: NotificationLevel; message: string };
  /** An item for the status line. Without text, it is removed. */
  status: { key: string; text?: string };

  hook_executed: { event: string; command: string; exitCode: number | null; durationMs: number };

  session_compact: { tokensBefore: number };
  cache_miss: { missedTokens: number; missedCost?: number; reason: string; detail?: string; idleMs: number };
  context_pressure: { percent: number; threshold: 70 | 90; remainingTokens?: number; estimatedTurnsLeft?: number };
}

export type EventType = keyof EventPayloads;
export type AgentEvent<T extends EventType = EventType> = { [K in T]: { type: K } & EventPayloads[K] }[T];
export type Listener = (event: AgentEvent) => void;

/** Listeners only observe. They are called in order, at once, and one that throws stops nothing. */
export class EventStream {
  readonly #listeners = new Set<Listener>();
  readonly #reported = new WeakSet<Listener>();

  subscribe(listener: Listener): Dispose {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(event: AgentEvent): void {
    for (const listener of this.#listeners) {
      try {
        Promise.resolve(listener(event)).catch((error: unknown) => this.#report(listener, event, error));
      } catch (error) {
        this.#report(listener, event, error);
      }
    }
  }

  #report(listener: Listener, event: AgentEvent, error: unknown): void {
    if (event.type === "notification" || this.#reported.has(listener)) return;
    this.#reported.add(listener);
    this.emit({ type: "notification", level: "warn", message: `A listener failed on ${event.type}: ${error}` });
  }
}
