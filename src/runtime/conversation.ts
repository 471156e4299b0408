import { join } from "node:path";
import { Attendant } from "../agent/attendant.ts";
import { Budget } from "../agent/budget.ts";
import { Approvals } from "../agent/calls/approvals.ts";
import { EventStream } from "../agent/events.ts";
import type { Plugin } from "../agent/plugin.ts";
import type { Services } from "../agent/services.ts";
import type { Session } from "../agent/session.ts";
import { commandsOf, stateOf } from "../agent/session-state.ts";
import { describeUnfinished, type Task } from "../agent/tasks.ts";
import type { Dispose } from "../agent/tool-registry.ts";
import { Warnings } from "../agent/warnings.ts";
import type {
  ConversationContext,
  EnteredWorktree,
  Opening,
  Purpose,
  SessionChoice,
  WorkspaceContext,
} from "../features/feature.ts";
import { CodedError } from "../protocol/errors.ts";
import type { NumberedEvent } from "../protocol/events.ts";
import type { CommandResult, TaskView } from "../protocol/shapes.ts";
import { MAX_ITEMS } from "../protocol/view.ts";
import type { Attendance, StartReason } from "../protocol/vocabulary.ts";
import { SHORT_ID_LENGTH } from "../protocol/vocabulary.ts";
import { isScheduledRun, jobFileIfWhole } from "../session/jobs/job-file.ts";
import { hasWorkLeft } from "../session/jobs/progress.ts";
import { SessionLog } from "../session/log.ts";
import { SessionStore } from "../session/store.ts";
import { ModelCatalog } from "../settings/model-catalog.ts";
import type { Settings } from "../settings/settings.ts";
import { untilAborted } from "../system/abort.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { ProcessRunner } from "../system/processes/process.ts";
import { ScratchDir } from "../system/scratch.ts";
import { didYouMean } from "../system/suggest.ts";
import { redact } from "../system/text.ts";
import { TODOS } from "../tools/todo.ts";
import { ANSWER_SCHEMA, expectAnswer } from "./answer-schema.ts";
import { Assembly, type AssemblyOptions } from "./assembly.ts";
import { Engine, type Membership } from "./engine.ts";
import { FEATURES } from "./features.ts";
import { Feed } from "./feed.ts";
import type { ClientCallbacks } from "./program/client-callbacks.ts";
import { type FrontEnd, PURPOSES } from "./purposes.ts";
import { beginSitting, logRequests, restoreSitting, settleMode } from "./resuming.ts";
import { itemsOf } from "./transcript-items.ts";
import { Worktrees } from "./worktrees.ts";

const DEFAULT_MAX_TOOL_RESULT_CHARS = 30_000;
/** No process sends more events than this, so the clock gives numbers above those of every earlier one. */
const SEQS_PER_MS = 1000;

export interface ConversationOptions extends Partial<AssemblyOptions> {
  frontEnd: FrontEnd;
  settings: Settings;
  /** Without one, it shares nothing with any other conversation. */
  engine?: Engine;
  /** What becomes of approvals and questions. By default, nobody is there to answer them. */
  attendance?: Attendance;
  /** Has the log outlast a power cut, at the price of waiting for the disk. */
  durable?: boolean;
  isWatched?: ConversationContext["isWatched"];
}

/**
 * One starter's work: a root session and its subagents, with that starter's environment, keys, processes and budget.
 * It needs no client. `/new` and `/resume` put another root session in its place, and keep the rest.
 */
export class Conversation implements ConversationContext {
  readonly purpose: Purpose;
  readonly settings: Settings;
  readonly services: Services;
  readonly models: ModelCatalog;
  readonly store: SessionStore | undefined;
  readonly importUserCode: ConversationContext["importUserCode"];
  readonly isWatched: ConversationContext["isWatched"];
  readonly warn = (message: string): void =>
    this.events.emit({ type: "notification", level: "warn", message: redact(message, this.services.secrets) });
  readonly events: EventStream = new EventStream(this.warn);
  readonly feed = new Feed({
    standing: () => this.#session && { state: stateOf(this.#session), commands: commandsOf(this.#session) },
    history: () => {
      const { messages } = this.session;
      const items = [...itemsOf(this.session, messages.slice(-MAX_ITEMS))].slice(-MAX_ITEMS);
      const [tasks, cards] = [this.tasks().map(({ view }) => ({ ...view })), this.services.cards.list()];
      const todos = this.session.state.get(TODOS);
      return { items, earlier: Math.max(0, messages.length - MAX_ITEMS), tasks, cards, todos };
    },
    firstSeq: () => (this.session.log.file ? Date.now() * SEQS_PER_MS : 1),
  });
  /** What its client carries out for it, once one has offered to. */
  callbacks: ClientCallbacks | undefined;
  readonly clientGone = new AbortController();
  readonly #membership: Membership;
  readonly #assembly: Assembly;
  readonly #worktrees: Worktrees = new Worktrees(this);
  #session: Session | undefined;
  #disposed: Promise<void> | undefined;

