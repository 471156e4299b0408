import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { messageOf } from "../errors.ts";
import { withLock } from "../lock.ts";
import { type Env, realPath, workspaceKey } from "../paths.ts";
import { runGit } from "../processes/git.ts";
import type { ProcessRunner } from "../processes/process.ts";
import { fields, type Git, type Uncommitted, workBeyondCommit } from "./work.ts";

/** Filling or removing a large checkout takes minutes. */
const TIMEOUT_MS = 1_800_000;
const MAX_PATHS_NAMED = 20;
/** Among the files that git keeps for a worktree, it says that ama made it, whichever branch it is on by now. */
const MARK = "made-by-ama";
const HALF_DONE = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};
export const IDENTITY = {
  GIT_AUTHOR_NAME: "ama",
  GIT_AUTHOR_EMAIL: "ama@localhost",
  GIT_COMMITTER_NAME: "ama",
  GIT_COMMITTER_EMAIL: "ama@localhost",
};

export interface CheckoutFacts {
  branch: string;
  folder: string;
  /** The top of the checkout that it was made from. */
  repository: string;
  /** The commit that the branch began at. */
  base: string;
}

export interface GitAccess {
  processes: ProcessRunner;
  env: Env;
  /** Whether the repository's filters may run, which they may while it is trusted. */
  runsFilters(): boolean;
}

/** Where git keeps what is one worktree's own, and what all of a repository's share. */
export interface GitFolders {
  own: string;
  shared: string;
}

export function listed(items: string[]): string {
  const more = items.length > MAX_PATHS_NAMED ? ` and ${items.length - MAX_PATHS_NAMED} more` : "";
  return items.slice(0, MAX_PATHS_NAMED).join(", ") + more;
}

export const describeWork = (work: Uncommitted[]): string =>
  listed(work.map(({ path, reason }) => `${path} (${reason})`));

export const keptText = (folder: string, work: Uncommitted[]): string =>
  `The worktree ${folder} stays, for what is not on its branch: ${describeWork(work)}.`;

export const newBranchId = (name: string, unique: string): string =>
  `${name.replace(/[^\w-]+/g, "-").slice(0, 40)}-${unique.slice(0, 8)}`;

/** The repository that `cwd` is in, the way down from its top, and the commit that `ref` names. */
export async function startingPoint(
  { processes, env }: GitAccess,
  cwd: string,
  ref?: string,
  needs = "A worktree needs a git repository with a commit.",
): Promise<{ repository: string; prefix: string; base: string }> {
  const ask = async (args: string[], problem: string): Promise<string[]> => {
    const ran = await runGit(processes, ["rev-parse", ...args], { cwd, env }).catch((error: unknown) =>
      Promise.reject(new Error(`${problem} ${messageOf(error)}`)),
    );
    return ran.stdout.split("\n");
  };
  const [top = "", prefix = ""] = await ask(["--show-toplevel", "--show-prefix"], needs);
  const problem = ref === undefined ? needs : `"${ref}" names no commit of ${top}.`;
  const [base = ""] = await ask(["--verify", "--end-of-options", `${ref ?? "HEAD"}^{commit}`], problem);
  if (!/^[0-9a-f]+$/.test(base)) throw new Error(problem);
  return { repository: realPath(top), prefix, base };
}

/** A git worktree of ama's making, on a branch of its own. Its methods lose no work unless they say so. */
export class Checkout {
  readonly facts: CheckoutFacts;
  readonly #access: GitAccess;
  readonly #ref: string;

  constructor(facts: CheckoutFacts, access: GitAccess) {
    this.facts = facts;
    this.#access = access;
    this.#ref = `refs/heads/${facts.branch}`;
  }

  readonly git: Git = async (at, args, { input, accept, env } = {}) => {
    const { processes, env: given, runsFilters } = this.#access;
    // A submodule's settings are its own, and nobody has trusted them.
    const filters = (at === this.facts.folder || at === this.facts.repository) && runsFilters();
    const options = { cwd: at, env: { ...env, ...given }, input, accept, filters, timeoutMs: TIMEOUT_MS };
    return (await runGit(processes, args, options)).stdout;
  };

