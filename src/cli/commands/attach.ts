import { isUnfinished } from "../../protocol/jobs.ts";
import { ServerControl } from "../../server/control.ts";
import { JobList } from "../../session/jobs/job-list.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { realPath } from "../../system/paths.ts";
import type { Command } from "../command.ts";

export const command: Command = {
  about: "Opens the terminal interface on a job. Leaving it does not stop the job.",
  usage: ["attach [ID]    without an id, the job that most needs you, of this folder's if there is one"],
  flags: [["--no-tui", "Line mode: plain text, with no cursor movement"]],
  examples: ["ama attach", "ama attach 3f2a91c0"],
  async run(invocation) {
    const { args, cwd, env } = invocation;
    args.refuseWordsAfter("attach", 1);
    const list = new JobList(new ServerControl(env).places.dirs.data);
    const pick = (): string | undefined => {
      const jobs = list.list().filter(({ host }) => host);
      const among = jobs.some(isUnfinished) ? jobs.filter(isUnfinished) : jobs;
      return (among.find((job) => job.cwd === realPath(cwd)) ?? among[0])?.sessionId;
    };
    const reference = args.words[0] ?? pick();
    if (!reference)
      throw new AmaError(EXIT.session, 'There is no job to attach to. Start one with: ama --detach "PROMPT"');
    return (await import("../front-ends/attended.ts")).runAttended(invocation, list.fileOf(reference, cwd));
  },
};
