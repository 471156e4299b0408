// Following a job by its log, which works for a foreground run too, and with no server.

import { emptyResult } from "../../protocol/empty-result.ts";
import type { JobView } from "../../protocol/jobs.ts";
import { describeRequest, isUnfinished } from "../../protocol/jobs.ts";
import type { ServerControl } from "../../server/control.ts";
import type { Entry } from "../../session/entries.ts";
import type { JobList } from "../../session/jobs/job-list.ts";
import { SessionLog } from "../../session/log.ts";
import { lastSchema } from "../../session/run-record.ts";
import { EXIT } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import type { Invocation } from "../command.ts";
import { OUTPUT_FORMATS, reportResult } from "../print/report.ts";
import { entryText } from "../transcript-text.ts";
import { shortId } from "./listing.ts";

const LOOK_EVERY_MS = 100;
/** A process may die, or a server come back, without a word in the log. */
const READ_ANYWAY_MS = 1000;
const WAIT_FOR_SERVER_MS = 60_000;

/** The job each time that it may have changed, until it has ended or nothing is going to go on with it. */
async function* statesOf(list: JobList, file: string): AsyncGenerator<JobView> {
  let strandedAt: number | undefined;
  for (;;) {
    const [size, readAt] = [statIfExists(file)?.size, Date.now()];
    const job = list.read(file);
    yield job;
    strandedAt = job.state === "interrupted" ? (strandedAt ?? readAt) : undefined;
    const isAbandoned =
      job.state === "interrupted" && (!job.host || job.error || readAt - (strandedAt ?? readAt) > WAIT_FOR_SERVER_MS);
    if (!isUnfinished(job) || isAbandoned) return;
    do await Bun.sleep(LOOK_EVERY_MS);
    while (statIfExists(file)?.size === size && Date.now() - readAt < READ_ANYWAY_MS);
  }
}

export async function showLog({ args, console }: Invocation, list: JobList, file: string): Promise<void> {
  let shown = 0;
  console.stdout.onClosed = () => process.exit(EXIT.ok);
  for await (const job of statesOf(list, file)) {
    const fresh: Entry[] = [];
    for (const entry of SessionLog.open(file, { readOnly: true }).branch()) {
      if (entry.id <= shown) break;
      fresh.push(entry);
    }
    for (const entry of fresh.reverse()) {
      const text = entry.type === "request" ? `[asks: ${describeRequest(entry.request)}]` : entryText(entry, false);
      if (text) console.print(text);
      shown = entry.id;
    }
    await console.stdout.flush();
    if (!args.has("follow")) return;
    if (job.state === "interrupted" && !job.host) console.note("It was interrupted.");
  }
}

/** Prints and exits as `-p` would have. */
export async function waitForJob(
  invocation: Invocation,
  list: JobList,
  file: string,
  control: ServerControl,
): Promise<number> {
  const { args, console } = invocation;
  const format = args.choice("output-format", OUTPUT_FORMATS) ?? "text";
  let told = "";
  for await (const job of statesOf(list, file)) {
    const [request] = job.requests;
    const stranded = job.state === "interrupted" && job.host && !job.error && !control.isRunning;
    const news = request
      ? `It waits for an answer: ${describeRequest(request)}`
      : stranded
        ? "It waits for the server. Run: ama serve start"
        : "";
    if (news && news !== told) console.note(news);
    told = news;
    const result = isUnfinished(job) ? undefined : list.resultOf(file);
    if (!result) continue;
    for (const warning of result.warnings) console.note(`warning: ${warning}`);
    if (result.stopReason === "aborted") console.note("The job was stopped before it had finished.");
    const wantsJson = lastSchema(SessionLog.open(file, { readOnly: true })) !== undefined;
    return (
      (await reportResult(console, result, format, wantsJson)) ||
      (result.stopReason === "aborted" ? EXIT.sigint : EXIT.ok)
    );
  }
  const job = list.read(file);
  const error = `The job is interrupted. ${job.error ? `${job.error} ` : ""}To go on with it, use: ama jobs resume ${shortId(job)}`;
  return reportResult(
    console,
    { ...emptyResult({ stopReason: "error", error, errorKind: "other" }), sessionId: job.sessionId },
    format,
  );
}
