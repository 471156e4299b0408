import type { JsonSchema, Usage } from "../model/types.ts";
import type { ErrorKind, StopReason } from "./ending.ts";
import type { Denial } from "./run.ts";

/** One piece of work for an agent. It and its outcome are plain JSON, so they can be journalled or sent elsewhere. */
export interface AgentCall {
  prompt: string;
  /** A named agent. */
  agent?: string;
  model?: string;
  /** The result is then a value that fits it, and not text. */
  schema?: JsonSchema;
  /** Works in a git worktree of its own. */
  worktree?: boolean;
  /** Nobody waits for it. */
  background?: boolean;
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

/** Never rejects: a failure is an outcome. */
export type RunAgent = (call: AgentCall, signal: AbortSignal) => Promise<AgentOutcome>;

/** What one agent did and spent, for the result of the run that it was part of. */
export interface AgentReport
  extends Pick<AgentOutcome["diagnostics"], "sessionId" | "stopReason" | "error" | "usage" | "costUsd" | "branch"> {
  label: string;
  depth: number;
  /** The start of its last answer. */
  text: string;
}
