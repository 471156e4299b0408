import { removeWorktree } from "../features/worktree/remove.ts";
import { SessionLog } from "../session/log.ts";
import type { SessionStore } from "../session/store.ts";
import { loadSettings } from "../settings/settings.ts";
import { worktreeOf } from "../settings/worktree.ts";
import { statIfExists } from "../system/files.ts";
import type { Env } from "../system/paths.ts";

/** Deletes a finished job's log, and its worktree unless work would be lost. Gives a sentence for each thing that stays. */
export async function removeJobFiles(store: SessionStore, file: string, env: Env): Promise<string[]> {
  const log = SessionLog.open(file, { readOnly: true });
  const facts = worktreeOf(log);
  const { cwd } = log.header;
  const trusted = facts && statIfExists(cwd) && (await loadSettings(cwd, env)).trusted;
  const { kept = [] } = facts ? await removeWorktree(facts, { env, trusted }) : {};
  store.delete(file);
  return kept;
}
