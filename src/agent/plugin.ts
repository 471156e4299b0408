// All that a plugin sees. Nothing here leads around the pipeline, the budget or the frozen prefix.
import type { AssistantMessage, ContentBlock, Message, Model, ModelRequest, RequestParams } from "../model/types.ts";
import type { Permissions } from "../permissions/permissions.ts";
import type { AgentEvent, EventType } from "../protocol/events.ts";
import type { PermissionMode } from "../protocol/modes.ts";
import type { CommandInfo, CommandResult } from "../protocol/shapes.ts";
import type { Delivery, NotificationLevel, ThinkingLevel } from "../protocol/vocabulary.ts";
import type { Prefix } from "../session/entries.ts";
import type { PluginLog } from "../session/log.ts";
import type { AgentCall, AgentOutcome, AgentRunner, Spending } from "./agent-call.ts";
import type { Context, Instructions } from "./context.ts";
import type { Listener } from "./events.ts";
import type { HookBus, HookHandler, HookName } from "./hooks.ts";
import type { Inbox } from "./inbox.ts";
import type { Run, RunResult } from "./run.ts";
import type { PluginServices } from "./services.ts";
import type { StoredState } from "./stored-state.ts";
import type { Task, TaskSpec } from "./tasks.ts";
import type { CallSite, SettledResult, ToolCall, ToolDefinition } from "./tool.ts";
import type { Dispose, ToolGate, ToolRegistry } from "./tool-registry.ts";

export type PromptContent = string | ContentBlock[];

export interface PreparedRequest {
  request: ModelRequest;
  /** The hooks that changed it. */
  transformedBy: string[];
}

/** A `/name` command. It works in every front end: to ask something, it uses `services.attendant`. */
export interface SlashCommand extends CommandInfo {
  /** Whether it may be used while the agent is working. */
  duringRun?: boolean;
  /** It gives way to a later one of its name. Users have skills and prompts called `plan` or `status`. */
  yields?: boolean;
  run(args: string, signal: AbortSignal): Promise<CommandResult | undefined>;
}

export function isCommandTaken({ commands }: Pick<PluginSession, "commands">, name: string): boolean {
  return commands.has(name) && !commands.get(name)?.yields;
}

/** How everything joins a session: built-in tools, features, host adapters, modules. */
export interface Plugin {
  name: string;
  /** Called for each session, subagents' included. State that belongs to one session lives in this call. */
  attach(api: PluginApi): void | Promise<void>;
  /** Awaited after `session_shutdown`, while the last session is still open. */
  shutdown?(): void | Promise<void>;
  /** Called once, when its owner ends, for what its sessions shared. */
  dispose?(): void | Promise<void>;
}

/** One plugin's hold on one session. Whatever is added through it goes when it is detached. */
export interface PluginApi {
  readonly session: PluginSession;
  addTool<I>(tool: ToolDefinition<I>): Dispose;
  addGate(gate: ToolGate): Dispose;
  addInstructions(source: Instructions): Dispose;
  /** Lets tools read these folders as freely as the workspace. */
  addReadableDirs(folders: () => string[]): Dispose;
  /** A name that is taken stays with its first owner. */
  addCommand(command: SlashCommand): Dispose;
  /** Decides where this session's subagents run. The last one added counts. */
  addAgentRunner(runner: AgentRunner): Dispose;
  hook<N extends HookName>(name: N, handler: HookHandler<N>): Dispose;
  on<T extends EventType>(type: T, listener: (event: AgentEvent<T>) => void): Dispose;
  /** Runs `cleanup` when the plugin is detached. The function returned runs it now instead. */
  onDetach(cleanup: () => unknown): Dispose;
}