  /** The branch's last commit. Undefined when there is no such branch. */
  async tip(): Promise<string | undefined> {
    const args = ["rev-parse", "--verify", "--quiet", this.#ref];
    return (await this.git(this.facts.repository, args, { accept: [0, 1] })).trim() || undefined;
  }

  /** Throws unless git allows the branch's name. */
  async checkName(): Promise<void> {
    const { repository, branch } = this.facts;
    if (
      !(await this.git(repository, ["check-ref-format", "--normalize", this.#ref], { accept: [0, 1] })).includes(
        this.#ref,
      )
    )
      throw new Error(`"${branch}" cannot be a branch. Choose a name of letters, digits, "-" and "_".`);
  }

  /** Makes the branch and checks it out, or leaves nothing behind. */
  async create(): Promise<void> {
    const { repository, branch, base } = this.facts;
    await this.checkName();
    // The empty old value has git refuse a branch that exists, whoever has just made it.
    await this.git(repository, ["update-ref", "-m", "branch: Created by ama", this.#ref, base, ""]).catch(
      async (error: unknown) => {
        const why = (await this.tip()) ? "exists already. Choose another name." : `cannot be made. ${messageOf(error)}`;
        throw new Error(`The branch ${branch} ${why}`);
      },
    );
    await this.checkOut().catch(async (error: unknown) => {
      await this.dropBranch(base);
      throw error;
    });
  }

  /** Checks the branch out in the folder, which must be absent or empty. */
  async checkOut(): Promise<void> {
    const { repository, folder, branch } = this.facts;
    mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
    if (existsSync(folder) && readdirSync(folder).length) throw new Error(`${folder} is in the way. Move it.`);
    try {
      await this.discard();
      mkdirSync(folder, { mode: 0o700 });
      await this.#inTurn(["worktree", "add", "--no-checkout", folder, branch]);
      const { own, shared } = await this.verify();
      await Bun.write(join(own, MARK), "");
      // git-crypt looks for its keys among the worktree's own files.
      const keys = join(shared, "git-crypt");
      if (this.#access.runsFilters() && existsSync(keys)) await cp(keys, join(own, "git-crypt"), { recursive: true });
      await this.git(folder, ["reset", "--hard", "--quiet"]);
    } catch (error) {
      await this.discard();
      throw new Error(`The worktree could not be checked out from ${repository}. ${messageOf(error)}`);
    }
  }

  /** Throws unless the folder is still a worktree of the repository: git would otherwise find another, and obey it. */
  async verify(): Promise<GitFolders> {
    const { folder, repository, branch } = this.facts;
    const places = async (at: string): Promise<string[]> => {
      const lines = existsSync(at)
        ? await this.git(at, ["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"]).catch(() => "")
        : "";
      return lines.split("\n").flatMap((path) => (path ? realPath(resolve(at, path)) : []));
    };
    const [[top, own = "", shared], [, , expected]] = await Promise.all([places(folder), places(repository)]);
    const isLinked = shared && top === folder && shared === expected && dirname(own) === join(shared, "worktrees");
    const pointer = isLinked && (await Bun.file(join(own, "gitdir")).text());
    if (!pointer || realPath(resolve(own, pointer.trimEnd())) !== join(folder, ".git"))
      throw new Error(`${folder} is no longer a worktree of ${repository}.`);
    if (!existsSync(join(own, MARK)) && (await this.git(folder, ["branch", "--show-current"])).trim() !== branch)
      throw new Error(`${folder} is now someone else's worktree.`);
    return { own, shared };
  }

  /** Commits all that may be committed, and gives what may not. `withheld` names more of that. */
  async commit(message: string, withheld?: () => Promise<Uncommitted[]>): Promise<Uncommitted[]> {
    const { folder } = this.facts;
    const unfinished = await this.#unfinished();
    if (unfinished.length) return unfinished;
    const heldBack = [...(await this.#survey()).heldBack, ...((await withheld?.()) ?? [])];
    await this.#stageAllBut(heldBack);
    if (await this.git(folder, ["diff", "--cached", "--name-only"])) {
      const named = await this.git(folder, ["var", "GIT_COMMITTER_IDENT"]).catch(() => "");
      await this.git(folder, ["commit", "--quiet", `--message=${message}`], { env: named ? {} : IDENTITY });
    }
    // HEAD may have left the branch, which then follows it only if no commit is lost by that.
    const [head, tip] = await Promise.all([this.#head(), this.tip()]);
    if (head !== tip && !(tip && (await this.#hasMore(tip, head))))
      await this.git(folder, ["update-ref", this.#ref, head, tip ?? ""]);
    return [...heldBack, ...(await this.#strayHead())];
  }

  /** All that would be lost with the folder. An ignored file that `original` also has is not. */
  async unsaved(original?: string): Promise<Uncommitted[]> {
    const unfinished = await this.#unfinished();
    const { heldBack, ignored, changed } = await this.#survey(original);
    const named = new Set(heldBack.flatMap(({ path }) => [path, `${path}/`]));
    const rest = changed.filter((path) => !named.has(path)).map((path) => ({ path, reason: "not committed" }));
    return [...unfinished, ...heldBack, ...rest, ...ignored, ...(await this.#strayHead())];
  }

  /** Removes the folder with all that it holds. Git refuses one that has been locked. */
  async remove(): Promise<void> {
    await this.#inTurn(["worktree", "remove", "--force", this.facts.folder]);
  }

  /** The same for a folder in any state, which must hold nobody's work. */
  async discard(): Promise<void> {
    await rm(this.facts.folder, { recursive: true, force: true });
    // Git locks a worktree while it adds it, and fails when it has no record of the folder.
    await this.#inTurn(["worktree", "remove", "--force", "--force", this.facts.folder]).catch(() => {});
  }

  /** Deletes the branch if it is at this commit. */
  async dropBranch(at: string): Promise<void> {
    await this.git(this.facts.repository, ["update-ref", "-d", this.#ref, at]);
  }

  /** Deletes the branch if another local one has all its commits, and nobody has it checked out. */
  async dropBranchIfMerged(): Promise<void> {
    const { repository } = this.facts;
    const tip = await this.tip();
    if (!tip) return;
    const [holders, worktrees] = await Promise.all([
      this.git(repository, ["for-each-ref", "--format=%(refname)", "--contains", tip, "refs/heads"]),
      this.git(repository, ["worktree", "list", "--porcelain"]),
    ]);
    // Two of ama's own could each be deleted on the strength of the other.
    const isMerged = holders.split("\n").some((ref) => ref && !ref.startsWith("refs/heads/ama/"));
    if (isMerged && !worktrees.includes(`\nbranch ${this.#ref}\n`)) await this.dropBranch(tip);
  }

  /** Git reads every worktree's files when it adds or removes one, so two must not do that at once. */
  #inTurn(args: string[]): Promise<string> {
    const { folder, repository } = this.facts;
    const lock = join(dirname(folder), `.${workspaceKey(repository)}.lock`);
    mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
    return withLock(lock, () => this.git(repository, args), TIMEOUT_MS);
  }

  #survey(original?: string): ReturnType<typeof workBeyondCommit> {
    const { folder, base } = this.facts;
    return workBeyondCommit(this.git, folder, { base, runsFilters: this.#access.runsFilters(), original });
  }

  async #head(): Promise<string> {
    return (await this.git(this.facts.folder, ["rev-parse", "HEAD"])).trim();
  }

  async #hasMore(commit: string, ...than: string[]): Promise<boolean> {
    return Boolean(await this.git(this.facts.folder, ["rev-list", "-1", commit, "--not", ...than, "--"]));
  }

  async #strayHead(): Promise<Uncommitted[]> {
    const [head, tip] = await Promise.all([this.#head(), this.tip()]);
    const isSafe = head === tip || !(await this.#hasMore(head, this.facts.base, ...(tip ? [tip] : [])));
    return isSafe ? [] : [{ path: "HEAD", reason: `at ${head}, apart from the branch` }];
  }

  /** Why no commit can be made now. One would record conflict markers as the solution, or absent files as deleted. */
  async #unfinished(): Promise<Uncommitted[]> {
    const { own, shared } = await this.verify();
    if (!existsSync(join(own, "index"))) return [{ path: "all changes", reason: "its checkout did not finish" }];
    // A sandboxed command can write here, and git would write through its links.
    const link = [own, dirname(join(shared, "logs", this.#ref))]
      .flatMap((folder) => (existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : []))
      .find((entry) => entry.isSymbolicLink());
    if (link) throw new Error(`${join(link.parentPath, link.name)} is a link, which git did not make. Remove it.`);
    const step = Object.entries(HALF_DONE).find(([name]) => existsSync(join(own, name)))?.[1];
    if (step) return [{ path: "all changes", reason: `a ${step} is under way` }];
    const conflicts = fields(await this.git(this.facts.folder, ["ls-files", "-z", "--unmerged"]));
    return conflicts.length ? [{ path: "all changes", reason: "a conflict is unresolved" }] : [];
  }

  async #stageAllBut(heldBack: Uncommitted[]): Promise<void> {
    const input = [".", ...heldBack.map(({ path }) => `:(exclude,literal)${path}`)].join("\0");
    const args = ["--all", ...(heldBack.length ? ["--pathspec-from-file=-", "--pathspec-file-nul"] : [])];
    const add = (...more: string[]): Promise<string> =>
      this.git(this.facts.folder, ["add", ...more, ...args], { input });
    // Git learned --sparse in 2.34, when it began to refuse paths outside a sparse checkout.
    await add("--sparse").catch((error: unknown) =>
      messageOf(error).includes("unknown option") ? add() : Promise.reject(error),
    );
  }
}
