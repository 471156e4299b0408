import type { Session } from "../../agent/session.ts";
import { modelName } from "../../model/messages.ts";

/** In the log from the first time that anything is dropped. It holds what outlives every summary. */
export const CARRIED = "ama.compaction";
/** For each model that has refused a prompt as too long, the window that this showed. */
export const LEARNED_WINDOWS = "ama.context-windows";

/** The model's window: as a refusal has shown it, or else as it is configured. */
export function windowOf(session: Session): number | undefined {
  const { model } = session;
  const learned = (session.lastCustom(LEARNED_WINDOWS) as Record<string, number> | undefined)?.[modelName(model)];
  return learned ?? model.contextWindow;
}
