import { resolve } from "node:path";
import type { Plugin } from "../agent/plugin.ts";
import type { Session } from "../agent/session.ts";
import { mcpFeature } from "../features/mcp/feature.ts";
import { modulesFeature } from "../features/modules/feature.ts";
import { scriptedModel } from "../model/scripted.ts";
import type { Callbacks } from "../protocol/program/answers.ts";
import { warningTo } from "../protocol/program/arguments.ts";
import type { McpServerConfig, PermissionModeName } from "../protocol/program/session.ts";
import { modeNamed } from "../protocol/program/session.ts";
import type { Limits } from "../protocol/shapes.ts";
import { Conversation } from "../runtime/conversation.ts";
import { lentAnswers } from "../runtime/program/lending.ts";
import { Credentials } from "../settings/credentials.ts";
import type { Settings } from "../settings/settings.ts";
import { copyEnv } from "../system/env.ts";
import { statIfExists } from "../system/files.ts";
import { realPath } from "../system/paths.ts";
import type { Gateway } from "./gateway.ts";
import { AS_PLUGIN, asFeatures } from "./internal.ts";
import { PermissionManager, POLICY, parseRules, WORKDIR } from "./managers/permission-manager.ts";

export interface Ingredients extends Callbacks {
  /** Absent where no model is called. */
  model?: { gateway: Gateway; id: string };
  workdir?: string;
  /** For when neither `workdir` nor the permission manager names one. */
  fallbackWorkdir?: string;
  sessionId?: string;
  depth?: number;
  limits?: Limits;
  sessionDir?: string;
  resume?: string;
  mcpServers?: Record<string, McpServerConfig>;
  modules?: boolean;
  watchesSubagents?: boolean;
  maxToolResultChars?: number;
  permissionManager?: PermissionManager;
  permissionMode?: PermissionModeName;
  allowedRules?: string[];
  plugins: (Plugin | undefined | false)[];
}

export function existingFolder(path: string): string {
  const folder = realPath(resolve(path));
  if (!statIfExists(folder)?.isDirectory()) throw new Error(`The working directory ${folder} is not a folder.`);
  return folder;
}

export const importModule = async (path: string): Promise<Record<string, unknown>> =>
  (await import("./module-loader.ts")).importModule(path);

export function passWarnings(conversation: Conversation, callbacks: Callbacks): void {
  const onWarning = warningTo(callbacks);
  conversation.subscribe((event) => {
    if (event.type === "notification" && event.level !== "info") onWarning(event.message);
    else if (event.type === "agent_settled" && event.warning) onWarning(event.warning);
  });
}

function open(conversation: Conversation, { resume, sessionId: id }: Ingredients): Promise<Session> {
  if (resume) return conversation.open({ resume });
  const { store, settings } = conversation;
  if (store && id !== undefined && !/^[a-z0-9][a-z0-9_-]{0,99}$/.test(id))
    throw new TypeError("sessionId: that of a saved session names its file, and takes only a-z, 0-9, - and _.");
  if (id && store && statIfExists(store.pathFor(settings.cwd, id)))
    throw new TypeError(`sessionId: "${id}" is saved already. To go on with it, give it as resume.`);
  return conversation.adopt(conversation.newLog({ id }), "new");
}

/** Does `work` in a conversation of its own, made of the arguments alone: no settings are read for it. */
export async function withSession<T>(assembly: Ingredients, work: (session: Session) => Promise<T>): Promise<T> {
  const { permissionManager = new PermissionManager(), permissionMode, limits, depth } = assembly;
  const { mcpServers, modules = false } = assembly;
  const sessionDir = assembly.sessionDir && resolve(assembly.sessionDir);
  const cwd = existingFolder(assembly.workdir ?? permissionManager[WORKDIR] ?? assembly.fallbackWorkdir ?? ".");
  const { mode, rules, addedDirs, planFile } = permissionManager[POLICY](cwd);
  const ownRules = parseRules(assembly.allowedRules ?? [], "allowedRules");
  const env = copyEnv(process.env);
  const credentials = await Credentials.load({}, env, undefined);
  const { gateway, id = "" } = assembly.model ?? {};
  const settings: Settings = {
    cwd,
    env,
    dirs: {},
    config: { tools: { maxToolResultChars: assembly.maxToolResultChars } },
    layers: [],
    rules: [...rules, ...ownRules],
    trusted: false,
    trust: { items: [] },
    warnings: [],
    credentials,
    overrides: {
      permissionMode: permissionMode ? modeNamed(permissionMode) : mode,
      addedDirs,
      planFile,
      limits,
      profile: { file: "Agent", sessionDir, mcpServers, modules },
      importUserCode: importModule,
      saveSessions: Boolean(sessionDir),
    },
  };
  const model = gateway ? await gateway.model(id, credentials) : scriptedModel("none");
  const features = [
    ...asFeatures([...assembly.plugins, lentAnswers(assembly), permissionManager[AS_PLUGIN](ownRules)]),
    ...(mcpServers ? [mcpFeature] : []),
    modulesFeature,
  ];
  const conversation = new Conversation({ frontEnd: "sdk", settings, features, model, depth });
  if (gateway) conversation.services.resolveModel = (other) => gateway.model(other, credentials);
  passWarnings(conversation, assembly);
  conversation.watchSubagents(assembly.watchesSubagents ?? false);
  try {
    return await work(await open(conversation, assembly));
  } finally {
    await conversation.dispose();
  }
}
