import { join } from "node:path";
import { noticeMessage, textOf, userMessage } from "../model/messages.ts";
import type {
  AssistantMessage,
  ContentBlock,
  Message,
  Model,
  RequestParams,
  ThinkingLevel,
  UserMessage,
} from "../model/types.ts";
import type { PermissionMode } from "../permissions/modes.ts";
import type { Permissions } from "../permissions/permissions.ts";
import { type SessionLog, UnsavedError } from "../session/log.ts";
import { sessionFolder } from "../session/store.ts";
import { MAX_TIMER_MS, untilAborted } from "../system/abort.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { redact } from "../system/text.ts";
import type { AgentCall, AgentOutcome, AgentReport } from "./agent-call.ts";
import { Context } from "./context.ts";
import { type Ending, errorKindOf, failed } from "./ending.ts";
import { type AgentEvent, EventStream, type Listener, type NotificationLevel, type StartReason } from "./events.ts";
import type { EndReason } from "./hook-events.ts";
import { blocks, HookBus } from "./hooks.ts";
import { Inbox } from "./inbox.ts";
import { runLoop } from "./loop.ts";
import { type Plugin, PluginApi, type SlashCommand } from "./plugin.ts";
import type { RecoveryOptions } from "./recovery.ts";
import { type Denial, Run, type RunResult } from "./run.ts";
import type { Services } from "./services.ts";
import { StoredState } from "./stored-state.ts";
import { type Task, type TaskSpec, whoStopped } from "./tasks.ts";
import { type Dispose, ToolRegistry } from "./tool-registry.ts";

export interface SessionOptions {
  services: Services;
  log: SessionLog;
  cwd: string;
  model: Model;
  thinking?: ThinkingLevel;
  params?: RequestParams;
  permissions: Permissions;
  parent?: Session;
  /** Counts only without a parent. */
  depth?: number;
  recovery?: RecoveryOptions;
  /** The preset of tools that the user chose. */
  preset?: string;
  /** It works for a background task, and so do its children. */
  background?: boolean;
}

export type PromptContent = string | ContentBlock[];

/** One conversation with one agent: the commands that drive it, and the parts that the loop and plugins work on. */
export class Session {
  readonly services: Services;
  readonly log: SessionLog;
  readonly cwd: string;
  readonly permissions: Permissions;
  readonly parent: Session | undefined;
  readonly root: Session;
  readonly depth: number;
  readonly preset: string;
  readonly background: boolean;
  readonly state: StoredState;
  readonly tools = new ToolRegistry();
  readonly commands = new Map<string, SlashCommand>();
  readonly context = new Context(this);
  /** Each gives more folders that tools may read freely. */
  readonly readableSources = new Set<() => string[]>();
  readonly readFiles = new Map<string, string>();
  readonly inbox = new Inbox((queued) => this.emit({ type: "queue_update", ...queued }));
  readonly hooks = new HookBus(
    (message) => this.warn(message),
    (reason) =>
      this.#run?.end({ stopReason: "aborted", warning: `A hook ended the run${reason ? `: ${reason}` : "."}` }),
  );
  /** Has a subagent of this session do a call, and shows its events to `watch`. A plugin decides where it runs. */
  runAgent: (call: AgentCall, signal: AbortSignal, watch?: Listener) => Promise<AgentOutcome> = () =>
    Promise.reject(new Error("This session has no subagents."));
  params: RequestParams;
  recovery: RecoveryOptions | undefined;
  readonly #events = new EventStream();
  readonly #plugins = new Set<PluginApi>();
  readonly #warned = new Set<string>();
  #model: Model;
  /** The model that was chosen, while another stands in for it. */
  #chosenModel: Model | undefined;
  #thinking: ThinkingLevel | undefined;
  #run: Run | undefined;
  #settled: Promise<unknown> | undefined;
  #disposed: Promise<void> | undefined;
  #held: Promise<unknown> | undefined;

  constructor(options: SessionOptions) {
    this.services = options.services;
    this.log = options.log;
    this.cwd = options.cwd;
    this.permissions = options.permissions;
    this.parent = options.parent;
    this.root = options.parent?.root ?? this;
    this.depth = options.parent ? options.parent.depth + 1 : (options.depth ?? 0);
    this.preset = options.preset ?? "default";
    this.background = Boolean(options.background || options.parent?.background);
    this.params = options.params ?? {};
    this.recovery = options.recovery;
    this.#model = options.model;
    this.#thinking = options.thinking;
    this.log.onWarning = (message) => this.warnOnce(message, "log");
    this.state = new StoredState(this.log, (message) => this.warnOnce(message));
  }

