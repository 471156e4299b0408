import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { namesIn } from "../system/files.ts";
import { readRecord, writeRecord } from "../system/formats/record-file.ts";
import type { Env } from "../system/paths.ts";

/** Set for a job's commands, to the job's id. */
export const JOB_VARIABLE = "AMA_JOB";
/** With the mark of an agent that started it, the server would be ended along with that agent's other children. */
const NOT_HANDED_ON = ["AMA_PROCESS_OWNER", "AMA_CONVERSATION"];

export const handedOn = (env: Env): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || NOT_HANDED_ON.includes(name) ? [] : [[name, value]],
    ),
  );

const schema = z.object({ env: z.record(z.string(), z.string()), log: z.optional(z.string()) });

/** The starters' environments of unfinished jobs and of schedules, as `at` keeps them. */
export class KeptEnvironments {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  get ids(): string[] {
    return namesIn(this.#folder).flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? []);
  }

  get(id: string): Env | undefined {
    return this.#read(id)?.env;
  }

  /** The log of the job that it is kept for. */
  logOf(id: string): string | undefined {
    return this.#read(id)?.log;
  }

  keep(id: string, env: Env, log?: string): void {
    const record = { env: handedOn(env), log };
    if (!Bun.deepEquals(this.#read(id), record)) writeRecord(this.#file(id), record);
  }

  drop(id: string): void {
    rmSync(this.#file(id), { force: true });
  }

  /** One that is damaged is as good as gone. */
  #read(id: string): z.infer<typeof schema> | undefined {
    try {
      return readRecord(this.#file(id), schema);
    } catch {
      return undefined;
    }
  }

  #file(id: string): string {
    return join(this.#folder, `${id}.json`);
  }
}
