import type { Session } from "../agent/session.ts";
import { unansweredCalls } from "../model/transcript.ts";
import { lastingRequests } from "../session/jobs/progress.ts";
import { untilAborted } from "../system/abort.ts";

const hasCallAtWork = ({ messages, log }: Session): boolean =>
  unansweredCalls(messages).some(({ id }) => !log.state.unbegun.has(id));

/** Whether all that the session is doing is to wait for answers, in a way that needs no process. */
export function onlyWaits(session: Session): boolean {
  const { requests = [] } = session.log.state.standing;
  return requests.length > 0 && lastingRequests(session.log).length === requests.length && !hasCallAtWork(session);
}

/**
 * Lets the calls that have begun finish, and begins no more. A reply that is on its way is not waited for: it can be
 * asked for again. Gives the function that lets the session go on after all.
 */
export async function haltBetweenCalls(session: Session, giveUp: AbortSignal): Promise<() => void> {
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  const { promise: halted, resolve: halt } = Promise.withResolvers<void>();
  const stopHolding = session.hooks.on(
    "BeforeToolExecute",
    async ({ parentToolCallId }) =>
      void (!parentToolCallId && session.run && (await untilAborted(released, session.run.signal))),
    "suspending",
  );
  // A call that waits for an answer from inside might never finish.
  const look = (): void =>
    void ((!session.run || !hasCallAtWork(session) || session.log.state.standing.requests) && halt());
  const stopListening = session.subscribe(() => void setImmediate(look));
  look();
  await untilAborted(halted, giveUp);
  stopListening();
  return () => {
    stopHolding();
    release();
  };
}
