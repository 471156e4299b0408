import { UNKNOWN } from "../needs.ts";
import { Options } from "./options.ts";
import type { Program, ProgramCall } from "./program.ts";
import { type Arg, isKnown, literal, NUMBER_ARG, UNKNOWN_ARG } from "./scope.ts";
import { isPlainAwk, isPlainJq, isPlainSed } from "./scripts.ts";
import { literalsOf, type Sieve } from "./sieve.ts";
import type { Search } from "./tree.ts";
import { guessFiles } from "./writers.ts";

/** How a program that only reads takes its arguments. An operand is a file, unless something here says otherwise. */
export interface Reader {
  /** Options that take a value that is no file. One left out only makes its value count as a file. */
  valued?: string;
  /** Options whose value is a file that is read. */
  files?: string;
  /** Options whose value is a file that is written. */
  output?: string;
  /** Other options with which it writes, runs a program or reads what cannot be told. */
  never?: string;
  /** The same, for a program that does not read its options as getopt does: it is tried on each argument. */
  neverLike?: RegExp;
  /** Whatever follows the first operand is an operand too. */
  optionsFirst?: boolean;
  /** The first operand is a pattern or a script, unless one of these options gives it. */
  script?: string;
  isPlain?(script: string): boolean;
  /** It shows names and sizes, and no content. */
  namesOnly?: boolean;
  /** With no operand, it reads the current folder. */
  here?: boolean;
  /** Operands past this many are written to. */
  maxOperands?: number;
  search?(options: Options): Search | undefined;
  /** What narrows the files that it prints from, given its patterns. */
  sieve?(options: Options, patterns: Arg[]): Sieve | null;
  prints?(options: Options, files: Arg[], invocation: ProgramCall): Arg | undefined;
}

const UNKNOWN_ARGUMENT = "has an argument that cannot be told beforehand";

/** Judges a command by its program's description. */
export function read(reader: Reader, invocation: ProgramCall): Arg | undefined {
  const { args, need, scope, walker } = invocation;
  const { valued = "", files = "", output = "", never = "", script, namesOnly } = reader;
  const options = new Options(args, `${valued} ${files} ${output}`, reader.optionsFirst);
  const operands = [...options.operands];
  const scripts = script === undefined ? [] : options.has(script) ? options.values(script) : operands.splice(0, 1);
  const written = [...operands.splice(reader.maxOperands ?? operands.length), ...options.values(output)];
  const forbidden =
    options.find(`${never} ${output}`.trim()) ?? args.find(({ text }) => reader.neverLike?.test(text))?.text;
  if (forbidden) need.effect = `does more than read, with ${forbidden}`;
  else if (written.length) need.effect = "writes its last operand";
  else if (reader.isPlain && (options.lacksValue(script ?? "") || !scripts.every(({ text }) => reader.isPlain?.(text))))
    need.effect = "has a script that may do more than read";
  // One listing may be many operands, and takes whatever place it falls into.
  const isOperand = (arg: Arg): boolean => operands.includes(arg) && reader.maxOperands === undefined;
  if (args.some((arg) => !isKnown(arg) && !(arg.listing ? isOperand(arg) : arg.numeric && !scripts.includes(arg)))) {
    need.effect ??= UNKNOWN_ARGUMENT;
  }

  const search = reader.search?.(options);
  const sieve = reader.sieve?.(options, scripts);
  const searchesInput = invocation.name === "rg" && scope.input && !scope.input.mayName;
  const fromHere = !operands.length && (reader.here || (search && !searchesInput));
  const paths = fromHere ? [literal(".")] : operands.filter(({ text }) => text !== "-");
  const use = { shown: need.shown, operandOf: need };
  const listsNames = invocation.name === "rg" && options.hasExactly("--files");
  for (const path of paths)
    walker.findings.file("read", path, scope, { ...use, namesOnly, search, sieve: listsNames ? null : sieve });
  for (const path of options.values(files)) walker.findings.file("read", path, scope, use);
  const edited = /^(?:sed|g?awk)$/.test(invocation.name) && options.has("-i --in-place") ? operands : [];
  for (const path of [...written, ...edited]) walker.findings.file("write", path, scope, { ...use, guessed: true });
  const printed = reader.prints?.(options, paths, invocation);
  if (!printed?.listing || !search) return printed;
  return {
    ...printed,
    listing: {
      ...printed.listing,
      names: search.names,
      sieve: { ...sieve, skipsHidden: sieve?.skipsHidden || search.skipsHidden },
    },
  };
}

/** The output of a command that prints paths inside `folders`. */
export function listingOf(folders: Arg[], { scope }: ProgramCall): Arg | undefined {
  if (!folders.length || !folders.every(isKnown) || scope.cwd === UNKNOWN) return undefined;
  return { ...UNKNOWN_ARG, listing: { folders: folders.map(({ text }) => text), cwd: scope.cwd } };
}

