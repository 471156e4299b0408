import { ServerControl } from "../../server/control.ts";
import { JobList } from "../../session/jobs/job-list.ts";
import { usageError } from "../arguments.ts";
import type { Command } from "../command.ts";
import { listJobs } from "../jobs/listing.ts";

export const command: Command = {
  about: "Shows every folder's jobs and foreground runs, and deals with them. Looking needs no server.",
  usage: [
    "jobs [list]             the unfinished ones, and the latest 50",
    "jobs logs ID",
    "jobs wait ID            waits for the end, and then prints and exits as -p would",
    "jobs send ID TEXT       steers a job, or gives a finished one more to do",
    "jobs approve ID         answers its oldest request",
    "jobs deny ID [NOTE]",
    "jobs stop ID",
    "jobs resume ID          has one go on that was interrupted, failed or was stopped",
    "jobs remove ID          deletes its log, and its worktree if nothing is lost by that",
  ],
  flags: [
    ["--json", "With list: print JSON"],
    ["--all", "With list: every one"],
    ["-f, --follow", "With logs: go on until the run has ended"],
    ["--request <id>", "With approve and deny: answer this request, and no other"],
    ["--output-format <format>", "With wait: text, json or stream-json"],
  ],
  examples: [
    'ama jobs wait "$(ama --detach "Fix the failing test")"',
    "ama jobs logs flaky --follow",
    "ama jobs send flaky Leave the lockfile alone",
    "ama jobs approve 3f2a91c0",
    "ama jobs deny 3f2a91c0 Use the staging database",
    "ama jobs stop flaky",
    "ama jobs resume flaky",
    "ama jobs remove flaky",
  ],
  async run(invocation) {
    const { args, cwd, env, console } = invocation;
    const [action, reference, ...words] = args.action(
      "jobs",
      ["list", "logs", "wait", "send", "approve", "deny", "stop", "resume", "remove"],
      "list",
    );
    if (action !== "send" && action !== "deny") args.refuseWordsAfter("jobs", action === "list" ? 1 : 2);
    const control = new ServerControl(env);
    const list = new JobList(control.places.dirs.data, (message) => console.note(message));
    if (action === "list") return void listJobs(invocation, list.list(args.has("all")), control);
    if (!reference) throw usageError(`Name a job, as in: ama jobs ${action} ID. See: ama jobs`);
    const file = list.fileOf(reference, cwd);
    if (action === "logs") return void (await (await import("../jobs/following.ts")).showLog(invocation, list, file));
    if (action === "wait") return (await import("../jobs/following.ts")).waitForJob(invocation, list, file, control);
    const acting = await import("../jobs/acting.ts");
    const target = { job: list.read(file), file, list, control };
    const acts = {
      send: () => acting.sendToJob(target, words.join(" ")),
      approve: () => acting.answerJob(invocation, target, "allow", ""),
      deny: () => acting.answerJob(invocation, target, "deny", words.join(" ")),
      stop: () => acting.stopJob(invocation, target),
      resume: () => acting.resumeJob(target),
      remove: () => acting.removeJob(invocation, target),
    };
    return void console.print(await acts[action]());
  },
};
