// The two ways to go on with a saved session: as a new sitting, or exactly where its process ended.

import type { Session } from "../agent/session.ts";
import { textOf } from "../protocol/content.ts";
import type { AgentEvent } from "../protocol/events.ts";
import { MODES_BY_STRICTNESS, type PermissionMode } from "../protocol/modes.ts";
import { hasWorkLeft, lastingRequests } from "../session/jobs/progress.ts";
import { redactData } from "../system/text.ts";

const loggedMode = ({ log }: Session): PermissionMode | undefined =>
  MODES_BY_STRICTNESS.find((mode) => mode === log.state.standing.mode);

/** With no flag to decide, a session goes on in the stricter of its own mode and the one that a new session would get. */
export function settleMode(session: Session): void {
  const [own, otherwise] = [loggedMode(session), session.permissions.mode];
  if (!own || own === otherwise) return;
  const ownIsStricter = MODES_BY_STRICTNESS.indexOf(own) < MODES_BY_STRICTNESS.indexOf(otherwise);
  const [mode, dropped] = ownIsStricter ? [own, otherwise] : [otherwise, own];
  const what = ownIsStricter ? `goes on in it, and not in ${otherwise}` : `goes on in ${otherwise}`;
  session.permissions.mode = mode;
  session.warn(`This session was in ${own} mode, and ${what}. For ${dropped}, pass --permission-mode ${dropped}.`);
}

/** Leaves the last sitting's queue, requests, grants and limits behind. What was never sent is told, if that is wanted. */
export function beginSitting(session: Session, tellsUnsent: boolean): void {
  const { queue, requests, grants, allowance } = session.log.state.standing;
  for (const { message } of (tellsUnsent && queue) || [])
    session.warn(`This was waiting when the session ended, and has not been sent: ${textOf(message.content)}`);
  if (queue || requests || grants || allowance || hasWorkLeft(session.log)) session.log.append({ type: "reopened" });
}

/** Puts the mode, the grants and the limits back as the log has them. */
export async function restoreSitting(session: Session): Promise<void> {
  const { permissions, log, services } = session;
  const { grants = [], allowance, requests = [] } = log.state.standing;
  permissions.mode = loggedMode(session) ?? permissions.mode;
  for (const grant of grants) await permissions.grant(grant, "session");
  const [last] = log.branch();
  if (allowance && last && hasWorkLeft(log)) services.budget.restore(allowance, Date.parse(last.time));
  // Any other ended with the call that it came from.
  const lasting = lastingRequests(log);
  for (const request of requests)
    if (!lasting.includes(request)) log.append({ type: "resolved", requestId: request.requestId });
}

/** Keeps the log's list of what the agent is waiting for. No answer is logged, since one may be a key. */
export function logRequests({ log, run, services }: Session, event: AgentEvent): void {
  if (event.type === "permission_request" || (event.type === "question_request" && run)) {
    const request = redactData(event, services.secrets);
    if (!log.state.standing.requests?.some((open) => Bun.deepEquals(open, request)))
      log.append({ type: "request", request });
  } else if (event.type === "tool_execution_end") {
    // What was asked before a restart may need no asking any more.
    for (const open of log.state.standing.requests ?? []) {
      const toolCallId = open.type === "permission_request" ? open.context.toolCallId : open.toolCallId;
      if (toolCallId === event.toolCallId) log.append({ type: "resolved", requestId: open.requestId });
    }
  } else if (event.type === "tool_approval_resolved" || event.type === "question_resolved") {
    const { requestId } = event;
    if (log.state.standing.requests?.some((open) => open.requestId === requestId))
      log.append({ type: "resolved", requestId });
  }
}
