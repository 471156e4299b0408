import { modelName } from "../model/messages.ts";
import { duration } from "../system/text.ts";
import type { EventPayloads } from "./events.ts";

/** What a run is waiting for, and for how long. */
export function describeRetry({
  model,
  error,
  delayMs,
  waitLeftMs,
  attempt,
  maxAttempts,
}: EventPayloads["retry"]): string {
  const bound =
    waitLeftMs === undefined ? `${attempt} of ${maxAttempts}` : `waiting up to ${duration(waitLeftMs)} more`;
  return `${modelName(model)}: ${error} Trying again in ${duration(delayMs)} (${bound}).`;
}
