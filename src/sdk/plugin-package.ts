import { printWarning } from "../protocol/program/arguments.ts";
import type { AgentHookEventName, AgentHookHandler } from "../protocol/program/hook-types.ts";
import type { ToolPlugin } from "../protocol/program/tools.ts";
import { messageOf } from "../system/errors.ts";
import type { HookManager } from "./managers/hook-manager.ts";
import type { TelemetryManager } from "./managers/telemetry-manager.ts";
import { registerAll, type ToolManager } from "./managers/tool-manager.ts";

interface Managers {
  tools?: ToolManager;
  hooks?: HookManager;
  telemetry?: TelemetryManager;
}

/** Tools and hooks that come and go together. */
export interface PluginPackage {
  name: string;
  tools?: ToolPlugin[];
  hooks?: { [N in AgentHookEventName]?: AgentHookHandler<N> };
  /** Called last. A function that it returns is called when the package is removed. */
  setup?(managers: Managers): unknown;
}

const CLEANUPS = Symbol("cleanups");

export interface AppliedPluginPackage {
  readonly name: string;
  readonly [CLEANUPS]: (() => unknown)[];
}

/** Adds all of a package, or throws and leaves nothing of it. */
export async function applyPluginPackage({
  plugin,
  ...managers
}: Managers & { plugin: PluginPackage }): Promise<AppliedPluginPackage> {
  const applied: AppliedPluginPackage = { name: plugin.name, [CLEANUPS]: [] };
  const needed = <T>(manager: T | undefined, key: string): T => {
    if (!manager) throw new TypeError(`The plugin ${plugin.name} has ${key}, so applyPluginPackage needs "${key}".`);
    return manager;
  };
  try {
    if (plugin.tools?.length) applied[CLEANUPS].push(registerAll(needed(managers.tools, "tools"), plugin.tools));
    for (const [name, handler] of Object.entries(plugin.hooks ?? {}))
      applied[CLEANUPS].push(needed(managers.hooks, "hooks").on(name as AgentHookEventName, handler as never));
    const cleanup = await plugin.setup?.(managers);
    if (typeof cleanup === "function") applied[CLEANUPS].push(() => cleanup());
  } catch (error) {
    await unapplyPluginPackage(applied);
    throw error;
  }
  return applied;
}

/** Its tools and hooks are gone at once. The promise is for a cleanup that takes time. */
export async function unapplyPluginPackage({ name, [CLEANUPS]: cleanups }: AppliedPluginPackage): Promise<void> {
  const running = cleanups
    .splice(0)
    .reverse()
    .map(async (cleanup) => cleanup());
  for (const outcome of await Promise.allSettled(running))
    if (outcome.status === "rejected")
      printWarning(`The plugin ${name} failed while closing: ${messageOf(outcome.reason)}`);
}
