import type { PluginSession } from "../../agent/plugin.ts";
import type { Effects } from "../../permissions/needs.ts";
import { shellQuote } from "../../system/processes/shell.ts";

/** Who would get the next keys. */
export interface Reader {
  isShell: boolean;
  /** The shell's, where it can be told. */
  cwd?: string;
  /** The shells that wait for another program to end, outermost first. */
  waitingShells: number[];
}

/** What judging a call needs to know of a terminal. */
export interface OpenTerminal {
  readonly hasEnded: boolean;
  /** What has been typed at its shell, and not yet entered. */
  unentered: string;
  /** Whether its latest command did more than read, and so has been consented to. */
  wasConsented: boolean;
  reader(): Reader;
}

interface Call {
  name: string;
  command?: string;
  input?: string;
  close?: boolean;
}

export const SHELL_NAME = /^(?:\S*\/|-)?(?:(?:ba|da|a|z|k|mk|c|tc)?sh|fish)$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are the keys
const EDITING_KEY = /[\0-\x09\x0b-\x1f\x7f-\x9f]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Ctrl+C
export const INTERRUPTS = /^\x03+\n?$/;

/** A shell with no script, whose commands are the lines that are typed. */
export function isBareShell(command: string): boolean {
  const [program = "", ...flags] = command.trim().split(/ +/);
  return (
    /^[\w/.-]+$/.test(program) &&
    SHELL_NAME.test(program) &&
    flags.every((flag) => /^(?:-[ilf]+|--(?:norc|noprofile|login))$/.test(flag))
  );
}

export const withNewlines = (input: string): string => input.replace(/\r\n?/g, "\n");

/** Why a shell would run something other than this text. */
function whyUnreadable(text: string): string | undefined {
  if (EDITING_KEY.test(text))
    return "a shell takes plain lines, with no tab, arrow or other editing key, and Ctrl+C or Ctrl+D only by itself";
  const lines = text.split("\n").map((line) => line.trim());
  const documents = text.replace(/\(\(.*?\)\)/g, "").matchAll(/(?<!<)<<(?!<)-?\s*([^\s;&|<>]+)/g);
  if (text.includes("\n") && documents.some(([, end = ""]) => !lines.slice(0, -1).includes(end.replace(/["'\\]/g, ""))))
    return "a here-document has to be typed whole, in one call";
  const unquoted = text.replace(/\\.|'[^']*'|("(?:\\.|[^"\\])*")/gs, "$1");
  if (/^\^|(?<![$[])![^\s="]/m.test(unquoted))
    return "the shell would put earlier text in place of ! or ^. Quote it with '";
  return undefined;
}

const commandEffects = (command: string): Effects => ({ command, actsAs: "bash", lingers: true });

/** Nothing runs yet, or only the program that the user has let run gets the keys. */
const ONLY_KEYS: Effects = { consent: "given" };

function effectsAtShell(input: string, unentered: string, folder: string | undefined): Effects {
  if (INTERRUPTS.test(input) || (input === "\x04" && !unentered)) return ONLY_KEYS;
  const text = unentered + input;
  const blocked = whyUnreadable(text);
  if (blocked) return { blocked };
  const lines = text.slice(0, text.lastIndexOf("\n") + 1).trimEnd();
  if (!lines) return ONLY_KEYS;
  return commandEffects(folder ? `cd ${shellQuote(folder)} && {\n${lines}\n}` : lines);
}

export function effectsOfCall(call: Call, terminal: OpenTerminal | undefined, session: PluginSession): Effects {
  const { name, command, close } = call;
  const input = withNewlines(call.input ?? "");
  if (command) {
    if (!isBareShell(command)) return commandEffects(command);
    // By itself it would count as a script that nobody can judge, and here each line is judged.
    const typed = effectsAtShell(input, "", undefined);
    return typed.blocked ? typed : commandEffects([`${command.trim()} -i -c :`, typed.command ?? []].flat().join("\n"));
  }
  if (!terminal || terminal.hasEnded) return { permission: "read" };
  // What a program writes while it is waited for belongs to the turn, and only a changing call is watched.
  if (!input) return close || session.permissions.mode === "plan" ? { permission: "read" } : ONLY_KEYS;
  const { isShell, cwd } = terminal.reader();
  if (isShell) return effectsAtShell(input, terminal.unentered, cwd === session.cwd ? undefined : cwd);
  if (terminal.wasConsented || INTERRUPTS.test(input)) return ONLY_KEYS;
  return { subject: name, reason: `\`terminal\` types into ${name}, whose program was allowed only to read` };
}
