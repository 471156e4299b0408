import { resolve } from "node:path";
import * as z from "zod/mini";
import type { Plugin, PromptContent } from "../agent/plugin.ts";
import { publicResult, type RunResult } from "../agent/run.ts";
import { commandHooks } from "../features/command-hooks/command-hooks.ts";
import { parseHooks } from "../features/command-hooks/hooks-file.ts";
import { checkTool, sessionTool } from "../features/host/tool.ts";
import type { ToolDefinition } from "../features/host/types.ts";
import { modelName } from "../protocol/content.ts";
import type { AgentEvent as SessionEvent } from "../protocol/events.ts";
import type { CommandResult } from "../protocol/shapes.ts";
import { Conversation } from "../runtime/conversation.ts";
import { FEATURES } from "../runtime/features.ts";
import { type Config, configSchema } from "../settings/config-schema.ts";
import { userDirs } from "../settings/dirs.ts";
import { loadSettings, type Overrides } from "../settings/settings.ts";
import { copyEnv } from "../system/env.ts";
import { checked } from "../system/formats/schema.ts";
import { checkSettings } from "../system/formats/settings-file.ts";
import { proxyVariables } from "../system/network/routing.ts";
import type { Env } from "../system/paths.ts";
import { type AgentSessionOptions, SESSION_OPTIONS } from "./agent-arguments.ts";
import { checkArguments } from "./arguments.ts";
import { connectCallbacks, existingFolder } from "./assembly.ts";
import { AS_PLUGIN, asFeatures } from "./internal.ts";
import { HookManager } from "./managers/hook-manager.ts";
import { modeNamed, type PermissionModeName } from "./managers/permission-manager.ts";
import { type AgentQueryMessage, toChat } from "./messages.ts";

const SOURCE = "createAgentSession";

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

/** An environment that says nothing of proxies keeps the process's, which some of its requests would take anyway. */
const withProxy = (env: Env): Env =>
  Object.keys(proxyVariables(env)).length ? env : Object.assign(copyEnv(env), proxyVariables(process.env));

/** The whole coding agent as one conversation. It reads none of the user's files, and saves nothing, unless asked. */
export async function createAgentSession(options: AgentSessionOptions = {}): Promise<AgentSessionHandle> {
  checkArguments(SOURCE, SESSION_OPTIONS, options, options);
  const env = options.env ? withProxy(options.env) : copyEnv(process.env);
  const { model, thinking, systemPrompt, permissionMode, limits, userFiles, resume } = options;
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
  const conversation = new Conversation({ frontEnd: "sdk", settings, features });
  const closed = new AbortController();
  const dispose = (): Promise<void> => {
    closed.abort();
    return conversation.dispose();
  };
  connectCallbacks(conversation, options);
  await conversation.open(resume ? { resume } : "new").catch(async (error: unknown) => {
    await dispose();
    throw error;
  });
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
    prompt: async (content) => publicResult(await conversation.session.prompt(said(content))),
    steer: (content) => conversation.session.send(said(content), "steer"),
    followUp: (content) => conversation.session.send(said(content), "follow_up"),
    abort: () => conversation.session.abort(),
    idle: () => conversation.session.idle(),
    setModel: (reference) => conversation.setModel(reference),
    setMode: (mode) => conversation.session.setMode(modeNamed(mode)),
    command: (name, args = "") => conversation.runCommand(name.replace(/^\//, ""), args, closed.signal),
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}
