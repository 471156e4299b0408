import { isAbsolute } from "node:path";
import type { Fields } from "../../protocol/commands.ts";
import { CodedError } from "../../protocol/errors.ts";
import { isUnfinished, type ScheduleView } from "../../protocol/jobs.ts";
import type { Data } from "../../protocol/responses.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import type { JobList } from "../../session/jobs/job-list.ts";
import { ModelCatalog } from "../../settings/model-catalog.ts";
import type { Settings } from "../../settings/settings.ts";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { redactData } from "../../system/text.ts";
import { Checkout, startingPoint } from "../../system/worktrees/checkout.ts";
import { KeptEnvironments } from "../environments.ts";
import type { Places } from "../places.ts";
import { flagsOf } from "../start-flags.ts";
import type { SettingsLoader } from "../surroundings.ts";
import { environmentIdOf, type Schedule, ScheduleStore, slotAfter } from "./schedule-store.ts";

type Wanted = Pick<Schedule, "cron" | "message" | "flags" | "name"> & { timeZone?: string };

interface Checked {
  schedule: Pick<Schedule, "cron" | "message" | "flags" | "name" | "timeZone" | "cwd">;
  env: Env;
  first: Date;
}

function firstSlot(cron: string, timeZone: string): Date {
  try {
    if (!/^(?:@\w+|\S+(?: \S+){4,5})$/.test(cron))
      throw new Error("It needs five fields, or six with seconds first, in one pair of quotes.");
    const slot = slotAfter({ cron, timeZone }, new Date());
    if (!slot) throw new Error("That time never comes.");
    return slot;
  } catch (error) {
    throw new AmaError(
      EXIT.usage,
      `"${cron}" in ${timeZone} is no schedule. ${messageOf(error).replace(/^Cron\w+: /, "")} An example is "0 3 * * 1-5".`,
    );
  }
}

/** What would fail at three in the morning fails now. */
async function checkStart(
  { config, credentials, dirs, cwd, overrides }: Settings,
  env: Env,
  processes: ProcessRunner,
): Promise<void> {
  const { model, fallbackModel, worktree, name } = overrides;
  const catalog = new ModelCatalog({ config, env, credentials, dirs }, processes);
  await catalog.resolve(model);
  if (fallbackModel) await catalog.resolve(fallbackModel);
  if (!worktree) return;
  const access = { processes, env: credentials.commandEnv(), runsFilters: () => false };
  try {
    const start = await startingPoint(access, cwd, worktree.base);
    if (name) await new Checkout({ ...start, branch: `ama/${name}-TIME`, folder: cwd }, access).checkName();
  } catch (error) {
    throw new AmaError(EXIT.usage, `--worktree: ${messageOf(error)}`);
  }
}

/** What a user does with schedules, from the command line or through the server. */
export class Schedules {
  readonly #store: ScheduleStore;
  readonly #environments: KeptEnvironments;
  readonly #jobs: JobList;

  constructor(places: Places, jobs: JobList) {
    this.#store = new ScheduleStore(places.schedules);
    this.#environments = new KeptEnvironments(places.environments);
    this.#jobs = jobs;
  }

  find(reference: string): string {
    return this.#store.find(reference);
  }

  list(onUnreadable: (message: string) => void): ScheduleView[] {
    return this.#store.list(onUnreadable).map(({ id, name, cron, timeZone, cwd, message, paused, runs, ...rest }) => {
      const last = runs.findLast((file) => statIfExists(file)?.size);
      const lastRun = last === undefined ? undefined : this.#jobs.readable(last);
      const { blockedBy, problem }: Partial<Schedule> = rest.blockedBy && lastRun && !isUnfinished(lastRun) ? {} : rest;
      return {
        id,
        name,
        cron,
        timeZone,
        cwd,
        prompt: message,
        paused: paused !== undefined,
        nextRun: paused ? undefined : slotAfter({ cron, timeZone }, new Date())?.toISOString(),
        lastRun,
        blockedBy,
        problem: problem ?? (paused && `Paused ${paused}.`),
      };
    });
  }

  async check({ cron: pattern, timeZone: zone, ...given }: Wanted, settings: Settings): Promise<Checked> {
    const { cwd, env, credentials } = settings;
    const cron = pattern.trim().replace(/\s+/g, " ");
    const timeZone = zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
    const first = firstSlot(cron, timeZone);
    if (!given.message.trim())
      throw new AmaError(
        EXIT.usage,
        'There is no prompt. Give one, as in: ama schedule add "0 3 * * *" "Update the dependencies"',
      );
    const processes = new ProcessRunner();
    await checkStart(settings, env, processes).finally(() => processes.dispose());
    return { schedule: { cron, timeZone, cwd, ...redactData(given, credentials.secrets) }, env, first };
  }

  /** The same key always gives the same schedule. */
  add({ schedule, env, first }: Checked, key: string = crypto.randomUUID()): { scheduleId: string; nextRun: string } {
    const id = Bun.randomUUIDv5(key, "oid").slice(0, SHORT_ID_LENGTH);
    if (!this.#store.get(id)) {
      this.#environments.keep(environmentIdOf({ id }), env);
      this.#store.add({ id, ...schedule, claimedUntil: new Date().toISOString(), failures: 0, runs: [] });
    }
    return { scheduleId: id, nextRun: first.toISOString() };
  }

  /** Checks and adds one that a client has sent. */
  async addFor(
    { cron, timeZone, name, ...fields }: Fields<"add_schedule">,
    env: Env,
    loadSettings: SettingsLoader,
    key: string | undefined,
  ): Promise<Data<"add_schedule">> {
    const { cwd, message } = fields;
    if (!isAbsolute(cwd) || !statIfExists(cwd)?.isDirectory())
      throw new CodedError("invalid", `${cwd} is not a folder.`);
    const settings = await loadSettings(cwd, env, flagsOf({ ...fields, name }));
    const checked = await this.check({ cron, timeZone, message, name, flags: flagsOf(fields) }, settings);
    return { ...this.add(checked, key), warnings: [...settings.warnings] };
  }

  async setPaused(reference: string, pauses: boolean): Promise<void> {
    await this.#store.update(this.find(reference), ({ paused }) => {
      if (pauses) return { paused: "by the user" };
      return paused ? { paused: undefined, failures: 0, claimedUntil: new Date().toISOString() } : {};
    });
  }

  async remove(reference: string): Promise<void> {
    const id = this.find(reference);
    await this.#store.remove(id);
    this.#environments.drop(environmentIdOf({ id }));
  }
}