/** A session as its plugins know it. */
export interface PluginSession {
  readonly id: string;
  readonly cwd: string;
  readonly root: PluginSession;
  readonly parent: PluginSession | undefined;
  readonly depth: number;
  /** The preset of tools that the user chose. */
  readonly preset: string;
  /** It works for a background task. */
  readonly background: boolean;
  /** The top-level session's call that it works for. */
  readonly taskCallId: string | undefined;
  readonly model: Model;
  readonly thinking: ThinkingLevel | undefined;
  params: RequestParams;
  readonly messages: readonly Message[];
  readonly services: PluginServices;
  readonly permissions: Permissions;
  readonly log: PluginLog;
  readonly state: StoredState;
  readonly tools: Pick<ToolRegistry, "get" | "isTaken" | "all" | "callable" | "resolve" | "effectsOf">;
  readonly commands: ReadonlyMap<string, Omit<SlashCommand, "run">>;
  readonly hooks: Pick<HookBus, "has" | "decide" | "transform">;
  readonly context: Pick<Context, "currentPrefix" | "refreeze" | "rewrite" | "branchFrom" | "revision">;
  readonly inbox: Pick<Inbox, "hasWork" | "queued">;
  /** The run in progress. */
  readonly run:
    | Pick<Run, "signal" | "ending" | "end" | "text" | "structured" | "changedFiles" | "branch" | "turnCount">
    | undefined;
  /** The files that the model has seen, by real path, each with a hash of what it held then. */
  readonly readFiles: Map<string, string>;
  /** Where output that is too long for a result is kept. Undefined when nothing can be written anywhere. */
  readonly outputDir: string | undefined;
  /** The folders of ama's own that this session's tools may read. */
  readonly readableDirs: string[];

  subscribe(listener: Listener): Dispose;
  emit(event: AgentEvent): void;
  /** For the user, and so on the root session's stream whichever agent says it. */
  notify(level: NotificationLevel, message: string): void;
  warn(message: string): void;
  /** Warns once for each key in the whole tree of agents. */
  warnOnce(message: string, key?: string): void;
  /** Tells the model something with its next request. With `wake`, it makes sure that there is one. */
  notice(text: string, options?: { wake?: boolean; origin?: string }): void;
  /** Starts a run. During one, it has the model read this before its next turn (`steer`), or when it has finished. */
  send(content: PromptContent, delivery: Delivery | undefined, origin?: string): "started" | "queued";

  setMode(mode: PermissionMode): void;
  setThinking(level: ThinkingLevel | undefined): void;
  /** For work that changes an idle session, such as a rewind. A run that starts meanwhile waits for it. */
  exclusively<T>(work: () => Promise<T>): Promise<T>;

  /** Makes a call through the whole pipeline. It never throws, and its result stays out of the model's context. */
  runTool(call: ToolCall, site: CallSite): Promise<SettledResult>;
  /** The request for these messages, as the transform hooks leave it. */
  prepareRequest(prefix: Prefix, history: readonly Message[]): Promise<PreparedRequest>;
  /** A request outside the conversation, such as a summary. It is logged, and counts toward cost and budget. */
  sideRequest(purpose: string, prepared: PreparedRequest, signal: AbortSignal): Promise<AssistantMessage>;
  /** Books what a service other than a model has charged. */
  chargeFor(purpose: string, service: string, costUsd: number): void;
  /** Has a subagent do a call, and shows its events to `watch`. What it spends is booked here. */
  runAgent(call: AgentCall, signal: AbortSignal, watch?: Listener): Promise<AgentOutcome>;
  /** For a runner: a session with its own log and context, under this one's rules. The caller disposes of it. */
  openChild(options?: ChildOptions): Promise<ChildSession>;
  /** Starts a task of this session's own. The model is woken once with its result, and told if another stops it. */
  startTask(spec: Omit<TaskSpec, "workspace" | "owner">): Task;
}

export interface ChildOptions {
  cwd?: string;
  model?: Model;
  thinking?: ThinkingLevel;
  params?: RequestParams;
  background?: boolean;
  taskCallId?: string;
  /** Only these tools. */
  tools?: string[];
  /** Attached after the plugins that every session gets. */
  plugins?: Plugin[];
  /** Is told of each request. Without it, the parent books them directly. */
  onSpend?(spending: Spending): void;
}

/** A session that a plugin has opened, and so may drive. */
export interface ChildSession extends PluginSession {
  /** Runs the agent until it settles. Without content, it goes on from the conversation as it stands. */
  prompt(content?: PromptContent, origin?: string): Promise<RunResult>;
  /** Ends the run wherever it is. Queued messages stay in the inbox. */
  abort(): Promise<void>;
  dispose(): Promise<void>;
}
