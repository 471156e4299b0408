import { join } from "node:path";
import type { ChildOptions, Plugin } from "../agent/plugin.ts";
import type { Services } from "../agent/services.ts";
import { Session, type SessionOptions } from "../agent/session.ts";
import { StoredState } from "../agent/stored-state.ts";
import type { ConversationContext, Feature } from "../features/feature.ts";
import { checkToolNames } from "../features/tool-selection/feature.ts";
import type { Model, Transport } from "../model/types.ts";
import { refuseMisspeltRules } from "../permissions/rules.ts";
import { modelName } from "../protocol/content.ts";
import { SessionLog } from "../session/log.ts";
import { sessionFolder } from "../session/store.ts";
import { permissionsFor } from "../settings/policy.ts";
import { withSavedRules } from "../settings/settings.ts";
import { SETUP, type Setup } from "../settings/setup.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { mergeRecords } from "../system/records.ts";
import { redact } from "../system/text.ts";
import { OwnedPlugins } from "./owned-plugins.ts";
import type { Workspace } from "./workspace.ts";

export interface AssemblyOptions {
  features: readonly Feature[];
  /** Attached to each top-level session, after the features. */
  plugins?: Plugin[];
  /** In place of the configured model, and of the network. */
  model?: Model;
  transport?: Transport;
  /** How deep its top-level sessions are, when they work for another agent. */
  depth?: number;
}

/** The one place where a conversation's sessions are put together. */
export class Assembly {
  readonly plugins = new OwnedPlugins();
  /** Of every session that it has made. */
  readonly sessionIds = new Set<string>();
  /** Subagents' events are many, and so are passed on only when somebody has asked. */
  watchesSubagents = false;
  readonly #conversation: ConversationContext & { services: Services };
  readonly #workspace: Workspace;
  readonly #options: AssemblyOptions;
  #borrowed: Plugin[] = [];
  readonly #detachBorrowed = new WeakMap<Session, (() => Promise<void>)[]>();

  constructor(
    conversation: ConversationContext & { services: Services },
    workspace: Workspace,
    options: AssemblyOptions,
  ) {
    this.#conversation = conversation;
    this.#workspace = workspace;
    this.#options = options;
  }

  async resolveModel(reference: string | undefined): Promise<Model> {
    const { models, services, warn } = this.#conversation;
    const model = await models.resolve(reference);
    if (!model.cost && !model.compat.reportsCost && services.budget.limits.maxCostUsd !== undefined) {
      const fix = `Give it a cost under providers.${model.provider}.models in config.json, or use ${services.budget.nameOf("maxTotalTokens")}.`;
      throw new AmaError(
        EXIT.usage,
        `${services.budget.nameOf("maxCostUsd")} cannot be kept: the price of ${modelName(model)} is unknown. ${fix}`,
      );
    }
    const doubt = models.doubtAbout(model);
    if (doubt) warn(doubt);
    return model;
  }

