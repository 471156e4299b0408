import { isUnfinished } from "../protocol/jobs.ts";
import { jobFileIfWhole, readJobFile, updateJobFile } from "../session/jobs/job-file.ts";
import { idOfLog } from "../session/jobs/job-index.ts";
import { untilAborted, within } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import { statIfExists } from "../system/files.ts";
import type { Jobs } from "./jobs.ts";
import type { Surroundings } from "./surroundings.ts";

const MAX_ATTEMPTS = 3;
const LATEST_LOOKED_AT = 200;
const STALE_MS = 24 * 3_600_000;
/** A server that has lasted this long with a job in it was not brought down by that job's recovery. */
const PROBATION_MS = 10_000;
const CRASHES = `The server has ended ${MAX_ATTEMPTS} times while it was recovering this job alone, so the job is set aside. To try again, use: ama jobs resume`;

/** Tells of the jobs that ended in the last day, and whose notices the last server did not get through. */
function sendOwedNotices({ list, places, onNews, report }: Surroundings): void {
  for (const file of list.index.recent().take(LATEST_LOOKED_AT)) {
    const own = jobFileIfWhole(file);
    if (!own?.owed || own.host !== places.host) continue;
    try {
      const job = list.read(file);
      const isNews = own.owed.startsWith(job.state) && Date.now() - Date.parse(job.updatedAt) < STALE_MS;
      if (isNews && !isUnfinished(job)) onNews(file, job, false);
    } catch (error) {
      report(`${file} is skipped: ${messageOf(error)}`);
    }
  }
}

/**
 * Has this machine's interrupted jobs go on. One that got no further after its last recovery may be what ended the
 * server, so such jobs are recovered one at a time, and each try is noted beforehand.
 */
export async function recoverJobs(jobs: Jobs, around: Surroundings, stopped: AbortSignal): Promise<void> {
  const { list, places, environments, report } = around;
  const hold = (file: string, held: string): void => {
    updateJobFile(file, { held });
    around.onNews(file, list.read(file), false);
  };

  async function recover(file: string, attempts: number): Promise<void> {
    const job = jobs.of(file);
    if (attempts > MAX_ATTEMPTS) return job.stop(`${CRASHES} ${job.id}`);
    updateJobFile(file, { attempts: attempts + 1 });
    const { promise: progressed, resolve } = Promise.withResolvers<void>();
    job.onProgress = () => {
      resolve();
      updateJobFile(file, { attempts: undefined });
    };
    try {
      await job.recover();
    } catch (error) {
      if (!stopped.aborted) hold(file, messageOf(error));
      return;
    }
    await untilAborted(within(PROBATION_MS, progressed), stopped);
    if (!stopped.aborted) job.onProgress?.();
  }

  const found: { file: string; attempts: number }[] = [];
  const unfinished = new Set<string>();
  const keptAtStart = environments.ids;
  const indexed = new Set(list.openFiles());
  // The index is not synced, so a power cut may have taken an entry.
  for (const file of indexed.union(new Set(keptAtStart.flatMap((id) => environments.logOf(id) ?? [])))) {
    if (!statIfExists(file)?.size) continue;
    unfinished.add(idOfLog(file));
    try {
      const own = readJobFile(file);
      if (own?.host !== places.host) continue;
      const job = list.read(file);
      if (!isUnfinished(job)) unfinished.delete(job.sessionId);
      else if (!indexed.has(file)) list.index.begin({ file });
      if (job.state !== "interrupted" || own.held) around.onNews(file, job, false);
      else if (Date.now() - Date.parse(job.updatedAt) > STALE_MS) hold(file, "It was interrupted more than a day ago.");
      else if (!environments.get(job.sessionId))
        hold(
          file,
          `The environment that it was started with is gone${own.keyFrom ? `, and its key came from ${own.keyFrom}` : ""}.`,
        );
      else found.push({ file, attempts: own.attempts ?? 0 });
    } catch (error) {
      report(`${file} is skipped: ${messageOf(error)}`);
    }
  }
  for (const id of keptAtStart) if (!unfinished.has(id) && !id.startsWith("schedule-")) environments.drop(id);
  sendOwedNotices(around);

  const attempt = ({ file, attempts }: (typeof found)[number]): Promise<void> =>
    stopped.aborted
      ? Promise.resolve()
      : recover(file, attempts).catch((error: unknown) => report(`${file}: ${messageOf(error)}`));
  // The most suspect goes last, so that the others have got somewhere before it can strike again.
  const suspects = found.filter(({ attempts }) => attempts).sort((a, b) => a.attempts - b.attempts);
  await Promise.all(found.filter(({ attempts }) => !attempts).map(attempt));
  for (const suspect of suspects) await attempt(suspect);
}
