import type { CommandNeed } from "../needs.ts";
import type { Findings } from "./findings.ts";
import type { Arg, Scope } from "./scope.ts";

/** What goes through the script that a command is part of. */
export interface ScriptWalker {
  readonly findings: Findings;
  /** The states in which `break` and `continue` left a loop's body. */
  readonly jumps: Scope[];
  source(text: string, scope: Scope): Arg | undefined;
  hasFunction(name: string): boolean;
  /** Goes through a function's body as it would run from here. */
  callFunction(name: string, scope: Scope): void;
}

/** One command, as the code that knows its program sees it. */
export interface ProgramCall {
  walker: ScriptWalker;
  name: string;
  /** Without the program. */
  args: Arg[];
  scope: Scope;
  /** It starts without an effect. Whatever finds one sets it. */
  need: CommandNeed;
  /** Judges a command that this one starts, in a process of its own unless `scope` is this one's. */
  start(args: Arg[], scope?: Scope, settings?: string[]): Arg | undefined;
}

/** Gives what the command prints, where that is known. */
export type Program = (invocation: ProgramCall) => Arg | undefined;
