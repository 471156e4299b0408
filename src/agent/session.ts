import { join } from "node:path";
import { noticeMessage, toolCallsOf, userMessage } from "../model/messages.ts";
import type { AssistantMessage, Message, Model, RequestParams, UserMessage } from "../model/types.ts";
import { NO_USAGE } from "../model/usage.ts";
import type { Permissions } from "../permissions/permissions.ts";
import { textOf } from "../protocol/content.ts";
import { busyError, CodedError } from "../protocol/errors.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { PermissionMode } from "../protocol/modes.ts";
import type { Denial } from "../protocol/shapes.ts";
import type { Delivery, NotificationLevel, StartReason, ThinkingLevel } from "../protocol/vocabulary.ts";
import type { Prefix } from "../session/entries.ts";
import { endOf } from "../session/jobs/facts.ts";
import { hasWorkLeft } from "../session/jobs/progress.ts";
import { type SessionLog, UnsavedError } from "../session/log.ts";
import { sessionFolder } from "../session/store.ts";
import { MAX_TIMER_MS, untilAborted } from "../system/abort.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { redact, redactData } from "../system/text.ts";
import type { AgentCall, AgentOutcome } from "./agent-call.ts";
import { type AgentRunner, reportOf, type Spending } from "./agent-call.ts";
import { Attachment } from "./attachment.ts";
import { runTool } from "./calls/pipeline.ts";
import { Context } from "./context.ts";
import type { CoreSession } from "./core-session.ts";
import { type Ending, errorKindOf, failed } from "./ending.ts";
import { EventStream, type Listener } from "./events.ts";
import type { EndReason } from "./hook-events.ts";
import { blocks, HookBus } from "./hooks.ts";
import { Inbox } from "./inbox.ts";
import { type Opening, runLoop } from "./loop/loop.ts";
import { prepareRequest, sideRequest } from "./loop/model-call.ts";
import type { RecoveryOptions } from "./loop/recovery.ts";
import { notifyHooks } from "./notification.ts";
import { startOwnTask } from "./own-tasks.ts";
import type { ChildOptions, ChildSession, Plugin, PreparedRequest, PromptContent, SlashCommand } from "./plugin.ts";
import { Run, type RunResult } from "./run.ts";
import type { Services } from "./services.ts";
import { StoredState } from "./stored-state.ts";
import type { Task, TaskSpec } from "./tasks.ts";
import type { CallSite, SettledResult, ToolCall } from "./tool.ts";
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
  taskCallId?: string;
  /** Whoever pays for it. Without this, its parent does or, at the top, the conversation's budget. */
  onSpend?(spending: Spending): void;
  openChild(parent: Session, options?: ChildOptions): Promise<Session>;
}

const MAX_ENTRIES_RECOUNTED = 20_000;
const BUSY = "The agent is busy. Steer it, or queue a follow-up.";

/** One agent and its log. Only its conversation holds it whole; the interfaces say what each method does. */
export class Session implements CoreSession, ChildSession {
  readonly services: Services;
  readonly log: SessionLog;
  readonly cwd: string;
  readonly permissions: Permissions;
  readonly parent: Session | undefined;
  readonly root: Session;
  readonly depth: number;
  readonly preset: string;
  readonly background: boolean;
  readonly taskCallId: string | undefined;
  readonly state: StoredState;
  readonly tools = new ToolRegistry();
  readonly commands = new Map<string, SlashCommand>();
  readonly context: Context = new Context(this);
  readonly agentRunners = new Set<AgentRunner>();
  /** Each gives more folders that tools may read freely. */
  readonly readableSources = new Set<() => string[]>();
  readonly readFiles = new Map<string, string>();
  readonly inbox: Inbox;
  readonly hooks = new HookBus(
    (message) => this.warn(message),
    (reason) =>
      this.#run?.end({ stopReason: "aborted", warning: `A hook ended the run${reason ? `: ${reason}` : "."}` }),
  );
  params: RequestParams;
  recovery: RecoveryOptions | undefined;
  readonly #events = new EventStream((message) => this.warn(message));
  readonly #plugins = new Set<Attachment>();
  readonly #options: SessionOptions;
  readonly #warned = new Set<string>();
  #model: Model;
  /** The model that was chosen, while another stands in for it. */
  #chosenModel: Model | undefined;
  #thinking: ThinkingLevel | undefined;
  #run: Run | undefined;
  #settled: Promise<RunResult> | undefined;
  #disposed: Promise<void> | undefined;
  #held: Promise<unknown> | undefined;
  #isSuspended = false;

