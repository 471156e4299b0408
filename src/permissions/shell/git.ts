import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestors, realPath, repositoryRoot } from "../../system/paths.ts";
import { UNKNOWN } from "../needs.ts";
import { gitDanger } from "./danger.ts";
import { fileInRevision, noteGitView, printsContent } from "./git-view.ts";
import { Options } from "./options.ts";
import type { Program, ProgramCall } from "./program.ts";
import { listingOf, type Reader, read } from "./readers.ts";
import { type Arg, isKnown, literal, NUMBER_ARG, Scope } from "./scope.ts";

const NEVER = "--ext-diff --open-files-in-pager --exec --upload-pack --show-signature --help --stdin-paths";
const history: Reader = {
  valued: "-n --max-count --skip --since --until --after --before --author --committer --grep -S -G -L",
  files: "-O --contents --ignore-revs-file",
  output: "--output",
  never: NEVER,
  // Which options take a value differs between subcommands.
  neverLike: /^--output(?:=|$)/,
};

function listedByGit(output: Arg | undefined, pathspecs: Arg[], tracked: boolean): Arg | undefined {
  const texts = pathspecs.map(({ text }) => text);
  const names = texts.length && texts.every((text) => /^\*\.[\w.]+$/.test(text)) ? texts : undefined;
  return output?.listing && { ...output, listing: { ...output.listing, names, sieve: { tracked } } };
}

const READING: ReadonlyMap<string, Reader> = new Map([
  ..."status log show diff diff-tree diff-index diff-files shortlog whatchanged rev-list rev-parse describe name-rev merge-base ls-tree cat-file show-ref show-branch for-each-ref count-objects check-ignore check-attr cherry range-diff version"
    .split(" ")
    .map((name): [string, Reader] => [name, history]),
  ["blame", { valued: "-L", files: "-S --contents --ignore-revs-file", output: "--output", never: NEVER }],
  [
    "ls-files",
    {
      valued: "-x --exclude",
      files: "-X --exclude-from",
      never: NEVER,
      prints: (options, files, invocation) =>
        options.hasOnly("-z -c -o -m --cached --others --modified --exclude-standard") &&
        files.every(({ text }) => !/^:|\.\./.test(text) && !text.startsWith("/"))
          ? listedByGit(listingOf([literal(".")], invocation), files, !options.has("-o --others"))
          : undefined,
    },
  ],
  [
    "grep",
    {
      valued: "-e -A -B -C -m --max-depth",
      files: "-f",
      never: `-O ${NEVER}`,
      script: "-e -f",
      here: true,
      search: () => ({}),
      sieve: () => null,
    },
  ],
]);

const LISTING_FILTERS = "--contains --no-contains --merged --no-merged --points-at --sort --format";
const firstIs =
  (pattern: RegExp) =>
  (args: Arg[]): boolean =>
    pattern.test(args[0]?.text ?? "");

function onlyLists(args: Arg[], flags: string): boolean {
  const options = new Options(args, LISTING_FILTERS);
  const known = options.hasOnly(`${flags} ${LISTING_FILTERS} -l --list -i --color --no-color --column`);
  return known && (!options.operands.length || options.hasExactly("-l --list"));
}

/** Subcommands that read in some forms and write in others. */
const READING_WHEN: ReadonlyMap<string, (args: Arg[]) => boolean> = new Map([
  ["branch", (args) => onlyLists(args, "-a --all -r --remotes -v --verbose --show-current")],
  ["tag", (args) => onlyLists(args, "-n")],
  ["remote", (args) => args.every(({ text }) => /^(?:-v|--verbose)$/.test(text)) || firstIs(/^get-url$/)(args)],
  ["stash", firstIs(/^(?:list|show)$/)],
  ["worktree", firstIs(/^list$/)],
  ["submodule", firstIs(/^status$/)],
  ["reflog", (args) => firstIs(/^(?:show|)$/)(new Options(args, "-n").operands)],
  ["symbolic-ref", (args) => /^(?:--short )?HEAD$/.test(args.map(({ text }) => text).join(" "))],
  [
    "config",
    // One key by name: a listing would show the credentials in the user's own files.
    (args) => {
      const options = new Options(args, "", true);
      const [key, ...rest] = options.operands;
      return (
        options.hasOnly("--get --get-all --local") &&
        !rest.length &&
        /^(?:user|core|branch|remote|init|pull|push)\./.test(key?.text ?? "")
      );
    },
  ],
]);

/** A repository can ship a bare one inside it, whose configuration names programs that git then runs. */
function isInBareRepository(folder: string): boolean {
  const nearest = ancestors(folder).find((each) => existsSync(join(each, ".git")) || existsSync(join(each, "HEAD")));
  return nearest !== undefined && existsSync(join(nearest, "HEAD"));
}

/** Subcommands whose arguments hold a command to run. */
function judgeInnerCommands({ walker, need, scope, start }: ProgramCall, subcommand: string, args: Arg[]): void {
  if (!/^(?:rebase|bisect|submodule|difftool|filter-branch)$/.test(subcommand)) return;
  walker.findings.guess(need, () => {
    const at = args.findIndex(({ text }) => text === "run" || text === "foreach");
    if (at >= 0) start(args.slice(at + 1));
    for (const { text } of args) if (/\s/.test(text)) walker.source(text.replace(/^--[\w-]+=|^-x/, ""), scope.copy());
  });
}

