import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { PluginServices } from "../../agent/services.ts";
import { messageOf } from "../../system/errors.ts";
import { realPath } from "../../system/paths.ts";
import { runGit } from "../../system/processes/git.ts";
import { type Git, type Uncommitted, workBeyondCommit } from "./worktree-work.ts";

const MAX_PATHS_NAMED = 20;

/** Where a worktree's work is, once it has been closed. */
export interface SavedWork {
  /** Absent when nothing was committed. */
  branch?: string;
  /** The checkout, when it stays because it holds more than the branch does. */
  kept?: { folder: string; work: Uncommitted[] };
}

export interface Worktree {
  /** The folder in it that stands for the one that it was made from. */
  cwd: string;
  /** Commits what was changed, and removes the checkout if nothing would be lost with it. */
  close(message: string): Promise<SavedWork>;
}

export interface WorktreeRequest {
  cwd: string;
  name: string;
  /** Whether the repository's filters may run, which they may once it is trusted. */
  runsFilters: boolean;
}

const IDENTITY = {
  GIT_AUTHOR_NAME: "ama",
  GIT_AUTHOR_EMAIL: "ama@localhost",
  GIT_COMMITTER_NAME: "ama",
  GIT_COMMITTER_EMAIL: "ama@localhost",
};

export function keptText({ folder, work }: NonNullable<SavedWork["kept"]>): string {
  const named = work.slice(0, MAX_PATHS_NAMED).map(({ path, reason }) => `${path} (${reason})`);
  const more = work.length > named.length ? ` and ${work.length - named.length} more` : "";
  return `The worktree ${folder} stays, for what is not on its branch: ${named.join(", ")}${more}.`;
}

async function stageAllBut(git: Git, folder: string, heldBack: Uncommitted[]): Promise<void> {
  const pathspecs = [".", ...heldBack.map(({ path }) => `:(exclude,literal)${path}`)].join("\0");
  const args = ["--all", ...(heldBack.length ? ["--pathspec-from-file=-", "--pathspec-file-nul"] : [])];
  // Git learned --sparse in 2.34, when it began to refuse paths outside a sparse checkout.
  await git(folder, ["add", "--sparse", ...args], pathspecs).catch((error: unknown) =>
    messageOf(error).includes("unknown option") ? git(folder, ["add", ...args], pathspecs) : Promise.reject(error),
  );
}

/** Makes worktrees, one at a time: git reads every worktree's files when it adds or removes one. */
export class Worktrees {
  readonly #inTurn = pLimit(1);

  /** A checkout of HEAD on a new branch, outside the repository. */
  async open(
    {
      processes,
      commandEnv,
      dataDir,
      scratch,
    }: Pick<PluginServices, "processes" | "commandEnv" | "dataDir" | "scratch">,
    { cwd, name, runsFilters }: WorktreeRequest,
  ): Promise<Worktree> {
    const git = async (at: string, args: string[], input?: string, env = {}): Promise<string> => {
      // A submodule's settings are its own, and nobody has trusted them.
      const filters = runsFilters && at === folder;
      return (await runGit(processes, args, { cwd: at, env: { ...env, ...commandEnv }, input, filters })).stdout;
    };
    const id = `${name.replace(/[^\w-]+/g, "-").slice(0, 40)}-${crypto.randomUUID().slice(0, 8)}`;
    const branch = `ama/${id}`;
    // Beside the scratch folder and not in it, since that goes at exit with all that it holds.
    const folder = dataDir ? join(realPath(join(dataDir, "worktrees")), id) : join(dirname(scratch.path), `ama-${id}`);
    const [base = "", prefix = ""] = await git(cwd, ["rev-parse", "HEAD", "--show-prefix"]).then(
      (lines) => lines.split("\n"),
      (error: unknown) =>
        Promise.reject(new Error(`A worktree needs a git repository with a commit. ${messageOf(error)}`)),
    );
    const remove = (withBranch: boolean): Promise<void> =>
      this.#inTurn(async () => {
        await git(cwd, ["worktree", "remove", "--force", folder]);
        if (withBranch) await git(cwd, ["update-ref", "-d", `refs/heads/${branch}`, base]);
      });

    mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      await this.#inTurn(() => git(cwd, ["worktree", "add", "--no-checkout", "-b", branch, folder, base]));
      await git(folder, ["reset", "--hard", "--quiet"]);
    } catch (error) {
      await remove(true).catch(() => rmSync(folder, { recursive: true, force: true }));
      throw new Error(`The worktree could not be checked out. ${messageOf(error)}`);
    }
    mkdirSync(join(folder, prefix), { recursive: true });

    const close = async (message: string): Promise<SavedWork> => {
      const { ignored, heldBack } = await workBeyondCommit(git, folder, { base, runsFilters });
      const work = [...heldBack, ...ignored];
      await stageAllBut(git, folder, heldBack);
      if (await git(folder, ["diff", "--cached", "--name-only"])) {
        const named = await git(folder, ["var", "GIT_COMMITTER_IDENT"]).catch(() => "");
        await git(folder, ["commit", "--quiet", `--message=${message}`], undefined, named ? {} : IDENTITY);
      }
      const head = (await git(folder, ["rev-parse", "HEAD"])).trim();
      // HEAD may have left the branch, which then follows it only if no commit is lost by that.
      const onBranch = (await git(folder, ["rev-list", "-1", "--ignore-missing", branch, `^${head}`, "--"])).trim();
      if (!onBranch) await git(folder, ["update-ref", `refs/heads/${branch}`, head]);
      else if (head !== base) work.push({ path: "HEAD", reason: `at ${head}, apart from the branch` });
      const isEmpty = (onBranch || head) === base;
      if (!work.length) await remove(isEmpty);
      return { branch: isEmpty ? undefined : branch, kept: work.length ? { folder, work } : undefined };
    };
    return {
      cwd: realPath(join(folder, prefix)),
      close: (message) =>
        close(message).catch((error: unknown) =>
          Promise.reject(new Error(`Its changes are still in ${folder}. ${messageOf(error)}`)),
        ),
    };
  }
}
