import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../paths.ts";
import { helperCommand } from "./executable.ts";
import { BUN_SHELL_FLAG } from "./helper-flags.ts";

export interface Shell {
  path: string;
  /** What the model is told that it has. */
  name: "bash" | "POSIX sh";
}

const GIT_BASH = "C:\\Program Files\\Git\\bin\\bash.exe";

export function findShell(env: Env): Shell | undefined {
  const find = (name: string, usual: string): string | undefined =>
    Bun.which(name, { PATH: env.PATH ?? "" }) ?? (existsSync(usual) ? usual : undefined);
  // On Windows the bash on PATH is often WSL's, which sees another file system.
  const bash = process.platform === "win32" && existsSync(GIT_BASH) ? GIT_BASH : find("bash", "/bin/bash");
  if (bash) return { path: bash, name: "bash" };
  const sh = find("sh", "/bin/sh");
  return sh ? { path: sh, name: "POSIX sh" } : undefined;
}

/** How to run `command` with nobody at its terminal. Where there is no shell, Bun Shell stands in. */
export function shellCommand(
  shell: Shell | undefined,
  command: string,
  cwd: string,
  base: Env,
): { argv: string[]; env: Env; cwd: string } {
  const env = { ...base, ...UNATTENDED_ENV, PWD: cwd };
  if (shell) return { argv: [shell.path, "-c", "--", command], env, cwd };
  const argv = [...helperCommand(BUN_SHELL_FLAG, join(import.meta.dir, "bun-shell.ts")), cwd, command];
  return { argv, env, cwd };
}

/** Stops commands from waiting for a person: no pager, editor, password prompt or colour. */
export const UNATTENDED_ENV: Env = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  EDITOR: "false",
  VISUAL: "false",
  GIT_TERMINAL_PROMPT: "0",
  DEBIAN_FRONTEND: "noninteractive",
  NO_COLOR: "1",
  TERM: "dumb",
};

/** One shell word that stands for exactly `text`, for commands that are shown to a person to paste. */
export function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
