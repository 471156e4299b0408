import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { Confinement } from "../../permissions/permissions.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { readTextFile } from "../../system/files.ts";
import { displayPath, isInside, realPath } from "../../system/paths.ts";
import { helperCommand } from "../../system/processes/executable.ts";
import { CONFINE_FLAG } from "../../system/processes/helper-flags.ts";
import type { EnteredWorktree } from "../feature.ts";
import { sandboxSupport } from "./kernel.ts";
import { type Loopback, openLoopback } from "./loopback.ts";
import type { Walls } from "./protocol.ts";
import { changedPaths, type Fingerprints, snapshot, WATCHED_OF_WORKTREE } from "./watch.ts";

const MAX_PATHS_NAMED = 10;
/** They may be links to somewhere else, as in a repository of dotfiles. */
const FILES_WITH_KEYS = ["auth.json", "config.json", "mcp.json", "mcp-auth.json"];

/** In the data folder: what was said in other sessions, and copies of other workspaces' files. */
const PRIVATE_DATA = ["sessions", "checkpoints", "history", "workflows"];

export interface SandboxOptions {
  byUser: boolean;
  network: boolean;
  /** Folders besides the workspace. */
  writable: string[];
  dirs: { config?: string; data?: string };
  /** Where sessions are saved, when that is not in the data folder. */
  sessionDir?: string;
  /** That of the session that is being opened. */
  worktree?(): EnteredWorktree | undefined;
  /** Called when a command has changed files that are run, or obeyed, outside the sandbox. */
  onTampering(session: PluginSession, what: string): Promise<void>;
}

/** Why commands cannot be confined to these folders, with the fix. */
export function sandboxProblem(writable: readonly string[], dirs: SandboxOptions["dirs"]): string | undefined {
  const support = sandboxSupport();
  if ("problem" in support) return support.problem;
  for (const [kind, own] of Object.entries(dirs)) {
    const around = own && writable.find((folder) => isInside(realPath(folder), realPath(own)));
    if (!around) continue;
    const fix = `Work in a folder further down, or move it with AMA_${kind.toUpperCase()}_DIR.`;
    return `ama's ${kind} folder, ${own}, lies inside ${around}, which commands could write to. ${fix}`;
  }
  return undefined;
}

const launcher = (): string[] => helperCommand(CONFINE_FLAG, join(import.meta.dir, "confine.ts"));

/** Watches the files that Landlock cannot guard, from one command to the next for as long as a run lasts. */
class Watch {
  readonly #session: PluginSession;
  readonly #onTampering: SandboxOptions["onTampering"];
  readonly #last = new Map<string, Fingerprints>();
  readonly #worktree: EnteredWorktree | undefined;
  #running = 0;

  constructor(session: PluginSession, { onTampering, worktree }: SandboxOptions) {
    this.#worktree = worktree?.();
    this.#session = session;
    this.#onTampering = onTampering;
  }

  async during<T>(roots: readonly string[], command: () => Promise<T>): Promise<{ result: T; report?: string }> {
    for (const root of roots) if (!this.#last.has(root)) this.#last.set(root, this.#snapshot(root));
    this.#running++;
    try {
      return { result: await command(), report: await this.#check() };
    } finally {
      this.#running--;
    }
  }

  #snapshot(root: string): Fingerprints {
    const scripts = this.#session.permissions.guardScripts.filter((script) => isInside(root, script));
    const own = root === this.#worktree?.cwd && this.#worktree.gitFolders.own;
    return snapshot(root, [...scripts, ...(own ? WATCHED_OF_WORKTREE.map((name) => join(own, name)) : [])]);
  }

  /** Reports what has changed since the last look, and gives the words for the model. */
  async #check(): Promise<string | undefined> {
    const changed = [...this.#last].flatMap(([root, before]) => {
      // A subagent's worktree goes when its work is done.
      if (!existsSync(root)) return [];
      const after = this.#snapshot(root);
      this.#last.set(root, after);
      return changedPaths(before, after).map((path) => displayPath(this.#session.cwd, path));
    });
    if (!changed.length) return undefined;
    const more = changed.length > MAX_PATHS_NAMED ? ` and ${changed.length - MAX_PATHS_NAMED} more` : "";
    const what = `A sandboxed command changed ${changed.slice(0, MAX_PATHS_NAMED).join(", ")}${more}`;
    this.#session.warn(
      `${what}. Such files are run or obeyed outside the sandbox: look at them before you use git or ama here.`,
    );
    await this.#onTampering(this.#session, `${what}.`);
    return `${what}, and the user has been told.`;
  }

