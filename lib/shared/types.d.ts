import * as z from "zod/mini";
import { C as ToolCategory, S as ThinkingLevel, _ as FinishReason, b as StartReason, d as Preview, l as ModelRef, m as Usage, r as ApprovalRequest, t as GivenSchema, u as OpenRequest, v as NotificationLevel, x as StopReason } from "./given-schema.js";
import { i as JobView, n as ApprovalDecision, o as EventPayloads, t as Approval } from "./answers.js";
type Env = Readonly<Record<string, string | undefined>>;
declare const APIS: readonly ["openai-completions", "openai-responses", "anthropic-messages"];
type Api = (typeof APIS)[number];
type JsonSchema = Record<string, unknown>;
/** What a provider needs back with a block, unchanged. It is sent only to the model that wrote it. */
type Replay = Record<string, unknown>;
interface TextBlock {
  type: "text";
  text: string;
  replay?: Replay;
}
interface ImageBlock {
  type: "image";
  mimeType: string;
  /** Base64. */
  data: string;
}
interface ThinkingBlock {
  type: "thinking";
  text: string;
  replay?: Replay;
}
interface ToolCallBlock {
  type: "toolCall";
  id: string;
  name: string;
  input: Record<string, unknown>;
  /** Why the arguments could not be read. Such a call has an empty input and is never run. */
  invalid?: string;
  replay?: Replay;
}
type ContentBlock = TextBlock | ImageBlock;
type AssistantBlock = TextBlock | ThinkingBlock | ToolCallBlock;
interface UserMessage {
  role: "user";
  content: ContentBlock[];
  /** Absent when the user wrote it. `notice` is ama itself; a host or a feature uses its own name. */
  origin?: string;
}
interface AssistantMessage {
  role: "assistant";
  content: AssistantBlock[];
  model: ModelRef;
  api: Api;
  finishReason: FinishReason;
  usage: Usage;
  costUsd?: number;
  responseId?: string;
  /** Only in the reply to a side request that asked for it. */
  search?: WebSearch;
  finishDetail?: string;
}
interface ToolResultMessage {
  role: "tool";
  toolCallId: string;
  toolName: string;
  content: ContentBlock[];
  isError: boolean;
  /** For interfaces and features. Stored, and never sent to the model. */
  details?: unknown;
}
type Message = UserMessage | AssistantMessage | ToolResultMessage;
interface ToolDeclaration {
  name: string;
  description: string;
  parameters: JsonSchema;
  strict?: boolean;
  /** In Lark, for its one parameter, `input`. With `compat.customTools`, the model writes that as plain text. */
  grammar?: string;
}
/** US dollars for a million tokens. */
interface Prices {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Factors that apply to a request with more input than `aboveTokens`. */
  longContext?: {
    aboveTokens: number;
    input: number;
    output: number;
  };
}
/** How a host differs from the plain protocol. Each is described in docs/providers.md. */
interface Compat {
  maxTokensField?: "max_tokens" | "max_completion_tokens";
  thinkingFormat?: "effort" | "deepseek" | "zhipu" | "qwen" | "openrouter" | "chat-template" | "budget";
  requiresReasoningContent?: boolean;
  requiresThoughtSignature?: boolean;
  toolCallIds?: "nine-alphanumerics";
  toolResultName?: boolean;
  assistantAfterToolResult?: boolean;
  cacheControl?: boolean;
  promptCacheKey?: boolean;
  customTools?: boolean;
  authHeader?: "bearer" | "x-api-key" | "both";
  acceptUnfinishedStream?: boolean;
  developerMessage?: boolean;
  streamedToolInput?: boolean;
  progressNotes?: boolean;
  currentVersion?: boolean;
  reportsCost?: boolean;
}
interface ModelInfo {
  id: string;
  /** Absent when nothing says how large it is. */
  contextWindow?: number;
  /** What it really takes, where the window is set lower. */
  maxInputTokens?: number;
  maxOutputTokens?: number;
  cacheTtlMs?: number;
  cost?: Prices;
  /** The levels that it takes. Empty when it cannot think; absent when unknown. */
  thinkingLevels?: ThinkingLevel[];
  /** Each of these is assumed unless it is false. */
  images?: boolean;
  temperature?: boolean;
  forcedToolChoice?: boolean;
  compat?: Compat;
}
interface Outgoing {
  url: string;
  headers: Headers;
  body: string;
  signal: AbortSignal | undefined;
}
/** For a cloud that wants its own address, body, signature or framing. `send` makes the request that it has prepared. */
type Route = (request: Outgoing, send: (request: Outgoing) => Promise<Response>) => Promise<Response>;
/** Everything that is needed to call a model. */
interface Model extends ModelInfo {
  /** A program gave its address and key, so no flag, command or file can change them. */
  fromProgram?: boolean;
  provider: string;
  api: Api;
  baseUrl: string;
  apiKey?: string;
  headers?: Record<string, string>;
  /** Added to each request's address. */
  query?: Record<string, string>;
  route?: Route;
  /** The proxy variables of whoever chose it. */
  proxies?: Env;
  extraBody?: Record<string, unknown>;
  idleTimeoutMs?: number;
  maxRetries?: number;
  /** How long it is waited for once it has answered, unless `maxRetries` is set. */
  maxWaitMs?: number;
  compat: Compat;
}
type ToolChoice = "auto" | "required" | "none" | {
  name: string;
};
interface RequestParams {
  thinking?: ThinkingLevel;
  temperature?: number;
  topP?: number;
  maxTokens?: number;
  toolChoice?: ToolChoice;
}
interface ModelRequest extends RequestParams {
  model: Model;
  system: string[];
  tools: ToolDeclaration[];
  messages: readonly Message[];
  headers?: Record<string, string>;
  /** Requests with one key are routed to one prompt cache, where the provider offers that. */
  cacheKey?: string;
  /** Has the provider search the web, at this price for each search. */
  webSearch?: {
    costUsd: number;
  };
  /** Asks for as little output as the protocol allows: the request only renews the cache. */
  warmOnly?: boolean;
  /** What this host's earlier refusals have taught (adjustments.ts). */
  adjustments?: readonly string[];
}
interface Source {
  url: string;
  title?: string;
  snippet?: string;
}
/** What a provider's own web search did for a reply. The sources that the reply cites come first. */
interface WebSearch {
  count: number;
  sources: Source[];
  error?: string;
}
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
export { JsonSchema as _, HostEvents as a, ToolDefinition as c, HookOutcome as d, WarmDecision as f, ContentBlock as g, Compat as h, HostApi as i, InstructionSource as l, Api as m, HOST_API_VERSION as n, HostModule as o, ToolResult as p, HostAdapter as r, ToolContext as s, ApprovalBroker as t, DecisionEvents as u, Prices as v };