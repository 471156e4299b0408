import type { WarmDecision } from "../../agent/hook-events.ts";
import type * as core from "../../agent/tool.ts";
import type { EventPayloads } from "../../protocol/events.ts";
import type { Approval, ApprovalDecision } from "../../protocol/program/answers.ts";
import type { GivenSchema } from "../../protocol/program/given-schema.ts";
import type { ApprovalRequest, ModelRef } from "../../protocol/shapes.ts";
import type { NotificationLevel } from "../../protocol/vocabulary.ts";
import type { InstructionSource } from "../../settings/instruction-text.ts";

export const HOST_API_VERSION = 1;

/** The events of the session's stream that a host gets as they are. */
export const FORWARDED_EVENTS = [
  "session_start",
  "before_agent_start",
  "agent_start",
  "turn_start",
  "turn_end",
  "agent_before_settle",
  "agent_end",
  "agent_settled",
  "tool_approval_requested",
  "tool_approval_resolved",
  "session_compact",
  "model_select",
  "hook_executed",
  "cache_miss",
  "context_pressure",
  "session_shutdown",
] as const;

export interface HostEvents extends Pick<EventPayloads, (typeof FORWARDED_EVENTS)[number]> {
  /** The call has been allowed, and starts. */
  tool_call: { toolCallId: string; toolName: string; input: unknown };
  tool_result: { toolCallId: string; toolName: string; isError: boolean };
}

export type HostMode = "interactive" | "line" | "print" | "rpc";
export type BrokerDecision = ApprovalDecision | Approval;
export type WarmingHandler = (decision: WarmDecision) => WarmDecision["action"] | Promise<WarmDecision["action"]>;

export interface ApprovalBroker {
  /** Undefined passes the question on to the interface. */
  ask(request: ApprovalRequest, signal: AbortSignal): BrokerDecision | undefined | Promise<BrokerDecision | undefined>;
}

export interface ToolContext extends Omit<core.ToolContext, "env" | "maxResultChars" | "byUser"> {
  /** Absent when the session has no `task` tool. */
  spawnSubagent?(request: { prompt: string; agent?: string }): Promise<{ text: string; isError: boolean }>;
}

export interface ToolDefinition<I = unknown>
  extends Omit<
    core.ToolDefinition<I>,
    "parameters" | "schema" | "unlisted" | "chosen" | "needs" | "preview" | "execute"
  > {
  parameters: GivenSchema<I>;
  execute(input: I, ctx: ToolContext): core.ToolResult | Promise<core.ToolResult>;
}

export interface HostApi {
  readonly version: typeof HOST_API_VERSION;
  readonly agent: { readonly name: "ama"; readonly version: string };
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly mode: HostMode;
  readonly session: { id(): string; file(): string | undefined; cwd(): string; model(): ModelRef };
  readonly tools: { register<I>(tool: ToolDefinition<I>): void; disable(name: string): void; list(): string[] };
  readonly instructions: { add(source: InstructionSource): void };
  readonly events: { on<N extends keyof HostEvents>(name: N, handler: (event: HostEvents[N]) => unknown): () => void };
  readonly approvals: { setBroker(broker: ApprovalBroker | undefined): void };
  readonly messages: { sendUser(text: string, origin?: string): Promise<"started" | "queued"> };
  readonly ui: {
    notify(message: string, level?: NotificationLevel): void;
    setStatus(key: string, text?: string): void;
  };
  readonly cache?: { onWarmingDecision(handler: WarmingHandler): () => void };
  log(level: core.LogLevel, message: string, detail?: unknown): void;
}

export interface HostAdapter {
  id: string;
  dispose?(): unknown;
}

export interface HostModule {
  hostApi: typeof HOST_API_VERSION;
  /** Undefined leaves the adapter inactive. */
  create(api: HostApi): HostAdapter | undefined | Promise<HostAdapter | undefined>;
}
