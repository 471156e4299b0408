import type { ApprovalRequest } from "../../protocol/shapes.ts";
import type { Approver } from "./approvals.ts";

const DECISIONS = ["allow", "deny", "allow_session"] as const;

/** A program's answer to approvals. Anything but a decision or undefined is an error, and so denies. */
export function approverFor(ask: (request: ApprovalRequest, signal: AbortSignal) => unknown): Approver {
  return async (request, signal) => {
    // A copy: the input that is judged must be the input that runs.
    const answer = await ask(structuredClone(request), signal);
    if (answer === undefined) return undefined;
    const decision = DECISIONS.find((each) => each === answer);
    if (!decision) throw new Error(`it answered ${Bun.inspect(answer)}, which is none of ${DECISIONS.join(", ")}`);
    return { decision };
  };
}
