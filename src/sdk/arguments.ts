import * as z from "zod/mini";
import { checked } from "../system/formats/schema.ts";
import { isRecord } from "../system/records.ts";
import { didYouMean, nearest } from "../system/suggest.ts";
import type { Callbacks } from "./assembly.ts";
import { AS_PLUGIN, printWarning } from "./internal.ts";
import type { HookManager } from "./managers/hook-manager.ts";
import type { PermissionManager, PermissionModeName } from "./managers/permission-manager.ts";

/** Every key of `T`, so that an option cannot be added to a type and be reported as unknown. */
export type Shape<T> = Record<keyof T, z.core.$ZodType>;

export const checkedLater = z.optional(z.unknown());
export const text = z.optional(z.string());
export const name = z.optional(z.string().check(z.minLength(1)));
export const flag = z.optional(z.boolean());
export const list = z.optional(z.array(z.unknown()));
export const positive = z.optional(z.number().check(z.positive()));
export const atLeast = (least: number) => z.optional(z.int().check(z.minimum(least)));
export const callback = z.optional(z.custom((value) => typeof value === "function", "must be a function"));
export const having = (method: PropertyKey, what: string) =>
  z.custom((value) => isRecord(value) && typeof Reflect.get(value, method) === "function", `must be ${what}`);
export const telemetry = z.optional(having(AS_PLUGIN, "a TelemetryManager"));

export const callbacks: Shape<Callbacks> = { onApproval: callback, onWarning: callback };

export const EXECUTE_OPTIONS: Shape<ExecuteOptions> = {
  ...callbacks,
  permissionManager: z.optional(having("checkPermission", "a PermissionManager")),
  permissionMode: text,
  hooks: z.optional(having(AS_PLUGIN, "a HookManager")),
};

/** The options without which a run would do more than its caller allowed. */
const GUARD = /^(?:permission|hooks$|onToolCall$|allowedRules$|limits$|maxTurns$|trust$)/i;

/** Throws for a value of the wrong kind, and for a guard that nothing would read. Warns of any other unknown key. */
export function checkArguments(
  taker: string,
  shape: z.core.$ZodShape,
  given: object,
  { onWarning = printWarning }: Callbacks,
): void {
  checked(z.object(shape), given, taker);
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined || Object.hasOwn(shape, key)) continue;
    const hint = didYouMean(key, Object.keys(shape));
    // A query runs no tool, so there is nothing to guard.
    if (taker !== "query" && [key, nearest(key, Object.keys(shape)) ?? ""].some((each) => GUARD.test(each)))
      throw new TypeError(`${taker} takes no "${key}", and would run without that restriction.${hint}`);
    onWarning(`${taker} takes no "${key}", so it has no effect.${hint}`);
  }
}

/** The policy of a call that is made outside a run. */
export interface ExecuteOptions extends Callbacks {
  permissionManager?: PermissionManager;
  permissionMode?: PermissionModeName;
  hooks?: HookManager;
}
