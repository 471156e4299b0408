import { resolve } from "node:path";
import type { Plugin } from "../agent/plugin.ts";
import { publicResult } from "../agent/run.ts";
import { toolsOf } from "../agent/session-state.ts";
import { commandHooks } from "../features/command-hooks/command-hooks.ts";
import { type HookConfig, parseHooks } from "../features/command-hooks/hooks-file.ts";
import { modelName } from "../protocol/content.ts";
import { checkArguments, checkedLater, list, type Shape } from "../protocol/program/arguments.ts";
import type { AgentQueryMessage } from "../protocol/program/chat-message.ts";
import type { HookHandlers } from "../protocol/program/hook-types.ts";
import { runStream } from "../protocol/program/run-stream.ts";
import {
  checkCombination,
  checkedPrompt,
  modeNamed,
  type PermissionModeName,
  PROMPT_OPTIONS,
  type ProgramSession,
  type Prompt,
  type PromptOptions,
  type PromptResult,
  SESSION_OPTIONS,
  type SessionOptions,
} from "../protocol/program/session.ts";
import { Conversation } from "../runtime/conversation.ts";
import { FEATURES } from "../runtime/features.ts";
import { toChat } from "../runtime/program/chat-messages.ts";
import { lentAnswers, lentMemory } from "../runtime/program/lending.ts";
import { transcriptOf } from "../runtime/transcript-items.ts";
import { type Config, configSchema } from "../settings/config-schema.ts";
import { loadSettings, type Overrides } from "../settings/settings.ts";
import { copyEnv } from "../system/env.ts";
import { checkSettings } from "../system/formats/settings-file.ts";
import { proxyVariables } from "../system/network/routing.ts";
import type { Env } from "../system/paths.ts";
import { telemetry } from "./arguments.ts";
import { existingFolder, importModule, passWarnings } from "./assembly.ts";
import { AS_PLUGIN, asFeatures } from "./internal.ts";
import { type HookManager, managerFor } from "./managers/hook-manager.ts";
import type { TelemetryManager } from "./managers/telemetry-manager.ts";
import { type ProgramTool, toolsInEitherShape } from "./program-tools.ts";
import { runPrompt } from "./prompting.ts";

const SOURCE = "createAgentSession";

export interface AgentSessionOptions extends SessionOptions {
  /** What config.json would hold. */
  config?: Config;
  /** Besides the built-in ones. */
  tools?: ProgramTool[];
  /** Handlers in this process, or what hooks.json would hold. */
  hooks?: HookHandlers | HookManager | HookConfig;
  telemetry?: TelemetryManager;
}

const OPTIONS: Shape<AgentSessionOptions> = {
  ...SESSION_OPTIONS,
  config: checkedLater,
  tools: list,
  hooks: checkedLater,
  telemetry,
};

export interface AgentSessionHandle extends ProgramSession, AsyncDisposable {
  readonly messages: AgentQueryMessage[];
  steer(content: Prompt): "started" | "queued";
  followUp(content: Prompt): "started" | "queued";
  setMode(mode: PermissionModeName): void;
}

const runsHere = (hooks: NonNullable<AgentSessionOptions["hooks"]>): hooks is HookHandlers | HookManager =>
  AS_PLUGIN in Object(hooks) || Object.values(hooks).some((value) => typeof value === "function");

function pluginsFor(options: AgentSessionOptions, config: Config): (Plugin | undefined)[] {
  const { tools = [], hooks, telemetry, memory } = options;
  return [
    telemetry?.[AS_PLUGIN](),
    hooks &&
      (runsHere(hooks)
        ? managerFor(hooks)[AS_PLUGIN]()
        : commandHooks(parseHooks(hooks, { source: "sdk", file: SOURCE }), config.hooks ?? {})),
    toolsInEitherShape(tools),
    lentAnswers(options),
    memory && lentMemory(memory),
  ];
}

function overridesFor(options: AgentSessionOptions): Overrides {
  const { model, thinking, systemPrompt, permissionMode, limits, lockedDown, modules, mcpServers } = options;
  const { userFiles = false } = options;
  const sessionDir = options.sessionDir && resolve(options.sessionDir);
  const config = checkSettings(`${SOURCE}'s config`, options.config ?? {}, configSchema);
  if (options.memory) config.memory = { enabled: false };
  return {
    model,
    thinking,
    systemPrompt,
    appendedPrompt: options.appendSystemPrompt,
    limits,
    lockedDown,
    tools: options.builtInTools,
    permissionMode: permissionMode && modeNamed(permissionMode),
    trust: options.trust ?? (userFiles ? undefined : false),
    profile: { file: SOURCE, config, sessionDir, userFiles, modules, mcpServers },
    importUserCode: importModule,
    saveSessions: Boolean(sessionDir || userFiles),
  };
}

/** An environment that says nothing of proxies keeps the process's, which some of its requests would take anyway. */
const withProxy = (env: Env): Env =>
  Object.keys(proxyVariables(env)).length ? env : Object.assign(copyEnv(env), proxyVariables(process.env));

/** The whole coding agent as one conversation. It reads none of the user's files, and saves nothing, unless asked. */
export async function createAgentSession(options: AgentSessionOptions = {}): Promise<AgentSessionHandle> {
  checkArguments(SOURCE, OPTIONS, options, options);
  checkCombination(options);
  const env = options.env ? withProxy(options.env) : copyEnv(process.env);
  const settings = await loadSettings(existingFolder(options.cwd ?? "."), env, overridesFor(options));
  const features = [...FEATURES, ...asFeatures(pluginsFor(options, settings.config))];
  const conversation = new Conversation({ frontEnd: "sdk", settings, features });
  const closed = new AbortController();
  const dispose = (): Promise<void> => {
    closed.abort();
    return conversation.dispose();
  };
  passWarnings(conversation, options);
  await conversation.open(options.resume ? { resume: options.resume } : "new").catch(async (error: unknown) => {
    await dispose();
    throw error;
  });
  async function prompt<T>(content: Prompt, given: PromptOptions<T> = {}): Promise<PromptResult<T>> {
    checkArguments("prompt", PROMPT_OPTIONS, given, options);
    return publicResult(await runPrompt(conversation.session, checkedPrompt(content), given)) as PromptResult<T>;
  }
  return {
    get id() {
      return conversation.session.id;
    },
    get file() {
      return conversation.session.log.file;
    },
    get model() {
      return modelName(conversation.session.model);
    },
    get messages() {
      return conversation.session.messages.map(toChat);
    },
    subscribe: (listener) => conversation.subscribe(listener),
    prompt,
    stream: (content, given = {}) =>
      runStream(given.abortSignal, (emit, abortSignal) => {
        conversation.watchSubagents(true);
        const unsubscribe = conversation.subscribe(emit);
        return prompt(content, { ...given, abortSignal }).finally(unsubscribe);
      }),
    steer: (content) => conversation.session.send(checkedPrompt(content), "steer"),
    followUp: (content) => conversation.session.send(checkedPrompt(content), "follow_up"),
    abort: () => conversation.session.abort(),
    idle: () => conversation.session.idle(),
    setModel: (reference) => conversation.setModel(reference),
    setMode: (mode) => conversation.session.setMode(modeNamed(mode)),
    command: (name, args = "") => conversation.runCommand(name.replace(/^\//, ""), args, closed.signal),
    tools: async () => toolsOf(conversation.session),
    transcript: async () => transcriptOf(conversation.session),
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}
