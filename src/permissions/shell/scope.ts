import { UNKNOWN } from "../needs.ts";

/** Paths that a command printed, all of them inside known folders. */
export interface Listing {
  folders: string[];
  /** Where it ran. The paths mean something else anywhere else. */
  cwd: string;
  /** Patterns that each file's name fits one of. */
  names?: string[];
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

  forgetVariables(): void {
    for (const name of this.variables.keys()) this.variables.set(name, UNKNOWN_ARG);
  }

  #addFolders(more: string[]): void {
    const all = [...new Set([...this.folders, ...more])];
    this.folders = all.length > MAX_FOLDERS || all.includes(UNKNOWN) ? [UNKNOWN] : all;
  }
}
