import { C as MemoryRecord, E as ContentPart, S as AgentMemoryHook, T as AgentQueryMessage, a as PromptOptions, b as ToolCallDecision, c as ToolInfo, d as Fields, f as RunStream, g as HookHandlers, h as AgentHookHandler, i as Prompt, l as Data, m as AgentHookEventName, n as PermissionModeName, o as PromptResult, p as AgentHookEvent, r as ProgramSession, s as SessionOptions, t as McpServerConfig, u as CommandType, w as MemoryStore, y as Sampling } from "./shared/types2.js";
import { i as JobView, n as ApprovalDecision, r as Callbacks, s as NumberedEvent, t as Approval } from "./shared/answers.js";
import { S as ThinkingLevel, _ as FinishReason, a as Content, c as Limits, f as Question, g as ErrorKind, h as View, i as CommandResult, m as Usage, n as AgentReport, o as Denial, r as ApprovalRequest, s as Item, t as GivenSchema, y as PROTOCOL_VERSION } from "./shared/given-schema.js";
import { a as ToolResult, i as ToolPlugin, n as ChatCompletionFunctionTool, r as ToolContext, t as CallResult } from "./shared/tools.js";
declare const ERROR_CODES: readonly ["parse", "too_large", "unknown_command", "invalid", "busy", "aborted", "failed"];
type ErrorCode = (typeof ERROR_CODES)[number];
type CommandId = string | number;
type Command<T extends CommandType = CommandType> = { [K in T]: {
  id?: CommandId;
  type: K;
  sessionId?: string;
  key?: string;
} & Fields<K>; }[T];
interface Failure {
  command: string | null;
  success: false;
  error: string;
  code: ErrorCode;
  /** What `ama` would exit with, where the failure has a code of its own. */
  exitCode?: number;
}
type Response<T extends CommandType = CommandType> = {
  id: CommandId | null;
  type: "response";
} & ({ [K in T]: {
  command: K;
  success: true;
  data: Data<K>;
}; }[T] | Failure);
interface Hello {
  type: "hello";
  protocol: number;
}
/** Anything that a conversation sends. */
type ProtocolMessage = Hello | Response | NumberedEvent;
/** A client's way to its conversation. Nothing about it shows whether that is in the same process. */
interface Link {
  /** Takes anything, since the other side checks it. A promise asks a sender that can wait to do so. */
  send(command: unknown): void | Promise<void>;
  /** `onEnd` is called when the other side has gone by itself. */
  listen(onMessage: (message: ProtocolMessage) => void, onEnd: (why: string) => void): void;
  close(): Promise<void>;
}
type Envelope = Pick<Command<"abort">, "sessionId" | "key">;
type Arguments<T extends CommandType> = Record<never, never> extends Fields<T> ? [fields?: Fields<T> & Envelope, signal?: AbortSignal] : [fields: Fields<T> & Envelope, signal?: AbortSignal];
/** One terminal, tab, pipe or program on a conversation. It holds only what it shows. */
declare class Client {
  #private;
  /** Is given the responses to the commands that were relayed. */
  onRelayed: ((response: Response) => void) | undefined;
  /** Is told why, when the conversation has gone by itself. */
  onEnd: ((why: string) => void) | undefined;
  constructor(link: Link);
  /** Empty until `subscribe` has been requested, and current from then on. */
  get view(): View;
  /** Each listener is called once `view` has taken the event in. */
  listen(listener: (event: NumberedEvent) => void): () => void;
  /** Gives the response's data, or throws its error as a CodedError. The signal cancels the command. */
  request<T extends CommandType>(type: T, ...[fields, signal]: Arguments<T>): Promise<Data<T>>;
  /** A request whose failure changes nothing, such as an answer that another client gave first. */
  tell<T extends CommandType>(type: T, ...rest: Arguments<T>): void;
  /** Passes on someone else's command as it is. */
  relay(command: unknown): void | Promise<void>;
  close(): Promise<void>;
}
/** The protocol as JSON Schema. Its `$defs` are `Command`, `Hello`, `Response` and `Event`. */
export declare function rpcJsonSchema(): Record<string, unknown>;
/** Two directions of JSON lines, such as a child's standard input and output. */
interface Lines {
  incoming: AsyncIterable<string>;
  write(line: string): void;
  /** Ends the outgoing direction, and resolves when the other side has finished. */
  end(): Promise<void>;
}
export declare function lineLink({ incoming, write, end }: Lines): Link;
interface ServerLinkOptions {
  /** `http://…`, `https://…` or, under Bun, the path of the server's socket. A function is asked before every try. */
  address: string | (() => string | undefined);
  token?: string;
  /** The job that commands are for. Without it, the first one that is started or subscribed to. */
  sessionId?: string;
  /** Sent first on every connection. */
  greeting?: Command;
  /** For how long a server that has gone is waited for. By default, without end. */
  retryMs?: number;
  /** The first connection is tried once, unless this is set. */
  retriesFirst?: boolean;
  /** A server that is silent for this long is asked for a sign of life, and counts as gone if it gives none as soon. */
  heartbeatMs?: number;
  onStatus?(status: "lost" | "back"): void;
}
/** The way to one job in a server, on a connection of its own. */
export declare const serverLink: (options: ServerLinkOptions) => Link;
interface CallContext {
  toolCallId: string;
  cwd: string;
  sessionId: string;
  signal: AbortSignal;
  depth: number;
  /** Shows the call's latest output, while it runs. */
  onUpdate(partial: string): void;
}
interface ToolDefinition<I = Record<string, unknown>> {
  name: string;
  description: string;
  parameters: GivenSchema<I>;
  /** It is judged as a built-in tool of this class is. */
  permission: "read" | "write" | "execute";
  strict?: boolean;
  deferred?: boolean;
  promptGuidelines?: string[];
  execute(input: I, ctx: CallContext): CallResult | Promise<CallResult>;
}
/** A tool in either shape. */
type ProgramTool = (ToolDefinition & {
  config?: undefined;
}) | ToolPlugin;
/** Gives the tool as it is, with `execute`'s input typed by its `parameters`. */
export declare const defineTool: <I extends Record<string, unknown>>(tool: ToolDefinition<I>) => ToolDefinition<I>;
interface Lent extends Pick<SessionOptions, "onApproval" | "onQuestion"> {
  /** Besides the built-in ones. They run in this process. */
  tools?: ProgramTool[];
  hooks?: HookHandlers;
  memory?: {
    store: MemoryStore;
    tool?: boolean;
  };
}
interface LaunchOptions extends Omit<SessionOptions, "memory"> {
  /** What config.json would hold. */
  config?: Record<string, unknown>;
  /** The program to start, with any arguments before ama's own. By default `AMA_BIN`, or `ama` from the PATH. */
  command?: string | string[];
  /** More of the command line's, such as `["--sandbox"]`. */
  flags?: string[];
}
interface RpcSessionOptions extends LaunchOptions, Lent {}
interface RpcSession extends ProgramSession, AsyncDisposable {
  /** For every other command of the protocol. */
  readonly client: Client;
  steer(content: Prompt): Promise<"started" | "queued">;
  followUp(content: Prompt): Promise<"started" | "queued">;
  setMode(mode: PermissionModeName): Promise<void>;
}
/** The whole coding agent as one conversation, in a process of its own. It takes what `createAgentSession` takes. */
export declare function startSession(options?: RpcSessionOptions): Promise<RpcSession>;
export { type AgentHookEvent, type AgentHookEventName, type AgentHookHandler, type AgentMemoryHook, type AgentQueryMessage, type AgentReport, type Approval, type ApprovalDecision, type ApprovalRequest, type CallContext, type CallResult, type Callbacks, type ChatCompletionFunctionTool, type CommandResult, type Content, type ContentPart, type Denial, type ErrorKind, type FinishReason, type GivenSchema, type HookHandlers, type Item, type Limits, type McpServerConfig, type MemoryRecord, type MemoryStore, type PermissionModeName, type ProgramSession, type ProgramTool, type Prompt, type PromptOptions, type PromptResult, type Question, PROTOCOL_VERSION as RPC_PROTOCOL_VERSION, Client as RpcClient, type Command as RpcCommand, type CommandType as RpcCommandType, type Data as RpcData, type NumberedEvent as RpcEvent, type Fields as RpcFields, type Hello as RpcHello, type JobView as RpcJob, type Lines as RpcLines, type Link as RpcLink, type ProtocolMessage as RpcMessage, type Response as RpcResponse, type RpcSession, type RpcSessionOptions, type View as RpcView, type RunStream, type Sampling, type ServerLinkOptions, type SessionOptions, type ThinkingLevel, type ToolCallDecision, type ToolContext, type ToolDefinition, type ToolInfo, type ToolPlugin, type ToolResult, type Usage };