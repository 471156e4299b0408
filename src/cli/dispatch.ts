import { copyEnv } from "../system/env.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { MODULE_PROBE_FLAG } from "../system/processes/helper-flags.ts";
// Not lazily: what this file imports is bundled as one piece, and a hundred small ones would slow the start by a tenth.
import { command as agentCommand } from "./agent-command.ts";
import { Arguments, HELP_FLAG, usageError } from "./arguments.ts";
import { COMMANDS } from "./command-table.ts";
import { Console } from "./console.ts";

/** Runs a command line and gives its exit code, once all output has been taken. */
export async function dispatch(given: string[]): Promise<number> {
  // Unlike main.ts's helpers, it uses most of ama, and would split that piece up again.
  if (given[0] === MODULE_PROBE_FLAG) await import("./module/probe-child.ts");
  const console = new Console();
  const env = copyEnv(process.env);
  const argv = given[0] === "help" && given.length <= 2 ? [...given.slice(1), "--help"] : given;
  const named = COMMANDS.get(argv[0] ?? "");
  const isPrompt =
    named?.mayBePrompt && (/^[^-]/.test(argv[1] ?? "") || argv.includes("-p") || argv.includes("--print"));
  const entry = isPrompt ? undefined : named;
  let exitCode: number = EXIT.ok;
  try {
    const command = entry ? (await entry.load()).command : agentCommand;
    const args = new Arguments(argv.slice(entry ? 1 : 0), [...command.flags, HELP_FLAG]);
    const isPlainlyAPrompt =
      ["print", "detach", "continue", "resume"].some((flag) => args.has(flag)) || argv.includes("--");
    if (!entry && args.words.length && !isPlainlyAPrompt)
      await (await import("./mistyped-command.ts")).refuseMistypedCommand(args.words);
    if (args.has("help")) {
      const subcommands = entry ? [] : [...COMMANDS].map(([name, { summary }]) => [name, summary] as const);
      console.print((await import("./help.ts")).helpText(command, subcommands));
    } else {
      const [cwd, file] = [process.cwd(), args.text("profile")];
      if (file === "") throw usageError("--profile needs a file.");
      const profile = file ? await (await import("../settings/profile.ts")).loadProfile(file, cwd, env) : undefined;
      exitCode = (await command.run({ argv, args, cwd, env, console, profile, commands: COMMANDS })) ?? EXIT.ok;
    }
  } catch (error) {
    exitCode = error instanceof AmaError ? error.exitCode : EXIT.failed;
    console.note(env.AMA_DEBUG && error instanceof Error ? String(error.stack) : messageOf(error));
    // Read from the raw words, since the failure may be that they do not parse.
    if (!entry && /(?:^|\0)--output-format[=\0](?:stream-)?json(?:\0|$)/i.test(argv.join("\0"))) {
      console.json((await import("./print/result.ts")).failureResult(messageOf(error), exitCode));
    }
  }
  await console.stdout.flush();
  if (!console.stdout.failure) return exitCode;
  console.note(`The output could not be written: ${messageOf(console.stdout.failure)}`);
  return exitCode || EXIT.failed;
}
