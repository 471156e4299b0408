import type { ApprovalRequest, Usage } from "../shapes.ts";
import type { FinishReason, StopReason, ThinkingLevel } from "../vocabulary.ts";
import type { AgentQueryMessage } from "./chat-message.ts";

export interface Sampling {
  temperature?: number;
  topP?: number;
  maxTokens?: number;
  thinking?: ThinkingLevel;
}

interface ToolCallFields {
  toolCallId: string;
  toolName: string;
  args: Record<string, unknown>;
}

interface Stopping {
  /** The last answer. */
  text: string;
  /** How often a hook has kept this run going. */
  blockCount: number;
}

/** What each event that notifies or decides carries. */
export interface HookFields {
  SessionStart: Record<never, never>;
  StepStart: { step: number };
  PreToolUse: ToolCallFields;
  PostToolUse: ToolCallFields & { status: "success" | "error"; output: string; durationMs: number };
  StepFinish: { step: number; text: string; finishReason: FinishReason; usage: Usage };
  SessionStop: { status: StopReason };
  PermissionAsk: ToolCallFields & Pick<ApprovalRequest, "reason" | "preview">;
  ActorPreStop: Stopping;
  ActorPostStop: { text: string; status: StopReason };
  Stop: Stopping;
  PreCompact: { trigger: "auto" | "manual"; tokensBefore: number };
  PostCompact: { trigger: "auto" | "manual"; tokensBefore: number; tokensAfter: number };
  SessionEnd: { reason: "exit" | "new" | "switch" };
  PermissionDenied: ToolCallFields & { reason: string };
}

/** The `payload` of each event that transforms. */
export interface HookPayloads {
  ChatHeaders: { headers: Record<string, string> };
  SystemTransform: { system: string[] };
  SessionCompacting: { context: string[]; prompt: string };
  TextComplete: { text: string };
  ShellEnv: { env: Record<string, string | undefined>; cwd: string };
  CommandExecuteBefore: { command: string; cwd: string };
  ChatParams: Sampling;
  ChatMessage: { message: AgentQueryMessage };
  MessagesTransform: { messages: AgentQueryMessage[] };
  ToolDefinition: { name: string; description: string; parameters: Record<string, unknown>; strict?: boolean };
}

export interface ToolCallDecision {
  /** False stops the call. True changes nothing: the rules still apply. */
  allow?: boolean;
  reason?: string;
  modifiedArgs?: Record<string, unknown>;
}

interface StopDecision {
  /** Sent to the model, which then goes on. */
  blockingError?: string;
  /** Ends the run, whatever other handlers say. */
  preventContinuation?: boolean;
}

export interface PostToolUseAnswer {
  /** In place of the result's text: in the log, for the model, and for later handlers. */
  updatedOutput?: string;
  /** Added to the result, for the model. */
  additionalContext?: string;
}

interface HookDecisions {
  PreToolUse: ToolCallDecision & { cancel?: boolean; decision?: "allow" | "ask" | "deny" };
  PermissionAsk: { decision?: "allow" | "ask" | "deny"; reason?: string };
  Stop: StopDecision;
  ActorPreStop: StopDecision;
  ActorPostStop: StopDecision;
}

export type AgentHookEventName = keyof HookFields | keyof HookPayloads;

export type AgentHookEvent<N extends AgentHookEventName = AgentHookEventName> = {
  [K in N]: { type: K; sessionId: string; depth: number } & (K extends keyof HookPayloads
    ? { payload: HookPayloads[K] }
    : K extends keyof HookFields
      ? HookFields[K]
      : never);
}[N];

// biome-ignore lint/suspicious/noConfusingVoidType: a handler that only observes returns nothing
export type Maybe<T> = T | undefined | void | Promise<T | undefined | void>;

export type AgentHookHandler<N extends AgentHookEventName> = (
  event: AgentHookEvent<N>,
) => N extends keyof HookPayloads
  ? Maybe<{ payload: Partial<HookPayloads[N]> }>
  : N extends "PostToolUse"
    ? Maybe<PostToolUseAnswer> | NonNullable<unknown> | null
    : N extends keyof HookDecisions
      ? Maybe<HookDecisions[N]>
      : unknown;

/** A handler for each event that the program cares about. */
export type HookHandlers = { [N in AgentHookEventName]?: AgentHookHandler<N> };
