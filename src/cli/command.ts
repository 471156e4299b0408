import type { Profile } from "../runtime/config.ts";
import type { Env } from "../system/paths.ts";
import type { Arguments, Flag } from "./arguments.ts";
import type { Console } from "./console.ts";

export interface Invocation {
  args: Arguments;
  cwd: string;
  env: Env;
  console: Console;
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
  load(): Promise<{ command: Command }>;
}
