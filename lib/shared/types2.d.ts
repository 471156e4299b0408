import * as z from "zod/mini";
import { a as JsonSchema, c as ToolResultMessage, i as ContentBlock, l as Env, n as AssistantMessage, o as ModelRequest } from "./types.js";
import { i as JobView, n as ApprovalDecision, o as EventPayloads, t as Approval } from "./answers.js";
import { C as ToolCategory, S as ThinkingLevel, b as StartReason, c as ModelRef, l as OpenRequest, n as ApprovalRequest, u as Preview, v as NotificationLevel, x as StopReason } from "./shapes.js";
import { t as GivenSchema } from "./given-schema.js";
declare const PERMISSION_CLASSES: readonly ["read", "write", "execute"];
type PermissionClass = (typeof PERMISSION_CLASSES)[number];
/** What one call reads, writes, runs and contacts, as its tool states it. */
interface Effects {
  /** In place of the tool's class. */
  permission?: PermissionClass;
  /** `needed` asks although the class is `read`. `given` skips the mode's question, and no other. */
  consent?: "needed" | "given";
  /** With it, `full-auto` asks too, and only an allow rule whose pattern holds this name lifts the question. */
  guarded?: string;
  /** What the call would do, in a sentence. */
  reason?: string;
  /** What a rule's pattern is matched against. By default, the host or else the input as JSON. */
  subject?: string;
  /** With its port, unless that is the usual one. A rule that names no port covers every port. */
  host?: string;
  /** Paths, which path rules are held against. */
  reads?: string[];
  writes?: string[];
  /** Folders, or files, that it looks through. */
  searches?: string[];
  /** Those paths are all that it touches, so it is judged by them alone. */
  onlyFiles?: boolean;
  /** The shell command that it runs. It is judged by what that would do. */
  command?: string;
  /** The tool whose work it does, and whose rules and hooks cover it too. */
  actsAs?: "edit" | "bash";
  /** It leaves something running. */
  lingers?: boolean;
  /** Refuses the call in every mode, with this reason. */
  blocked?: string;
}
type LogLevel = "debug" | "info" | "warn" | "error";
interface ToolResult {
  content: string | ContentBlock[];
  isError?: boolean;
  /** For interfaces. Stored in the log, and never sent to the model. */
  details?: unknown;
  /** What a script gets in place of the text. */
  structured?: unknown;
  /** Ends the run, if every result of the turn says so. */
  terminate?: boolean;
}
/** A result as the pipeline leaves it. */
interface SettledResult extends ToolResult {
  content: ContentBlock[];
  isError: boolean;
  /** What hooks have added for the model. It is also the last block of `content`. */
  hookContext?: string;
}
interface ToolContext$1 {
  toolCallId: string;
  cwd: string;
  sessionId: string;
  sessionFile?: string;
  signal: AbortSignal;
  depth: number;
  /** The user made this call, with a card's button. */
  byUser?: boolean;
  model?: ModelRef;
  thinkingLevel?: ThinkingLevel;
  /** Where output that is too long for a result may be written. It may not exist yet. */
  readonly outputDir?: string;
  /** The environment for commands, without providers' keys. */
  env: Env;
  /** The most characters that a result may have before it is cut. */
  maxResultChars: number;
  /** Shows the latest output of a call that is still running. */
  onUpdate(partial: string | ToolResult): void;
  /** The files that the model has seen, by real path, each with a hash of what it held then. */
  readFiles: ReadonlyMap<string, string>;
  /** Records that the model has seen a file as it is now. */
  markRead(path: string, content?: Uint8Array): void;
  tools: {
    /** Calls another tool through the whole pipeline. The result stays out of the model's context. */
    executeTool(name: string, input: unknown, options?: {
      signal?: AbortSignal;
    }): Promise<SettledResult>;
  };
  session: {
    appendCustom(customType: string, data: unknown): void;
    /** The data last appended under this type on the active branch. */
    lastCustom(customType: string): unknown;
  };
  log(level: LogLevel, message: string, detail?: unknown): void;
}
interface ToolDefinition$1<I = unknown> {
  name: string;
  label?: string;
  description: string;
  parameters: JsonSchema;
  /** Has the provider hold the model to `parameters`. */
  strict?: boolean;
  /** Validates the input in place of `parameters`. */
  schema?: z.core.$ZodType<I>;
  permission: PermissionClass;
  /** By default, tools of class `read` run side by side and the others one at a time. */
  executionMode?: "sequential" | "parallel";
  annotations?: {
    readOnly?: boolean;
    destructive?: boolean;
    openWorld?: boolean;
  };
  /** Left out of the tool table. The model finds it with `tool_search`. */
  deferred?: boolean;
  /** With `deferred`: `tool_search` finds it, but does not name it beforehand. */
  unlisted?: boolean;
  /** The program that started the session brought it along, so no selection of built-in tools leaves it out. */
  chosen?: boolean;
  /** A line for the `tools` section of the system prompt. */
  promptSnippet?: string;
  /** Lines for its `rules` section. */
  promptGuidelines?: string[];
  category?: ToolCategory;
  /** Its results are instructions and not data, so they are never pruned. */
  instructs?: boolean;
  /** What a call does, from its input alone. The verdict, hooks' matchers, snapshots and compaction all go by this. */
  effects?(input: I): Effects | undefined;
  /** What has to be added to that from how things stand now, such as whose task a call would stop. */
  needs?(input: I, ctx: ToolContext$1): Effects | undefined | Promise<Effects | undefined>;
  execute(input: I, ctx: ToolContext$1): Promise<ToolResult>;
  preview?(input: I, ctx: ToolContext$1): Promise<Preview>;
  renderCall?(input: I, width: number): string[];
  renderResult?(result: ToolResult, width: number, expanded: boolean): string[];
}
type ModelErrorKind = "auth" | "quota" | "rate-limit" | "overflow" | "not-found" | "rejected" | "server" | "network" | "stream" | "unreadable-call" | "proxy" | "certificate";
declare class ModelError extends Error {
  readonly kind: ModelErrorKind;
  readonly status: number | undefined;
  /** The provider's own name for the error. */
  readonly code: string | undefined;
  readonly retryAfterMs: number | undefined;
  /** The provider's own word on whether to try again, which outranks the kind. */
  readonly shouldRetry: boolean | undefined;
  constructor(kind: ModelErrorKind, message: string, more?: {
    status?: number;
    code?: string;
    retryAfterMs?: number;
    shouldRetry?: boolean;
  });
  get transient(): boolean;
}
/** A notice leaves the machine, so of a request it has only this. */
declare function brief(request: OpenRequest): {
  requestId: string;
  type: string;
  toolName?: string;
  subject?: string;
};
type Notice = Omit<JobView, "requests"> & {
  requests: ReturnType<typeof brief>[];
};
type EndReason = "exit" | "new" | "switch";
interface ToolUse {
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
interface Exchange {
  request: ModelRequest;
  /** `turn`, or what a side request is for. */
  purpose: string;
  /** Epoch milliseconds. */
  startedAt: number;
  /** The hooks that changed the system prompt, the tools or the messages. */
  transformedBy: string[];
}
/** Whether to renew the prompt cache now. Costs are in US dollars. */
interface WarmDecision {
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
interface DecisionEvents {
  SessionStart: {
    source: StartReason;
  };
  SessionEnd: {
    reason: EndReason;
  };
  /** The agent has stopped. A handler that cannot store its work ends the run, which has then failed. */
  SaveWork: Record<never, never>;
  /** A run is over. */
  SessionStop: {
    status: StopReason;
  };
  UserPromptSubmit: {
    prompt: string;
    origin?: string;
  };
  /** A `/name` is wanted that no plugin has added. One that is still loading can have the look-up wait. */
  CommandMissing: {
    name: string;
  };
  /** Calls that an earlier process never began are about to run. A tool that is still loading can have them wait. */
  PickingUp: Record<never, never>;
  /** Before each turn's request is put together: the place to add a notice or to rewrite the context. */
  StepStart: {
    step: number;
  };
  StepFinish: {
    step: number;
    message: AssistantMessage;
    results: ToolResultMessage[];
  };
  ModelRequest: Exchange;
  ModelResponse: Exchange & {
    message?: AssistantMessage;
    error?: unknown;
  };
  /** The conversation does not fit the model. If a handler rewrites it, the turn is tried again. */
  ContextOverflow: {
    error: ModelError;
    attempt: number;
  };
  PreToolUse: ToolUse;
  PermissionAsk: ApprovalRequest;
  PermissionDenied: ToolUse & {
    reason: string;
  };
  /** The call has been allowed and is about to run. */
  BeforeToolExecute: ToolUse & {
    tool: ToolDefinition$1;
  };
  PostToolUse: ToolUse & {
    toolResult: {
      content: string;
      isError: boolean;
    };
    durationMs: number;
  };
  /** Every call ends with this, also one that was refused or never ran. */
  ToolSettled: ToolUse & {
    result: ToolResult;
    executed: boolean;
    startedAt: number;
    durationMs: number;
  };
  /** The model has finished. A handler may hold the run, and give it more to do with a notice that wakes. */
  Answered: Record<never, never>;
  Stop: Stopping;
  SubagentStop: Stopping;
  ActorPreStop: Stopping;
  /** The last word before a run completes. A block is another round, so a handler must count them and end the run. */
  Verify: {
    blockCount: number;
  };
  ActorPostStop: {
    lastAssistantText: string;
    status: StopReason;
  };
  PreCompact: {
    tokensBefore: number;
    trigger: "auto" | "manual";
  };
  PostCompact: {
    tokensBefore: number;
    tokensAfter: number;
    trigger: "auto" | "manual";
  };
  Notification: {
    notification: {
      kind: NotificationKind;
      message: string;
      job: Notice;
    };
  };
}
interface HookOutcome {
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
type NotificationKind = "approval" | "settled" | "error" | "retry";
type InstructionSource = {
  kind: "file";
  path: string;
} | {
  kind: "text";
  text: string;
  name?: string;
};
declare const HOST_API_VERSION = 1;
/** The events of the session's stream that a host gets as they are. */
declare const FORWARDED_EVENTS: readonly ["session_start", "before_agent_start", "agent_start", "turn_start", "turn_end", "agent_before_settle", "agent_end", "agent_settled", "tool_approval_requested", "tool_approval_resolved", "session_compact", "model_select", "hook_executed", "cache_miss", "context_pressure", "session_shutdown"];
interface HostEvents extends Pick<EventPayloads, (typeof FORWARDED_EVENTS)[number]> {
  /** The call has been allowed, and starts. */
  tool_call: {
    toolCallId: string;
    toolName: string;
    input: unknown;
  };
  tool_result: {
    toolCallId: string;
    toolName: string;
    isError: boolean;
  };
}
type HostMode = "interactive" | "line" | "print" | "rpc";
type BrokerDecision = ApprovalDecision | Approval;
type WarmingHandler = (decision: WarmDecision) => WarmDecision["action"] | Promise<WarmDecision["action"]>;
interface ApprovalBroker {
  /** Undefined passes the question on to the interface. */
  ask(request: ApprovalRequest, signal: AbortSignal): BrokerDecision | undefined | Promise<BrokerDecision | undefined>;
}
interface ToolContext extends Omit<ToolContext$1, "env" | "maxResultChars" | "byUser"> {
  /** Absent when the session has no `task` tool. */
  spawnSubagent?(request: {
    prompt: string;
    agent?: string;
  }): Promise<{
    text: string;
    isError: boolean;
  }>;
}
interface ToolDefinition<I = unknown> extends Omit<ToolDefinition$1<I>, "parameters" | "schema" | "unlisted" | "chosen" | "needs" | "preview" | "execute"> {
  parameters: GivenSchema<I>;
  execute(input: I, ctx: ToolContext): ToolResult | Promise<ToolResult>;
}
interface HostApi {
  readonly version: typeof HOST_API_VERSION;
  readonly agent: {
    readonly name: "ama";
    readonly version: string;
  };
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly mode: HostMode;
  readonly session: {
    id(): string;
    file(): string | undefined;
    cwd(): string;
    model(): ModelRef;
  };
  readonly tools: {
    register<I>(tool: ToolDefinition<I>): void;
    disable(name: string): void;
    list(): string[];
  };
  readonly instructions: {
    add(source: InstructionSource): void;
  };
  readonly events: {
    on<N extends keyof HostEvents>(name: N, handler: (event: HostEvents[N]) => unknown): () => void;
  };
  readonly approvals: {
    setBroker(broker: ApprovalBroker | undefined): void;
  };
  readonly messages: {
    sendUser(text: string, origin?: string): Promise<"started" | "queued">;
  };
  readonly ui: {
    notify(message: string, level?: NotificationLevel): void;
    setStatus(key: string, text?: string): void;
  };
  readonly cache?: {
    onWarmingDecision(handler: WarmingHandler): () => void;
  };
  log(level: LogLevel, message: string, detail?: unknown): void;
}
interface HostAdapter {
  id: string;
  dispose?(): unknown;
}
interface HostModule {
  hostApi: typeof HOST_API_VERSION;
  /** Undefined leaves the adapter inactive. */
  create(api: HostApi): HostAdapter | undefined | Promise<HostAdapter | undefined>;
}
export { HostEvents as a, ToolDefinition as c, HookOutcome as d, WarmDecision as f, HostApi as i, InstructionSource as l, HOST_API_VERSION as n, HostModule as o, ToolResult as p, HostAdapter as r, ToolContext as s, ApprovalBroker as t, DecisionEvents as u };