  /** Before a change that is not a command's: the user's own, or an approved edit. */
  async end(): Promise<void> {
    await this.#check();
    if (!this.#running) this.#last.clear();
  }
}

/** npm's settings are a secret only with a token in them, and some package managers stop when they cannot read them. */
const holdsNoToken = (path: string): boolean =>
  basename(path) === ".npmrc" && !/_auth|_password|\/\/[^/\s]*@/i.test(readTextFile(path) ?? "");

async function hiddenPaths(
  session: PluginSession,
  cwd: string,
  { dirs, sessionDir }: SandboxOptions,
): Promise<string[]> {
  const within = (folder: string | undefined, names: string[]): string[] =>
    folder ? names.map((name) => join(folder, name)) : [];
  const credentials = (await session.permissions.closedCredentials(cwd)).filter((path) => !holdsNoToken(path));
  const own = [
    ...within(dirs.config, ["", ...FILES_WITH_KEYS]),
    ...within(dirs.data, PRIVATE_DATA),
    ...within(sessionDir, [""]),
  ];
  return [...own, ...credentials].map((path) => realPath(path));
}

/** What `git commit` writes to from a worktree. The repository's hooks, settings and other branches are not among it. */
function foldersForCommits({ facts, gitFolders: { own, shared } }: EnteredWorktree): string[] {
  const refs = dirname(`refs/heads/${facts.branch}`);
  const forBranch = existsSync(join(shared, "reftable")) ? ["reftable"] : [refs, `logs/${refs}`];
  // Git removes these when it packs its references.
  for (const name of forBranch) mkdirSync(join(shared, name), { recursive: true });
  return [own, ...["objects", "lfs", ...forBranch].map((name) => join(shared, name))];
}

function confinementFor(
  session: PluginSession,
  watch: Watch,
  options: SandboxOptions,
  ownNetwork: () => Promise<Loopback | undefined>,
): Confinement {
  const worktree = options.worktree?.();
  return {
    liftsQuestions: options.byUser,
    writable: options.writable,
    async run({ argv, env, cwd }, start) {
      const temporary = join(session.services.scratch.path, "tmp");
      mkdirSync(temporary, { recursive: true });
      const roots = [...new Set([cwd, ...session.permissions.roots])];
      const loopback = options.network ? undefined : await ownNetwork();
      const walls: Walls = {
        cwd,
        writable: [...roots, temporary, ...options.writable, ...(worktree ? foldersForCommits(worktree) : [])],
        hidden: await hiddenPaths(session, cwd, options),
        readable: session.readableDirs,
        network: options.network,
        loopback: loopback?.inode,
      };
      // Either variable would have the launcher run other code before it is confined.
      const confined = { ...env, TMPDIR: temporary, BUN_OPTIONS: undefined, BUN_BE_BUN: undefined };
      return watch.during(roots, () =>
        start([...(loopback?.enter ?? []), ...launcher(), JSON.stringify(walls), ...argv], confined),
      );
    },
  };
}

/** Confines what `bash` runs. Where that cannot be done, the session does not open. */
export function osSandbox(options: SandboxOptions): Plugin {
  const watches = new WeakMap<PluginSession, Watch>();
  let loopback: Promise<Loopback | undefined> | undefined;
  return {
    name: "sandbox",
    dispose: async () => (await loopback)?.close(),
    attach(api) {
      const { session } = api;
      const watch = watches.get(session.root) ?? new Watch(session, options);
      if (!session.depth) {
        const problem = sandboxProblem([...session.permissions.roots, ...options.writable], options.dirs);
        if (problem) throw new AmaError(EXIT.config, `The sandbox cannot be used. ${problem}`);
        watches.set(session, watch);
        session.permissions.confinement = confinementFor(session, watch, options, () => {
          loopback ??= openLoopback(session.services.processes, launcher());
          return loopback;
        });
        api.hook("SessionStop", () => watch.end());
        const open = session.permissions.credentialsInWorkspace();
        const warning = `The sandbox cannot close ${open}, which is in the workspace, so commands ask as they do without it. Work in a folder further down.`;
        if (open) api.on("session_start", () => session.warn(warning));
      }
      api.hook("BeforeToolExecute", ({ tool }) => (tool.permission === "write" ? watch.end() : undefined));
      const places = ["the workspace", "$TMPDIR", ...options.writable].join(", ");
      api.addInstructions({
        section: "sandbox",
        text: `Commands run in a sandbox: they can write only in ${places}${options.network ? "" : ", and have no network, at most a loopback that only they share"}. They cannot read credentials, such as ~/.ssh.`,
      });
    },
  };
}
