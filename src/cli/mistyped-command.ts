import { misspelt } from "../system/suggest.ts";
import { usageError } from "./arguments.ts";
import { COMMANDS } from "./command-table.ts";

/** What other tools call the same thing. */
const ELSEWHERE: Readonly<Record<string, string>> = {
  login: "auth set PROVIDER",
  signin: "auth set PROVIDER",
  logout: "auth remove PROVIDER",
  configure: "config",
  settings: "config",
  upgrade: "update",
  undo: "rewind",
  history: "sessions",
  resume: "--resume",
  continue: "--continue",
  version: "--version",
  help: "--help",
};

/** Refuses a "prompt" that is a slip for a command: the word alone, or with one of that command's actions. */
export async function refuseMistypedCommand([word = "", action, ...rest]: readonly string[]): Promise<void> {
  if (!/^[a-z]+$/i.test(word)) return;
  const near = misspelt(word, [...COMMANDS.keys(), ...Object.keys(ELSEWHERE)]);
  if (!near) return;
  if (action !== undefined) {
    const { usage = [] } = (await COMMANDS.get(near)?.load())?.command ?? {};
    if (!usage.some((form) => form.split(/[\s[\]|]+/)[1] === action)) return;
  }
  const meant = [ELSEWHERE[near] ?? near, ...(action === undefined ? [] : [action, ...rest])].join(" ");
  throw usageError(
    `There is no command "${word}" here. Did you mean: ama ${meant}\nTo send it as a prompt: ama -- ${word}`,
  );
}
