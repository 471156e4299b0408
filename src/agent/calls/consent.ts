import type { JudgedCall } from "../../permissions/needs.ts";
import { grantFor } from "../../permissions/permissions.ts";
import type { AskVerdict, Verdict } from "../../permissions/verdict.ts";
import { remedyOf } from "../../permissions/verdict.ts";
import type { ApprovalAnswer, ApprovalRequest, Preview } from "../../protocol/shapes.ts";
import { untilAborted } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import { redactData } from "../../system/text.ts";
import type { CoreSession } from "../core-session.ts";
import type { HookOutcome, ToolUse } from "../hook-events.ts";
import { blocks } from "../hooks.ts";
import { notifyHooks } from "../notification.ts";
import { type Confirm, FutileCall, type ToolContext, type ToolDefinition } from "../tool.ts";

export interface Refusal {
  reason: string;
  /** An approval was needed, and nobody gave or refused it. */
  unanswered?: boolean;
}

export const UNCONFIRMED: Refusal = { reason: "it was not confirmed" };

/** What came with a yes. */
export type Proviso = Pick<ApprovalAnswer, "note" | "input">;

interface Candidate {
  tool: ToolDefinition;
  use: ToolUse;
  ctx: ToolContext;
  hook: HookOutcome;
  /** Whoever was asked has written this input, and is not asked about it again. */
  isApprovers?: boolean;
}

/** Judges a call on its final input, and asks where the verdict says so. Unless it is refused, it may run. */
export async function obtainConsent(
  session: CoreSession,
  candidate: Candidate,
  confirm?: Confirm,
): Promise<Refusal | Proviso | undefined> {
  const { tool, use, ctx, hook } = candidate;
  const { decision, reason } = hook;
  const effects = { ...use.effects, ...(await tool.needs?.(use.toolInput, ctx)) };
  use.effects = effects;
  const call: JudgedCall = {
    toolName: tool.name,
    permission: tool.permission,
    input: use.toolInput,
    effects: confirm ? { ...effects, consent: "given" } : effects,
    hook: decision === "allow" || decision === "ask" ? { decision, reason } : undefined,
  };
  const judge = async (): Promise<Verdict> => {
    const { processes, narrowedBy } = session.services;
    const site = { cwd: session.cwd, readable: session.readableDirs, processes };
    const own = await session.permissions.judge(call, site);
    return own.verdict === "allow" && narrowedBy ? narrowedBy.judge(call, site) : own;
  };
  const settled = (verdict: Verdict): Refusal | undefined =>
    verdict.verdict === "allow" ? undefined : { reason: verdict.reason };

  const first = await judge();
  const onlyReads = (effects.permission ?? tool.permission) === "read" && effects?.consent !== "needed";
  if (confirm && (first.verdict === "ask" || (first.verdict === "allow" && !onlyReads))) {
    const { facts: own = [], translations } = (await tool.preview?.(use.toolInput, ctx)) ?? {};
    const doubts = first.verdict === "ask" ? first.facts : [];
    const facts = [...new Set([effects?.reason ?? `Runs ${tool.name}`, ...own, ...doubts])];
    if (!(await untilAborted(confirm(facts, translations), ctx.signal))) return UNCONFIRMED;
    const last = await judge();
    return last.verdict === "deny" ? settled(last) : undefined;
  }
  if (first.verdict !== "ask") return settled(first);
  if (candidate.isApprovers) return undefined;
  const outcome = await session.services.approvals.inTurn(ctx.signal, async (): Promise<Refusal | Proviso> => {
    // An answer to an earlier call, or a change of mode, may have settled this one while it waited.
    const question = await judge();
    if (question.verdict !== "ask") return settled(question) ?? {};
    const answer = await ask(session, candidate, question);
    if (!answer) {
      const why = `approval is needed (${question.reason}), and nobody gave it. It would be allowed by ${remedyOf(question, session.services.isEmbedded)}`;
      return { reason: why, unanswered: true };
    }
    const { note, input } = answer;
    if (answer.decision === "deny") return { reason: answer.by + (note ? `: ${note}` : "") };
    // Nothing is granted for later, since the call that was asked about has not been allowed.
    if (input !== undefined && !Bun.deepEquals(input, use.toolInput)) return { note, input };
    if (answer.decision !== "allow") {
      const grant = grantFor(call, { ...question, rules: answer.rules ?? question.rules });
      if (answer.decision === "allow_session") session.root.log.append({ type: "grant", grant });
      const granted = session.permissions.grant(grant, answer.decision === "always" ? "always" : "session");
      await granted.catch((error: unknown) =>
        session.warn(`The rule holds for this session only: ${messageOf(error)}`),
      );
    }
    // The mode may have changed while the question was open, or a link may lead somewhere else by now.
    const last = await judge();
    return last.verdict === "deny" ? { reason: last.reason } : { note };
  });
  return outcome ?? { reason: "the run was interrupted" };
}

