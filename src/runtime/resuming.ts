// The two ways to go on with a saved session: as a new sitting, or exactly where its process ended.
import type { Session } from "../agent/session.ts";
import { textOf } from "../protocol/content.ts";
import type { AgentEvent } from "../protocol/events.ts";
import { MODES_BY_STRICTNESS, type PermissionMode } from "../protocol/modes.ts";
import { redact } from "../system/text.ts";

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
  if (queue || requests || grants || allowance) session.log.append({ type: "reopened" });
}

/** Puts the mode, the grants and the limits back as the log has them. */
export async function restoreSitting(session: Session): Promise<void> {
  const { permissions, log, services } = session;
  const { grants = [], allowance, requests = [] } = log.state.standing;
  permissions.mode = loggedMode(session) ?? permissions.mode;
  for (const grant of grants) await permissions.grant(grant, "session");
  const [last] = log.branch();
  if (allowance && last) services.budget.restore(allowance, Date.parse(last.time));
  // Any other ended with the call that it came from.
  for (const request of requests)
    if (request.type !== "permission_request" || !log.state.unbegun.has(request.context.toolCallId))
      log.append({ type: "resolved", requestId: request.requestId });
}

/** Keeps the log's list of what the agent is waiting for. No answer is logged, since one may be a key. */
export function logRequests({ log, run, services }: Session, event: AgentEvent): void {
  if (event.type === "permission_request" || (event.type === "question_request" && run)) {
    const hidden = JSON.stringify(event, (_key, value) =>
      typeof value === "string" ? redact(value, services.secrets) : value,
    );
    log.append({ type: "request", request: JSON.parse(hidden) });
  } else if (event.type === "tool_approval_resolved" || event.type === "question_resolved") {
    const { requestId } = event;
    if (log.state.standing.requests?.some((open) => open.requestId === requestId))
      log.append({ type: "resolved", requestId });
  }
}
