import { basename } from "node:path";
import { shellQuote } from "../system/processes/shell.ts";
import { escapeWildcard, matchesWildcard } from "../system/wildcard.ts";
import { type CommandNeed, UNKNOWN } from "./needs.ts";

/** "maybe" is for a command with a part that is known only when it runs. */
export type Match = "yes" | "maybe" | "no";

/** `npm test *` also covers a bare `npm test`, and `npm test:*` is read both as it stands and as that. */
function readings(pattern: string): string[] {
  const stem = /^(.+)[ :]\*$/s.exec(pattern)?.[1];
  return stem ? [pattern, stem, `${stem} *`] : [pattern];
}

const fits = (pattern: string, text: string): boolean => readings(pattern).some((each) => matchesWildcard(each, text));

/** An allow rule covers a command only as it is written: the same program, settings and order. */
export function allowsCommand(pattern: string, { words, settings, shown }: CommandNeed): boolean {
  if (!words.length || /[\s\0]/.test(words[0] ?? "")) return false;
  const all = [...settings, ...words];
  return (
    fits(pattern, all.join(" ")) ||
    fits(pattern, all.map(shellQuote).join(" ")) ||
    fits(pattern, [...settings, shown].join(" "))
  );
}

const isOption = (word: string): boolean => word.length > 1 && word.startsWith("-");
const MAX_SUBCOMMAND_GUESSES = 16;

/** The arguments as they stand, and from each word that may be the subcommand after leading options. */
export function withoutLeadingOptions(args: string[]): string[][] {
  const starts = [args];
  for (let i = 1; i < args.length; i++) {
    const [before = "", word = ""] = [args[i - 1], args[i]];
    if (!isOption(before) && !isOption(args[i - 2] ?? "")) break;
    if (isOption(word)) continue;
    if (starts.length > MAX_SUBCOMMAND_GUESSES) return [...starts, [UNKNOWN]];
    starts.push(args.slice(i));
  }
  return starts;
}

function hasOption(args: string[], wanted: string): boolean {
  if (args.some((arg) => matchesWildcard(wanted, arg) || arg.startsWith(`${wanted}=`))) return true;
  const letters = /^-([A-Za-z]+)\*?$/.exec(wanted)?.[1];
  const given = args.filter((arg) => /^-[A-Za-z]+$/.test(arg)).join("");
  return letters !== undefined && [...letters].every((letter) => given.includes(letter));
}

/** `git push --force*` covers `git push origin --force`, and `rm -rf *` covers `rm -f -r x`. */
function fitsInAnyOrder(pattern: string, program: string, args: string[]): boolean {
  const tokens = pattern.split(/\s+/);
  const options = tokens.filter(isOption);
  if (!options.length || !options.every((option) => hasOption(args, option))) return false;
  const open = options.at(-1) === tokens.at(-1) && pattern.endsWith("*") ? ["*"] : [];
  const rest = [...tokens.filter((token) => !isOption(token)), ...open].join(" ");
  return fits(rest, [program, ...args.filter((arg) => !isOption(arg))].join(" "));
}

/** Whether the unknown parts of `text` could turn out so that it fits. */
function couldFit(pattern: string, text: string): boolean {
  const known = text.split(UNKNOWN);
  // An unknown word may be empty, and take its space with it.
  const [start = "", end = ""] = [known[0]?.trimEnd(), known.at(-1)?.trimStart()];
  const fixed = pattern.split(/[*?\\]/);
  if (fixed.length === 1) return matchesWildcard(known.map((part) => escapeWildcard(part.trim())).join("*"), pattern);
  const [first = "", last = ""] = [fixed[0], fixed.at(-1)];
  return (first.startsWith(start) || start.startsWith(first)) && (last.endsWith(end) || end.endsWith(last));
}

/** A deny or ask rule covers a command however it is dressed: by any path, and with its options anywhere. */
export function restrictsCommand(pattern: string, { words, settings, shown }: CommandNeed): Match {
  const [path, ...args] = words;
  if (path === undefined) return "maybe";
  const program = basename(path).toLowerCase();
  const starts = withoutLeadingOptions(args);
  const texts = [words.join(" "), ...starts.map((rest) => [program, ...rest].join(" "))];
  const written = [shown, [...settings, ...words].join(" "), words.map(shellQuote).join(" ")];
  if ([...texts, ...written].some((text) => fits(pattern, text))) return "yes";
  if (starts.some((rest) => fitsInAnyOrder(pattern, program, [...args.filter(isOption), ...rest]))) return "yes";
  const uncertain = texts.filter((text) => text.includes(UNKNOWN));
  // An unknown word may be the very option that the rule names.
  const stem = pattern.replace(/ -.*/s, " *");
  const possible = [...readings(pattern), stem];
  return uncertain.some((text) => possible.some((each) => couldFit(each, text))) ? "maybe" : "no";
}
