import { describeTasks } from "../../agent/tasks.ts";
import type { Connected, Desk } from "../../interactive/launch.ts";
import { Client } from "../../protocol/client.ts";
import { isUnfinished } from "../../protocol/jobs.ts";
import type { Conversation } from "../../runtime/conversation.ts";
import { haltBetweenCalls } from "../../runtime/suspending.ts";
import { ServerControl } from "../../server/control.ts";
import { readHeader } from "../../session/header.ts";
import { jobFileIfWhole } from "../../session/jobs/job-file.ts";
import { JobList } from "../../session/jobs/job-list.ts";
import { hasWriter } from "../../session/log-file.ts";
import { loadSettings } from "../../settings/settings.ts";
import { statIfExists } from "../../system/files.ts";
import type { Invocation } from "../command.ts";
import { deskFor } from "../front-ends/desk.ts";
import { onlyNews } from "./only-news.ts";

/** Whether a log is a job that its server has, or will have, at work. */
export function isLiveJob({ env }: Invocation, file: string): boolean {
  if (!jobFileIfWhole(file)) return false;
  const control = new ServerControl(env);
  const job = new JobList(control.places.dirs.data).read(file);
  return isUnfinished(job) ? job.state !== "interrupted" || !job.error : control.isRunning && hasWriter(file);
}

export async function attachTo(invocation: Invocation, file: string): Promise<Connected> {
  const control = new ServerControl(invocation.env);
  const { id: sessionId, cwd } = readHeader(file);
  const settings = await loadSettings(statIfExists(cwd) ? cwd : invocation.cwd, invocation.env, {
    trust: false,
  });
  await control.ensure();
  const desk: Desk = { ...deskFor(settings), isAttached: true };
  const onStatus = (status: "lost" | "back"): void => desk.onStatus?.(status);
  const link = control.link({ sessionId, retryMs: Number.POSITIVE_INFINITY, onStatus });
  return { client: new Client(onlyNews(link)), desk };
}

/** Stops a conversation of this process between two calls, and has the server pick it up from its log. */
export async function handOver(
  { env }: Invocation,
  conversation: Conversation,
  giveUp: AbortSignal,
  keeps: boolean,
): Promise<boolean> {
  const { session, settings } = conversation;
  const { file } = session.log;
  if (!file)
    throw new Error(
      settings.overrides.saveSessions === false
        ? "With --no-session there is no log to go on from."
        : "There is nothing to detach yet.",
    );
  // A run that is picked up hears of their loss. With none, nothing would go on.
  const tasks = keeps && !session.run ? conversation.tasks().filter(({ view }) => view.state === "running") : [];
  if (tasks.length)
    throw new Error(
      `Background tasks cannot move to the server: ${describeTasks(tasks)}. Wait for them, or stop them in /tasks.`,
    );
  const control = new ServerControl(env);
  await control.ensure();
  const goOn = await haltBetweenCalls(session, giveUp);
  if (giveUp.aborted && keeps) {
    goOn();
    return false;
  }
  await conversation.suspend();
  const flags = (settings.overrides.flags ?? []).filter((flag) => !/^--(?:model|thinking)=/.test(flag));
  const client = control.connect();
  // Trust that was given for this time only goes with it.
  const trust = conversation.isTrusted() && !flags.includes("--trust") ? ["--trust"] : [];
  await client
    .request("start", { cwd: settings.cwd, resume: file, pickUp: true, flags: [...flags, ...trust] })
    .finally(() => client.close());
  return true;
}
