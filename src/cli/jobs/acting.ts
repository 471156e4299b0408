import type { Client } from "../../protocol/client.ts";
import { describeRequest, isUnfinished, type JobView } from "../../protocol/jobs.ts";
import type { ServerControl } from "../../server/control.ts";
import { KeptEnvironments } from "../../server/environments.ts";
import { removeJobFiles } from "../../server/removal.ts";
import { stopUnloaded } from "../../server/stopping.ts";
import type { JobList } from "../../session/jobs/job-list.ts";
import { hasWriter } from "../../session/log-file.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { shortId } from "./listing.ts";

export interface Target {
  job: JobView;
  file: string;
  list: JobList;
  control: ServerControl;
}

async function inServer<T>({ job, control }: Target, work: (client: Client) => Promise<T>): Promise<T> {
  control.refuseInsideJob();
  await control.ensure();
  const client = control.connect({ sessionId: job.sessionId });
  return work(client).finally(() => client.close());
}

export async function sendToJob(target: Target, message: string): Promise<string> {
  if (!message.trim()) throw usageError("Give the text to send, as in: ama jobs send ID 'Also update the docs'");
  const { status, text } = await inServer(target, (client) => client.request("prompt", { message, queue: "steer" }));
  return text ?? (status === "queued" ? "Sent. The job reads it before its next turn." : "Sent.");
}

export async function answerJob(
  { args }: Invocation,
  target: Target,
  decision: "allow" | "deny",
  note: string,
): Promise<string> {
  const { job } = target;
  const wanted = args.text("request");
  const request = job.requests.find(
    ({ requestId }) => wanted === undefined || (wanted !== "" && requestId.startsWith(wanted)),
  );
  if (!request)
    throw new Error(
      wanted === undefined
        ? `The job is ${job.state}, and asks nothing.`
        : `The request ${wanted} is not open any more. See: ama jobs`,
    );
  const { requestId } = request;
  if (request.type === "question_request" && decision === "allow")
    throw new Error(`That is a question, and no approval: ${request.title}\nAnswer it in: ama attach ${shortId(job)}`);
  await inServer(target, async (client) => {
    if (request.type === "question_request") return client.request("question_response", { requestId });
    return client
      .request("permission_response", { requestId, decision, note: note || undefined })
      .catch(async (error: unknown) => {
        const [instead] = (await client.request("get_requests").catch(() => ({ requests: [] }))).requests;
        throw instead
          ? new Error(
              `That request is over, or no longer shows what would happen. The job now asks: ${describeRequest(instead)}\nSee: ama jobs`,
            )
          : error;
      });
  });
  return `${decision === "allow" ? "Approved" : "Denied"}: ${describeRequest(request)}`;
}

export async function resumeJob(target: Target): Promise<string> {
  const { sessionId } = target.job;
  await inServer(target, (client) => client.request("resume_job", { sessionId }));
  const [request] = target.list.read(target.file).requests;
  return `The job ${shortId(target.job)} ${request ? `waits for an answer: ${describeRequest(request)}` : "goes on."}`;
}

/** With no server, the log is ended here: starting one would have the job go on first. */
export async function stopJob({ env, console }: Invocation, target: Target): Promise<string> {
  const { job, file, list, control } = target;
  control.refuseInsideJob();
  if (!job.host && hasWriter(file)) throw new Error("That session is open in a terminal or a program. Stop it there.");
  if (control.isRunning) await inServer(target, (client) => client.request("stop_job", { sessionId: job.sessionId }));
  else if (isUnfinished(job))
    await stopUnloaded(file, { list, env, environments: new KeptEnvironments(control.places.environments) });
  if (!isUnfinished(job)) return `The job was ${job.state} already.`;
  for (const warning of list.resultOf(file)?.warnings ?? []) console.note(`warning: ${warning}`);
  return `Stopped ${shortId(job)}.`;
}

export async function removeJob(invocation: Invocation, target: Target): Promise<string> {
  const { env } = invocation;
  const { job, file, list } = target;
  if (isUnfinished(job) && job.state !== "interrupted")
    throw new Error(`The job is ${job.state}. Stop it first: ama jobs stop ${shortId(job)}`);
  await stopJob(invocation, target);
  if (hasWriter(file)) throw new Error("A terminal or a program is attached to the job. Close that first.");
  const kept = await removeJobFiles(list.store, file, env);
  return [`Removed ${shortId(job)}.`, ...kept].join("\n");
}
