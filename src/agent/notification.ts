import type { JobView } from "../protocol/jobs.ts";
import { noticeOf } from "../protocol/notice.ts";
import { factsOf } from "../session/jobs/facts.ts";
import { redactData } from "../system/text.ts";
import type { CoreSession } from "./core-session.ts";
import type { NotificationKind } from "./hook-events.ts";

/** Gives the Notification hooks what a server's notice would say of the job. */
export async function notifyHooks(
  { hooks, root, services }: CoreSession,
  kind: NotificationKind,
  message: string,
  now: Pick<JobView, "state" | "error"> & Partial<Pick<JobView, "requests">>,
): Promise<void> {
  if (!hooks.has("Notification")) return;
  const job = { ...factsOf(root.log), updatedAt: new Date().toISOString(), requests: [], ...now };
  await hooks.decide("Notification", {
    notification: { kind, message, job: noticeOf(redactData(job, services.secrets)) },
  });
}
