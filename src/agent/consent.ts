import type { JudgedCall, Verdict } from "../permissions/verdict.ts";
import { messageOf } from "../system/errors.ts";
import type { ApprovalAnswer, ApprovalRequest } from "./approvals.ts";
import type { HookOutcome, ToolUse } from "./hook-events.ts";
import { blocks } from "./hooks.ts";
import type { Session } from "./session.ts";
import type { Preview, ToolContext, ToolDefinition } from "./tool.ts";

export interface Refusal {
  reason: string;
  /** An approval was needed, and nobody gave or refused it. */
  unanswered?: boolean;
}

interface Candidate {
  tool: ToolDefinition;
  use: ToolUse;
  ctx: ToolContext;
  hook: HookOutcome;
}

/** Judges a call on its final input, and asks where the verdict says so. Undefined means that it may run. */
export async function obtainConsent(session: Session, candidate: Candidate): Promise<Refusal | undefined> {
  const { tool, use, ctx, hook } = candidate;
  const { decision, reason } = hook;
  const call: JudgedCall = {
    toolName: tool.name,
    permission: tool.permission,
    input: use.toolInput,
    hook: decision === "allow" || decision === "ask" ? { decision, reason } : undefined,
  };
  const judge = (): Promise<Verdict> =>
    session.permissions.judge(call, { cwd: session.cwd, readable: session.readableDirs });
  const settled = (verdict: Verdict): Refusal | undefined =>
    verdict.verdict === "allow" ? undefined : { reason: verdict.reason };

  const first = await judge();
  if (first.verdict !== "ask") return settled(first);
  const outcome = await session.services.approvals.inTurn(ctx.signal, async () => {
    // An answer to an earlier call, or a change of mode, may have settled this one while it waited.
    const verdict = await judge();
    if (verdict.verdict !== "ask") return { refusal: settled(verdict) };
    const answer = await ask(session, candidate, verdict);
    if (!answer) {
      const remedy = verdict.remedy ? ` It would be allowed by ${verdict.remedy}` : "";
      return {
        refusal: { reason: `approval is needed (${verdict.reason}), and nobody gave it.${remedy}`, unanswered: true },
      };
    }
    if (answer.decision === "deny") return { refusal: { reason: answer.by + (answer.note ? `: ${answer.note}` : "") } };
    if (answer.decision !== "allow") {
      const granted = session.permissions.grant(call, answer.decision === "always" ? "always" : "session");
      await granted.catch((error: unknown) => session.warn(`The rule was not saved: ${messageOf(error)}`));
    }
    return { refusal: undefined };
  });
  return outcome ? outcome.refusal : { reason: "the run was interrupted" };
}

async function ask(
  session: Session,
  { tool, use, ctx, hook }: Candidate,
  verdict: Extract<Verdict, { verdict: "ask" }>,
): Promise<(ApprovalAnswer & { by: string }) | undefined> {
  const own = await tool
    .preview?.(use.toolInput, ctx)
    .catch((error: unknown): Preview => ({ facts: [messageOf(error)] }));
  const request: ApprovalRequest = {
    requestId: crypto.randomUUID(),
    toolName: tool.name,
    input: use.toolInput,
    reason: verdict.cause,
    hookReason: verdict.cause === "hook" ? hook.reason : undefined,
    preview: { ...own, facts: [verdict.reason, ...(own?.facts ?? [])] },
    context: { depth: session.depth, toolCallId: use.toolCallId, parentToolCallId: use.parentToolCallId },
  };
  const hooked = await session.hooks.decide("PermissionAsk", request);
  if (blocks(hooked)) return { decision: "deny", note: hooked.reason, by: "a hook refused it" };
  if (hooked.decision === "allow" && verdict.cause !== "dangerous") return { decision: "allow", by: "a hook" };
  void session.hooks.decide("Notification", {
    notification: { kind: "approval", message: `${tool.name} needs approval` },
  });
  const answer = await session.services.approvals.ask(request, ctx.signal);
  return answer && { ...answer, by: "the user refused it" };
}
