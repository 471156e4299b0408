import { hostname } from "node:os";
import { type Job, UnrecoverableError, WaitingError, Worker } from "bullmq";
import { labelOf } from "../agent/agent-call.ts";
import { pause, untilAborted, within } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import { check } from "../system/formats/schema.ts";
import { ProcessRunner } from "../system/processes/process.ts";
import { redact } from "../system/text.ts";
import { AMA_VERSION } from "../system/version.ts";
import { attempt, type Workplace } from "./attempt.ts";
import { Copies } from "./copies.ts";
import { Lease } from "./lease.ts";
import { type CallJob, type CallResult, jobSchema } from "./messages.ts";
import { enrol, leave } from "./roster.ts";
import { fetchBundle, RunRecord } from "./run-record.ts";
import { PREFIX, QUEUE_NAME, type QueueServer } from "./server.ts";

/** A call that outlives this many workers is probably what kills them. */
const MAX_LOST_ATTEMPTS = 5;
const HAND_BACK_MS = 5000;

export interface WorkerOptions extends Workplace {
  server: QueueServer;
  concurrency: number;
  /** How long it may be silent before its calls go to others. */
  lockMs: number;
  /** Once `stop` is aborted, how long its calls have to finish before they are handed back. */
  graceMs: number;
  stop: AbortSignal;
  log(line: string): void;
}

/** Takes calls from the queue until it is told to stop. */
export async function work(options: WorkerOptions): Promise<void> {
  const { server, concurrency, lockMs, graceMs, stop, settings } = options;
  const name = `${hostname()}:${process.pid}`;
  const hidden = (text: string): string => redact(text, settings.credentials.secrets);
  const log = (line: string): void => options.log(hidden(line));
  const processes = new ProcessRunner();
  const copies = new Copies(processes, settings.credentials.commandEnv());
  const leases = new Set<Lease>();
  server.onStatus = (problem) =>
    log(problem ? `The queue cannot be reached (${problem}). Waiting for it.` : "The queue is back.");

  async function run(data: CallJob, id: string, lease: Lease): Promise<CallResult> {
    const warn = (message: string): void => lease.tell({ type: "warning", id, message: hidden(message) });
    const copy = await copies.open(data.snapshot, () =>
      server.persistently(() => fetchBundle(server, data.snapshot.commit), lease.signal),
    );
    return attempt(options, data, copy, lease, warn).finally(copy.dispose);
  }

  async function take(job: Job, token = ""): Promise<CallResult> {
    const [id = "", data] = [job.id, check(jobSchema, job.data)];
    if (!data.ok) throw new UnrecoverableError(`The job is malformed: ${data.problems.join(" ")}`);
    const lease = new Lease(server, new RunRecord(server, data.value.runId), { id, token }, lockMs);
    const label = labelOf(data.value.call);
    leases.add(lease);
    if (stop.aborted) lease.stop("leaving");
    lease.tell({ type: "began", id });
    log(`Began: ${label}`);
    const [outcome] = await Promise.allSettled([run(data.value, id, lease)]);
    const isFinished = outcome.status === "fulfilled" && outcome.value.outcome.diagnostics.stopReason === "completed";
    const why = lease.stoppedFor;
    lease.stop("cancelled");
    // What it spent has to be there before its result is.
    await within(why ? HAND_BACK_MS / 2 : lockMs, lease.told);
    leases.delete(lease);
    if (why === "lost" || why === "leaving") {
      log(why === "lost" ? `Stopped, since its lock was lost: ${label}` : `Handed back: ${label}`);
      // Without the lock this fails, and the job moves by itself.
      await job.moveToWait(token).catch(() => {});
      throw new WaitingError();
    }
    if (outcome.status === "rejected")
      throw new UnrecoverableError(hidden(`On the worker ${name}: ${messageOf(outcome.reason)}`));
    log(`${isFinished ? "Finished" : `Ended (${outcome.value.outcome.diagnostics.stopReason})`}: ${label}`);
    return outcome.value;
  }

  function announce(job: Job | undefined): void {
    const runId = jobSchema.shape.runId.safeParse(job?.data?.runId).data;
    // The coordinator also looks for itself.
    if (runId && job?.id) new RunRecord(server, runId).tell({ type: "ended", id: job.id }).catch(() => {});
  }

  const connection = server.forBullMq();
  const timing = { lockDuration: lockMs, stalledInterval: lockMs / 2, runRetryDelay: Math.min(lockMs, 1000) };
  const worker = new Worker(QUEUE_NAME, take, {
    connection,
    prefix: PREFIX,
    concurrency,
    maxStalledCount: MAX_LOST_ATTEMPTS,
    ...timing,
  });
  worker.on("error", () => {});
  worker.on("completed", announce);
  worker.on("failed", (job, error) => {
    log(`Failed: ${job?.id}: ${error.message}`);
    announce(job);
  });

  const entry = { id: `${name}:${crypto.randomUUID().slice(0, 8)}`, version: AMA_VERSION, concurrency };
  for (let isFirst = true; !stop.aborted; isFirst = false) {
    await untilAborted(
      server.persistently(() => enrol(server, entry, lockMs), stop).catch(() => {}),
      stop,
    );
    if (isFirst) log(`Ready for calls from ${server.address.shown}, ${concurrency} at a time.`);
    await pause(lockMs / 3, stop);
  }

  const closed = worker.close().then(() => true);
  await leave(server, entry).catch(() => {});
  if (leases.size) log(`Stopping. The calls at work have ${graceMs / 1000} s to finish.`);
  if (!(await within(leases.size ? graceMs : 0, closed))) {
    for (const lease of leases) lease.stop("leaving");
    await within(HAND_BACK_MS, closed);
  }
  await options.engine.dispose();
  await processes.dispose();
  copies.dispose();
  server.close();
}
