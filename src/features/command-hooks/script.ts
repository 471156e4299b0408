import { type Env, resolvePath } from "../../system/paths.ts";
import { findShell } from "../../system/processes/shell.ts";

export function shellFor(env: Env): string[] {
  if (process.platform !== "win32") return ["/bin/sh", "-c"];
  const bash = env.AMA_HOOK_SHELL || findShell(env)?.path;
  return bash ? [bash, "-c"] : [env.ComSpec ?? "cmd", "/d", "/s", "/c"];
}

const INTERPRETER = /^(?:\S*\/)?(?:(?:ba|da|z)?sh|python[\d.]*|node|bun|ruby|perl|php)\s+/;

/** The file that a hook's command starts with, by itself or after an interpreter, where that is a plain path. */
export function scriptOf(command: string, folder: string, env: Env): string | undefined {
  const rest = command.replace(INTERPRETER, "");
  const word = /^(?:"[^"]*"|'[^'$]*'|[\w.~/${}-])+(?=[\s;|&]|$)/.exec(rest)?.[0].replace(/["']/g, "");
  const path = word?.replace(/^\$\{?(?:AMA_CWD|PWD)\}?\//, "./").replace(/^\$\{?HOME\}?\//, "~/");
  const isFile = path && !/^-|[$`]/.test(path) && (rest === command ? /\// : /[./]/).test(path);
  return isFile ? resolvePath(folder, path, env) : undefined;
}
