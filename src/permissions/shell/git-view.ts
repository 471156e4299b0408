import { realPath, repositoryRoot } from "../../system/paths.ts";
import { type GitView, UNKNOWN } from "../needs.ts";
import { Options } from "./options.ts";
import type { ProgramCall } from "./program.ts";
import { isKnown } from "./scope.ts";

const PATCH = /^-[a-zA-Z]*[puc]$|^-[UL]|^--(?:patch|unified|cc|dd|binary|word-diff|color-words|remerge|diff-merges)/;
const NO_PATCH = /^-s$|^--(?:no-patch|quiet|(?:num|short|dir)?stat|compact-summary|summary|raw|name-only|name-status)/;
/** They would change how the names are printed, or have git run a program. */
const FORMATTING =
  /^-[spuz]$|^-U\d*$|^--(?:(?:no-)?patch|format|pretty|oneline|graph|line-prefix|relative|textconv|name-|quiet|check$|color)/;
/** With these, a diff may quote a file that it does not list. */
const OTHER_FILES = /^-[BCM]|^--(?:find-(?:copies|renames)|follow|submodule)/;
const NAMES = ["--name-only", "-z", "--no-renames", "--no-relative"];
const EXPORTS = /^(?:archive|format-patch|fast-export|bundle|difftool|range-diff)$/;
const OBJECT_ID = /^[0-9a-f]{4,64}$/i;

/** `HEAD:src/a.ts` and `-L1,5:src/a.ts` name one file. */
export const fileInRevision = (word: string): string | undefined =>
  /^(?!--|:[!^(/])(?:[^\s{]|\{[^}]*\})*:(.+)$/s.exec(word)?.[1];

/** Whether a subcommand prints what is in files, and not only their names. */
export function printsContent(subcommand: string, words: string[]): boolean {
  const end = words.indexOf("--");
  const options = words.slice(0, end < 0 ? undefined : end);
  const has = (pattern: RegExp): boolean => options.some((word) => pattern.test(word) || word.includes(UNKNOWN));
  if (/^(?:diff|show)$/.test(subcommand))
    return has(PATCH) || has(/^--check$/) || !options.some((word) => NO_PATCH.test(word));
  if (subcommand === "cat-file") return !options.some((word) => /^-[tse]$|^--batch-check/.test(word));
  if (/^(?:status|commit)$/.test(subcommand)) return options.some((word) => /^-[sbuav]*v|^--verb/.test(word));
  if (/^(?:log|whatchanged|reflog|stash|diff-\w+)$/.test(subcommand)) return has(PATCH);
  return /^(?:grep|blame)$/.test(subcommand) || EXPORTS.test(subcommand);
}

/** The same command, made to print the names of those files instead. */
function listingFor(subcommand: string, words: string[]): string[] | undefined {
  if (subcommand === "grep")
    return ["grep", "-l", "-z", "--full-name", ...words.filter((word) => word !== "--textconv")];
  const kept = words.filter((word) => !FORMATTING.test(word));
  if (words.includes("--stdin")) return undefined;
  if (subcommand === "diff") return ["diff", ...NAMES, ...kept];
  if (subcommand === "log" || subcommand === "show") return [subcommand, ...NAMES, "--format=", ...kept];
  if (subcommand === "whatchanged") return ["log", ...NAMES, "--format=", ...kept];
  if (subcommand === "reflog") return ["log", "-g", ...NAMES, "--format=", ...kept.filter((word) => word !== "show")];
  if (subcommand === "diff-tree") return ["diff-tree", "-r", "--no-commit-id", ...NAMES, ...kept];
  if (subcommand === "status") return ["diff", ...NAMES, "HEAD"];
  return subcommand === "stash" && kept[0] === "show"
    ? ["stash", "show", "--include-untracked", ...NAMES, ...kept.slice(1)]
    : undefined;
}

/** Notes that a git command prints files which only git can name. */
export function noteGitView(subcommand: string, { args, need, scope, walker: { findings } }: ProgramCall): void {
  const words = args.map(({ text }) => text);
  const objects = /^(?:show|cat-file|diff)$/.test(subcommand)
    ? words.filter((word) => OBJECT_ID.test(word)).slice(0, 20)
    : [];
  // No option keeps `git show` from printing a blob.
  const objectsOnly = !printsContent(subcommand, words);
  if (subcommand === "blame" || (objectsOnly && !(subcommand === "show" && objects.length))) return;
  const { operands } = new Options(args, "-n -e -S -G");
  const named = subcommand === "log" ? words.filter((word) => word.startsWith("-L")) : operands.map(({ text }) => text);
  const namesEachFile = /^(?:show|cat-file|log)$/.test(subcommand) && named.length > 0;
  if (namesEachFile && named.every((word) => word === "blob" || fileInRevision(word)) && args.every(isKnown)) return;

  const exists = (text: string): boolean => /^:[!^(/]/.test(text) || findings.exists(text, scope);
  const paths = words.includes("--")
    ? words.slice(words.indexOf("--") + 1)
    : operands
        .slice(subcommand === "grep" && !words.includes("-e") ? 1 : 0)
        .map(({ text }) => text)
        .filter(exists);
  const narrows = paths.length > 0 && args.every(isKnown) && !words.includes("--full-diff");
  // Nothing is asked of git with options that could write, or with a commit that was only assumed.
  const asksGit = !need.effect && !words.some((word) => /0{40}/.test(word));
  const view: Omit<GitView, "folder"> = {
    listing: asksGit ? listingFor(subcommand, words) : undefined,
    exact: !/^(?:grep|status)$/.test(subcommand) && !words.some((word) => OTHER_FILES.test(word)),
    objects,
    objectsOnly,
    pathspecs: narrows ? paths : [subcommand === "grep" ? "." : ":/"],
    untracked: findings.needs.some(
      (each) => each.kind === "command" && each.shown.includes("git ") && /\b(?:add|stage)\b/.test(each.shown),
    ),
  };
  for (const folder of scope.folders) {
    if (folder !== UNKNOWN && subcommand !== "grep" && !repositoryRoot(realPath(folder))) continue;
    findings.throughGit(need, folder === UNKNOWN ? undefined : { ...view, folder: realPath(folder) });
  }
}