async function previewOf(session: CoreSession, { tool, use, ctx }: Candidate, question: AskVerdict): Promise<Preview> {
  try {
    const own = await tool.preview?.(use.toolInput, ctx);
    return { ...own, facts: [...question.facts, ...(own?.facts ?? [])] };
  } catch (error) {
    // Nobody is asked about an edit that cannot be made. Elsewhere, the error could tell of a file that may not be read.
    const isFutile = error instanceof FutileCall || question.freeIn === "auto-edit";
    if (isFutile && session.services.attendant.present) throw error;
    return { facts: [...question.facts, messageOf(error)] };
  }
}

async function ask(
  session: CoreSession,
  candidate: Candidate,
  question: AskVerdict,
): Promise<(ApprovalAnswer & { by: string }) | undefined> {
  const { tool, use, ctx, hook } = candidate;
  const preview = await previewOf(session, candidate, question);
  // One that was open when an earlier process ended is the same request, unless it would now do something else.
  const earlier = session.log.state.standing.requests?.find(
    (open) => open.type === "permission_request" && open.context.toolCallId === use.toolCallId,
  );
  const isSame =
    earlier?.type === "permission_request" &&
    Bun.deepEquals([earlier.input, earlier.preview], redactData([use.toolInput, preview], session.services.secrets));
  if (earlier && !isSame) session.log.append({ type: "resolved", requestId: earlier.requestId });
  const request: ApprovalRequest = {
    requestId: isSame ? earlier.requestId : crypto.randomUUID(),
    toolName: tool.name,
    ...(tool.category && { category: tool.category }),
    input: use.toolInput,
    reason: question.cause,
    hookReason: question.cause === "hook" ? hook.reason : undefined,
    preview,
    rules: question.rules.length ? question.rules : undefined,
    ...(question.freeIn === "auto-edit" && tool.category === "edit" && { isPlainEdit: true }),
    context: {
      depth: session.depth,
      toolCallId: use.toolCallId,
      parentToolCallId: use.parentToolCallId,
      taskCallId: session.taskCallId,
    },
  };
  const hooked = await session.hooks.decide("PermissionAsk", request);
  if (blocks(hooked)) return { decision: "deny", note: hooked.reason, by: "a hook refused it" };
  if (hooked.decision === "allow" && question.cause !== "dangerous") return { decision: "allow", by: "a hook" };
  const notified =
    !isSame &&
    notifyHooks(session, "approval", `${tool.name} needs approval`, {
      state: "waiting",
      requests: [{ type: "permission_request", ...request }],
    });
  const answer = await session.services.approvals.ask(request, ctx.signal).catch(messageOf);
  if (typeof answer === "string") {
    session.warn(`The approval handler failed, so ${tool.name} was denied: ${answer}`);
    return { decision: "deny", note: answer, by: "the approval handler failed" };
  }
  // With nobody there, the run may end before the hook has.
  if (!answer) await notified;
  // The answer may have been days in coming.
  if (
    answer &&
    answer.decision !== "deny" &&
    !Bun.deepEquals(preview.diff, (await previewOf(session, candidate, question)).diff)
  )
    return ask(session, candidate, question);
  return answer && { ...answer, by: "the user refused it" };
}
