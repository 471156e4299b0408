import type { ScheduleView } from "../../protocol/jobs.ts";
import { ServerControl } from "../../server/control.ts";
import { Schedules } from "../../server/schedules/schedules.ts";
import { JobList } from "../../session/jobs/job-list.ts";
import { oneLine } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { table } from "../console.ts";
import { offerService } from "../jobs/installing.ts";
import { JOB_FLAGS, NAME_FLAG, settingsFor } from "../session-flags.ts";

const onTheClock = (time: string, timeZone: string): string =>
  `${new Date(time).toLocaleString("sv", { timeZone })} ${timeZone}`;

async function add(
  invocation: Invocation,
  control: ServerControl,
  schedules: Schedules,
  [cron = "", ...words]: string[],
): Promise<string> {
  const { args, console } = invocation;
  const settings = await settingsFor(invocation);
  const flags = args.spelled(JOB_FLAGS.filter((flag) => flag !== NAME_FLAG));
  const wanted = { cron, timeZone: args.text("time-zone"), message: words.join(" "), flags, name: args.text("name") };
  const checked = await schedules.check(wanted, settings);
  for (const warning of settings.warnings) console.note(`warning: ${warning}`);
  await control.ensure();
  const { scheduleId, nextRun } = schedules.add(checked);
  console.note(`Its first run is at ${onTheClock(nextRun, checked.schedule.timeZone)}.`);
  offerService(invocation, control);
  return scheduleId;
}

function list({ args, console }: Invocation, control: ServerControl, shown: ScheduleView[]): void {
  if (args.has("json")) console.json(shown);
  else if (!shown.length) console.print("There are no schedules. See: ama schedule --help");
  else {
    const rows = shown.map(({ id, name, cron, timeZone, cwd, prompt, nextRun, lastRun, problem }) => [
      id,
      cron,
      nextRun ? onTheClock(nextRun, timeZone) : "paused",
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
    const schedules = new Schedules(control.places, new JobList(control.places.dirs.data));
    if (action !== "add") args.refuseWordsAfter("schedule", action === "list" ? 1 : 2);
    if (action === "list")
      return void list(
        invocation,
        control,
        schedules.list((message) => console.note(message)),
      );
    control.refuseInsideJob();
    if (action !== "add" && !words[0]) throw usageError("Name a schedule. See: ama schedule list");
    const id = action === "add" ? await add(invocation, control, schedules, words) : schedules.find(words[0] ?? "");
    if (action === "pause" || action === "resume") await schedules.setPaused(id, action === "pause");
    else if (action === "remove") await schedules.remove(id);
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
