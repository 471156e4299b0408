import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { PluginServices } from "../../agent/services.ts";
import { worktreesFolder } from "../../settings/worktree.ts";
import { messageOf } from "../../system/errors.ts";
import { realPath } from "../../system/paths.ts";
import { Checkout, keptText, newBranchId, startingPoint } from "../../system/worktrees/checkout.ts";

export interface Worktree {
  /** The folder in it that stands for the one that it was made from. */
  cwd: string;
  /**
   * Commits what was changed, and removes the checkout if nothing would be lost with it. `branch` is absent when nothing
   * was committed, and `kept` says why the checkout stays.
   */
  close(message: string): Promise<{ branch?: string; kept?: string }>;
}

/** A checkout of HEAD on a new branch, outside the repository, for the length of one agent call. */
export async function openWorktree(
  { processes, commandEnv, dataDir, scratch }: Pick<PluginServices, "processes" | "commandEnv" | "dataDir" | "scratch">,
  { cwd, name, runsFilters }: { cwd: string; name: string; runsFilters(): boolean },
): Promise<Worktree> {
  const access = { processes, env: commandEnv, runsFilters };
  const id = newBranchId(name, crypto.randomUUID());
  const branch = `ama/${id}`;
  // Beside the scratch folder and not in it, since that goes at exit with all that it holds.
  const folder = dataDir ? join(worktreesFolder(dataDir), id) : join(dirname(scratch.path), `ama-${id}`);
  const { repository, prefix, base } = await startingPoint(access, cwd);
  const checkout = new Checkout({ branch, folder, repository, base }, access);
  await checkout.create();
  mkdirSync(join(folder, prefix), { recursive: true });

  const close: Worktree["close"] = async (message) => {
    await checkout.commit(message);
    const work = await checkout.unsaved();
    const isEmpty = (await checkout.tip()) === base;
    if (!work.length) await checkout.remove();
    if (!work.length && isEmpty) await checkout.dropBranch(base);
    return { branch: isEmpty ? undefined : branch, kept: work.length ? keptText(folder, work) : undefined };
  };
  return {
    cwd: realPath(join(folder, prefix)),
    close: (message) =>
      close(message).catch((error: unknown) =>
        Promise.reject(new Error(`Its changes are still in ${folder}. ${messageOf(error)}`)),
      ),
  };
}
