import { UNKNOWN } from "../needs.ts";
import type { Sieve } from "./sieve.ts";

/** Paths that a command printed, all of them inside known folders. */
export interface Listing {
  folders: string[];
  /** Where it ran. The paths mean something else anywhere else. */
  cwd: string;
  /** Patterns that each file's name fits one of. */
  names?: string[];
  sieve?: Sieve;
}

/** One argument, after expansion. */
export interface Arg {
  /** It holds UNKNOWN for each part that cannot be told. */
  text: string;
  /** The word as it was written. Empty for the later arguments that one word gave. */
  source: string;
  /** The pattern that it was matched by. */
  glob?: string;
  /** What is known of a text that is not. */
  listing?: Listing;
  /** What it may be a path of. Unlike a listing it promises nothing, so it can only add a question. */
  mayName?: Listing;
  numeric?: boolean;
  /** A script with a listed path spliced in, with `$_` in the path's place. */
  template?: string;
}

export const literal = (text: string): Arg => ({ text, source: text });
export const UNKNOWN_ARG: Arg = { text: UNKNOWN, source: "…" };
export const NUMBER_ARG: Arg = { ...UNKNOWN_ARG, numeric: true };
export const isKnown = ({ text }: Arg): boolean => !text.includes(UNKNOWN);
export const isNumber = (arg: Arg): boolean => arg.numeric === true || /^-?\d*$/.test(arg.text);

const MAX_FOLDERS = 8;
/** In `variables`, it stands for those that the script has not been seen to set. */
const ANY_VARIABLE = "\0";

/** What is known of the shell's state at one point of a script. */
export class Scope {
  /** Every folder that the shell may be in. */
  folders: string[];
  /** Where it is instead if the last `cd` failed. Only `&&` rules these out. */
  strayed: string[] = [];
  variables = new Map<string, Arg>();
  /** Standard input. */
  input: Arg | undefined;

  constructor(cwd: string) {
    this.folders = [cwd];
  }

  /** The folder, when there is just one that it can be. */
  get cwd(): string {
    return this.folders.length === 1 ? (this.folders[0] ?? UNKNOWN) : UNKNOWN;
  }

  copy(): Scope {
    return Object.assign(new Scope(UNKNOWN), this, { variables: new Map(this.variables) });
  }

  /** Goes on whether or not the last command succeeded. */
  settle(): void {
    if (this.strayed.length) this.#addFolders(this.strayed);
    this.strayed = [];
  }

  /** Keeps only what also holds in `other`. True when that changed anything. */
  merge(other: Scope): boolean {
    const before = this.folders.join();
    this.#addFolders([...other.folders, ...other.strayed]);
    let changed = before !== this.folders.join();
    for (const name of new Set([...this.variables.keys(), ...other.variables.keys()])) {
      const [mine, theirs] = [this.variables.get(name), other.variables.get(name)];
      if (mine === theirs || mine === UNKNOWN_ARG || (mine && theirs && Bun.deepEquals(mine, theirs))) continue;
      const merged = mine && theirs && isNumber(mine) && isNumber(theirs) ? NUMBER_ARG : UNKNOWN_ARG;
      changed ||= merged !== mine;
      this.variables.set(name, merged);
    }
    return changed;
  }

  /** Whether a variable is still as the environment has it. */
  inherits(name: string): boolean {
    return !this.variables.has(name) && !this.variables.has(ANY_VARIABLE);
  }

  forgetVariables(): void {
    this.variables.set(ANY_VARIABLE, UNKNOWN_ARG);
    for (const name of this.variables.keys()) this.variables.set(name, UNKNOWN_ARG);
  }

  #addFolders(more: string[]): void {
    const all = [...new Set([...this.folders, ...more])];
    this.folders = all.length > MAX_FOLDERS || all.includes(UNKNOWN) ? [UNKNOWN] : all;
  }
}
