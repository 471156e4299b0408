import { resolve } from "node:path";
import { approverFor } from "../agent/calls/broker.ts";
import type { Plugin } from "../agent/plugin.ts";
import type { Session } from "../agent/session.ts";
import { scriptedModel } from "../model/scripted.ts";
import type { ApprovalRequest, Limits } from "../protocol/shapes.ts";
import { Conversation } from "../runtime/conversation.ts";
import { Credentials } from "../settings/credentials.ts";
import type { Settings } from "../settings/settings.ts";
import { copyEnv } from "../system/env.ts";
import { statIfExists } from "../system/files.ts";
import { realPath } from "../system/paths.ts";
import type { Gateway } from "./gateway.ts";
import { AS_PLUGIN, asFeatures, printWarning } from "./internal.ts";
import {
  modeNamed,
  PermissionManager,
  type PermissionModeName,
  POLICY,
  parseRules,
  WORKDIR,
} from "./managers/permission-manager.ts";

export type ApprovalDecision = "allow" | "deny" | "allow_session";

export interface Callbacks {
  /** Answers when a call needs approval. Without an answer, the call is denied. */
  onApproval?(
    request: ApprovalRequest,
    signal: AbortSignal,
  ): ApprovalDecision | undefined | Promise<ApprovalDecision | undefined>;
  /** By default, warnings go to `console.warn`. */
  onWarning?(message: string): void;
}

export interface Ingredients extends Callbacks {
  /** Absent where no model is called. */
  model?: { gateway: Gateway; id: string };
  workdir?: string;
  /** For when neither `workdir` nor the permission manager names one. */
  fallbackWorkdir?: string;
  sessionId?: string;
  depth?: number;
  limits?: Limits;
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

export function connectCallbacks(
  conversation: Conversation,
  { onApproval, onWarning = printWarning }: Callbacks,
): void {
  if (onApproval) conversation.services.approvals.host = approverFor(onApproval);
  conversation.subscribe((event) => {
    if (event.type === "notification" && event.level !== "info") onWarning(event.message);
    else if (event.type === "agent_settled" && event.warning) onWarning(event.warning);
  });
}

/** Does `work` in a conversation of its own, made of the arguments alone: no file is read for it, and none is saved. */
export async function withSession<T>(assembly: Ingredients, work: (session: Session) => Promise<T>): Promise<T> {
  const { permissionManager = new PermissionManager(), permissionMode, limits, depth } = assembly;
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
      saveSessions: false,
    },
  };
  const model = gateway ? await gateway.model(id, credentials) : scriptedModel("none");
  const features = asFeatures([...assembly.plugins, permissionManager[AS_PLUGIN](ownRules)]);
  const conversation = new Conversation({ frontEnd: "sdk", settings, features, model, depth });
  if (gateway) conversation.services.resolveModel = (other) => gateway.model(other, credentials);
  connectCallbacks(conversation, assembly);
  try {
    return await work(await conversation.adopt(conversation.newLog({ id: assembly.sessionId }), "new"));
  } finally {
    await conversation.dispose();
  }
}
