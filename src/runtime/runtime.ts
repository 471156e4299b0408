import { join } from "node:path";
import { Approvals } from "../agent/approvals.ts";
import { Attendant } from "../agent/attendant.ts";
import { Budget } from "../agent/budget.ts";
import { Cards } from "../agent/cards.ts";
import { EventStream, type Listener, type StartReason } from "../agent/events.ts";
import type { CommandResult, Plugin } from "../agent/plugin.ts";
import type { ChildOptions, Services } from "../agent/services.ts";
import { Session, type SessionOptions } from "../agent/session.ts";
import { StoredState } from "../agent/stored-state.ts";
import { describeTasks, TaskRegistry } from "../agent/tasks.ts";
import type { Dispose } from "../agent/tool-registry.ts";
import { Warnings } from "../agent/warnings.ts";
import { modelName } from "../model/messages.ts";
import { RateLimiter } from "../model/rate-limiter.ts";
import { httpTransport } from "../model/transport.ts";
import type { Model, Transport } from "../model/types.ts";
import { refuseMisspeltRules } from "../permissions/rules.ts";
import { SessionLog } from "../session/log.ts";
import { SessionStore, sessionFolder } from "../session/store.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { ProcessRunner } from "../system/process.ts";
import { mergeRecords } from "../system/records.ts";
import { ScratchDir } from "../system/scratch.ts";
import { didYouMean } from "../system/suggest.ts";
import { redact } from "../system/text.ts";
import { FEATURES, type Feature } from "./features.ts";
import { ModelCatalog } from "./model-catalog.ts";
import { permissionsFor } from "./policy.ts";
import { resumedMode } from "./resumed-mode.ts";
import type { Overrides, Settings } from "./settings.ts";
import { SETUP, type Setup } from "./setup.ts";
import { reportStrayErrors } from "./stray-errors.ts";
import { checkToolNames } from "./tool-selection.ts";

const DEFAULT_MAX_TOOL_RESULT_CHARS = 30_000;

export type FrontEnd = "interactive" | "line" | "print" | "rpc" | "acp" | "sdk";

export interface RuntimeOptions {
  frontEnd: FrontEnd;
  settings: Settings;
  /** Whether someone answers `permission_request` and `question_request` events. */
  attended?: boolean;
  /** In place of the built-in list. */
  features?: readonly Feature[];
  /** Attached to each top-level session, after the features. */
  plugins?: Plugin[];
  /** In place of the configured model, and of the network. */
  model?: Model;
  transport?: Transport;
  /** How deep its top-level sessions are, when they work for another agent. */
  depth?: number;
}

/** Which session to open: a new one, the workspace's latest, or one named by id or path. */
export type SessionChoice = "new" | "latest" | { resume: string };

/**
 * The one place where sessions are assembled, and what a front end drives. It has one current session, whose events
 * it passes on, and it owns all that outlives a session: processes, tasks, the budget, shared plugins.
 */
export class Runtime {
  readonly frontEnd: FrontEnd;
  readonly settings: Settings;
  readonly services: Services;
  readonly models: ModelCatalog;
  /** Undefined when there is no data folder. */
  readonly store: SessionStore | undefined;
  readonly events = new EventStream();
  readonly #options: RuntimeOptions;
  readonly #shared = new Map<Feature, ReturnType<NonNullable<Feature["shared"]>>>();
  #session: Session | undefined;
  #disposed: Promise<void> | undefined;
  #stopReportingStrays: Dispose | undefined;

  constructor(options: RuntimeOptions) {
    const { env, dirs, config, credentials, overrides } = options.settings;
    const processes = new ProcessRunner();
    const attendant = new Attendant(this.events, options.attended ?? false);
    const approvalTimeoutMs = Number(env.AMA_APPROVAL_TIMEOUT_MS);
    this.#options = options;
    this.frontEnd = options.frontEnd;
    this.settings = options.settings;
    this.models = new ModelCatalog(config, env, credentials, processes);
    const sessionDir = overrides.profile?.sessionDir ?? (dirs.data && join(dirs.data, "sessions"));
    this.store = sessionDir ? new SessionStore(sessionDir) : undefined;
    this.services = {
      env,
      commandEnv: credentials.commandEnv(),
      secrets: credentials.secrets,
      dataDir: dirs.data,
      maxToolResultChars: config.tools?.maxToolResultChars ?? DEFAULT_MAX_TOOL_RESULT_CHARS,
      scratch: new ScratchDir(),
      processes,
      transport: options.transport ?? httpTransport(),
      limiter: new RateLimiter(),
      budget: new Budget(overrides.limits),
      tasks: new TaskRegistry(),
      cards: new Cards(this.events),
      attendant,
      warnings: new Warnings(),
      answered: new Set(),
      renewKeys: (model, refused) => this.models.renewKeys(model, refused),
      approvals: new Approvals(
        this.events,
        (request, signal) => attendant.requestApproval(request, signal),
        approvalTimeoutMs > 0 ? approvalTimeoutMs : undefined,
      ),
      resolveModel: async (reference) => (options.transport && options.model) || this.#resolveModel(reference),
      openChild: (parent, child) => this.#openChild(parent, child),
    };
    this.events.subscribe((event) => {
      if (event.type === "notification" && event.level !== "info") this.services.warnings.add(event.message);
    });
    this.services.tasks.subscribe((task) => this.events.emit({ type: "task_update", task }));
  }

