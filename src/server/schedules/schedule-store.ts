import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Cron } from "croner";
import * as z from "zod/mini";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { namesIn } from "../../system/files.ts";
import { readRecord, writeRecord } from "../../system/formats/record-file.ts";
import { withLock } from "../../system/lock.ts";

const text = z.string();
const schema = z.object({
  id: text,
  cron: text,
  timeZone: text,
  cwd: text,
  message: text,
  flags: z.array(text),
  name: z.optional(text),
  /** No slot up to this time will be run any more. */
  claimedUntil: text,
  /** The key of a run that has been claimed, and may not have been started. */
  starting: z.optional(text),
  paused: z.optional(z.enum(["by the user", "after failures"])),
  failures: z.int(),
  /** The logs of its runs, the oldest first. */
  runs: z.array(text),
  /** The last run whose end has been counted. */
  counted: z.optional(text),
  /** Why the last slot gave no run, and the job that was in its way. */
  problem: z.optional(text),
  blockedBy: z.optional(text),
});
export type Schedule = z.infer<typeof schema>;

export const environmentIdOf = ({ id }: Pick<Schedule, "id">): string => `schedule-${id}`;

/** The first slot after a time. It throws for a pattern or a zone that is none. */
export function slotAfter({ cron, timeZone }: Pick<Schedule, "cron" | "timeZone">, time: Date): Date | undefined {
  const pattern = new Cron(cron, { timezone: timeZone });
  const onTheClock = (date: Date): string => date.toLocaleString("sv", { timeZone });
  // When the clocks go back, a fixed time must not come twice.
  const hasFixedHour = !/\*/.test(cron.trim().split(/\s+/).at(-4) ?? "*");
  return pattern
    .nextRuns(3, time)
    .find((slot) => slot > time && (!hasFixedHour || onTheClock(slot) > onTheClock(time)));
}

/** A file for each schedule, so that one which is damaged costs no other. The command line and the server both edit them. */
export class ScheduleStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  list(onUnreadable: (message: string) => void): Schedule[] {
    return this.#ids().flatMap((id) => {
      try {
        return this.get(id) ?? [];
      } catch (error) {
        onUnreadable(messageOf(error));
        return [];
      }
    });
  }

  /** The id that a name, an id or the start of one stands for. */
  find(reference: string): string {
    const named = this.list(() => {}).flatMap(({ id, name }) =>
      name?.toLowerCase() === reference.toLowerCase() ? id : [],
    );
    const [only, another] = named.length
      ? named
      : this.#ids().filter((id) => reference && id.startsWith(reference.toLowerCase()));
    if (only && !another) return only;
    throw new AmaError(
      EXIT.usage,
      `${only ? "Several schedules match" : "There is no schedule"} "${reference}". See: ama schedule list`,
    );
  }

  get(id: string): Schedule | undefined {
    return readRecord(this.#file(id), schema);
  }

  add(schedule: Schedule): void {
    writeRecord(this.#file(schedule.id), schedule);
  }

  /** Undefined when it has been removed. */
  update(id: string, change: (before: Schedule) => Partial<Schedule>): Promise<Schedule | undefined> {
    return this.#locked(() => {
      const before = this.get(id);
      const after = before && { ...before, ...change(before) };
      if (after && !Bun.deepEquals(before, after)) this.add(after);
      return after;
    });
  }

  remove(id: string): Promise<void> {
    return this.#locked(() => rmSync(this.#file(id), { force: true }));
  }

  #locked<T>(action: () => T): Promise<T> {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    return withLock(join(this.#folder, "lock"), action);
  }

  #ids(): string[] {
    return namesIn(this.#folder)
      .flatMap((name) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? [])
      .sort();
  }

  #file(id: string): string {
    return join(this.#folder, `${id}.json`);
  }
}
