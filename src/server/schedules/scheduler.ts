import pLimit from "p-limit";
import { CodedError, STOPPING } from "../../protocol/errors.ts";
import type { JobView } from "../../protocol/jobs.ts";
import { isUnfinished } from "../../protocol/jobs.ts";
import { noticeOf } from "../../protocol/notice.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { idOfLog } from "../../session/jobs/job-index.ts";
import { messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { oneLine } from "../../system/text.ts";
import type { Jobs } from "../jobs.ts";
import type { Notices } from "../notices.ts";
import type { Surroundings } from "../surroundings.ts";
import { environmentIdOf, type Schedule, ScheduleStore, slotAfter } from "./schedule-store.ts";

/** A timer stands still while the machine sleeps, so the clock is looked at this often. */
const MAX_SLEEP_MS = 60_000;
const FAILURES_BEFORE_PAUSE = 5;
const RUNS_KEPT = 100;

/** Starts the schedules' runs: one at a time for each, and one for all the slots that were missed. */
export class Scheduler {
  readonly #store: ScheduleStore;
  readonly #jobs: Jobs;
  readonly #around: Surroundings;
  readonly #notices: Notices;
  readonly #inTurn = pLimit(1);
  #timer: Timer | undefined;
  #isClosed = false;

  constructor(jobs: Jobs, around: Surroundings, notices: Notices) {
    this.#store = new ScheduleStore(around.places.schedules);
    this.#jobs = jobs;
    this.#around = around;
    this.#notices = notices;
  }

  /** Starts what is due, and sets the timer for what is next. */
  look(): Promise<void> {
    return this.#inTurn(async () => {
      const { report } = this.#around;
      clearTimeout(this.#timer);
      const waits: number[] = [];
      for (const found of this.#isClosed ? [] : this.#store.list(report)) {
        try {
          const schedule = await this.#runIfDue(found);
          const next = schedule && !schedule.paused && slotAfter(schedule, new Date(schedule.claimedUntil));
          if (next) waits.push(next.getTime() - Date.now());
        } catch (error) {
          report(`The schedule ${found.id}: ${messageOf(error)}`);
          waits.push(MAX_SLEEP_MS);
        }
      }
      if (waits.length && !this.#isClosed)
        this.#timer = setTimeout(() => void this.look(), Math.max(1, Math.min(MAX_SLEEP_MS, ...waits)));
    });
  }

  /** Gives the new job's id. */
  runNow(reference: string, key: string = crypto.randomUUID()): Promise<string> {
    return this.#inTurn(async () => {
      const schedule = this.#store.get(this.#store.find(reference));
      if (!schedule) throw new Error(`There is no schedule "${reference}".`);
      const blocker = this.#blockerOf(schedule);
      if (blocker) throw new CodedError("busy", `Its last run, ${blocker.sessionId}, is still ${blocker.state}.`);
      return this.#start(schedule, key);
    });
  }

  /** Counts a run that has ended. */
  async hear(job: JobView): Promise<void> {
    if (!job.schedule || (job.state !== "done" && job.state !== "failed")) return;
    const { schedule: id } = job;
    await this.#inTurn(() =>
      this.#count(id, job.state === "failed" ? (job.error ?? "It failed.") : undefined, job.sessionId),
    );
    await this.look();
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.look();
  }

  async #runIfDue(found: Schedule): Promise<Schedule | undefined> {
    const now = new Date();
    const slot = !found.paused && slotAfter(found, new Date(found.claimedUntil));
    const isDue = slot && slot <= now;
    if (!isDue && !found.starting) return found;
    const blocker = found.starting ? undefined : this.#blockerOf(found);
    const starting = found.starting ?? (blocker ? undefined : `${found.id} ${now.toISOString()}`);
    const problem =
      blocker && `Skipped: its last run, ${blocker.sessionId.slice(0, SHORT_ID_LENGTH)}, is still ${blocker.state}.`;
    const claimed = await this.#store.update(found.id, () => ({
      claimedUntil: now.toISOString(),
      starting,
      problem,
      blockedBy: blocker?.sessionId,
    }));
    // One that is merely slow needs nobody.
    if (blocker && (blocker.state === "waiting" || blocker.state === "interrupted") && found.problem !== problem)
      this.#notices.send({
        ...noticeOf(blocker),
        error: `Its schedule ${found.id} skips its runs until this one has ended.`,
      });
    if (!claimed || !starting) return claimed;
    try {
      await this.#start(claimed, starting);
    } catch (error) {
      if (messageOf(error) === STOPPING) return claimed;
      await this.#store.update(found.id, () => ({ starting: undefined, problem: messageOf(error) }));
      this.#tell(claimed, `A run of the schedule ${found.id} could not start: ${messageOf(error)}`);
      await this.#count(found.id, messageOf(error));
    }
    return this.#store.get(found.id);
  }

  #blockerOf({ runs }: Schedule): JobView | undefined {
    const last = runs.at(-1);
    const job = last && statIfExists(last)?.size ? this.#around.list.read(last) : undefined;
    return job && isUnfinished(job) ? job : undefined;
  }

  async #start(schedule: Schedule, key: string): Promise<string> {
    const { id, cwd, message, flags, name } = schedule;
    const { environments, report } = this.#around;
    const env = environments.get(environmentIdOf(schedule));
    if (!env) throw new Error("The environment that the schedule was added with is gone. Remove it, and add it again.");
    // Each run needs a name of its own, since a branch is called after it.
    const named =
      name && `${name}-${new Date().toLocaleString("sv", { timeZone: schedule.timeZone }).replace(/\D/g, "")}`;
    const { sessionId, sessionFile } = await this.#jobs.start({ cwd, message, flags, name: named }, env, key, id);
    const runs = [...new Set([...schedule.runs, ...(sessionFile ? [sessionFile] : [])])];
    await this.#store.update(id, () => ({
      starting: undefined,
      problem: undefined,
      blockedBy: undefined,
      runs: runs.slice(-RUNS_KEPT),
    }));
    for (const old of runs.slice(0, -RUNS_KEPT))
      await this.#forget(old, env).catch((error: unknown) => report(messageOf(error)));
    return sessionId;
  }

  async #forget(file: string, env: Env): Promise<void> {
    const { list, report } = this.#around;
    if (!statIfExists(file) || isUnfinished(list.read(file))) return;
    const { removeJobFiles } = await import("../removal.ts");
    for (const kept of await removeJobFiles(list.store, file, env)) report(kept);
  }

  async #count(id: string, error: string | undefined, sessionId?: string): Promise<void> {
    let isPausedNow = false;
    const after = await this.#store.update(id, ({ failures, paused, counted }) => {
      if (!error)
        return {
          failures: 0,
          ...(paused === "after failures" && { paused: undefined, claimedUntil: new Date().toISOString() }),
        };
      if (sessionId && sessionId === counted) return {};
      isPausedNow = !paused && failures + 1 >= FAILURES_BEFORE_PAUSE;
      return { failures: failures + 1, counted: sessionId, paused: isPausedNow ? "after failures" : paused };
    });
    if (after && isPausedNow)
      this.#tell(
        after,
        `The schedule ${id} is paused, after ${FAILURES_BEFORE_PAUSE} failed runs in a row. The last: ${error}`,
      );
  }

  #tell({ id, name, message, cwd, runs }: Schedule, error: string): void {
    const job = {
      sessionId: idOfLog(runs.at(-1) ?? ""),
      name,
      title: oneLine(message, 120),
      cwd,
      schedule: id,
      error,
      requests: [],
    };
    this.#notices.send(noticeOf({ ...job, state: "failed", updatedAt: new Date().toISOString() }));
  }
}