  constructor(options: ConversationOptions) {
    const { settings, features = FEATURES } = options;
    const { env, dirs, config, credentials, overrides } = settings;
    const engine = options.engine ?? new Engine({ env });
    const processes = new ProcessRunner();
    const attendant = new Attendant(this.events, options.attendance ?? "deny");
    const approvalTimeoutMs = Number(env.AMA_APPROVAL_TIMEOUT_MS);
    const sessionDir = overrides.profile?.sessionDir ?? (dirs.data && join(dirs.data, "sessions"));
    this.purpose = PURPOSES[options.frontEnd];
    this.settings = settings;
    this.isWatched = options.isWatched ?? (() => false);
    this.models = new ModelCatalog(settings, processes);
    const wording = this.purpose.isEmbedded && sessionDir ? { noun: "session", listCommand: sessionDir } : undefined;
    this.store = sessionDir ? new SessionStore(sessionDir, wording) : undefined;
    this.importUserCode = engine.importerFor(settings);
    this.#membership = engine.join(settings, {
      secrets: credentials.secrets,
      hear: (event) => void ((event.type === "card_update" || this.#concerns(event.task)) && this.events.emit(event)),
      warn: this.warn,
      dispose: () => this.dispose(),
    });
    const { workspace } = this.#membership;
    this.services = {
      env,
      commandEnv: credentials.commandEnv(),
      secrets: credentials.secrets,
      dataDir: dirs.data,
      durable: options.durable ?? false,
      patient: this.purpose.isJob ?? false,
      maxToolResultChars: config.tools?.maxToolResultChars ?? DEFAULT_MAX_TOOL_RESULT_CHARS,
      scratch: new ScratchDir(),
      processes,
      transport: options.transport ?? engine.transport,
      limiter: engine.limiter,
      isEmbedded: this.purpose.isEmbedded ?? false,
      budget: new Budget(overrides.limits, this.purpose.isEmbedded),
      tasks: workspace.services.tasks,
      cards: workspace.services.cards,
      attendant,
      warnings: new Warnings(),
      answered: new Set(),
      renewKeys: (model, refused) => this.models.renewKeys(model, refused),
      approvals: new Approvals(this.events, attendant, approvalTimeoutMs > 0 ? approvalTimeoutMs : undefined),
      resolveModel: async (reference) => (options.transport && options.model) || this.#assembly.resolveModel(reference),
    };
    this.#assembly = new Assembly(this, workspace, { ...options, features });
    this.events.subscribe((event) => {
      if (event.type === "notification" && event.level !== "info") this.services.warnings.add(event.message);
      if (this.#session) logRequests(this.#session, event);
      this.feed.publish(event);
    });
  }

  get session(): Session {
    if (!this.#session) throw new Error("No session is open.");
    return this.#session;
  }

  /** Undefined until the first one is open. */
  get openSession(): Session | undefined {
    return this.#session;
  }

  get worktree(): EnteredWorktree | undefined {
    return this.#worktrees.current;
  }

  /** Ends the run or, while a session is being opened, its worktree's setup. */
  interrupt(): void {
    this.#worktrees.current?.interrupt();
    void this.#session?.abort();
  }

  readonly isTrusted = (above?: string): boolean => {
    const { trusted, trust } = this.settings;
    return !this.#membership.workspace.trustIsWithdrawn && (above ? (trust.above?.includes(above) ?? false) : trusted);
  };

  get workspace(): WorkspaceContext {
    return this.#membership.workspace;
  }

  withdrawTrust(): Dispose {
    return this.#membership.workspace.withdrawTrust();
  }

  subscribe(listener: (event: NumberedEvent) => void): Dispose {
    return this.feed.subscribe(listener);
  }

  watchSubagents(enabled: boolean): void {
    this.#assembly.watchesSubagents = enabled;
  }

  /** Attaches a client's plugins to the open session and to every later one, in place of any that it lent before. */
  borrow(plugins: Plugin[]): Promise<void> {
    return this.#assembly.borrow(this.session, plugins);
  }

  /** Its sessions' tasks, and the workspace's own. */
  tasks(): Task[] {
    return this.services.tasks.list().filter(({ view }) => this.#concerns(view));
  }

  async open(choice: SessionChoice = "new", model?: string): Promise<Session> {
    if (choice === "new") return this.adopt(this.newLog(), "new", { model });
    const { cwd, overrides } = this.settings;
    if (!this.store) throw new AmaError(EXIT.session, "There is no folder for sessions. Set HOME or AMA_DATA_DIR.");
    const file = choice === "latest" ? this.store.latest(cwd, isScheduledRun) : this.store.find(choice.resume, cwd);
    if (this.#session && this.#session.log.file === file) return this.#session;
    const readBefore = choice === "latest" ? undefined : choice.readBefore;
    const log = SessionLog.open(file, {
      readOnly: overrides.saveSessions === false,
      cwd,
      onWarning: this.warn,
      readBefore,
    });
    const job = this.purpose.isJob || overrides.saveSessions === false ? undefined : jobFileIfWhole(file);
    if (job && !job.held && hasWorkLeft(log)) {
      log.close();
      const id = log.header.id.slice(0, SHORT_ID_LENGTH);
      throw new AmaError(
        EXIT.session,
        `That session is an unfinished job. Use "ama attach ${id}" or "ama jobs send ${id} TEXT", or end it with "ama jobs stop ${id}".`,
      );
    }
    return this.adopt(log, "resume", { ...(choice !== "latest" && choice), model });
  }

  newLog(options: { id?: string; parentSession?: string } = {}): SessionLog {
    const { cwd, overrides } = this.settings;
    const { id = crypto.randomUUID(), parentSession } = options;
    const saving = overrides.saveSessions !== false;
    if (saving && !this.store)
      this.warn("This session is not being saved, and cannot be undone: there is no home folder. Set AMA_DATA_DIR.");
    return SessionLog.create({ id, cwd, parentSession, path: saving ? this.store?.pathFor(cwd, id) : undefined });
  }

  async adopt(
    log: SessionLog,
    reason: Exclude<StartReason, "startup">,
    how: Opening & { model?: string } = {},
  ): Promise<Session> {
    const previous = this.#session;
    if (previous && this.purpose.isJob) {
      log.close();
      throw new Error("A job keeps its session. Start another with: ama --detach");
    }
    const session = await this.#worktrees
      .openIn(log, reason === "resume", () => this.#assembly.root(log, previous, how.model))
      .catch((error: unknown) => {
        log.close();
        throw error;
      });
    if (this.#disposed) {
      await session.dispose();
      throw new CodedError("aborted", "The conversation has ended.");
    }
    if (previous && reason === "new") this.services.budget.renew();
    if (how.pickUp) await restoreSitting(session);
    else beginSitting(session, reason === "resume");
    if (reason === "resume" && !how.pickUp && !this.settings.overrides.permissionMode) settleMode(session);
    if (previous) {
      await this.services.tasks.stopAll(({ owner, kind }) => owner === previous.id && kind !== "module");
      await previous.dispose(reason === "new" ? "new" : "switch");
    }
    this.#session = session;
    how.beforeWork?.();
    if (this.purpose.onlyCalls) return session;
    await session.start(!previous && reason === "new" ? "startup" : reason, !previous);
    const schema = session.state.get(ANSWER_SCHEMA);
    if (schema && how.pickUp && hasWorkLeft(log)) await expectAnswer(session, schema);
    else if (schema) session.state.set(ANSWER_SCHEMA, null);
    if (how.pickUp) session.pickUp();
    return session;
  }

  async setModel(reference: string): Promise<void> {
    this.session.setModel(await this.#assembly.resolveModel(reference));
  }

  /** Runs a `/name` command that a plugin has added. */
  async runCommand(typed: string, args: string, signal: AbortSignal): Promise<CommandResult> {
    const { commands, hooks } = this.session;
    const name = commands.has(typed) ? typed : typed.toLowerCase();
    if (!commands.has(name)) await untilAborted(hooks.decide("CommandMissing", { name }), signal);
    const command = commands.get(name);
    if (!command)
      throw new CodedError("unknown_command", `There is no command /${typed}.${didYouMean(name, commands.keys())}`);
    if (this.session.run && !command.duringRun)
      throw new CodedError("busy", `/${name} has to wait until the agent has stopped.`);
    return (await command.run(args, signal)) ?? {};
  }

  /** Ends it as `dispose` does, but leaves the run unfinished in the log, to be picked up. Clients are told nothing more. */
  suspend(): Promise<void> {
    this.feed.close();
    this.#session?.suspend();
    return this.dispose();
  }

  /** Ends the run, the session, its tasks and its child processes. The last in a workspace ends that too. */
  dispose(): Promise<void> {
    this.services.attendant.attendance = "deny";
    this.#disposed ??= Promise.resolve().then(async () => {
      const { tasks, processes, scratch } = this.services;
      const { plugins } = this.#assembly;
      await this.#session?.abort();
      if (this.#session) this.events.emit({ type: "session_shutdown" });
      await plugins.tell("shutdown", this.warn);
      const isLast = this.#membership.announceLeaving();
      const ends = (view: TaskView): boolean => this.#concerns(view) && (isLast || view.kind !== "module");
      const unfinished = tasks.live().filter(({ view, stopping }) => ends(view) && !stopping);
      if (unfinished.length) this.warn(describeUnfinished(unfinished));
      await tasks.stopAll(ends);
      await this.#session?.dispose("exit", !this.purpose.onlyCalls);
      await this.#membership.leave();
      await plugins.tell("dispose", this.warn);
      await processes.dispose();
      // A job may be picked up again at any time, and should find its worktree set up.
      await this.#worktrees.close({ keepsFolder: this.services.durable });
      scratch.dispose();
    });
    return this.#disposed;
  }

  #concerns({ owner, kind }: TaskView): boolean {
    return kind === "module" || owner === undefined || this.#assembly.sessionIds.has(owner);
  }
}
