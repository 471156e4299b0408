// What every client says alike, before it lays it out.

import { duration } from "../system/text.ts";
import { modelName } from "./content.ts";
import type { AgentEvent, EventPayloads } from "./events.ts";
import type { ApprovalRequest } from "./shapes.ts";
import type { NotificationLevel } from "./vocabulary.ts";

export const formatCost = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

/** As in `850`, `1.2k`, `128k` and `1M`. */
export function formatTokens(amount: number): string {
  if (amount >= 999_500) return `${Number((amount / 1e6).toFixed(1))}M`;
  return amount < 1000 ? `${Math.round(amount)}` : `${Number((amount / 1000).toFixed(amount < 10_000 ? 1 : 0))}k`;
}

/** Stands in a transcript for what compaction has dropped. */
export const SUMMARISED = "Earlier turns were summarised. /export saves them all.";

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
  return `${modelName(model)}: ${error} Trying again ${delayMs < 50 ? "now" : `in ${duration(delayMs)}`} (${bound}).`;
}

/** A message that ama or a feature wrote for the model is no part of what the user sees. */
export const isShown = ({ text, origin }: { text: string; origin?: string }): boolean =>
  !origin || !text.startsWith("<notice>");

/** What an event has to tell the user, if it is more than a change of state. */
export function noticeFor(event: AgentEvent): { level: NotificationLevel; message: string } | undefined {
  switch (event.type) {
    case "notification":
      return event;
    case "retry":
      return { level: "warn", message: describeRetry(event) };
    case "agent_end":
      if (event.error) return { level: "error", message: event.error };
      return event.stopReason === "aborted" ? { level: "info", message: "Interrupted." } : undefined;
    case "agent_settled":
      return event.warning ? { level: "warn", message: event.warning } : undefined;
    case "session_compact":
      return {
        level: "info",
        message: `Earlier turns were summarised, at ${formatTokens(event.tokensBefore)} tokens.`,
      };
    case "task_update": {
      const { id, label, state } = event.task;
      const how = {
        running: "",
        ok: "has finished",
        failed: "has failed",
        stopped: "was stopped",
        "needs-login": "needs a login",
      }[state];
      return how
        ? { level: state === "ok" || state === "stopped" ? "info" : "warn", message: `${id} ${how}: ${label}` }
        : undefined;
    }
    default:
      return undefined;
  }
}

/** The tool's own question, which is the title unless there is danger to warn of, and the facts to show below it. */
export function approvalWords({ preview, reason }: ApprovalRequest): { question?: string; facts: string[] } {
  const question = reason === "dangerous" ? undefined : preview.question;
  return { question, facts: preview.facts.filter((fact) => fact !== question) };
}
