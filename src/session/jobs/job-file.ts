import { join } from "node:path";
import * as z from "zod/mini";
import { readRecord, writeRecord } from "../../system/formats/record-file.ts";
import { sessionFolder } from "../store.ts";

const schema = () =>
  z.object({
    /** The machine whose server it belongs to. */
    host: z.string(),
    /** Where it was started, and with which flags. */
    cwd: z.string(),
    flags: z.array(z.string()),
    /** Where its key came from, such as a variable's name. */
    keyFrom: z.optional(z.string()),
    schedule: z.optional(z.string()),
    /** How often it has been recovered since it last got any further. */
    attempts: z.optional(z.number()),
    /** Why it stays interrupted. */
    held: z.optional(z.string()),
    /** What the last notice was about. */
    noticed: z.optional(z.string()),
    /** What a notice is about that has not arrived yet. */
    owed: z.optional(z.string()),
  });

/** What a server keeps beside the log of each of its jobs. It holds no key. */
export type JobFile = z.infer<ReturnType<typeof schema>>;

const pathOf = (log: string): string => join(sessionFolder(log), "job.json");

export const readJobFile = (log: string): JobFile | undefined => readRecord(pathOf(log), schema());
export const writeJobFile = (log: string, job: JobFile): void => writeRecord(pathOf(log), job);

export function updateJobFile(log: string, change: Partial<JobFile>): void {
  const before = readJobFile(log);
  if (before && !Bun.deepEquals({ ...before, ...change }, before)) writeJobFile(log, { ...before, ...change });
}

/** A file that is damaged counts as absent here. */
export function jobFileIfWhole(log: string): JobFile | undefined {
  try {
    return readJobFile(log);
  } catch {
    return undefined;
  }
}

export const isScheduledRun = (log: string): boolean => jobFileIfWhole(log)?.schedule !== undefined;
