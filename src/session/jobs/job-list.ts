import { join } from "node:path";
import { totalTokens } from "../../model/usage.ts";
import { modelName, textOf } from "../../protocol/content.ts";
import { isUnfinished, type JobView } from "../../protocol/jobs.ts";
import type { Result } from "../../protocol/shapes.ts";
import { messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { SessionLog } from "../log.ts";
import { hasWriter } from "../log-file.ts";
import { SessionStore, sessionFolder } from "../store.ts";
import { endOf, factsOf } from "./facts.ts";
import { jobFileIfWhole } from "./job-file.ts";
import { idOfLog, JobIndex } from "./job-index.ts";
import { openPlanOf } from "./open-plan.ts";
import { hasWorkLeft, lastEnd, lastingRequests } from "./progress.ts";

const LATEST_LISTED = 50;
const MAX_REMEMBERED = 2000;
const ORDER: JobView["state"][] = ["waiting", "interrupted", "retrying", "running"];
/** Conversations as seen from outside, by their files alone. */
export class JobList {
  readonly index: JobIndex;
  readonly store: SessionStore;
  /** Gives a log that this process has open, which then need not be read. */
  openLog: (file: string) => SessionLog | undefined = () => undefined;
  readonly #onUnreadable: (message: string) => void;
  readonly #remembered = new Map<string, { stamp: string; job: JobView }>();

  constructor(dataDir: string, onUnreadable: (message: string) => void = () => {}) {
    this.index = new JobIndex(dataDir);
    this.store = new SessionStore(join(dataDir, "sessions"), { noun: "job", listCommand: "ama jobs --all" });
    this.#onUnreadable = onUnreadable;
  }

  fileOf(reference: string, cwd: string): string {
    return (/^[\w-]+$/.test(reference) && this.index.openRun(reference)?.file) || this.store.find(reference, cwd);
  }

  read(file: string): JobView {
    return this.#look(file).job;
  }

  /** What `-p` would have printed. Undefined while the job is unfinished. */
  resultOf(file: string): (Result & { unanswered?: boolean }) | undefined {
    const { job, log } = this.#look(file);
    if (isUnfinished(job)) return undefined;
    const {
      stopReason,
      error,
      errorKind,
      unanswered,
      warnings = [],
      durationMs,
      outcome,
    } = lastEnd(log) ?? { stopReason: "completed", durationMs: 0 };
    const { costUsd, ...usage } = log.state.spent;
    const last = log.state.messages.findLast(({ role }) => role === "assistant");
    const fromMessages = {
      model: log.state.model ? modelName(log.state.model) : "",
      text: textOf(last?.content ?? ""),
      turnCount: 0,
      toolCallCount: 0,
      deniedTools: [],
      usage: { ...usage, totalTokens: totalTokens(usage) },
      costUsd,
      branch: job.branch,
    };
    const ending = { stopReason, error, errorKind } as Pick<Result, "stopReason" | "error" | "errorKind">;
    return { sessionId: job.sessionId, ...(outcome ?? fromMessages), ...ending, warnings, durationMs, unanswered };
  }

  /** The files of the jobs that may be unfinished. */
  openFiles(): string[] {
    if (!this.index.isWhole) this.#rebuild();
    const ids = this.index.openIds();
    const runs = ids.map((id) => this.index.openRun(id)?.file);
    // A power cut may leave an entry empty.
    const known = runs.includes(undefined)
      ? new Map(this.store.files().map((file) => [idOfLog(file), file]))
      : undefined;
    return ids.flatMap((id, at) => runs[at] ?? known?.get(id) ?? []);
  }

  /** Those that need someone first, and then the latest. Of a schedule's finished runs, only the last is among them. */
  list(all = false): JobView[] {
    const files = new Set(all ? [...this.openFiles(), ...this.store.files()] : this.openFiles());
    const jobs = [...files].flatMap((file) => {
      const job = this.readable(file);
      const isStale = job ? !isUnfinished(job) : !statIfExists(file);
      if (isStale && this.index.openRun(idOfLog(file)) && !hasWriter(file)) this.index.end(file);
      return job ?? [];
    });
    const schedules = new Set<string>();
    let latest = 0;
    for (const file of all ? [] : this.index.recent()) {
      const schedule = jobFileIfWhole(file)?.schedule;
      const job = files.has(file) || (schedule && schedules.has(schedule)) ? undefined : this.readable(file);
      if (!job) continue;
      if (schedule) schedules.add(schedule);
      jobs.push(job);
      if (++latest === LATEST_LISTED) break;
    }
    const rank = ({ state, requests }: JobView): number =>
      requests.length ? 0 : ORDER.includes(state) ? ORDER.indexOf(state) : ORDER.length;
    return jobs.sort((a, b) => rank(a) - rank(b) || b.updatedAt.localeCompare(a.updatedAt));
  }

  /** Undefined for a log that is gone or damaged. One that has not changed is not read again. */
  readable(file: string): JobView | undefined {
    try {
      const stats = statIfExists(file);
      if (!stats?.size) return undefined;
      const run = this.index.openRun(idOfLog(file));
      const folder = statIfExists(sessionFolder(file));
      const stamp = [stats.size, stats.mtimeMs, folder?.mtimeMs, run && hasWriter(file), run?.retry?.at].join();
      const known = this.#remembered.get(file);
      if (known?.stamp === stamp) return known.job;
      const job = this.read(file);
      if (this.#remembered.size >= MAX_REMEMBERED) this.#remembered.clear();
      this.#remembered.set(file, { stamp, job });
      return job;
    } catch (error) {
      return void this.#onUnreadable(messageOf(error));
    }
  }

  #rebuild(): void {
    const found = this.store.files().flatMap((file) => {
      const job = this.readable(file);
      return job ? [{ file, job }] : [];
    });
    found.sort((a, b) => b.job.updatedAt.localeCompare(a.job.updatedAt));
    const filesThat = (unfinished: boolean): string[] =>
      found.flatMap(({ file, job }) => (isUnfinished(job) === unfinished ? file : []));
    if (found.length) this.index.rebuild(filesThat(true), filesThat(false));
  }

  #look(file: string): { job: JobView; log: SessionLog } {
    // Asked before and after, so that a run which ends or begins while its log is read is not taken for a dead one.
    const wasLive = hasWriter(file);
    const log = this.openLog(file) ?? SessionLog.open(file, { readOnly: true });
    const { header, state } = log;
    const own = jobFileIfWhole(file);
    const known = {
      ...factsOf(log),
      updatedAt: (statIfExists(file)?.mtime ?? new Date()).toISOString(),
      schedule: own?.schedule,
      host: own?.host,
    };
    if (!hasWorkLeft(log)) {
      const plan = own && openPlanOf(log);
      return { log, job: { ...known, ...endOf(lastEnd(log) ?? {}), requests: plan ? [plan] : [] } };
    }
    if (wasLive || hasWriter(file)) {
      const { requests = [] } = state.standing;
      const { retry } = this.index.openRun(header.id) ?? {};
      const doing = requests.length ? "waiting" : retry ? "retrying" : "running";
      return {
        log,
        job: {
          ...known,
          state: doing,
          ...(doing === "retrying" && { error: retry?.error, retryAt: retry?.at }),
          requests,
        },
      };
    }
    const requests = own && !own.held ? lastingRequests(log) : [];
    return { log, job: { ...known, state: requests.length ? "waiting" : "interrupted", error: own?.held, requests } };
  }
}
