import type { Profile } from "../settings/config.ts";
import type { Env } from "../system/paths.ts";
import type { Arguments, Flag } from "./arguments.ts";
import type { Console } from "./console.ts";

export interface Invocation {
  /** The words as they were given, and as they are understood. */
  argv: string[];
  args: Arguments;
  cwd: string;
  env: Env;
  console: Console;
  /** Every subcommand, by name. */
  commands: ReadonlyMap<string, CommandEntry>;
  /** What `--profile` names, for a command that takes it. */
  profile?: Profile;
}

export interface Command {
  /** One form a line, each without the leading "ama". */
  usage: string[];
  about: string;
  flags: readonly Flag[];
  examples: string[];
  /** Gives the exit code. Nothing means 0. */
  run(invocation: Invocation): Promise<number | undefined>;
}

export interface CommandEntry {
  summary: string;
  /** It takes no words, and prompts begin with its name. With a word after it, or with `-p`, it is one. */
  mayBePrompt?: true;
  load(): Promise<{ command: Command }>;
}
