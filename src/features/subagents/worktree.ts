import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Services } from "../../agent/services.ts";
import { messageOf } from "../../system/errors.ts";
import { runGit } from "../../system/git.ts";
import { realPath } from "../../system/paths.ts";

export interface Worktree {
  /** The folder in it that stands for the one that it was made from. */
  cwd: string;
  /** Commits what was changed, and removes the worktree. Gives the branch, unless nothing was changed. */
  close(message: string): Promise<string | undefined>;
}

const IDENTITY = {
  GIT_AUTHOR_NAME: "ama",
  GIT_AUTHOR_EMAIL: "ama@localhost",
  GIT_COMMITTER_NAME: "ama",
  GIT_COMMITTER_EMAIL: "ama@localhost",
};

/** Makes worktrees, one at a time: git reads every worktree's files when it adds or removes one. */
export class Worktrees {
  #last: Promise<unknown> = Promise.resolve();

  /** A checkout of HEAD on a new branch, outside the repository. */
  async open({ processes, commandEnv, dataDir, scratch }: Services, cwd: string, name: string): Promise<Worktree> {
    const git = async (at: string, args: string[], env = {}): Promise<string> =>
      (await runGit(processes, args, { cwd: at, env: { ...env, ...commandEnv } })).stdout.trim();
    const [base = "", prefix = ""] = await git(cwd, ["rev-parse", "HEAD", "--show-prefix"]).then(
      (lines) => lines.split("\n"),
      (error: unknown) =>
        Promise.reject(new Error(`A worktree needs a git repository with a commit. ${messageOf(error)}`)),
    );
    const id = `${name.replace(/[^\w-]+/g, "-").slice(0, 40)}-${crypto.randomUUID().slice(0, 8)}`;
    const branch = `ama/${id}`;
    const folder = join(realPath(join(dataDir ?? scratch.path, "worktrees")), id);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    await this.#inTurn(() => git(cwd, ["worktree", "add", "--no-checkout", "-b", branch, folder, base]));
    await git(folder, ["reset", "--hard", "--quiet"]);
    mkdirSync(join(folder, prefix), { recursive: true });

    const close = async (message: string): Promise<string | undefined> => {
      await git(folder, ["add", "--all"]);
      if (await git(folder, ["status", "--porcelain"])) {
        const named = await git(folder, ["var", "GIT_COMMITTER_IDENT"]).catch(() => "");
        await git(folder, ["commit", "--quiet", `--message=${message}`], named ? {} : IDENTITY);
      }
      const tip = await git(folder, ["rev-parse", "HEAD"]);
      // The agent may have left the branch.
      await git(folder, ["update-ref", `refs/heads/${branch}`, tip]);
      await this.#inTurn(async () => {
        await git(cwd, ["worktree", "remove", "--force", folder]);
        if (tip === base) await git(cwd, ["update-ref", "-d", `refs/heads/${branch}`]);
      });
      return tip === base ? undefined : branch;
    };
    return {
      cwd: realPath(join(folder, prefix)),
      close: (message) =>
        close(message).catch((error: unknown) =>
          Promise.reject(new Error(`Its changes are still in ${folder}. ${messageOf(error)}`)),
        ),
    };
  }

  #inTurn<T>(action: () => Promise<T>): Promise<T> {
    const result = this.#last.then(action);
    this.#last = result.catch(() => {});
    return result;
  }
}
