import { isRecord } from "../system/records.ts";
import { oneLine } from "../system/text.ts";
import type { JobView } from "./jobs.ts";
import type { OpenRequest } from "./shapes.ts";

const MAX_CHARS = 200;

/** A notice leaves the machine, so of a request it has only this. */
function brief(request: OpenRequest): { requestId: string; type: string; toolName?: string; subject?: string } {
  const { requestId, type } = request;
  if (request.type === "question_request") return { requestId, type, subject: oneLine(request.title, MAX_CHARS) };
  const { command, path } = isRecord(request.input) ? request.input : {};
  const subject = [command, path].find((each) => typeof each === "string");
  return { requestId, type, toolName: request.toolName, subject: subject && oneLine(subject, MAX_CHARS) };
}

export type Notice = Omit<JobView, "requests"> & { requests: ReturnType<typeof brief>[] };

export const noticeOf = (job: JobView): Notice => ({
  ...job,
  error: job.error && oneLine(job.error, MAX_CHARS * 2),
  requests: job.requests.map(brief),
});
