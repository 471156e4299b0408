import { cac } from "cac";
import { AmaError, EXIT } from "../system/errors.ts";
import { didYouMean } from "../system/suggest.ts";

/** As cac writes it, such as `-r, --resume [id]` or `--model <provider/id>`, and its line of help. */
export type Flag = readonly [spelling: string, help: string];

export const HELP_FLAG: Flag = ["-h, --help", "Show this help"];

export const usageError = (message: string): AmaError => new AmaError(EXIT.usage, message);

/** cac turns "007" into 7 and takes "-x" for a flag. A value that starts with this stays as it was typed. */
const VERBATIM = "\0";

const longName = ([spelling]: Flag): string => /--([\w-]+)/.exec(spelling)?.[1] ?? "";
/** The name that cac is given: it would read "no-" as a negation, and rename one with a hyphen. */
const keyOf = (name: string): string => name.replaceAll("-", "_");

/** A command line, read by the long names of its flags. */
export class Arguments {
  readonly words: string[];
  /** How many of the words came before the last flag. */
  readonly wordsBeforeLastFlag: number;
  readonly #values: Record<string, string[] | undefined>;

  constructor(argv: readonly string[], flags: readonly Flag[]) {
    const line = spelledOut(argv, flags);
    const isWord = (each: string): boolean => each.startsWith(VERBATIM);
    this.wordsBeforeLastFlag = line.slice(0, line.findLastIndex((each) => !isWord(each)) + 1).filter(isWord).length;
    // Every flag is checked and has its value by now, so cac needs no table of them.
    const { args, options } = cac().parse(["", "", ...line], { run: false });
    const typed = (value: unknown): string[] => [value].flat().map((each) => String(each).slice(VERBATIM.length));
    this.words = typed(args);
    this.#values = Object.fromEntries(Object.entries(options).map(([key, value]) => [key, typed(value)]));
  }

  has(name: string): boolean {
    return this.list(name).length > 0;
  }

  /** Every value of a flag that may be repeated. */
  list(name: string): string[] {
    return this.#values[keyOf(name)] ?? [];
  }

  /** What was given of these flags, as words that would give the same again. */
  spelled(flags: readonly Flag[]): string[] {
    return flags.flatMap((flag) => {
      const name = longName(flag);
      return this.list(name).map((value) => (/[<[]/.test(flag[0]) ? `--${name}=${value}` : `--${name}`));
    });
  }

  text(name: string): string | undefined {
    return this.list(name).at(-1);
  }

  choice<const T extends string>(
    name: string,
    choices: readonly T[],
    normalize = (text: string): string => text.toLowerCase(),
  ): T | undefined {
    const given = this.text(name);
    if (given === undefined) return undefined;
    const chosen = choices.find((choice) => choice === normalize(given));
    if (chosen) return chosen;
    throw usageError(`--${name} must be one of ${choices.join(", ")}, not "${given}".${didYouMean(given, choices)}`);
  }

  positive(name: string, kind: "number" | "whole number"): number | undefined {
    const given = this.text(name);
    if (given === undefined) return undefined;
    const value = Number(given);
    if (value > 0 && (kind === "number" ? Number.isFinite(value) : Number.isInteger(value))) return value;
    throw usageError(`--${name} must be a ${kind} above zero, not "${given}".`);
  }

  refuseWordsAfter(command: string, count: number): void {
    const surplus = this.words[count];
    if (surplus !== undefined)
      throw usageError(`ama ${command} does not take "${surplus}". See: ama ${command} --help`);
  }

  /** The first word, which must be one of `actions`, and the words after it. */
  action<const T extends string>(command: string, actions: readonly T[], byDefault?: T): [T, ...string[]] {
    const [word = byDefault, ...rest] = this.words;
    const action = actions.find((each) => each === word);
    if (action) return [action, ...rest];
    const hint = word === undefined ? "" : didYouMean(word, actions);
    throw usageError(
      `ama ${command} takes one of ${actions.join(", ")}${word === undefined ? "" : `, not "${word}"`}.${hint}`,
    );
  }
}

/** The command line with each flag checked and written as `--name=value`. */
function spelledOut(argv: readonly string[], flags: readonly Flag[]): string[] {
  const find = (typed: string): Flag | undefined =>
    flags.find(([spelling]) => spelling.includes(typed) && spelling.split(/[ ,]+/).includes(typed));
  // A prompt may start with a dash ("- fix this"); a flag has no space in its name.
  const looksLikeFlag = (word: string): boolean => /^--?[A-Za-z][\w-]*(?:=|$)/.test(word);
  const pending = [...argv];
  const result: string[] = [];
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    if (word === "--") return [...result, ...pending.map((rest) => VERBATIM + rest)];
    if (!looksLikeFlag(word)) {
      result.push(VERBATIM + word);
      continue;
    }
    const [typed = word, inline] = word.split(/=(.*)/s);
    const letters = /^-[A-Za-z]{2,}$/.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [];
    if (letters.length && letters.every(find)) {
      pending.unshift(...letters);
      continue;
    }
    const flag = find(typed);
    if (!flag) {
      const names = flags.map((each) => `--${longName(each)}`);
      throw usageError(
        `Unknown flag ${typed}.${didYouMean(typed, names) || " See --help, or put -- before it if it is not ama's."}`,
      );
    }
    const takes = flag[0].includes("<") ? "required" : flag[0].includes("[") ? "optional" : "none";
    if (takes === "none" && inline !== undefined) throw usageError(`${typed} takes no value.`);
    const next = pending[0];
    const value =
      inline ?? (takes !== "none" && next !== undefined && !looksLikeFlag(next) ? pending.shift() : undefined);
    if (takes === "required" && value === undefined) throw usageError(`${typed} needs a value: ${flag[0]}`);
    result.push(`--${keyOf(longName(flag))}=${VERBATIM}${value ?? ""}`);
  }
  return result;
}
