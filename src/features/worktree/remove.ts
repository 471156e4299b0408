import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { originLink, type WorktreeFacts } from "../../settings/worktree.ts";
import { messageOf } from "../../system/errors.ts";
import { type Lock, tryLock } from "../../system/lock.ts";
import type { Env } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { Checkout, keptText } from "../../system/worktrees/checkout.ts";

export interface Removal {
  /** Whether the folder is gone. */
  removed: boolean;
  /** A sentence for each thing that stays, with where it is. */
  kept: string[];
}

/** The lock of whoever works in the folder or removes it. Undefined while another holds it. */
export function claim(folder: string): Lock | undefined {
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  return tryLock(`${folder}.lock`);
}

/** For the holder of the claim. Gives why the folder stays, if it does. */
export async function removeIfSaved(checkout: Checkout): Promise<string | undefined> {
  const { folder, repository } = checkout.facts;
  try {
    if (existsSync(folder)) {
      const work = await checkout.unsaved(repository);
      if (work.length) return keptText(folder, work);
      await checkout.remove();
    } else await checkout.discard();
    rmSync(originLink(folder), { force: true });
    return undefined;
  } catch (error) {
    return `The worktree ${folder} stays. ${messageOf(error)}`;
  }
}

/**
 * Removes a finished session's worktree, unless it is in use, is not that worktree any more, or holds what its branch
 * does not. The branch goes too, once it has been merged. `trusted` lets the repository's filters run.
 */
export async function removeWorktree(
  facts: WorktreeFacts,
  { env, trusted = false }: { env: Env; trusted?: boolean },
): Promise<Removal> {
  const { folder, branch, repository } = facts;
  const lock = claim(folder);
  if (!lock) return { removed: false, kept: [`The worktree ${folder} stays: a session is using it.`] };
  const processes = new ProcessRunner();
  try {
    const checkout = new Checkout(facts, { processes, env, runsFilters: () => trusted });
    const stays = await removeIfSaved(checkout);
    if (stays) return { removed: false, kept: [stays] };
    if (!existsSync(repository)) return { removed: true, kept: [] };
    await checkout.dropBranchIfMerged();
    const kept =
      (await checkout.tip()) && `The branch ${branch} stays in ${repository}: it is unmerged or checked out.`;
    return { removed: true, kept: kept ? [kept] : [] };
  } finally {
    lock.release();
    await processes.dispose();
  }
}
