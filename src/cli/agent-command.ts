import { AMA_VERSION } from "../system/version.ts";
import { usageError } from "./arguments.ts";
import type { Command } from "./command.ts";
import { runPrint } from "./front-ends/print.ts";
import { LASTING_FLAGS, NAME_FLAG, WORKTREE_FLAGS } from "./session-flags.ts";

/** `ama` with no subcommand: picks the front end. */
export const command: Command = {
  about: "ama, a coding agent.",
  usage: [
    "[prompt]           the terminal interface",
    "-p [prompt] [-]    one run; piped input is added to the prompt",
    "--detach prompt    a job that outlives the terminal",
    "--mode rpc|acp     driven by a program or an editor, on standard input and output",
    "COMMAND --help",
  ],
  flags: [
    ["-p, --print", "Run once without an interface, and print the answer"],
    ["--no-tui", "Line mode: plain text, with no cursor movement"],
    ["--mode <rpc|acp>", "Speak JSON lines to a program, or the Agent Client Protocol to an editor"],
    ["--print-schema", "With --mode rpc: print the protocol's JSON Schema"],
    ["--login", "Choose a provider, store its key, and exit"],
    ["--output-format <format>", "With -p: text, json or stream-json"],
    ["--json-schema <file>", "With -p or --detach: answer with JSON that fits this schema"],
    ["--image <file>", "Attach an image to the prompt (repeatable)"],
    ["-c, --continue", "Go on with this folder's latest session"],
    ["-r, --resume [id]", "Go on with a saved session"],
    ["--detach", "Start it as a job in the server, and print its id (see: ama jobs)"],
    NAME_FLAG,
    ...WORKTREE_FLAGS,
    ["--no-session", "Save nothing"],
    ...LASTING_FLAGS,
    ["-v, --version", "Show the version"],
  ],
  examples: [
    'ama -p "Fix the failing test" --permission-mode full-auto',
    'git diff | ama -p "Review this change" --output-format json',
  ],
  async run(invocation) {
    const { args, console } = invocation;
    if (args.has("version")) return void console.print(AMA_VERSION);
    if (args.has("continue") && args.has("resume")) throw usageError("Give either --continue or --resume, not both.");
    if (args.has("login")) return (await import("./front-ends/login.ts")).runLogin(invocation);
    if (args.has("detach")) return (await import("./jobs/detach.ts")).runDetached(invocation);
    if (args.has("mode") || args.has("print-schema"))
      return (await import("./front-ends/protocol.ts")).runProtocol(invocation);
    if (args.has("print")) return runPrint(invocation);
    return (await import("./front-ends/attended.ts")).runAttended(invocation);
  },
};
