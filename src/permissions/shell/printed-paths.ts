import { join, resolve } from "node:path";
import { namesIn } from "../../system/files.ts";
import { UNKNOWN } from "../needs.ts";
import { Options } from "./options.ts";
import type { ProgramCall } from "./program.ts";
import { type Arg, isKnown, type Listing, UNKNOWN_ARG } from "./scope.ts";
import { isDirectory } from "./tree.ts";

const MAX_LISTED = 200;
const PASSES_ON = /^(?:e?grep|rg|sed|g?awk|cut|tr|sort|uniq|head|tail|tac|cat|tee|shuf)$/;

/** What `ls` prints of a folder, but for the folders in it, which a plain `rm` leaves. */
const filesAt = (path: string): string[] =>
  isDirectory(path)
    ? namesIn(path)
        .slice(0, MAX_LISTED)
        .map((name) => join(path, name))
        .filter((each) => !isDirectory(each))
    : [path];

function listedBy({ name, args, scope: { cwd, input } }: ProgramCall): Listing | undefined {
  if (PASSES_ON.test(name)) return input?.mayName ?? input?.listing;
  if (cwd === UNKNOWN || !/^(?:ls|echo|printf|git)$/.test(name)) return undefined;
  const options = new Options(args, name === "git" ? "-x --exclude -X --exclude-from" : "");
  const words = options.operands.filter(isKnown).slice(0, MAX_LISTED);
  const texts = words.map(({ text }) => text);
  if (name === "ls")
    return { cwd, folders: (texts.length ? texts : ["."]).flatMap((text) => filesAt(resolve(cwd, text))) };
  if (name !== "git") return words.some(({ glob }) => glob) ? { cwd, folders: texts } : undefined;
  const [subcommand, ...specs] = texts;
  // Whatever else git lists is in a snapshot.
  const listsIgnored = options.has("-i --ignored") || !options.has("--exclude-standard");
  if (subcommand !== "ls-files" || !options.has("-o --others") || !listsIgnored) return undefined;
  const folders = specs.filter((spec) => !/[*?]/.test(spec));
  if (folders.length === specs.length) return { cwd, folders: folders.length ? folders : ["."] };
  const names = specs.map((spec) => spec.replace(/^.*\/(?=.)/, ""));
  return { cwd, folders: ["."], names };
}

/** The output of a command that may print paths, where that is not sure enough to be a listing. */
export function printedPaths(invocation: ProgramCall): Arg | undefined {
  const mayName = listedBy(invocation);
  return mayName && { ...UNKNOWN_ARG, mayName };
}

/** An unknown word that is drawn from `source`. */
export const drawnFrom = (source: Arg | undefined): Arg => {
  const mayName = source?.mayName ?? source?.listing;
  return mayName ? { ...UNKNOWN_ARG, mayName } : UNKNOWN_ARG;
};