  /** A flag wins at start-up, then what the log recorded; a new session takes after the one before it. */
  async root(log: SessionLog, previous: Session | undefined, chosenModel?: string): Promise<Session> {
    const { services, warn, events } = this.#conversation;
    const settings = previous ? await withSavedRules(this.#conversation.settings) : this.#conversation.settings;
    const { config, overrides } = settings;
    const { worktree } = this.#conversation;
    const cwd = worktree?.cwd ?? settings.cwd;
    const logged = log.state;
    const wanted = chosenModel ?? (previous ? undefined : overrides.model) ?? (logged.model && modelName(logged.model));
    const model = this.#options.model ?? (!wanted && previous ? previous.model : await this.resolveModel(wanted));
    const inherited = logged.model ? logged.thinking : previous ? previous.thinking : config.thinking;
    const thinking = (previous ? undefined : overrides.thinking) ?? inherited;
    const permissions = permissionsFor(settings, log.header.id, previous?.permissions.mode, worktree?.cwd);
    if (!previous) {
      for (const warning of settings.warnings) warn(warning);
      if (overrides.fallbackModel)
        services.fallbackModel = await this.resolveModel(overrides.fallbackModel).catch((error: unknown) => {
          throw error instanceof AmaError ? new AmaError(error.exitCode, `--fallback-model: ${error.message}`) : error;
        });
      if (overrides.name) log.rename(redact(overrides.name, services.secrets));
    }

    const { preset, tools, codemode, lockedDown } = overrides;
    const [systemPrompt, appendedPrompt] = [overrides.systemPrompt, overrides.appendedPrompt].map(
      (text) => text && redact(text, services.secrets),
    );
    const flags = mergeRecords<Setup>({}, { systemPrompt, appendedPrompt, preset, tools, codemode, lockedDown });
    const loggedSetup = new StoredState(log, warn).get(SETUP);
    // A preset replaces earlier choices of tools.
    const setup = { ...loggedSetup, ...(preset && { tools: undefined, codemode: undefined }), ...flags };
    const session = this.#create({ log, cwd, model, thinking, permissions }, setup);
    session.subscribe((event) => events.emit(event));
    await this.#attach(session, setup, this.#options.plugins);
    if (tools) checkToolNames(session, tools, services.isEmbedded ? "builtInTools" : "--tools");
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

  /** All of them or, where one fails, none. */
  async borrow(root: Session, plugins: Plugin[]): Promise<void> {
    for (const detach of this.#detachBorrowed.get(root) ?? []) await detach();
    this.#borrowed = plugins;
    await this.#attachBorrowed(root).catch(async (error: unknown) => {
      await this.borrow(root, []);
      throw error;
    });
  }

  async #attachBorrowed(session: Session): Promise<void> {
    const detaching: (() => Promise<void>)[] = [];
    this.#detachBorrowed.set(session, detaching);
    for (const plugin of this.#borrowed) detaching.push(await session.use(plugin));
  }

  async #child(parent: Session, { plugins, tools, ...options }: ChildOptions = {}): Promise<Session> {
    const id = crypto.randomUUID();
    const { cwd = parent.cwd, model = parent.model, thinking = parent.thinking } = options;
    const rootFile = parent.root.log.file;
    const saved = rootFile && this.#conversation.settings.overrides.saveSessions !== false;
    const path = saved ? join(sessionFolder(rootFile), "agents", `${id}.jsonl`) : undefined;
    const log = SessionLog.create({ id, cwd, path, parentSession: parent.id });
    const setup: Setup = { ...parent.root.state.get(SETUP), ...(tools && { tools }) };
    const session = this.#create(
      { ...options, log, cwd, model, thinking, parent, permissions: parent.permissions },
      setup,
    );
    const { depth, taskCallId } = session;
    session.subscribe((event) => {
      if (this.watchesSubagents && event.type !== "subagent_event")
        session.root.emit({ type: "subagent_event", agentId: id, depth, taskCallId, event });
    });
    await this.#attach(session, setup, plugins);
    return session;
  }

  #create(options: Omit<SessionOptions, "services" | "openChild">, setup: Setup): Session {
    const { settings, services } = this.#conversation;
    this.sessionIds.add(options.log.header.id);
    return new Session({
      ...options,
      services,
      preset: setup.preset ?? settings.config.tools?.preset,
      depth: this.#options.depth,
      openChild: (parent, child) => this.#child(parent, child),
    });
  }

  async #attach(session: Session, setup: Setup, extra: Plugin[] = []): Promise<void> {
    const [conversation, workspace] = [this.#conversation, this.#workspace];
    for (const feature of this.#options.features) {
      const { perWorkspace, perConversation, perSession } = feature;
      const plugins = [
        perWorkspace && (await workspace.plugins.get(feature, () => perWorkspace(workspace))),
        perConversation && (await this.plugins.get(feature, () => perConversation(conversation))),
        perSession && (await perSession(conversation, setup)),
      ];
      for (const plugin of plugins) if (plugin) await session.use(plugin);
    }
    await this.#attachBorrowed(session);
    for (const plugin of extra) await session.use(plugin);
  }
}
