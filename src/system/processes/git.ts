import { copyEnv } from "../env.ts";
import type { Env } from "../paths.ts";
import type { CapturedProcess, ProcessRunner } from "./process.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Every fixed setting by which a repository can name a program, or make git reach out or linger. */
const INERT_SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=",
  "core.alternateRefsCommand=true",
  "protocol.allow=never",
  "commit.gpgSign=false",
  "tag.gpgSign=false",
  "log.showSignature=false",
  "merge.verifySignatures=false",
  "submodule.recurse=false",
  "status.submoduleSummary=false",
  "gc.auto=0",
  "maintenance.auto=false",
];

/** A clone reads no repository's settings, so there these are the user's own, and a private address needs them. */
const NO_CREDENTIALS = ["core.askPass=", "credential.helper="];

/**
 * Started from a git hook, ama inherits variables that would point every call at that repository. The last two kinds
 * would hide its settings from the look-up below, and change what ama's own arguments mean.
 */
const MISLEADING_VARIABLES =
  /^GIT_(?:(?:COMMON_)?DIR|(?:IMPLICIT_)?WORK_TREE|(?:INDEX|GRAFT|SHALLOW)_FILE|\w*OBJECT_DIRECTOR(?:Y|IES)|\w*PREFIX|NAMESPACE|QUARANTINE_PATH|ATTR_SOURCE|CONFIG|\w+_PATHSPECS)$/;

/** Settings whose middle part the repository chooses, so that they have to be looked up to be turned off. */
const NAMED_PROGRAMS = "^(filter\\..*\\.(clean|smudge|process|required)|merge\\..*\\.driver|hook\\..*\\.command)$";

const NO_DIFF_PROGRAMS = ["--no-ext-diff", "--no-textconv"];
/** A submodule has settings of its own, which git would obey when it looked inside. */
const NO_SUBMODULES = "--ignore-submodules=dirty";
const INERT_FLAGS: Record<string, string[]> = {
  diff: [...NO_DIFF_PROGRAMS, NO_SUBMODULES],
  log: NO_DIFF_PROGRAMS,
  show: NO_DIFF_PROGRAMS,
  status: [NO_SUBMODULES],
};

export interface GitOptions {
  cwd: string;
  env: Env;
  /** A git directory of ama's own, with `cwd` as its work tree. By default, git finds the repository of `cwd`. */
  gitDir?: string;
  /** In place of the repository's index. */
  indexFile?: string;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Exit codes that are an answer and not a failure. By default, only 0. */
  accept?: number[];
  /** Lets it fetch, from an address that the user has approved. */
  remote?: boolean;
  /** Lets the repository's filters run. Only for one that the user trusts. */
  filters?: boolean;
}

export const findGit = (env: Env): string | undefined =>
  Bun.which("git", { PATH: copyEnv(env).PATH ?? "" }) ?? undefined;

function turnedOff(key: string): string {
  // `-c` would cut such a name short, and leave the program on.
  if (key.includes("=")) throw new Error(`The git setting "${key}" cannot be turned off, so git is not run here.`);
  if (key.startsWith("hook.")) return key.replace(/command$/, "enabled=false");
  return `${key}=${/\.(required|driver)$/.test(key) ? "false" : ""}`;
}

/**
 * The one way that ama calls git. None of the repository's hooks, helpers or drivers run, nor its filters without
 * `filters`, and nothing is fetched without `remote`. `args` start with the subcommand. It throws git's own words when
 * git fails.
 *
 * Add a worktree with `--no-checkout` and fill it with a second call: a setting may apply only inside it.
 */
export async function runGit(processes: ProcessRunner, args: string[], options: GitOptions): Promise<CapturedProcess> {
  const { cwd, gitDir, input, signal, timeoutMs = DEFAULT_TIMEOUT_MS, accept = [0] } = options;
  const [subcommand = "", ...rest] = args;
  const git = findGit(options.env);
  if (!git) throw new Error("git is not installed.");
  const inherited = Object.entries(copyEnv(options.env)).filter(([name]) => !MISLEADING_VARIABLES.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    ...(gitDir && { GIT_DIR: gitDir, GIT_WORK_TREE: cwd }),
    ...(options.indexFile && { GIT_INDEX_FILE: options.indexFile }),
    GIT_ALLOW_PROTOCOL: options.remote ? "https:http:ssh:git:file" : "none",
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_EDITOR: "true",
    LC_ALL: "C",
  };
  const call = async (argv: string[], codes: number[], stdin?: string | Uint8Array): Promise<CapturedProcess> => {
    const limits = { signal, timeoutMs, maxBytes: MAX_OUTPUT_BYTES };
    const ran = await processes.capture({ argv: [git, "--no-pager", ...argv], cwd, env, input: stdin, ...limits });
    signal?.throwIfAborted();
    if (ran.exitCode !== null && codes.includes(ran.exitCode) && !ran.truncated) return ran;
    const why = ran.timedOut ? "it took too long" : ran.truncated ? "it printed too much" : ran.stderr.trim();
    throw new Error(`git ${subcommand} failed: ${why || `exit code ${ran.exitCode}`}`);
  };
  // Listing the index runs no program, and each turn's first snapshot waits for it.
  const named =
    gitDir || (subcommand === "ls-files" && rest[0] === "-z" && rest[1] === "--")
      ? ""
      : (await call(["config", "-z", "--name-only", "--get-regexp", NAMED_PROGRAMS], [0, 1])).stdout;
  const unwanted = named.split("\0").filter((key) => key && !(options.filters && key.startsWith("filter.")));
  const credentials = options.remote && subcommand === "clone" ? [] : NO_CREDENTIALS;
  // When a filter that is not required fails, git stores the file as it is.
  const cleaning = options.filters && ["add", "update-index"].includes(subcommand) ? named.split("\0") : [];
  const required = cleaning.flatMap(
    (key) => key.match(/^filter\.[^=]*\.(?=clean$|process$)/)?.[0].concat("required=true") ?? [],
  );
  const settings = [...INERT_SETTINGS, ...credentials, ...unwanted.map(turnedOff), ...required];
  const flags = INERT_FLAGS[subcommand] ?? [];
  return call([...settings.flatMap((setting) => ["-c", setting]), subcommand, ...flags, ...rest], accept, input);
}
