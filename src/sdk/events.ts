import type { AgentEvent as SessionEvent } from "../protocol/events.ts";
import type { Usage } from "../protocol/shapes.ts";
import type { FinishReason, StopReason } from "../protocol/vocabulary.ts";

export type AgentUsage = Usage & { totalTokens: number };

interface OfCall {
  toolCallId: string;
  toolName: string;
}

export type ToolCallEvent = { type: "tool-call"; input: Record<string, unknown> } & OfCall;
/** `output` is the result's text or, for a call that ends the run, its data. */
export type ToolResultEvent = { type: "tool-result"; output: unknown; metadata?: Record<string, unknown> } & OfCall;
export type ToolErrorEvent = { type: "tool-error"; error: string } & OfCall;

export type AgentEvent =
  | { type: "step-start"; step: number }
  | { type: "text-delta"; text: string }
  | { type: "reasoning-delta"; text: string }
  | { type: "tool-input-delta"; toolName: string; toolCallId?: string; text: string }
  /** The request is sent again, and the deltas of this step so far are void. */
  | { type: "retry"; attempt: number; delayMs: number; error: string }
  | ToolCallEvent
  /** A running call's latest output. It replaces the one before. */
  | ({ type: "tool-progress"; text: string } & OfCall)
  /** Only from `stream`. */
  | SessionEvent<"subagent_event">
  | ToolResultEvent
  | ToolErrorEvent
  | { type: "step-finish"; step: number; finishReason: FinishReason; usage: AgentUsage }
  | { type: "finish"; stopReason: StopReason; usage: AgentUsage; error?: string };

export type NativeStreamEvent = AgentEvent;
