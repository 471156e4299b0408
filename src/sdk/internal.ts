import type { Plugin } from "../agent/plugin.ts";
import type { Feature } from "../runtime/features.ts";
import { inert } from "../system/text.ts";

/** The method by which a manager joins a session. It is a symbol, so that it is no part of the public surface. */
export const AS_PLUGIN = Symbol("as plugin");

/** Plugins for every session of a runtime, subagents' included. */
export const asFeatures = (plugins: (Plugin | undefined | false)[]): Feature[] =>
  plugins.map((plugin) => ({ shared: () => plugin }));

export const printWarning = (message: string): void => console.warn(`ama: ${inert(message)}`);