  constructor(options: SessionOptions) {
    this.#options = options;
    this.services = options.services;
    this.log = options.log;
    this.cwd = options.cwd;
    this.permissions = options.permissions;
    this.parent = options.parent;
    this.root = options.parent?.root ?? this;
    this.depth = options.parent ? options.parent.depth + 1 : (options.depth ?? 0);
    this.preset = options.preset ?? "default";
    this.taskCallId = options.parent?.taskCallId ?? options.taskCallId;
    this.background = Boolean(options.background || options.parent?.background);
    this.params = options.params ?? {};
    this.recovery = options.recovery;
    this.#model = options.model;
    this.#thinking = options.thinking;
    this.log.onWarning = (message) => this.warnOnce(message, "log");
    this.inbox = new Inbox(this.log, (queued) => this.emit({ type: "queue_update", ...queued }));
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

  get run(): Run | undefined {
    return this.#run;
  }

  get outputDir(): string | undefined {
    try {
      return join(this.log.file ? sessionFolder(this.log.file) : this.services.scratch.path, "outputs");
    } catch {
      return undefined;
    }
  }

  get readableDirs(): string[] {
    const { file } = this.root.log;
    const added = [...this.readableSources].flatMap((source) => source());
    return [file && sessionFolder(file), this.services.scratch.existing, ...added].filter((folder): folder is string =>
      Boolean(folder),
    );
  }

  /** Attaches a plugin, and gives the function that detaches it. One that fails leaves nothing behind. */
  async use(plugin: Plugin): Promise<() => Promise<void>> {
    const api = new Attachment(this, plugin.name);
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

  prompt(content?: PromptContent, origin?: string, key?: string): Promise<RunResult> {
    if (this.#disposed) return Promise.reject(new Error("The session is closed."));
    if (this.#run) return Promise.reject(new CodedError("busy", BUSY));
    if (content === undefined) return this.#begin("inbox");
    const message = this.#withoutSecrets(userMessage(content, origin));
    // Its hooks take a while, and it has to be on the disk before it is acknowledged.
    return this.#begin(this.services.durable || key ? this.inbox.logged("steer", message, key) : { message });
  }

  /** Goes on with what the log shows to be half done or queued. */
  pickUp(): void {
    this.inbox.restore();
    if (this.#run || !hasWorkLeft(this.log)) return;
    if (!this.log.state.standing.running) return void this.#wake();
    const run = new Run();
    for (const entry of this.log.branch().take(MAX_ENTRIES_RECOUNTED)) {
      if (entry.type === "end" || entry.type === "reopened") break;
      run.recount(entry);
    }
    void this.#begin("pick-up", run);
  }

  /**
   * Lets go of the log as it stands, for another process to pick up. Nothing that happens afterwards is logged, and the
   * run's end is not announced.
   */
  suspend(): void {
    if (!this.#run) this.#logNotices();
    this.#isSuspended = true;
    this.log.close();
    this.#run?.end({ stopReason: "aborted" });
  }

  /** Whether a prompt has come with this key before. */
  wasSent(key: string | undefined): boolean {
    return key !== undefined && (this.log.state.standing.sent?.includes(key) ?? false);
  }

  /** Resolves when all that has been sent so far would outlast whatever this conversation is meant to outlast. */
  async acknowledged(): Promise<void> {
    if (this.services.durable) await this.log.sync();
  }

  send(content: PromptContent, delivery: Delivery | undefined, origin?: string, key?: string): "started" | "queued" {
    if (this.#disposed) throw new Error("The session is closed.");
    if (!this.#run) {
      void this.prompt(content, origin, key);
      return "started";
    }
    if (!delivery) throw new CodedError("busy", BUSY);
    this.inbox.add(delivery, this.#withoutSecrets(userMessage(content, origin)), key);
    return "queued";
  }

  /** That of the run in progress or, without one, of the latest. */
  get lastResult(): Promise<RunResult> | undefined {
    return this.#settled;
  }

  notice(text: string, options: { wake?: boolean; origin?: string } = {}): void {
    this.inbox.addNotice(noticeMessage(redact(text, this.services.secrets), options.origin), options.wake ?? false);
    if (options.wake) this.#wake();
  }

  async abort(): Promise<void> {
    this.#run?.end({ stopReason: "aborted" });
    await this.#settled;
  }

  /** Resolves when no run is in progress. */
  async idle(): Promise<void> {
    while (this.#run) await this.#settled;
  }

  async exclusively<T>(work: () => Promise<T>): Promise<T> {
    if (this.#run || this.#held) throw busyError();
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
    const refusal = this.permissions.whyNot(mode);
    if (refusal) throw new Error(refusal);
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

  notify(level: NotificationLevel, message: string): void {
    this.root.emit({ type: "notification", level, message: redact(message, this.services.secrets) });
  }

  warn(message: string): void {
    this.notify("warn", message);
  }

  warnOnce(message: string, key = message): void {
    if (this.root.#warned.has(key)) return;
    this.root.#warned.add(key);
    this.warn(message);
  }

  append(given: Message, dequeued?: string): void {
    const message = given.role === "user" ? this.#withoutSecrets(given) : given;
    const tracksCalls = (message.role === "assistant" && toolCallsOf(message).length > 0) || undefined;
    this.log.append({ type: "message", message, dequeued, tracksCalls });
    if (message.role !== "user") return;
    const images = message.content.filter((block) => block.type === "image").length;
    this.emit({ type: "user_message", text: textOf(message.content), images, origin: message.origin });
  }

  runTool(call: ToolCall, site: CallSite): Promise<SettledResult> {
    return runTool(this, call, site);
  }

  prepareRequest(prefix: Prefix, history: readonly Message[]): Promise<PreparedRequest> {
    return prepareRequest(this, prefix, history);
  }

  sideRequest(purpose: string, prepared: PreparedRequest, signal: AbortSignal): Promise<AssistantMessage> {
    return sideRequest(this, purpose, prepared, signal);
  }

  openChild(options?: ChildOptions): Promise<Session> {
    return this.#options.openChild(this, options);
  }

  async runAgent(call: AgentCall, signal: AbortSignal, onEvent?: Listener): Promise<AgentOutcome> {
    const runner = [...this.agentRunners].at(-1);
    if (!runner) throw new Error("This session has no subagents.");
    const booked = new Set<string>();
    const onSpend = (spending: Spending): void => {
      if (!booked.has(spending.requestId)) this.book(spending);
      booked.add(spending.requestId);
    };
    const outcome = await runner({ ...call, id: call.id ?? crypto.randomUUID() }, { signal, onEvent, onSpend });
    const agent = reportOf(call, outcome, this.depth + 1);
    this.root.#run?.recordAgent(agent);
    this.root.emit({ type: "subagent_end", agent });
    return outcome;
  }

  charge({ model, usage, costUsd }: Omit<Spending, "requestId">, requestId: string = crypto.randomUUID()): void {
    const { onSpend } = this.#options;
    this.#run?.charge(usage, costUsd);
    if (onSpend) onSpend({ requestId, model, usage, costUsd });
    else if (this.parent) this.parent.book({ requestId, model, usage, costUsd });
    else this.services.budget.charge(usage, costUsd);
  }

  chargeFor(purpose: string, service: string, costUsd: number): void {
    const spending = { model: { provider: service, id: purpose }, usage: NO_USAGE, costUsd };
    this.log.append({ type: "usage", purpose, ...spending });
    this.charge(spending);
  }

  recordDenial(denial: Denial, unanswered: boolean): void {
    this.#run?.recordDenial(denial, unanswered);
    this.parent?.recordDenial(denial, unanswered);
  }

  startTask(spec: Omit<TaskSpec, "workspace" | "owner">): Task {
    return startOwnTask(this, spec);
  }

  dispose(reason: EndReason = "exit", hasStarted = true): Promise<void> {
    this.#disposed ??= Promise.resolve().then(async () => {
      await this.abort();
      if (hasStarted) await this.hooks.decide("SessionEnd", { reason });
      for (const api of [...this.#plugins].reverse()) await api.detach();
      this.#logNotices();
      this.log.close();
    });
    return this.#disposed;
  }

  /** What the model has not been told yet, it is told when the session goes on. */
  #logNotices(): void {
    if (this.messages.length) for (const notice of this.inbox.takeNotices()) this.append(notice);
  }

  /** Logs and counts what an agent has spent for this session. */
  book({ requestId, ...spending }: Spending): void {
    this.log.append({ type: "usage", purpose: "subagent", ...spending });
    this.charge(spending, requestId);
  }

  #begin(opening: Opening, run = new Run()): Promise<RunResult> {
    this.#run = run;
    const result = this.#execute(this.#run, opening);
    this.#settled = result;
    return result;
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
    if (!this.#run && !this.#disposed && !this.#isSuspended && this.inbox.hasWork) void this.prompt();
  }

  #logModel(): void {
    const model = { provider: this.#model.provider, id: this.#model.id };
    const { state } = this.log;
    if (Bun.deepEquals(model, state.model) && this.#thinking === state.thinking) return;
    this.log.append({ type: "model", model, thinking: this.#thinking });
  }

  #logMode(): void {
    const { mode } = this.permissions;
    if (mode !== this.log.state.standing.mode) this.log.append({ type: "mode", mode });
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

  #logEnd({
    stopReason,
    error,
    errorKind,
    unanswered,
    warnings,
    durationMs,
    sessionId: _id,
    ...rest
  }: RunResult): void {
    const outcome = this.parent ? undefined : redactData(rest, this.services.secrets);
    const noted = { ...(unanswered && { unanswered }), ...(warnings.length > 0 && { warnings }) };
    this.log.append({ type: "end", stopReason, error, errorKind, ...noted, durationMs, outcome });
  }

  async #execute(run: Run, opening: Opening): Promise<RunResult> {
    const { budget, warnings } = this.services;
    const remainingMs = budget.remainingMs();
    const deadline =
      remainingMs === undefined
        ? undefined
        : setTimeout(() => run.end(budget.outOfTime), Math.min(remainingMs, MAX_TIMER_MS));
    if (this.#held) await untilAborted(this.#held, run.signal);
    this.#logModel();
    this.#logMode();
    const allowance = this.parent ? undefined : budget.allowance;
    if (allowance) this.log.append({ type: "limits", allowance });
    if (typeof opening === "object") this.emit({ type: "before_agent_start", prompt: textOf(opening.message.content) });
    this.emit({ type: "agent_start" });
    const reached = await runLoop(this, run, opening).catch((error: unknown) => run.ending ?? this.#endingFor(error));
    clearTimeout(deadline);
    if (this.root.#isSuspended) {
      this.#run = undefined;
      return run.result(reached, this.id, this.#model);
    }
    if (this.hooks.has("SaveWork")) await this.hooks.decide("SaveWork", {});
    const isLost = reached.stopReason === "completed" && run.ending?.errorKind === "storage";
    const ending = this.#unlessUnsaved((isLost && run.ending) || reached);
    const { stopReason, error, warning } = ending;
    const unanswered = run.unanswered || undefined;
    this.emit({ type: "agent_end", stopReason, willRetry: false, error, errorKind: errorKindOf(ending), unanswered });
    await this.hooks.decide("SessionStop", { status: stopReason });
    // For one that has completed, it was a vote.
    if (this.depth && stopReason !== "completed")
      await this.hooks.decide("ActorPostStop", { lastAssistantText: run.text, status: stopReason });
    if (!this.depth) {
      const ended = endOf({ stopReason, error, unanswered });
      await notifyHooks(this, error ? "error" : "settled", error ?? "The run has ended.", ended);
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
