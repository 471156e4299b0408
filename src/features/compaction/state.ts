import * as z from "zod/mini";
import type { PluginSession } from "../../agent/plugin.ts";
import { stateSlot } from "../../agent/stored-state.ts";
import { modelName } from "../../protocol/content.ts";

/** In the log from the first time that anything is dropped. It holds what outlives every summary. */
export const CARRIED = stateSlot("ama.compaction", () => {
  const texts = z.array(z.string());
  return z.partial(z.strictObject({ prompts: texts, omitted: z.number(), changed: texts, read: texts }));
});

/** For each model that has refused a prompt as too long, the window that this showed. */
export const LEARNED_WINDOWS = stateSlot("ama.context-windows", () => z.record(z.string(), z.number()));

/** The model's window: as a refusal has shown it, or else as it is configured. */
export const windowOf = ({ state, model }: PluginSession): number | undefined =>
  state.get(LEARNED_WINDOWS)?.[modelName(model)] ?? model.contextWindow;
