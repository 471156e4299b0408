import * as z from "zod/mini";
import type { Callbacks } from "../protocol/program/answers.ts";
import { callbacks, having, object, type Shape, text } from "../protocol/program/arguments.ts";
import type { HookHandlers } from "../protocol/program/hook-types.ts";
import type { PermissionModeName } from "../protocol/program/session.ts";
import { AS_PLUGIN } from "./internal.ts";
import type { HookManager } from "./managers/hook-manager.ts";
import type { PermissionManager } from "./managers/permission-manager.ts";

export const telemetry = z.optional(having(AS_PLUGIN, "a TelemetryManager"));

/** The policy of a call that is made outside a run. */
export interface ExecuteOptions extends Callbacks {
  permissionManager?: PermissionManager;
  permissionMode?: PermissionModeName;
  hooks?: HookManager | HookHandlers;
}

export const EXECUTE_OPTIONS: Shape<ExecuteOptions> = {
  ...callbacks,
  permissionManager: z.optional(having("checkPermission", "a PermissionManager")),
  permissionMode: text,
  hooks: object,
};
