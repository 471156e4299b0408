import { ServerControl } from "../../server/control.ts";
import { jobFileIfWhole } from "../../session/jobs/job-file.ts";
import { idOfLog } from "../../session/jobs/job-index.ts";
import { EXIT } from "../../system/errors.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { printPrompt, sessionChoice } from "../front-ends/prompt-input.ts";
import { schemaFromFlag } from "../front-ends/schema-flag.ts";
import { chosenLog } from "../saved-sessions.ts";
import { JOB_FLAGS } from "../session-flags.ts";
import { offerService } from "./installing.ts";

const NOT_FOR_A_JOB = ["no-session", "no-tui", "mode", "print-schema", "output-format"];

/** `ama --detach`: hands a prompt to the server, and prints the job's id once the prompt is on the disk. */
export async function runDetached(invocation: Invocation): Promise<number> {
  const { args, cwd, env, console } = invocation;
  const misplaced = NOT_FOR_A_JOB.find((flag) => args.has(flag));
  if (misplaced)
    throw usageError(
      `--${misplaced} cannot be used with --detach.${misplaced === "output-format" ? " Give it to: ama jobs wait" : ""}`,
    );
  if (sessionChoice(args).pick) throw usageError("With --detach, --resume needs a session id. See: ama sessions list");
  const schema = await schemaFromFlag(invocation);
  const prompt = { ...(await printPrompt(invocation, (warning) => console.note(warning))), schema };
  const resume = chosenLog(invocation);
  const flags = args.spelled(JOB_FLAGS);
  const control = new ServerControl(env);
  control.refuseInsideJob();
  await control.ensure();
  // A job that is given no new flags keeps its own.
  const sessionId = resume && jobFileIfWhole(resume) && !flags.length ? idOfLog(resume) : undefined;
  const client = control.connect({ sessionId });
  try {
    // A schema is for a run of its own, and to queue it would hold this command until the job is free.
    if (sessionId) await client.request("prompt", { ...prompt, queue: schema ? undefined : "follow_up" });
    const started = sessionId
      ? { sessionId, warnings: [] }
      : await client.request("start", { ...prompt, cwd, flags, resume });
    for (const warning of started.warnings) console.note(`warning: ${warning}`);
    console.print(started.sessionId);
  } finally {
    await client.close();
  }
  offerService(invocation, control);
  return EXIT.ok;
}
