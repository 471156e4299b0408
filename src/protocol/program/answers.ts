// What a program answers approvals and questions with, in its own process or across RPC.
import { messageOf } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import { oneLine } from "../../system/text.ts";
import type { ApprovalRequest, Question } from "../shapes.ts";

const DECISIONS = ["allow", "deny", "allow_session"] as const;
export type ApprovalDecision = (typeof DECISIONS)[number];

export interface Approval {
  decision: ApprovalDecision;
  /** For the model, whatever the decision. */
  note?: string;
  /** What runs in place of the call's input. Deny rules and hooks still judge it. */
  input?: Record<string, unknown>;
}

type Answer<T> = T | undefined | Promise<T | undefined>;

export interface Callbacks {
  /** Answers when a call needs approval. Without an answer, the call is denied. */
  onApproval?(request: ApprovalRequest, signal: AbortSignal): Answer<ApprovalDecision | Approval>;
  /** Gives the model `ask_user`. The answer is an option's `value` or any text; without one, the model decides. */
  onQuestion?(question: Question, signal: AbortSignal): Answer<string>;
  /** By default, warnings go to `console.warn`. */
  onWarning?(message: string): void;
}

export const shown = (value: unknown): string =>
  oneLine(typeof value === "bigint" ? `${value}n` : (JSON.stringify(value) ?? String(value)), 200);

/** Throws for anything but an approval or undefined. A misspelt `input` would otherwise allow the call unchanged. */
export function readApproval(answer: unknown): Approval | undefined {
  if (answer === undefined) return undefined;
  const { decision: given, note, input, ...unknown } = isRecord(answer) ? answer : { decision: answer };
  const decision = DECISIONS.find((each) => each === given);
  const fits = (note === undefined || typeof note === "string") && (input === undefined || isRecord(input));
  if (decision && fits && !Object.keys(unknown).length) return { decision, note, input };
  throw new Error(
    `it answered ${shown(answer)}, which is none of ${DECISIONS.join(", ")} or {decision, note?, input?}`,
  );
}

/** What `onQuestion` says. A failure is a warning, and no answer. */
export async function answerOf(
  onQuestion: Callbacks["onQuestion"],
  question: Question,
  signal: AbortSignal,
  warn: (message: string) => void,
): Promise<string | undefined> {
  try {
    const answer: unknown = await onQuestion?.(question, signal);
    if (answer === undefined || typeof answer === "string") return answer;
    throw new Error(`it answered ${shown(answer)}, which is no text`);
  } catch (error) {
    return void warn(`onQuestion failed, so the question went unanswered: ${messageOf(error)}`);
  }
}
