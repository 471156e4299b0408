import { UNKNOWN } from "../needs.ts";
import type { Program } from "./program.ts";
import { type Arg, isKnown, literal, UNKNOWN_ARG } from "./scope.ts";
import { withItem } from "./wrappers.ts";

const TAKES_VALUE =
  /^-(?:i?(?:name|path|regex|wholename|lname)|x?type|m(?:ax|in)depth|size|[acm](?:time|min)|perm|user|group|[ug]id|links|inum|regextype|printf|fstype|used|newer[acm]t)$/;
const TAKES_FILE = /^-(?:[ac]?newer|newer[acm]{2}|samefile)$/;
const PLAIN =
  /^(?:[()!,]|-(?:not|a|and|o|or|print0?|prune|empty|depth|ls|quit|true|false|readable|writable|executable|xdev|mount|daystart|nouser|nogroup|noleaf))$/;

export const find: Program = ({ args, scope, need, start, walker: { findings } }) => {
  const words = args.map(({ text }) => text);
  let at = 0;
  while (/^-[HLPEXdsx]$/.test(words[at] ?? "")) at++;
  const followsLinks = words.slice(0, at).includes("-L") || words.includes("-follow");
  const given: Arg[] = [];
  for (; at < args.length && !/^(?:-.|[(!]$)/.test(words[at] ?? ""); at++) given.push(args[at] as Arg);
  const folders = given.length ? given : [literal(".")];
  const use = { shown: need.shown, operandOf: need };
  for (const folder of folders) {
    findings.file("read", folder, scope, {
      ...use,
      namesOnly: true,
      search: followsLinks ? { followsLinks } : undefined,
    });
  }

  // The name narrows what is listed only when it is a condition of everything that follows.
  const narrows = !words.some((word) => /^(?:-or?|,|\()$/.test(word));
  let names: string[] | undefined;
  let printsPaths = true;
  let acted = false;
  const item = (): Arg =>
    folders.every(isKnown) && scope.cwd !== UNKNOWN
      ? { ...UNKNOWN_ARG, listing: { folders: folders.map(({ text }) => text), cwd: scope.cwd, names } }
      : UNKNOWN_ARG;
  for (; at < args.length; at++) {
    const word = words[at] ?? "";
    const next = args[at + 1] ?? literal("");
    if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      const end = words.findIndex((each, i) => i > at && (each === ";" || (each === "+" && words[i - 1] === "{}")));
      const inner = scope.copy();
      if (word.endsWith("dir")) inner.folders = [UNKNOWN];
      const command = args.slice(at + 1, end < 0 ? undefined : end);
      // An unknown word could be the ";" that ends the command.
      if (!command.every(isKnown)) need.effect = "has an argument that cannot be told beforehand";
      start(withItem(command, "{}", item()), inner);
      [at, printsPaths, acted] = [end < 0 ? args.length : end, false, true];
    } else if (TAKES_VALUE.test(word) || TAKES_FILE.test(word)) {
      if (TAKES_FILE.test(word)) findings.file("read", next, scope, { ...use, namesOnly: true });
      if (!isKnown(next) && !next.numeric) need.effect = "has an argument that cannot be told beforehand";
      const negated = /^(?:!|-not)$/.test(words[at - 1] ?? "");
      if (word === "-name" && narrows && !negated && !acted && !/[[\\\0]/.test(next.text)) names ??= [next.text];
      printsPaths &&= word !== "-printf";
      at++;
    } else if (PLAIN.test(word)) {
      printsPaths &&= word !== "-ls";
      acted ||= word.startsWith("-print");
    } else {
      need.effect =
        word === "-delete"
          ? "deletes files"
          : `uses ${isKnown(args[at] as Arg) ? word : "an unknown argument"}, which may change something`;
      const written = word === "-delete" ? folders : /^-f(?:print|ls)/.test(word) ? [next] : [];
      for (const path of written) findings.file("write", path, scope, { ...use, guessed: true });
    }
  }
  return printsPaths ? item() : undefined;
};
