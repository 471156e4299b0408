import { basename, dirname } from "node:path";
import { UNKNOWN } from "../needs.ts";
import { ama } from "./ama.ts";
import { BUILTINS } from "./builtins.ts";
import { dangerOf } from "./danger.ts";
import { find } from "./find.ts";
import { git } from "./git.ts";
import { lossOf } from "./losses.ts";
import { printedPaths } from "./printed-paths.ts";
import type { Program, ProgramCall, ScriptWalker } from "./program.ts";
import { READERS } from "./readers.ts";
import { type Arg, isKnown, literal, type Scope, UNKNOWN_ARG } from "./scope.ts";
import { hidesCode, isHarmlessSetting } from "./variables.ts";
import { WRAPPERS } from "./wrappers.ts";
import { guessFiles } from "./writers.ts";

export interface SimpleCommand {
  /** The program first. */
  args: Arg[];
  settings: string[];
  scope: Scope;
  /** A variable of the environment that its words hold. */
  secret?: string;
}

export const RUNS = "is not a command that only reads";

const PROGRAMS: ReadonlyMap<string, Program> = new Map([
  ...Object.entries({ ...BUILTINS, ...READERS, ...WRAPPERS, git, find, ama, "ama-agent": ama }),
]);
const SYSTEM_FOLDERS = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin$/;
/** They take a variable's name, and evaluate its subscript. */
const TAKES_NAMES = /^(?:\[|test|printf|read|let|unset|declare|typeset|local|export|readonly|mapfile|readarray|wait)$/;

/** `$PYTHON`, or `"${CC:-gcc}"`. */
const VARIABLE = /^("?)\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?-([\w ./+-]*))?\})\1$/;

/**
 * Judges a command whose program is a variable of the environment. False when it is not one. The value may be a
 * secret, so it is judged as a guess, of which no rule is made.
 */
function runFromEnvironment(walker: ScriptWalker, command: SimpleCommand): boolean {
  const { findings } = walker;
  const { settings, scope } = command;
  const [program = UNKNOWN_ARG, ...args] = command.args;
  const [, , plain, braced, fallback = ""] = VARIABLE.exec(program.source) ?? [];
  const name = plain ?? braced;
  if (!name || scope.variables.has(name) || isHarmlessSetting(name, literal("")) || /^(?:BASH|_$|OLDPWD)/.test(name))
    return false;
  const need = findings.command([literal(program.source), ...args], settings);
  need.effect = RUNS;
  const value = findings.env[name] || fallback;
  if (!value || !scope.inherits(name)) findings.mayRun(need.shown);
  const words = value.split(/\s+/).filter(Boolean);
  const named = words.map((text, i) => ({ text, source: i ? "" : program.source }));
  // Where it has no value here, it may get one before it runs.
  const removes = args.some(({ text }) => /^-[fv]*[rR][fv]*$/.test(text))
    ? [[{ text: "rm", source: program.source }]]
    : [];
  for (const start of value ? [named] : [[], ...removes])
    findings.guess(need, () => runCommand(walker, { ...command, args: [...start, ...args], scope: scope.copy() }));
  return true;
}

export function runCommand(walker: ScriptWalker, command: SimpleCommand): Arg | undefined {
  const { findings } = walker;
  const { args: all, settings, scope, secret } = command;
  const [program, ...args] = all;
  if (!program || (!isKnown(program) && runFromEnvironment(walker, command))) return undefined;
  // Some file systems ignore letter case.
  const name = basename(program.text).toLowerCase();
  const need = findings.command(all, settings);
  if (name.includes(UNKNOWN) || (TAKES_NAMES.test(name) && args.some(({ text }) => hidesCode(text)))) {
    findings.opaque(need.shown, "runs a command that cannot be told beforehand");
    return undefined;
  }
  const isOwnProgram = program.text !== name && !(SYSTEM_FOLDERS.test(dirname(program.text)) && isKnown(program));
  const invocation: ProgramCall = {
    walker,
    name,
    args,
    // Only the shell's own commands can change its state.
    scope: program.text === name ? scope : scope.copy(),
    need,
    start: (inner, innerScope = scope.copy(), more = []) =>
      findings.nested(() =>
        runCommand(walker, { args: inner, settings: [...settings, ...more], scope: innerScope, secret }),
      ),
  };
  // A function may have taken the name, so both it and the program are judged.
  const caller = walker.hasFunction(program.text) ? scope.copy() : undefined;
  const known = /^\/proc\/.*\/exe$/.test(program.text) ? ama : PROGRAMS.get(name);
  const output = known?.(invocation);
  need.danger ??= dangerOf(invocation);
  if (!known || need.effect) findings.mark(need, "loss", lossOf(invocation));
  if (!known) {
    need.effect = RUNS;
    guessFiles(invocation);
  }
  if (caller) {
    for (const setting of settings) caller.variables.set(setting.split("=")[0] ?? "", UNKNOWN_ARG);
    walker.callFunction(program.text, caller);
    scope.merge(caller);
    return undefined;
  }
  const wraps = Object.hasOwn(WRAPPERS, name);
  if (isOwnProgram) need.effect = RUNS;
  else if (secret) need.effect ??= `reads $${secret} from the environment`;
  // A wrapper's settings are passed on, and judged with the command that it starts.
  const setting = settings.find((each) => !(name === "read" && each.startsWith("IFS=")));
  if (setting && (!wraps || /^(?:LD_|DYLD_|PATH=|BASH|ENV=)/m.test(settings.join("\n")))) {
    need.effect ??= `sets ${setting.split("=")[0]}, which can change what it does`;
  }
  return (need.effect && name !== "mktemp" ? undefined : output) ?? printedPaths(invocation);
}
