import { S as ThinkingLevel, _ as FinishReason, c as ModelRef, m as Usage } from "./shapes.js";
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
export { JsonSchema as a, ToolResultMessage as c, ContentBlock as i, Env as l, AssistantMessage as n, ModelRequest as o, Compat as r, Prices as s, Api as t };