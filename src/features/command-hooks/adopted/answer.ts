// What the exit code and the output of one of Claude Code's hooks mean there.
import type { HookOutcome } from "../../../agent/hook-events.ts";
import type { CapturedProcess } from "../../../system/processes/process.ts";
import { isRecord } from "../../../system/records.ts";
import { head, oneLine } from "../../../system/text.ts";

const MAX_TEXT_CHARS = 10_000;
const REFUSALS: Readonly<Record<string, "deny" | "block">> = {
  PreToolUse: "deny",
  PermissionRequest: "deny",
  PostToolUse: "block",
  PostToolUseFailure: "block",
  UserPromptSubmit: "block",
  Stop: "block",
  SubagentStop: "block",
  PreCompact: "block",
};
const TAKES_PLAIN_TEXT = ["SessionStart", "UserPromptSubmit"];

export interface Answer {
  outcome: HookOutcome;
  /** Continues "The hook …". */
  problem?: string;
  /** For the user. */
  message?: string;
}

const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const textOf = (value: unknown): string | undefined =>
  (typeof value === "string" && head(value.trim(), MAX_TEXT_CHARS)) || undefined;

function jsonIn(text: string): Record<string, unknown> | undefined {
  try {
    return text.startsWith("{") ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function outcomeOf(event: string, output: Record<string, unknown>): HookOutcome {
  const specific = recordOf(output.hookSpecificOutput);
  const request = recordOf(specific.decision);
  const said = [specific.permissionDecision, request.behavior, output.permissionDecision, output.decision].map((each) =>
    String(each).toLowerCase(),
  );
  const isForThisEvent = specific.hookEventName === event;
  const allows =
    event === "PreToolUse"
      ? (isForThisEvent && specific.permissionDecision === "allow") || output.decision === "approve"
      : event === "PermissionRequest" && isForThisEvent && request.behavior === "allow" && !request.updatedInput;
  const asks = event === "PreToolUse" && (said.includes("ask") || said.includes("defer"));
  const refuses = said.includes("deny") || said.includes("block");
  const stops = output.continue === false;
  return {
    decision: refuses ? REFUSALS[event] : asks ? "ask" : allows ? "allow" : undefined,
    reason:
      textOf(stops ? output.stopReason : undefined) ??
      textOf(specific.permissionDecisionReason ?? request.message ?? output.reason),
    updatedInput: event === "PreToolUse" && isRecord(specific.updatedInput) ? specific.updatedInput : undefined,
    additionalContext: textOf(specific.additionalContext),
    continue: stops ? false : undefined,
  };
}

export function answerOf(event: string, { exitCode, signal, timedOut, stdout, stderr }: CapturedProcess): Answer {
  if (timedOut) return { outcome: {}, problem: "timed out, and so has no say" };
  const text = stdout.trim();
  const output = jsonIn(text);
  // Whatever else it printed, a refusal is safe to honour.
  const buried = output ? undefined : outcomeOf(event, jsonIn(text.slice(text.search(/^\{/m))) ?? {});
  const outcome = output
    ? outcomeOf(event, output)
    : buried?.decision && buried.decision !== "allow"
      ? { decision: buried.decision, reason: buried.reason }
      : {};
  const message = textOf(output?.systemMessage);
  const refusal = REFUSALS[event];
  if (exitCode === 2 && refusal) {
    const reason = (outcome.decision === refusal && outcome.reason) || textOf(stderr) || "a hook blocked it";
    return { outcome: { ...outcome, decision: refusal, reason }, message };
  }
  if (exitCode !== 0 && !output) {
    const ending = exitCode === null ? `was killed by ${signal}` : `exited with ${exitCode}`;
    return { outcome, problem: `${ending}${stderr.trim() && `: ${oneLine(stderr, 300)}`}` };
  }
  if (!output && TAKES_PLAIN_TEXT.includes(event)) return { outcome: { ...outcome, additionalContext: textOf(text) } };
  return { outcome, message };
}
