import type { ModelError } from "../model/errors.ts";
import type {
  AssistantMessage,
  Message,
  ModelRequest,
  RequestParams,
  ToolDeclaration,
  ToolResultMessage,
  UserMessage,
} from "../model/types.ts";
import type { Effects } from "../permissions/needs.ts";
import type { Notice } from "../protocol/notice.ts";
import type { ApprovalRequest } from "../protocol/shapes.ts";
import type { StartReason, StopReason } from "../protocol/vocabulary.ts";
import type { Env } from "../system/paths.ts";
import type { ToolDefinition, ToolResult } from "./tool.ts";

export type EndReason = "exit" | "new" | "switch";

export interface ToolUse {
  toolCallId: string;
  toolName: string;
  toolInput: unknown;
  /** Of that input, once it has been found valid. */
  effects: Effects;
  viaCodemode?: true;
  parentToolCallId?: string;
}

interface Stopping {
  lastAssistantText: string;
  /** Whether a hook has already kept this run going, and how often. */
  stopHookActive: boolean;
  blockCount: number;
}

export interface Exchange {
  request: ModelRequest;
  /** `turn`, or what a side request is for. */
  purpose: string;
  /** Epoch milliseconds. */
  startedAt: number;
  /** The hooks that changed the system prompt, the tools or the messages. */
  transformedBy: string[];
}

/** Whether to renew the prompt cache now. Costs are in US dollars. */
export interface WarmDecision {
  action: "warm" | "stop";
  phase: "streaming" | "idle";
  promptTokens: number;
  warmCost: number | undefined;
  /** What the next request would cost more if the cache expired. */
  missCost: number | undefined;
  /** The chance that there will be a next request. */
  probability: number;
  /** Why the action is `stop`. */
  reason?: string;
}

/** Handlers run in turn and may answer with outcomes, which are merged. Any of them may end the run. */
export interface DecisionEvents {
  SessionStart: { source: StartReason };
  SessionEnd: { reason: EndReason };
  /** The agent has stopped. A handler that cannot store its work ends the run, which has then failed. */
  SaveWork: Record<never, never>;
  /** A run is over. */
  SessionStop: { status: StopReason };
  UserPromptSubmit: { prompt: string; origin?: string };
  /** A `/name` is wanted that no plugin has added. One that is still loading can have the look-up wait. */
  CommandMissing: { name: string };
  /** Calls that an earlier process never began are about to run. A tool that is still loading can have them wait. */
  PickingUp: Record<never, never>;
  /** Before each turn's request is put together: the place to add a notice or to rewrite the context. */
  StepStart: { step: number };
  StepFinish: { step: number; message: AssistantMessage; results: ToolResultMessage[] };
  ModelRequest: Exchange;
  ModelResponse: Exchange & { message?: AssistantMessage; error?: unknown };
  /** The conversation does not fit the model. If a handler rewrites it, the turn is tried again. */
  ContextOverflow: { error: ModelError; attempt: number };

  PreToolUse: ToolUse;
  PermissionAsk: ApprovalRequest;
  PermissionDenied: ToolUse & { reason: string };
  /** The call has been allowed and is about to run. */
  BeforeToolExecute: ToolUse & { tool: ToolDefinition };
  PostToolUse: ToolUse & { toolResult: { content: string; isError: boolean }; durationMs: number };
  /** Every call ends with this, also one that was refused or never ran. */
  ToolSettled: ToolUse & { result: ToolResult; executed: boolean; startedAt: number; durationMs: number };

  /** The model has finished. A handler may hold the run, and give it more to do with a notice that wakes. */
  Answered: Record<never, never>;
  Stop: Stopping;
  SubagentStop: Stopping;
  ActorPreStop: Stopping;
  /** The last word before a run completes. A block is another round, so a handler must count them and end the run. */
  Verify: { blockCount: number };
  ActorPostStop: { lastAssistantText: string; status: StopReason };
  PreCompact: { tokensBefore: number; trigger: "auto" | "manual" };
  PostCompact: { tokensBefore: number; tokensAfter: number; trigger: "auto" | "manual" };
  Notification: { notification: { kind: NotificationKind; message: string; job: Notice } };
}

/** Each handler gets the payload as the one before left it, and may return another. It must not mutate it. */
export interface TransformEvents {
  /** A user message, before it is logged. */
  ChatMessage: { message: UserMessage };
  /** The text of a reply, before it is logged. */
  TextComplete: { text: string };
  /** The tool table, when it is frozen. */
  DeclareTools: { tools: ToolDeclaration[] };
  // These five shape one request, and leave the log as it is.
  ChatParams: RequestParams;
  ChatHeaders: { headers: Record<string, string> };
  SystemTransform: { system: string[] };
  ToolDefinition: ToolDeclaration;
  MessagesTransform: { messages: readonly Message[] };
  /** `context` is kept word for word beside the summary: how a feature carries its state across compaction. */
  SessionCompacting: { context: string[]; prompt: string };
  /** Before each warming. Only the `action` that comes back counts. */
  WarmDecision: WarmDecision;
  CommandExecuteBefore: { command: string; cwd: string };
  ShellEnv: { env: Env; cwd: string };
}

export interface HookOutcome {
  decision?: "allow" | "ask" | "block" | "deny";
  reason?: string;
  updatedInput?: unknown;
  /** The call must not run without `updatedInput`, so another hook's that differs denies it. */
  insists?: boolean;
  updatedPrompt?: string;
  /** In place of a result's text, for later handlers too. */
  updatedOutput?: string;
  additionalContext?: string;
  customInstructions?: string;
  /** False ends the run. */
  continue?: false;
}

export type NotificationKind = "approval" | "settled" | "error" | "retry";