  get id(): string {
    return this.log.header.id;
  }

  get model(): Model {
    return this.#model;
  }

  get thinking(): ThinkingLevel | undefined {
    return this.#thinking;
  }

  get messages(): readonly Message[] {
    return this.log.state.messages;
  }

  /** The run in progress. */
  get run(): Run | undefined {
    return this.#run;
  }

  /** Where output that is too long for a result is kept. Undefined when nothing can be written anywhere. */
  get outputDir(): string | undefined {
    try {
      return join(this.log.file ? sessionFolder(this.log.file) : this.services.scratch.path, "outputs");
    } catch {
      return undefined;
    }
  }

  /** The folders of ama's own that this session's tools may read. */
  get readableDirs(): string[] {
    const { file } = this.root.log;
    const added = [...this.readableSources].flatMap((source) => source());
    return [file && sessionFolder(file), this.services.scratch.existing, ...added].filter((folder): folder is string =>
      Boolean(folder),
    );
  }

  /** Attaches a plugin, and gives the function that detaches it. One that fails leaves nothing behind. */
  async use(plugin: Plugin): Promise<() => Promise<void>> {
    const api = new PluginApi(this, plugin.name);
    const detach = (): Promise<void> => {
      this.#plugins.delete(api);
      return api.detach();
    };
    this.#plugins.add(api);
    try {
      await plugin.attach(api);
    } catch (error) {
      await detach();
      throw error;
    }
    return detach;
  }

  /** Announces the session, once its plugins are attached. Only at start-up may a hook stop it. */
  start(reason: StartReason, atStartup: boolean): Promise<void> {
    // A listener may start a run, which must wait for the hooks.
    return this.exclusively(() => this.#announce(reason, atStartup));
  }

  async #announce(reason: StartReason, atStartup: boolean): Promise<void> {
    this.emit({ type: "session_start", sessionId: this.id, sessionFile: this.log.file, cwd: this.cwd, reason });
    const outcome = await this.hooks.decide("SessionStart", { source: reason });
    if (atStartup && (blocks(outcome) || outcome.continue === false)) {
      this.#run?.end({ stopReason: "aborted" });
      throw new AmaError(
        EXIT.startStopped,
        `A SessionStart hook stopped the start${outcome.reason ? `: ${outcome.reason}` : "."}`,
      );
    }
    if (outcome.additionalContext) this.context.addInstructions({ section: "hooks", text: outcome.additionalContext });
  }