  get session(): Session {
    if (!this.#session) throw new Error("No session is open.");
    return this.#session;
  }

  subscribe(listener: Listener): Dispose {
    return this.events.subscribe(listener);
  }

  /** Opens a session in place of the current one, which stays if the new one cannot be opened. */
  async open(choice: SessionChoice = "new"): Promise<Session> {
    if (choice === "new") return this.adopt(this.newLog(), "new");
    const { cwd, overrides } = this.settings;
    if (!this.store) throw new AmaError(EXIT.session, "There is no folder for sessions. Set HOME or AMA_DATA_DIR.");
    const file = choice === "latest" ? this.store.latest(cwd) : this.store.find(choice.resume, cwd);
    if (this.#session && this.#session.log.file === file) return this.#session;
    const log = SessionLog.open(file, {
      readOnly: overrides.saveSessions === false,
      cwd,
      onWarning: (message) => this.#warn(message),
    });
    return this.adopt(log, "resume");
  }

  /** An empty log, in the place where this runtime saves them. */
  newLog(options: { id?: string; parentSession?: string } = {}): SessionLog {
    const { cwd, overrides } = this.settings;
    const { id = crypto.randomUUID(), parentSession } = options;
    const saving = overrides.saveSessions !== false;
    if (saving && !this.store)
      this.#warn("This session is not being saved, and cannot be undone: there is no home folder. Set AMA_DATA_DIR.");
    return SessionLog.create({ id, cwd, parentSession, path: saving ? this.store?.pathFor(cwd, id) : undefined });
  }

  /** Makes the session for a log the current one. */
  async adopt(log: SessionLog, reason: Exclude<StartReason, "startup">): Promise<Session> {
    const previous = this.#session;
    const session = await this.#assembleRoot(log, previous, reason).catch((error: unknown) => {
      log.close();
      throw error;
    });
    if (previous) {
      await this.services.tasks.stopAll(({ owner, kind }) => owner === previous.id && kind !== "module");
      await previous.dispose(reason === "new" ? "new" : "switch");
    }
    this.#session = session;
    await session.start(!previous && reason === "new" ? "startup" : reason, !previous);
    return session;
  }

  async setModel(reference: string): Promise<void> {
    this.session.setModel(await this.#resolveModel(reference));
  }

  /** Runs a `/name` command that a plugin has added. */
  async runCommand(name: string, args: string, signal: AbortSignal): Promise<CommandResult> {
    const { commands, run } = this.session;
    const command = commands.get(name);
    if (!command) throw new Error(`There is no command /${name}.${didYouMean(name, commands.keys())}`);
    if (run && !command.duringRun) throw new Error(`/${name} has to wait until the agent has stopped.`);
    return (await command.run(args, signal)) ?? {};
  }

  /** What loads host adapters and modules, where that can be done. Their stray errors then no longer end the process. */
  get importUserCode(): Overrides["importUserCode"] {
    const { importUserCode } = this.settings.overrides;
    if (!importUserCode) return undefined;
    return (path) => {
      this.#stopReportingStrays ??= reportStrayErrors((message) => this.#warn(message));
      return importUserCode(path);
    };
  }

  /** Ends the run, the session, every task and every child process. */
  dispose(): Promise<void> {
    this.#disposed ??= Promise.resolve().then(async () => {
      await this.#session?.abort();
      if (this.#session) this.events.emit({ type: "session_shutdown" });
      await this.#tellShared("shutdown");
      const unfinished = this.services.tasks.live().filter(({ stopping }) => !stopping);
      if (unfinished.length) this.#warn(`Stopped before they had ended: ${describeTasks(unfinished)}.`);
      await this.services.tasks.stopAll();
      await this.#session?.dispose("exit");
      await this.#tellShared("dispose");
      await this.services.processes.dispose();
      this.services.scratch.dispose();
      this.#stopReportingStrays?.();
    });
    return this.#disposed;
  }

