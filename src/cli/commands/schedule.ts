import { isUnfinished } from "../../protocol/jobs.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { ServerControl } from "../../server/control.ts";
import { KeptEnvironments } from "../../server/environments.ts";
import { environmentIdOf, type Schedule, ScheduleStore, slotAfter } from "../../server/schedule-store.ts";
import { JobList } from "../../session/jobs/job-list.ts";
import { ModelCatalog } from "../../settings/model-catalog.ts";
import type { Settings } from "../../settings/settings.ts";
import { messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { oneLine, redactData } from "../../system/text.ts";
import { Checkout, startingPoint } from "../../system/worktrees/checkout.ts";
import { usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { table } from "../console.ts";
import { offerService } from "../jobs/installing.ts";
import { JOB_FLAGS, NAME_FLAG, settingsFor } from "../session-flags.ts";

const onTheClock = (time: Date, timeZone: string): string => `${time.toLocaleString("sv", { timeZone })} ${timeZone}`;

function firstSlot(cron: string, timeZone: string): Date {
  try {
    if (!/^(?:@\w+|\S+(?: \S+){4,5})$/.test(cron))
      throw new Error("It needs five fields, or six with seconds first, in one pair of quotes.");
    const slot = slotAfter({ cron, timeZone }, new Date());
    if (!slot) throw new Error("That time never comes.");
    return slot;
  } catch (error) {
    throw usageError(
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
    throw usageError(`--worktree: ${messageOf(error)}`);
  }
}

async function add(
  invocation: Invocation,
  control: ServerControl,
  store: ScheduleStore,
  [pattern = "", ...words]: string[],
): Promise<string> {
  const { args, cwd, env, console } = invocation;
  const cron = pattern.trim().replace(/\s+/g, " ");
  const timeZone = args.text("time-zone") ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const first = firstSlot(cron, timeZone);
  if (!words.join("").trim())
    throw usageError('There is no prompt. Give one, as in: ama schedule add "0 3 * * *" "Update the dependencies"');
  const settings = await settingsFor(invocation);
  const processes = new ProcessRunner();
  await checkStart(settings, env, processes).finally(() => processes.dispose());
  for (const warning of settings.warnings) console.note(`warning: ${warning}`);
  await control.ensure();
  const id = crypto.randomUUID().slice(0, SHORT_ID_LENGTH);
  const given = {
    message: words.join(" "),
    flags: args.spelled(JOB_FLAGS.filter((flag) => flag !== NAME_FLAG)),
    name: args.text("name"),
  };
  new KeptEnvironments(control.places.environments).keep(environmentIdOf({ id }), env);
  store.add({
    id,
    cron,
    timeZone,
    cwd,
    ...redactData(given, settings.credentials.secrets),
    claimedUntil: new Date().toISOString(),
    failures: 0,
    runs: [],
  });
  console.note(`Its first run is at ${onTheClock(first, timeZone)}.`);
  offerService(invocation, control);
  return id;
}

function list({ args, console }: Invocation, control: ServerControl, schedules: Schedule[]): void {
  const jobs = new JobList(control.places.dirs.data);
  const shown = schedules.map(({ id, name, cron, timeZone, cwd, message, paused, problem, blockedBy, runs }) => {
    const last = runs.findLast((file) => statIfExists(file)?.size);
    const lastRun = last === undefined ? undefined : jobs.read(last);
    const nextRun = paused ? undefined : slotAfter({ cron, timeZone }, new Date());
    const isOver = blockedBy && lastRun && !isUnfinished(lastRun);
    return {
      id,
      name,
      cron,
      timeZone,
      cwd,
      prompt: message,
      paused: paused !== undefined,
      nextRun,
      lastRun,
      ...(!isOver && { blockedBy, problem }),
      why: paused,
    };
  });
  if (args.has("json"))
    console.json(shown.map(({ why, ...each }) => ({ ...each, problem: each.problem ?? (why && `Paused ${why}.`) })));
  else if (!shown.length) console.print("There are no schedules. See: ama schedule --help");
  else {
    const rows = shown.map(({ id, name, cron, timeZone, cwd, prompt, why, nextRun, lastRun, problem }) => [
      id,
      cron,
      nextRun ? onTheClock(nextRun, timeZone) : `paused ${why}`,
      lastRun?.state ?? "",
      oneLine(name ?? prompt, 36),
      cwd,
      oneLine(problem ?? "", 200),
    ]);
    console.print(table([["ID", "CRON", "NEXT", "LAST", "NAME", "FOLDER", ""], ...rows]));
  }
  if (shown.some(({ paused }) => !paused) && !control.isRunning)
    console.note("The server is not running, so no run starts. Run: ama serve start");
}

export const command: Command = {
  about: "Starts a job at set times, in this folder, with this environment and these flags.",
  usage: [
    "schedule add CRON PROMPT    CRON has five fields, or six with seconds first",
    "schedule [list]",
    "schedule run ID             starts a run now, and prints the job's id",
    "schedule pause | resume | remove ID",
  ],
  flags: [
    ["--time-zone <zone>", "With add: a zone such as Europe/Paris, in place of this machine's"],
    ["--json", "With list: print JSON"],
    ...JOB_FLAGS,
  ],
  examples: [
    'ama schedule add "0 3 * * 1-5" "Update the dependencies" --permission-mode full-auto --max-cost 2',
    "ama schedule run 3f2a91c0",
    "ama schedule pause 3f2a91c0",
    "ama schedule resume 3f2a91c0",
    "ama schedule remove 3f2a91c0",
  ],
  async run(invocation) {
    const { args, env, console } = invocation;
    const [action, ...words] = args.action("schedule", ["add", "list", "run", "pause", "resume", "remove"], "list");
    const control = new ServerControl(env);
    const store = new ScheduleStore(control.places.schedules);
    if (action !== "add") args.refuseWordsAfter("schedule", action === "list" ? 1 : 2);
    if (action === "list")
      return void list(
        invocation,
        control,
        store.list((message) => console.note(message)),
      );
    control.refuseInsideJob();
    if (action !== "add" && !words[0]) throw usageError("Name a schedule. See: ama schedule list");
    const id = action === "add" ? await add(invocation, control, store, words) : store.find(words[0] ?? "");
    if (action === "pause") await store.update(id, () => ({ paused: "by the user" }));
    else if (action === "resume")
      await store.update(id, ({ paused }) =>
        paused ? { paused: undefined, failures: 0, claimedUntil: new Date().toISOString() } : {},
      );
    else if (action === "remove") {
      await store.remove(id);
      new KeptEnvironments(control.places.environments).drop(environmentIdOf({ id }));
    }
    let said = { add: id, pause: `Paused ${id}.`, resume: `Resumed ${id}.`, remove: `Removed ${id}.`, run: "" }[action];
    if (action === "run" || action === "resume" || control.isRunning) {
      await control.ensure();
      const client = control.connect();
      try {
        if (action === "run") said = (await client.request("run_schedule", { scheduleId: id })).sessionId;
        else await client.request("reload_schedules");
      } finally {
        await client.close();
      }
    }
    return void console.print(said);
  },
};
