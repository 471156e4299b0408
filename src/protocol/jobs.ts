import * as z from "zod/mini";
import { describeCall } from "./call-text.ts";
import { flag, maybe, number, type OpenRequest, openRequest, text } from "./shapes.ts";
import { JOB_STATES } from "./vocabulary.ts";

export const job = z.object({
  sessionId: text,
  name: maybe(text),
  /** The start of the first prompt. */
  title: text,
  cwd: text,
  state: z.enum(JOB_STATES),
  updatedAt: text,
  costUsd: maybe(number),
  error: maybe(text),
  branch: maybe(text),
  requests: z.array(openRequest),
  /** With `retrying`: when the next try is. */
  retryAt: maybe(text),
  /** The id of the schedule that started it. */
  schedule: maybe(text),
  /** The machine whose server it belongs to. A foreground run has none. */
  host: maybe(text),
});
/** A conversation seen from outside. */
export type JobView = z.infer<typeof job>;

export const schedule = z.object({
  id: text,
  name: maybe(text),
  cron: text,
  timeZone: text,
  cwd: text,
  prompt: text,
  paused: flag,
  nextRun: maybe(text),
  lastRun: maybe(job),
  /** The job that is in the way of its next run. */
  blockedBy: maybe(text),
  /** Why its last slot gave no run, or why it is paused. */
  problem: maybe(text),
});
export type ScheduleView = z.infer<typeof schedule>;

export const isUnfinished = ({ state }: Pick<JobView, "state">): boolean =>
  state !== "done" && state !== "failed" && state !== "stopped";

/** What is asked, in a few words. */
export const describeRequest = (request: OpenRequest): string =>
  request.type === "permission_request" ? describeCall(request.toolName, request.input) : request.title;
