import * as z from "zod/mini";
import type { PluginApi } from "../../agent/plugin.ts";
import { stateSlot } from "../../agent/stored-state.ts";
import type { Limits } from "../../protocol/shapes.ts";
import type { ConversationContext } from "../feature.ts";

const CHANGED = stateSlot("ama.limits", () => {
  const limits = z.record(z.string(), z.number());
  return z.object({ from: limits, to: limits });
});

const NONE: Limits = { maxTurns: undefined, maxCostUsd: undefined, maxTotalTokens: undefined, maxTimeMs: undefined };

const thoseSet = (limits: Limits = {}): Record<string, number> =>
  Object.fromEntries(Object.entries(limits).filter(([, amount]) => amount !== undefined));

export function changeLimits({ session, settings }: ConversationContext, limits: Limits): void {
  const { budget } = session.services;
  budget.setLimits(limits);
  session.state.set(CHANGED, { from: thoseSet(settings.overrides.limits), to: thoseSet(budget.limits) });
}

/** A job is loaded anew from its flags, whose limits give way to those that the user has put in their place. */
export function keepChangedLimits(api: PluginApi, { settings }: ConversationContext): void {
  const apply = (): void => {
    const changed = api.session.state.get(CHANGED);
    if (changed && Bun.deepEquals(changed.from, thoseSet(settings.overrides.limits)))
      api.session.services.budget.setLimits({ ...NONE, ...changed.to });
  };
  apply();
  // A run that is picked up has been given the limits that it began with.
  api.on("agent_start", apply);
}