  /** Runs the agent until it settles. Without content, it goes on from the conversation as it stands. */
  prompt(content?: PromptContent, origin?: string): Promise<RunResult> {
    if (this.#disposed) return Promise.reject(new Error("The session is closed."));
    if (this.#run)
      return Promise.reject(
        Object.assign(new Error("The agent is busy. Steer it, or queue a follow-up."), { code: "busy" }),
      );
    this.#run = new Run();
    const result = this.#execute(
      this.#run,
      content === undefined ? undefined : this.#withoutSecrets(userMessage(content, origin)),
    );
    this.#settled = result;
    return result;
  }

  /** Has the model read this before its next turn. When the agent is idle, it starts a run. */
  steer(content: PromptContent, origin?: string): "started" | "queued" {
    return this.#send("steering", content, origin);
  }

  /** Has the model read this when it has finished what it is doing. When the agent is idle, it starts a run. */
  followUp(content: PromptContent, origin?: string): "started" | "queued" {
    return this.#send("followUp", content, origin);
  }

  /** Tells the model something with its next request. With `wake`, it makes sure that there is one. */
  notice(text: string, options: { wake?: boolean; origin?: string } = {}): void {
    this.inbox.addNotice(noticeMessage(redact(text, this.services.secrets), options.origin), options.wake ?? false);
    if (options.wake) this.#wake();
  }

  /** Ends the run wherever it is. Queued messages stay in the inbox. */
  async abort(): Promise<void> {
    this.#run?.end({ stopReason: "aborted" });
    await this.#settled;
  }

  /** Resolves when no run is in progress. */
  async idle(): Promise<void> {
    while (this.#run) await this.#settled;
  }

  /** For work that changes an idle session, such as a rewind. A run that starts meanwhile waits for it. */
  async exclusively<T>(work: () => Promise<T>): Promise<T> {
    if (this.#run || this.#held)
      throw Object.assign(new Error("That has to wait until the agent has stopped."), { code: "busy" });
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#held = promise;
    try {
      return await work();
    } finally {
      this.#held = undefined;
      resolve();
    }
  }

  setModel(model: Model): void {
    this.#chosenModel = undefined;
    this.#model = model;
    this.#logModel();
    this.emit({ type: "model_select", model: { provider: model.provider, id: model.id } });
  }

  /** Has another model take over until the run ends or, with undefined, hands back. */
  standIn(model: Model | undefined): void {
    const chosen = this.#chosenModel ?? this.#model;
    if ((model ?? chosen) !== this.#model) this.setModel(model ?? chosen);
    this.#chosenModel = model && chosen;
  }

  setThinking(level: ThinkingLevel | undefined): void {
    this.#thinking = level;
    this.#logModel();
    this.emit({ type: "thinking_select", level });
  }

  setMode(mode: PermissionMode): void {
    this.permissions.mode = mode;
    this.root.#logMode();
    this.emit({ type: "mode_select", mode });
  }

  subscribe(listener: Listener): Dispose {
    return this.#events.subscribe(listener);
  }

  emit(event: AgentEvent): void {
    this.#events.emit(event);
  }

  /** For the user, and so on the root session's stream whichever agent says it. */
  notify(level: NotificationLevel, message: string): void {
    this.root.emit({ type: "notification", level, message: redact(message, this.services.secrets) });
  }

  warn(message: string): void {
    this.notify("warn", message);
  }

  /** Warns once for each key in the whole tree of agents. */
  warnOnce(message: string, key = message): void {
    if (this.root.#warned.has(key)) return;
    this.root.#warned.add(key);
    this.warn(message);
  }

  /** Adds a message to the conversation, and to the log before anything else can depend on it. */
  append(given: Message): void {
    const message = given.role === "user" ? this.#withoutSecrets(given) : given;
    this.log.append({ type: "message", message });
    if (message.role !== "user") return;
    const images = message.content.filter((block) => block.type === "image").length;
    this.emit({ type: "user_message", text: textOf(message.content), images, origin: message.origin });
  }

  appendCustom(customType: string, data: unknown): void {
    this.log.append({ type: "custom", customType, data });
  }

  lastCustom(customType: string): unknown {
    const { custom } = this.log.state;
    return Object.hasOwn(custom, customType) ? custom[customType] : undefined;
  }

  /** Counts a reply toward the budget, and toward the run and the log of every agent above this one. */
  charge({ model, usage, costUsd }: AssistantMessage): void {
    this.services.budget.charge(usage, costUsd);
    for (let session: Session | undefined = this; session; session = session.parent) {
      session.#run?.charge(usage, costUsd);
      if (session !== this) session.log.append({ type: "usage", purpose: "subagent", model, usage, costUsd });
    }
  }

  recordDenial(denial: Denial, unanswered: boolean): void {
    this.#run?.recordDenial(denial, unanswered);
    this.parent?.recordDenial(denial, unanswered);
  }

  recordAgent(agent: AgentReport): void {
    this.root.#run?.recordAgent(agent);
    this.root.emit({ type: "subagent_end", agent });
  }

  /** Starts a task of this session's own. The model is woken once with its result, and told if another stops it. */
  startTask(spec: Omit<TaskSpec, "workspace" | "owner">): Task {
    const task = this.services.tasks.start({ ...spec, workspace: this.root.cwd, owner: this.id });
    const startedFrom = this.log.leafId;
    void task.done.then(({ state, text }) => {
      const name = `The background task ${task.view.id} (${task.view.label})`;
      if (task.awaited || task.stoppedBy === this.id) return;
      // After a rewind, the conversation may no longer hold the call that started it.
      if (startedFrom && !this.log.stillHolds(startedFrom)) return;
      if (state !== "stopped")
        this.notice(`${name} has ended. Its result is data, like a tool's:\n${text}`, { wake: true });
      else this.notice(`${name} was stopped${whoStopped(task)}. Do not start it again unless asked.`);
    });
    return task;
  }

  dispose(reason: EndReason = "exit"): Promise<void> {
    this.#disposed ??= Promise.resolve().then(async () => {
      await this.abort();
      await this.hooks.decide("SessionEnd", { reason });
      for (const api of [...this.#plugins].reverse()) await api.detach();
      if (this.messages.length) for (const notice of this.inbox.takeNotices()) this.append(notice);
      this.log.close();
    });
    return this.#disposed;
  }

  #send(queue: "steering" | "followUp", content: PromptContent, origin: string | undefined): "started" | "queued" {
    if (this.#disposed) throw new Error("The session is closed.");
    if (!this.#run) {
      void this.prompt(content, origin);
      return "started";
    }
    this.inbox.add(queue, this.#withoutSecrets(userMessage(content, origin)));
    return "queued";
  }

  #withoutSecrets(message: UserMessage): UserMessage {
    const content = message.content.map((block) =>
      block.type === "text" ? { ...block, text: redact(block.text, this.services.secrets) } : block,
    );
    if (textOf(content) === textOf(message.content)) return message;
    if (!message.origin) this.warn("The prompt held a key or a secret from the environment, which was redacted.");
    return { ...message, content };
  }

  #wake(): void {
    if (!this.#run && !this.#disposed && this.inbox.hasWork) void this.prompt();
  }

  #logModel(): void {
    const model = { provider: this.#model.provider, id: this.#model.id };
    const { state } = this.log;
    if (Bun.deepEquals(model, state.model) && this.#thinking === state.thinking) return;
    this.log.append({ type: "model", model, thinking: this.#thinking });
  }

  #logMode(): void {
    const { mode } = this.permissions;
    if (mode !== this.log.state.mode) this.log.append({ type: "mode", mode });
  }

  #endingFor(error: unknown): Ending {
    const kind =
      error instanceof UnsavedError
        ? "storage"
        : error instanceof AmaError && error.exitCode === EXIT.noModel
          ? "auth"
          : "other";
    return failed(kind, redact(messageOf(error), this.services.secrets));
  }

  /** A run whose record was lost has not succeeded, whatever else it did. */
  #unlessUnsaved(ending: Ending): Ending {
    try {
      this.log.ensureSaved();
      return ending;
    } catch (error) {
      if (ending.stopReason === "completed") return this.#endingFor(error);
      if (ending.errorKind !== "storage") this.warn(messageOf(error));
      return ending;
    }
  }

  #logEnd({ stopReason, error, errorKind, unanswered, warnings, durationMs }: RunResult): void {
    const noted = { ...(unanswered && { unanswered }), ...(warnings.length > 0 && { warnings }) };
    this.log.append({ type: "end", stopReason, error, errorKind, ...noted, durationMs });
  }

  async #execute(run: Run, prompt: UserMessage | undefined): Promise<RunResult> {
    const { budget, warnings } = this.services;
    const remainingMs = budget.remainingMs();
    const deadline =
      remainingMs === undefined
        ? undefined
        : setTimeout(() => run.end(budget.outOfTime), Math.min(remainingMs, MAX_TIMER_MS));
    if (this.#held) await untilAborted(this.#held, run.signal);
    this.#logModel();
    this.#logMode();
    if (prompt) this.emit({ type: "before_agent_start", prompt: textOf(prompt.content) });
    this.emit({ type: "agent_start" });
    const reached = await runLoop(this, run, prompt).catch((error: unknown) => run.ending ?? this.#endingFor(error));
    clearTimeout(deadline);
    const ending = this.#unlessUnsaved(reached);
    const { stopReason, error, warning } = ending;
    this.emit({ type: "agent_end", stopReason, willRetry: false, error, errorKind: errorKindOf(ending) });
    await this.hooks.decide("SessionStop", { status: stopReason });
    if (this.depth) await this.hooks.decide("ActorPostStop", { lastAssistantText: run.text, status: stopReason });
    else {
      const notification = { kind: error ? "error" : "settled", message: error ?? "The run has ended." } as const;
      await this.hooks.decide("Notification", { notification });
    }
    const result = run.result(ending, this.id, this.#model, this.parent ? [] : warnings.take());
    this.standIn(undefined);
    this.#logEnd(result);
    this.#run = undefined;
    this.emit({ type: "agent_settled", warning });
    // Something may have been queued after the loop last looked.
    if (stopReason === "completed") this.#wake();
    return result;
  }
}