/** The files that a subcommand is told to change, so that path rules hold for it. */
function noteChangedFiles(subcommand: string, { args, need, scope, walker: { findings } }: ProgramCall): void {
  const options = new Options(args, "-b -B -s --source");
  const onlyIndex = options.hasExactly("--cached -S --staged") && !options.has("-W --worktree");
  if (!/^(?:restore|checkout|rm|mv)$/.test(subcommand) || onlyIndex) return;
  const mayBeBranch = subcommand === "checkout" && !args.some(({ text }) => text === "--");
  for (const path of options.operands) {
    if (mayBeBranch && !findings.exists(path.text, scope)) continue;
    findings.file("write", path, scope, { shown: need.shown, operandOf: need, guessed: true });
  }
}

export const git: Program = (invocation) => {
  const { need, walker } = invocation;
  const global = new Options(invocation.args, "-C -c --git-dir --work-tree --namespace --config-env", true);
  const [first, ...args] = global.operands;
  const subcommand = first?.text ?? "version";
  const scope = invocation.scope.copy();
  for (const folder of global.values("-C")) {
    scope.folders = walker.findings.places(folder, scope).map((place) => place?.path ?? UNKNOWN);
  }
  const settings = [...global.values("-c --config-env").map(({ text }) => text), ...need.settings];
  if (
    subcommand.includes(UNKNOWN) ||
    settings.some((text) => /^(?:GIT_CONFIG\w*='?)?(?:alias\.|help\.autocorrect|\0)/i.test(text))
  ) {
    return void walker.findings.opaque(need.shown, "runs a git command that cannot be told beforehand");
  }
  // With these, its paths are somewhere else.
  const elsewhere =
    global.has("--work-tree --git-dir") || need.settings.some((text) => /^GIT_(?:WORK_TREE|DIR)=/.test(text));
  need.danger = gitDanger(subcommand, args, { ...invocation, scope: elsewhere ? new Scope(UNKNOWN) : scope });
  judgeInnerCommands(invocation, subcommand, args);

  const reader = READING.get(subcommand) ?? (READING_WHEN.get(subcommand)?.(args) ? history : undefined);
  const plain =
    global.hasOnly("-C -c -P --no-pager --no-optional-locks --literal-pathspecs --version") &&
    global.values("-c").every(({ text }) => /^(?:color\.\w+=\w+|core\.quotepath=\w+|core\.pager=cat)$/i.test(text));
  if (!reader || !plain) need.effect = "is not a command that only reads";
  const use = { shown: need.shown, operandOf: need };
  if (!reader) {
    noteChangedFiles(subcommand, { ...invocation, args, scope });
    return void noteGitView(subcommand, { ...invocation, args, scope });
  }
  walker.findings.file("read", literal("."), scope, use);
  const { tracksReads, roots } = walker.findings.site;
  if (
    tracksReads &&
    scope.folders.some(
      (folder) =>
        folder !== UNKNOWN &&
        (roots.includes(folder) ? existsSync(join(folder, "HEAD")) : isInBareRepository(realPath(folder))),
    )
  ) {
    need.effect = "runs in a folder that may be a repository with settings of its own";
  }
  const words = args.map(({ text }) => text);
  const namesOnly = !printsContent(subcommand, words);
  const named = { ...use, guessed: true, namesOnly: namesOnly && subcommand !== "show" };
  for (const { text } of args.filter(isKnown)) {
    const path = fileInRevision(text);
    if (!path) continue;
    const root = scope.cwd !== UNKNOWN && !/^-L|:\.\.?\//.test(text) && repositoryRoot(realPath(scope.cwd));
    walker.findings.file("read", literal(root ? join(root, path) : path), scope, named);
  }
  // Outside a repository, or told to, `git diff` compares two folders as `diff -r` does.
  const compares =
    subcommand === "diff" && (words.includes("--no-index") || (scope.cwd !== UNKNOWN && !repositoryRoot(scope.cwd)));
  const output = read(
    { ...reader, namesOnly, ...(compares && { search: () => ({}) }) },
    { ...invocation, args, scope },
  );
  if (!compares) noteGitView(subcommand, { ...invocation, args, scope });
  if (subcommand === "rev-list" && words.includes("--count") && !words.includes("--left-right")) return NUMBER_ARG;
  const names = words.join(" ");
  // Which commit it is makes no difference to a verdict.
  if ((subcommand === "merge-base" && /^\w[^\0]*$/.test(names)) || (subcommand === "rev-parse" && names === "HEAD")) {
    return literal("0".repeat(40));
  }
  const asksForRoot = subcommand === "rev-parse" && names === "--show-toplevel";
  const root = asksForRoot && scope.cwd !== UNKNOWN && repositoryRoot(realPath(scope.cwd));
  return root ? literal(root) : output;
};
