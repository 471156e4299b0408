import { isatty } from "node:tty";
import type { Launch } from "../../interactive/launch.ts";
import { Conversation } from "../../runtime/conversation.ts";
import { copyEnv } from "../../system/env.ts";
import { EXIT } from "../../system/errors.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { startEngine } from "../engine.ts";
import { settingsFor } from "../session-flags.ts";
import { clientOf } from "./connect.ts";
import { deskFor } from "./desk.ts";
import { imagesFromFlags, pipedText, sessionChoice, typedPrompt } from "./prompt-input.ts";
import { trustAsker } from "./trust-question.ts";

function connector(invocation: Invocation, frontEnd: "interactive" | "line", inChild: boolean): Launch["connect"] {
  return async (ask) => {
    const settings = await settingsFor(invocation, { askTrust: ask && trustAsker(ask) });
    const attendance = ask ? "ask" : "deny";
    if (inChild) {
      const { startConversationProcess } = await import("./conversation-process.ts");
      const role = { frontEnd, attendance, trust: settings.trusted || undefined, cwd: invocation.cwd } as const;
      return { client: startConversationProcess(invocation, role), desk: deskFor(settings) };
    }
    const conversation = new Conversation({ engine: startEngine(invocation), frontEnd, settings, attendance });
    return {
      client: clientOf(conversation),
      desk: deskFor(settings, (name) => conversation.openSession?.tools.get(name)),
    };
  };
}

/** `ama` without `-p`: the terminal interface or, where that cannot work or is not wanted, line mode. */
export async function runAttended(given: Invocation): Promise<number> {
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
  const prompt = typedPrompt(args);
  const text = piped && prompt ? await pipedText(invocation, (warning) => console.note(warning)) : "";
  const launch: Launch = {
    env,
    connect: connector(invocation, hasScreen ? "interactive" : "line", place === "child"),
    session: sessionChoice(args),
    prompt,
    attached: [...(text.trim() ? [{ type: "text", text } as const] : []), ...(await imagesFromFlags(invocation))],
  };
  if (hasScreen) return (await import("../../interactive/screen/run.ts")).runScreen(launch);
  return (await import("../../interactive/line/run.ts")).runLineMode(launch, { stdout: console.stdout, piped });
}
