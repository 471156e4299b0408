import type { Plugin } from "../agent/plugin.ts";
import { always, type Feature } from "../features/feature.ts";

/** The method by which a manager joins a session. It is a symbol, so that it is no part of the public surface. */
export const AS_PLUGIN = Symbol("as plugin");

/** Plugins for every session of a conversation, subagents' included. */
export const asFeatures = (plugins: (Plugin | undefined | false)[]): Feature[] => plugins.map(always);
