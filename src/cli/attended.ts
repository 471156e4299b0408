import { isatty } from "node:tty";
import type { Launch } from "../interactive/launch.ts";
import { usageError } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { imagesFromFlags, pipedText, sessionChoice, typedPrompt } from "./prompt-input.ts";
import { settingsFor } from "./session-flags.ts";

/** `ama` without `-p`: the terminal interface or, where that cannot work or is not wanted, line mode. */
export async function runAttended(invocation: Invocation): Promise<number> {
  const { args, env, console } = invocation;
  const printOnly = ["output-format", "json-schema"].find((flag) => args.has(flag));
  if (printOnly) throw usageError(`--${printOnly} needs -p.`);
  const piped = !isatty(0);
  const prompt = typedPrompt(args);
  const text = piped && prompt ? await pipedText(invocation, (warning) => console.note(warning)) : "";
  const launch: Launch = {
    env,
    loadSettings: (more) => settingsFor(invocation, more),
    choice: sessionChoice(args),
    prompt,
    attached: [...(text.trim() ? [{ type: "text", text } as const] : []), ...(await imagesFromFlags(invocation))],
  };
  if (!piped && isatty(1) && env.TERM !== "dumb" && !args.has("no-tui"))
    return (await import("../interactive/screen/run.ts")).runScreen(launch);
  const [{ runLineMode }, { exitCodeFor }] = await Promise.all([
    import("../interactive/line/run.ts"),
    import("./result.ts"),
  ]);
  return runLineMode(launch, { stdout: console.stdout, piped, exitCodeFor });
}
