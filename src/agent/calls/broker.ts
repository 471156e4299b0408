import { readApproval } from "../../protocol/program/answers.ts";
import type { ApprovalRequest } from "../../protocol/shapes.ts";
import type { Approver } from "./approvals.ts";

/** A program's answer to approvals. Anything but a decision or undefined is an error, and so denies. */
export function approverFor(ask: (request: ApprovalRequest, signal: AbortSignal) => unknown): Approver {
  // A copy: the input that is judged must be the input that runs.
  return async (request, signal) => readApproval(await ask(structuredClone(request), signal));
}
