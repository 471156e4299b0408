import type { JsonSchema } from "../model/types.ts";
import type { AgentReport, Denial, ModelRef, Usage } from "../protocol/shapes.ts";
import type { ErrorKind, StopReason, ThinkingLevel } from "../protocol/vocabulary.ts";
import { head, oneLine } from "../system/text.ts";
import type { Listener } from "./events.ts";

/** A named agent. */
export interface AgentConfig {
  /** Tells the model when to use it. */
  description?: string;
  /** Added to the usual instructions. */
  systemPrompt?: string;
  model?: string;
  thinking?: ThinkingLevel;
  temperature?: number;
  /** Narrows its parent's tools. */
  tools?: string[];
  maxTurns?: number;
  worktree?: boolean;
  /** @internal What Claude Code's file says beyond these. Its model is an alias or an id, of the parent's provider. */
  limits?: { withoutTools: string[]; mode?: "plan" | "dont-ask"; claudeModel?: string };
}

/** One piece of work for an agent. It and its outcome are plain JSON, so they can be journalled or sent elsewhere. */
export interface AgentCall {
  /** The same for every attempt at it. One is made up for a call that has none. */
  id?: string;
  prompt: string;
  /** A named agent. */
  agent?: string;
  /** What that name means where the call was made, for a runner that may not know. */
  definition?: AgentConfig;
  model?: string;
  /** The result is then a value that fits it, and not text. */
  schema?: JsonSchema;
  /** Works in a git worktree of its own. */
  worktree?: boolean;
  /** Nobody waits for it. */
  background?: boolean;
  /** The tool call that asks for it, which its approvals name. */
  taskCallId?: string;
  /** For people. It has no effect on the work. */
  label?: string;
}

export interface AgentOutcome {
  result: unknown;
  diagnostics: {
    stopReason: StopReason;
    error?: string;
    errorKind?: ErrorKind;
    turnCount: number;
    toolCallCount: number;
    /** In the order of the calls, with repeats. */
    toolNames: string[];
    deniedTools: Denial[];
    /** Whether a call needed an approval that nobody gave or refused. */
    unanswered: boolean;
    /** With that of the agents that it started. */
    usage: Usage & { totalTokens: number };
    costUsd?: number;
    sessionId: string;
    /** Where its worktree's changes are. Absent when it made none. */
    branch?: string;
  };
}

/** What one request to a model has cost. */
export interface Spending {
  /** A report that comes twice, as after a lost connection, counts once. */
  requestId: string;
  model: ModelRef;
  usage: Usage;
  costUsd?: number;
}

export interface AgentWatch {
  signal: AbortSignal;
  onEvent?: Listener;
  /** To be called for each request as soon as it is known, those of the agent's own subagents included. */
  onSpend(spending: Spending): void;
}

/** Does a call somewhere. It books nothing itself, and never rejects. */
export type AgentRunner = (call: AgentCall & { id: string }, watch: AgentWatch) => Promise<AgentOutcome>;

const MAX_REPORT_CHARS = 2000;
const LABEL_LENGTH = 60;

export const labelOf = ({ label, agent, prompt }: AgentCall): string =>
  oneLine(label ?? (agent ? `${agent}: ${prompt}` : prompt), LABEL_LENGTH);

export function reportOf(call: AgentCall, { result, diagnostics }: AgentOutcome, depth: number): AgentReport {
  const { sessionId, stopReason, error, usage, costUsd, branch } = diagnostics;
  const answer = call.schema && result !== null ? JSON.stringify(result) : String(result ?? "");
  return {
    label: labelOf(call),
    depth,
    text: head(answer, MAX_REPORT_CHARS),
    sessionId,
    stopReason,
    error,
    usage,
    costUsd,
    branch,
  };
}

/** Never rejects: a failure is an outcome. */
export type RunAgent = (call: AgentCall, signal: AbortSignal) => Promise<AgentOutcome>;