/** With just these options, it passes on some of the lines that it is given, each one whole. */
const filtering =
  (allowed: string): Reader["prints"] =>
  (options, files, { scope }) =>
    !files.length && options.hasOnly(allowed) && scope.input?.listing ? scope.input : undefined;

const printsMatches: Reader["prints"] = (options, files, invocation) => {
  const isOneFile = files.every((file) => isKnown(file) && !file.glob) && files.length < 2 && invocation.name !== "rg";
  if (isOneFile && options.hasExactly("-c") && options.hasOnly("-c -i -v -E -F -e -w -x")) return NUMBER_ARG;
  return options.hasExactly("-l --files-with-matches --files") &&
    !options.has("-c --count --json --stats --label --color --path-separator --help -h -V --version")
    ? listingOf(files, invocation)
    : filtering("-v -i -E -F -e -w -x -z")?.(options, files, invocation);
};

/** With any of `widening`, lines are printed that the patterns do not match. */
const patternSieve = (options: Options, patterns: Arg[], widening: string): Sieve => ({
  literals:
    options.has(`-v --invert-match -f --file --files-without-match ${widening}`) || !patterns.every(isKnown)
      ? undefined
      : literalsOf(patterns.map(({ text }) => text)),
});

const plainNames = (patterns: Arg[]): string[] | undefined =>
  patterns.length && patterns.every(({ text }) => /^[\w.*?-]+$/.test(text))
    ? patterns.map(({ text }) => text)
    : undefined;

const grep: Reader = {
  valued:
    "-e --regexp -m --max-count -A -B -C --after-context --before-context --context --include --exclude --exclude-dir --label -d --directories -D --devices --binary-files",
  files: "-f --file --exclude-from",
  script: "-e --regexp -f --file",
  search: (options) =>
    options.has("-r -R --recursive --dereference-recursive -d --directories")
      ? {
          followsLinks: options.has("-R --dereference-recursive"),
          names: options.has("--exclude") ? undefined : plainNames(options.values("--include")),
          skipsFiles: options.has("--include") ? undefined : plainNames(options.values("--exclude")),
          skipsFolders: plainNames(options.values("--exclude-dir")),
        }
      : undefined,
  sieve: (options, patterns) => patternSieve(options, patterns, "-L"),
  prints: printsMatches,
};

const ripgrep: Reader = {
  valued:
    "-e --regexp -g --glob --iglob -t --type -T --type-not --type-add -m --max-count -A -B -C --after-context --before-context --context -d --max-depth -M --max-columns -r --replace -j --threads -E --encoding --color --colors --sort --sortr --max-filesize --engine",
  files: "-f --file --ignore-file",
  never: "--pre --hostname-bin -z --search-zip",
  script: "-e --regexp -f --file --files --type-list",
  search: (options) => ({
    followsLinks: options.has("-L --follow"),
    // A glob or a type that a hidden file fits brings it back in.
    skipsHidden: !options.has("-. --hidden -u --unrestricted -g --glob --iglob -t --type --ignore-file"),
    names: options.has("--iglob -t --type --ignore-file --glob-case-insensitive")
      ? undefined
      : plainNames(options.values("-g --glob")),
  }),
  sieve(options, patterns) {
    const onlyExcludes = options.values("-g --glob --iglob").every(({ text }) => text.startsWith("!"));
    const mayBeEnv = options.values("-t --type").some(({ text }) => /^(?:all|sh|zsh|config)$|env/.test(text));
    const skipsHidden =
      onlyExcludes && !mayBeEnv && !options.has("-. --hidden -u --unrestricted --ignore-file --type-add");
    return { ...patternSieve(options, patterns, "--passthru --passthrough -E --encoding"), skipsHidden };
  },
  prints: printsMatches,
};

const followingWith =
  (list: string): Reader["search"] =>
  (options) =>
    options.has(list) ? { followsLinks: true } : undefined;

const awk: Reader = {
  valued: "-F -v",
  never:
    "-f --file -e --source -E --exec -i --include -l --load -d --dump-variables -o --pretty-print -p --profile -D --debug -W",
  script: "",
  optionsFirst: true,
  isPlain: isPlainAwk,
};
const checksum: Reader = { valued: "-a", never: "-c --check" };
const ends: Reader = { valued: "-n -c --lines --bytes", prints: filtering("-n --lines") };
const fd: Reader = {
  valued: "-e --extension -t --type -d --max-depth -E --exclude -S --size --color",
  files: "--search-path --ignore-file",
  never: "-x --exec -X --exec-batch -l --list-details --base-directory -C",
  script: "",
  here: true,
  namesOnly: true,
  search: followingWith("-L --follow"),
};

