import { resolve } from "node:path";
import * as z from "zod/mini";
import type { Limits } from "../agent/budget.ts";
import type { AgentEvent as SessionEvent } from "../agent/events.ts";
import type { CommandResult, Plugin } from "../agent/plugin.ts";
import { publicResult, type RunResult } from "../agent/run.ts";
import type { PromptContent } from "../agent/session.ts";
import { commandHooks } from "../features/command-hooks/command-hooks.ts";
import { type HookConfig, parseHooks } from "../features/command-hooks/hooks-file.ts";
import { checkTool, sessionTool } from "../features/host/tool.ts";
import type { ToolDefinition } from "../features/host/types.ts";
import { modelName } from "../model/messages.ts";
import type { ThinkingLevel } from "../model/types.ts";
import { type Config, configSchema } from "../runtime/config-schema.ts";
import { userDirs } from "../runtime/dirs.ts";
import { FEATURES } from "../runtime/features.ts";
import { Runtime } from "../runtime/runtime.ts";
import { loadSettings, type Overrides } from "../runtime/settings.ts";
import { copyEnv } from "../system/env.ts";
import type { Env } from "../system/paths.ts";
import { checked } from "../system/schema.ts";
import { checkSettings } from "../system/settings-file.ts";
import { checkArguments, SESSION_OPTIONS } from "./arguments.ts";
import { type Callbacks, connectCallbacks, existingFolder } from "./assembly.ts";
import { HookManager } from "./hook-manager.ts";
import { AS_PLUGIN, asFeatures } from "./internal.ts";
import { type AgentQueryMessage, toChat } from "./messages.ts";
import { modeNamed, type PermissionModeName } from "./permission-manager.ts";
import type { TelemetryManager } from "./telemetry-manager.ts";

const SOURCE = "createAgentSession";

export interface AgentSessionOptions extends Callbacks {
  cwd?: string;
  /** By default, the process's. Providers' keys come from it. */
  env?: Env;
  /** What config.json would hold. */
  config?: Config;
  /** As `provider/id`. */
  model?: string;
  thinking?: ThinkingLevel;
  systemPrompt?: string;
  permissionMode?: PermissionModeName;
  /** Besides the built-in ones. */
  tools?: ToolDefinition<Record<string, unknown>>[];
  /** What hooks.json would hold, or handlers in this process. */
  hooks?: HookConfig | HookManager;
  telemetry?: TelemetryManager;
  limits?: Limits;
  /** Loads the project's hooks, skills, agents and MCP servers. */
  trust?: boolean;
  /** Uses the user's configuration and data folders, as the command does. */
  userFiles?: boolean;
  /** Saves the session in this folder. */
  sessionDir?: string;
  /** The id or the file of a saved session. */
  resume?: string;
}

export interface AgentSessionHandle extends AsyncDisposable {
  readonly id: string;
  /** Undefined until something has been saved. */
  readonly file: string | undefined;
  readonly model: string;
  readonly messages: AgentQueryMessage[];
  /** Every event, as `stream-json` has them. Gives the function that ends the subscription. */
  subscribe(listener: (event: SessionEvent) => unknown): () => void;
  /** Rejects with the code `busy` during a run. */
  prompt(content: PromptContent): Promise<Omit<RunResult, "unanswered">>;
  steer(content: PromptContent): "started" | "queued";
  followUp(content: PromptContent): "started" | "queued";
  abort(): Promise<void>;
  /** Resolves when no run is in progress. */
  idle(): Promise<void>;
  setModel(model: string): Promise<void>;
  setMode(mode: PermissionModeName): void;
  /** Runs what the terminal has as `/name`, such as `compact`. */
  command(name: string, args?: string): Promise<CommandResult>;
  dispose(): Promise<void>;
}

const blocksSchema = z.array(
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("text"), text: z.string() }),
    z.object({ type: z.literal("image"), mimeType: z.string(), data: z.string() }),
  ]),
);

function said(content: PromptContent): PromptContent {
  if (typeof content !== "string")
    checked(blocksSchema, content, "A prompt is text, or a list of text and image blocks");
  if (typeof content === "string" ? content.trim() : content.length) return content;
  throw new TypeError("A prompt must not be empty.");
}

function pluginsFor({ tools = [], hooks, telemetry }: AgentSessionOptions, config: Config): (Plugin | undefined)[] {
  const own = tools as ToolDefinition[];
  for (const tool of own) checkTool(tool);
  return [
    telemetry?.[AS_PLUGIN](),
    hooks instanceof HookManager
      ? hooks[AS_PLUGIN]()
      : hooks && commandHooks(parseHooks(hooks, { source: "sdk", file: SOURCE }), config.hooks ?? {}),
    {
      name: SOURCE,
      attach(api) {
        for (const tool of own) api.addTool(sessionTool(tool, api.session));
      },
    },
  ];
}

/** The whole coding agent as one conversation. It reads none of the user's files, and saves nothing, unless asked. */
export async function createAgentSession(options: AgentSessionOptions = {}): Promise<AgentSessionHandle> {
  checkArguments(SOURCE, SESSION_OPTIONS, options, options);
  const {
    env = copyEnv(process.env),
    model,
    thinking,
    systemPrompt,
    permissionMode,
    limits,
    userFiles,
    resume,
  } = options;
  const sessionDir = options.sessionDir && resolve(options.sessionDir);
  if (resume && !sessionDir && !userFiles) throw new TypeError("resume needs sessionDir or userFiles.");
  const overrides: Overrides = {
    model,
    thinking,
    systemPrompt,
    limits,
    permissionMode: permissionMode && modeNamed(permissionMode),
    trust: options.trust ?? (userFiles ? undefined : false),
    profile: {
      file: SOURCE,
      config: checkSettings(`${SOURCE}'s config`, options.config ?? {}, configSchema),
      sessionDir,
    },
    saveSessions: Boolean(sessionDir || userFiles),
  };
  const settings = await loadSettings(
    existingFolder(options.cwd ?? "."),
    env,
    overrides,
    userFiles ? userDirs(env) : {},
  );
  const features = [...FEATURES, ...asFeatures(pluginsFor(options, settings.config))];
  const runtime = new Runtime({ frontEnd: "sdk", settings, features });
  const closed = new AbortController();
  const dispose = (): Promise<void> => {
    closed.abort();
    return runtime.dispose();
  };
  connectCallbacks(runtime, options);
  await runtime.open(resume ? { resume } : "new").catch(async (error: unknown) => {
    await dispose();
    throw error;
  });
  return {
    get id() {
      return runtime.session.id;
    },
    get file() {
      return runtime.session.log.file;
    },
    get model() {
      return modelName(runtime.session.model);
    },
    get messages() {
      return runtime.session.messages.map(toChat);
    },
    subscribe: (listener) => runtime.subscribe(listener),
    prompt: async (content) => publicResult(await runtime.session.prompt(said(content))),
    steer: (content) => runtime.session.steer(said(content)),
    followUp: (content) => runtime.session.followUp(said(content)),
    abort: () => runtime.session.abort(),
    idle: () => runtime.session.idle(),
    setModel: (reference) => runtime.setModel(reference),
    setMode: (mode) => runtime.session.setMode(modeNamed(mode)),
    command: (name, args = "") => runtime.runCommand(name.replace(/^\//, ""), args, closed.signal),
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}