  async #tellShared(step: "shutdown" | "dispose"): Promise<void> {
    for (const loading of [...this.#shared.values()].reverse()) {
      const plugin = await Promise.resolve(loading).catch(() => undefined);
      try {
        if (plugin) await plugin[step]?.();
      } catch (error) {
        this.#warn(`${plugin ? plugin.name : "A plugin"} failed while closing: ${messageOf(error)}`);
      }
    }
  }

  #warn(message: string): void {
    this.events.emit({ type: "notification", level: "warn", message: redact(message, this.services.secrets) });
  }

  async #resolveModel(reference: string | undefined): Promise<Model> {
    const model = await this.models.resolve(reference);
    if (!model.cost && this.services.budget.limits.maxCostUsd !== undefined) {
      const fix = `Give it a cost under providers.${model.provider}.models in config.json, or use --max-total-tokens.`;
      throw new AmaError(EXIT.usage, `--max-cost cannot be kept: the price of ${modelName(model)} is unknown. ${fix}`);
    }
    const doubt = this.models.doubtAbout(model);
    if (doubt) this.#warn(doubt);
    return model;
  }

  /** A flag wins at start-up, then what the log recorded; a new session takes after the one before it. */
  async #assembleRoot(log: SessionLog, previous: Session | undefined, reason: StartReason): Promise<Session> {
    const { cwd, config, overrides } = this.settings;
    const logged = log.state;
    const wanted = (previous ? undefined : overrides.model) ?? (logged.model && modelName(logged.model));
    const model = this.#options.model ?? (!wanted && previous ? previous.model : await this.#resolveModel(wanted));
    const inherited = logged.model ? logged.thinking : previous ? previous.thinking : config.thinking;
    const thinking = (previous ? undefined : overrides.thinking) ?? inherited;
    const permissions = permissionsFor(this.settings, log.header.id, previous?.permissions.mode);
    if (reason === "resume" && !overrides.permissionMode) {
      const { mode, notice } = resumedMode(logged.mode, permissions.mode);
      permissions.mode = mode;
      if (notice) this.#warn(notice);
    }
    if (!previous) {
      for (const warning of this.settings.warnings) this.#warn(warning);
      if (overrides.fallbackModel) this.services.fallbackModel = await this.#resolveModel(overrides.fallbackModel);
      if (overrides.name) log.rename(overrides.name);
    }

    const { systemPrompt, appendedPrompt, preset, tools, codemode } = overrides;
    const flags = mergeRecords<Setup>({}, { systemPrompt, appendedPrompt, preset, tools, codemode });
    const loggedSetup = new StoredState(log, (message) => this.#warn(message)).get(SETUP);
    // A preset replaces earlier choices of tools.
    const setup = {
      ...loggedSetup,
      ...(preset && { tools: undefined, codemode: undefined }),
      ...flags,
    };
    const session = await this.#assemble({ log, cwd, model, thinking, permissions }, setup, this.#options.plugins);
    if (tools) checkToolNames(session, tools);
    refuseMisspeltRules(
      permissions.rules,
      session.tools.all().map(({ name }) => name),
    );
    if (Object.keys(flags).length) {
      if (!Bun.deepEquals(setup, loggedSetup)) session.state.set(SETUP, setup);
      session.context.refreeze("flags");
    }
    return session;
  }

  #openChild(parent: Session, { plugins, tools, ...options }: ChildOptions = {}): Promise<Session> {
    const id = crypto.randomUUID();
    const { cwd = parent.cwd, model = parent.model, thinking = parent.thinking, params, background } = options;
    const rootFile = parent.root.log.file;
    const saved = rootFile && this.settings.overrides.saveSessions !== false;
    const path = saved ? join(sessionFolder(rootFile), "agents", `${id}.jsonl`) : undefined;
    const log = SessionLog.create({ id, cwd, path, parentSession: parent.id });
    const setup: Setup = { ...parent.root.state.get(SETUP), ...(tools && { tools }) };
    return this.#assemble(
      { log, cwd, model, thinking, params, background, parent, permissions: parent.permissions },
      setup,
      plugins,
    );
  }

  async #assemble(options: Omit<SessionOptions, "services">, setup: Setup, extra: Plugin[] = []): Promise<Session> {
    const preset = setup.preset ?? this.settings.config.tools?.preset;
    const session = new Session({ ...options, preset, depth: this.#options.depth, services: this.services });
    if (!options.parent) session.subscribe((event) => this.events.emit(event));
    for (const feature of this.#options.features ?? FEATURES) {
      if (feature.shared && !this.#shared.has(feature)) this.#shared.set(feature, feature.shared(this));
      for (const plugin of [await this.#shared.get(feature), await feature.perSession?.(this, setup)]) {
        if (plugin) await session.use(plugin);
      }
    }
    for (const plugin of extra) await session.use(plugin);
    return session;
  }
}