const DESCRIPTIONS: Readonly<Record<string, Reader>> = {
  ...Object.fromEntries(
    "cat tac rev nl cmp comm expand unexpand fold fmt column strings od hexdump".split(" ").map((name) => [name, {}]),
  ),
  ...Object.fromEntries("md5sum sha1sum sha256sum sha512sum shasum cksum".split(" ").map((name) => [name, checksum])),
  base64: { output: "-o --output", files: "-i --input" },
  head: ends,
  tail: ends,
  ls: { namesOnly: true, here: true, valued: "-I --ignore -w --width", search: followingWith("-L --dereference") },
  tree: {
    namesOnly: true,
    here: true,
    valued: "-L -I -P --filelimit",
    output: "-o",
    neverLike: /^-(?!-).*[oR]/,
    never: "-R --fromfile --fromtabfile --infofile --hintro --houtro --gitfile",
    search: followingWith("-l"),
  },
  du: {
    namesOnly: true,
    here: true,
    valued: "-d --max-depth --exclude -t -B",
    files: "-X --exclude-from",
    never: "--files0-from",
    search: followingWith("-L --dereference"),
  },
  df: { namesOnly: true },
  stat: {
    namesOnly: true,
    valued: "-c --format --printf",
    prints: (options) => (/^%[sYXZ]$/.test(options.values("-c --format").at(-1)?.text ?? "") ? NUMBER_ARG : undefined),
  },
  realpath: { namesOnly: true },
  readlink: { namesOnly: true },
  file: { namesOnly: true, never: "-C --compile -f --files-from -m --magic-file -z -Z --uncompress" },
  wc: {
    namesOnly: true,
    never: "--files0-from",
    prints: (options, files) => (!files.length && options.hasOnly("-l -c -w") ? NUMBER_ARG : undefined),
  },
  cut: { valued: "-d -f -c -b --delimiter --fields" },
  paste: { valued: "-d" },
  join: { valued: "-t -1 -2 -j -o -e -a -v" },
  xxd: { valued: "-l -s -c -g", neverLike: /^-[-a-z]{2}|^--$/i, optionsFirst: true, maxOperands: 1 },
  uniq: { valued: "-f -s -w", optionsFirst: true, maxOperands: 1, prints: filtering("-u -d") },
  sort: {
    valued: "-k -t -S --key --field-separator",
    files: "--random-source",
    output: "-o --output",
    never: "--compress-program --files0-from -T --temporary-directory",
    prints: filtering("-u -r -n -V -f -z"),
  },
  diff: {
    valued: "-U -C -x --exclude -I -W --label",
    files: "-X --exclude-from --from-file --to-file",
    never: "-l --paginate",
    search: () => ({ followsLinks: true }),
  },
  grep,
  egrep: grep,
  fgrep: grep,
  rg: ripgrep,
  fd,
  fdfind: fd,
  sed: {
    valued: "-e --expression -l",
    never: "-i --in-place -I -f --file",
    script: "-e --expression",
    isPlain: isPlainSed,
  },
  awk,
  gawk: awk,
  mawk: awk,
};

/** Programs that are free only with arguments that fit. */
const onlyWith =
  (pattern: RegExp): Program =>
  (invocation) => {
    if (pattern.test(invocation.args.map(({ text }) => text).join("\n"))) return undefined;
    invocation.need.effect = "is not a command that only reads";
    return void guessFiles(invocation);
  };

/** `--arg NAME VALUE` takes two words, and `--slurpfile NAME FILE` a file. */
const jq: Program = (invocation) => {
  const { args, need } = invocation;
  const isPair = (i: number): boolean => /^--arg(?:json)?$/.test(args[i]?.text ?? "");
  const rest = args.filter((arg, i) => !isKnown(arg) || !(isPair(i) || isPair(i - 1) || isPair(i - 2)));
  if (!args.every(({ text }) => isPlainJq(text))) need.effect = "reads the environment or a module";
  const never = "-f --from-file -L --library-path --slurpfile --rawfile --run-tests";
  // Once a name or a value looks like one of these options, the words cannot be told apart.
  if (
    args.some(
      (_, i) => isPair(i) && (isPair(i + 1) || isPair(i + 2) || args.slice(0, i).some(({ text }) => text === "--")),
    )
  )
    need.effect = UNKNOWN_ARGUMENT;
  return read({ valued: "--indent", never, script: "" }, { ...invocation, args: rest });
};

export const READER_NAMES = Object.keys(DESCRIPTIONS);

export const READERS: Readonly<Record<string, Program>> = {
  ...Object.fromEntries(
    Object.entries(DESCRIPTIONS).map(([name, reader]): [string, Program] => [
      name,
      (invocation) => read(reader, invocation),
    ]),
  ),
  ...Object.fromEntries(
    "node python python3 ruby gcc g++ cc clang make cmake"
      .split(" ")
      .map((name) => [name, onlyWith(name === "node" ? /^(?:--version|-v)$/ : /^--version$/)]),
  ),
  jq,
  date(invocation) {
    onlyWith(/^(?:(?:-u|-R|-I\w*|\+[^\n\0]*)(?:\n|$))*$/)(invocation);
    return invocation.args.some(({ text }) => /^\+(?:%\d?[sNYmdHMS])+$/.test(text)) ? NUMBER_ARG : undefined;
  },
  hostname: onlyWith(/^$/),
};
