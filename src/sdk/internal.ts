import type { Plugin } from "../agent/plugin.ts";
import { always, type Feature } from "../features/feature.ts";
import { untilAborted } from "../system/abort.ts";
import { inert } from "../system/text.ts";

const ABORT_GRACE_MS = 2000;

/** The method by which a manager joins a session. It is a symbol, so that it is no part of the public surface. */
export const AS_PLUGIN = Symbol("as plugin");

/** Plugins for every session of a conversation, subagents' included. */
export const asFeatures = (plugins: (Plugin | undefined | false)[]): Feature[] => plugins.map(always);

export const printWarning = (message: string): void => console.warn(`ama: ${inert(message)}`);

/** A program's answer, or undefined when `signal` has been aborted and the answer still does not come. */
export function unlessAbandoned<T>(
  answer: T | Promise<T>,
  signal: AbortSignal | undefined,
): T | Promise<T | undefined> {
  return signal && answer instanceof Promise ? untilAborted(answer, signal, ABORT_GRACE_MS) : answer;
}
