import { isatty } from "node:tty";
import type { Desk, Launch } from "../../interactive/launch.ts";
import { Conversation } from "../../runtime/conversation.ts";
import { jobFileIfWhole } from "../../session/jobs/job-file.ts";
import { copyEnv } from "../../system/env.ts";
import { EXIT } from "../../system/errors.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { startEngine } from "../engine.ts";
import { chosenLog } from "../saved-sessions.ts";
import { JOB_FLAGS, settingsFor } from "../session-flags.ts";
import { clientOf } from "./connect.ts";
import { deskFor } from "./desk.ts";
import { imagesFromFlags, pipedText, sessionChoice, typedPrompt } from "./prompt-input.ts";
import { setupAsker } from "./setup-question.ts";
import { trustAsker } from "./trust-question.ts";

/** Within the time that a closed terminal's process gives itself to end. */
const HANGUP_GRACE_MS = 5000;

/** The log of the job that `-c` or `-r` names, if its server has it. */
async function liveJobChosen(invocation: Invocation): Promise<string | undefined> {
  const { args } = invocation;
  if ((!args.has("continue") && !args.text("resume")) || args.has("no-session")) return undefined;
  const file = await Promise.try(chosenLog, invocation).catch(() => undefined);
  if (!file || !jobFileIfWhole(file) || !(await import("../jobs/attaching.ts")).isLiveJob(invocation, file))
    return undefined;
  const [flag] = args.spelled(JOB_FLAGS);
  if (flag)
    throw usageError(
      `That session is a job in the server, where ${flag.split("=")[0]} would have no effect. Attach without it, or stop the job first.`,
    );
  return file;
}

function connector(invocation: Invocation, frontEnd: "interactive" | "line", inChild: boolean): Launch["connect"] {
  return async (ask) => {
    const settings = await settingsFor(invocation, {
      askTrust: ask && trustAsker(ask),
      offerSetup: ask && frontEnd === "interactive" ? setupAsker(ask) : undefined,
    });
    const attendance = ask ? "ask" : "deny";
    if (inChild) {
      const { startConversationProcess } = await import("./conversation-process.ts");
      const role = { frontEnd, attendance, trust: settings.trusted || undefined, cwd: invocation.cwd } as const;
      return { client: startConversationProcess(invocation, role), desk: deskFor(settings) };
    }
    const conversation = new Conversation({ engine: startEngine(invocation), frontEnd, settings, attendance });
    const handOver = async (giveUp: AbortSignal, keeps: boolean): Promise<boolean> =>
      (await import("../jobs/attaching.ts")).handOver(invocation, conversation, giveUp, keeps);
    const desk: Desk = {
      ...deskFor(settings, (name) => conversation.openSession?.tools.get(name)),
      detach: (signal) => handOver(signal, true),
      async hangUp() {
        if (!conversation.openSession?.run) return;
        if (settings.config.detachOnHangup) await handOver(AbortSignal.timeout(HANGUP_GRACE_MS), false).catch(() => {});
        await conversation.suspend();
      },
    };
    return { client: clientOf(conversation), desk };
  };
}

/** `ama` without `-p`: the terminal interface or, where that cannot work or is not wanted, line mode. */
export async function runAttended(given: Invocation, jobFile?: string): Promise<number> {
  const { AMA_CONVERSATION: place } = given.env;
  // It is not meant for an ama that the agent starts.
  const invocation = place ? { ...given, env: copyEnv({ ...given.env, AMA_CONVERSATION: undefined }) } : given;
  const { args, env, console } = invocation;
  if (place?.startsWith("{")) {
    await (await import("./conversation-process.ts")).serveConversation(invocation, JSON.parse(place));
    return EXIT.ok;
  }
  const printOnly = ["output-format", "json-schema"].find((flag) => args.has(flag));
  if (printOnly) throw usageError(`--${printOnly} needs -p.`);
  const piped = !isatty(0);
  const hasScreen = !piped && isatty(1) && env.TERM !== "dumb" && !args.has("no-tui");
  const prompt = jobFile ? "" : typedPrompt(args);
  const job = jobFile ?? (await liveJobChosen(invocation));
  const text = piped && prompt ? await pipedText(invocation, (warning) => console.note(warning)) : "";
  const launch: Launch = {
    env,
    connect: job
      ? async () => (await import("../jobs/attaching.ts")).attachTo(invocation, job)
      : connector(invocation, hasScreen ? "interactive" : "line", place === "child"),
    session: job ? { resume: job } : sessionChoice(args),
    prompt,
    attached: [...(text.trim() ? [{ type: "text", text } as const] : []), ...(await imagesFromFlags(invocation))],
  };
  if (hasScreen) return (await import("../../interactive/screen/run.ts")).runScreen(launch);
  return (await import("../../interactive/line/run.ts")).runLineMode(launch, { stdout: console.stdout, piped });
}
