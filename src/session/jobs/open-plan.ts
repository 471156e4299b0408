import type { OpenRequest } from "../../protocol/shapes.ts";
import { isRecord } from "../../system/records.ts";
import type { SessionLog } from "../log.ts";

type OpenQuestion = Extract<OpenRequest, { type: "question_request" }>;

/** The `customType` of the question about a job's plan, which is `null` once that is over. */
export const OPEN_PLAN = "ama.plan";

export function openPlanOf({ state }: Pick<SessionLog, "state">): OpenQuestion | undefined {
  const stored = state.custom[OPEN_PLAN];
  const isWhole = isRecord(stored) && typeof stored.requestId === "string" && Array.isArray(stored.options);
  return isWhole && state.standing.mode === "plan"
    ? ({ ...stored, type: "question_request" } as OpenQuestion)
    : undefined;
}
