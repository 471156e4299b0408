import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { endUnfinished } from "../session/jobs/ending.ts";
import { jobFileIfWhole } from "../session/jobs/job-file.ts";
import { idOfLog } from "../session/jobs/job-index.ts";
import type { JobList } from "../session/jobs/job-list.ts";
import { hasWorkLeft } from "../session/jobs/progress.ts";
import { SessionLog } from "../session/log.ts";
import { hasWriter } from "../session/log-file.ts";
import { loadSettings } from "../settings/settings.ts";
import { worktreeOf } from "../settings/worktree.ts";
import { messageOf } from "../system/errors.ts";
import type { Env } from "../system/paths.ts";
import { oneLine } from "../system/text.ts";
import type { KeptEnvironments } from "./environments.ts";

const SUBJECT_LENGTH = 72;

/** Commits what an unfinished run has left in its worktree, as the run's own end would. Gives the warnings. */
async function commitLeftWork(file: string, flags: string[], env: Env): Promise<string[]> {
  const warnings: string[] = [];
  try {
    const log = SessionLog.open(file, { readOnly: true });
    const facts = hasWorkLeft(log) && !hasWriter(file) && worktreeOf(log);
    if (!facts || !existsSync(facts.folder)) return [];
    const trust = flags.includes("--no-trust") ? false : flags.includes("--trust") || undefined;
    const settings = await loadSettings(resolve(facts.repository, facts.prefix), env, { trust });
    const holder = { settings, isTrusted: () => settings.trusted, warn: (text: string) => void warnings.push(text) };
    const subject = oneLine(`Unfinished: ${log.header.title}`, SUBJECT_LENGTH).replaceAll("\0", "");
    const { SessionWorktree } = await import("../features/worktree/session-worktree.ts");
    await SessionWorktree.visit(holder, facts, (commit) => commit(`${subject}\n\nAma-Session: ${log.header.id}`));
  } catch (error) {
    warnings.push(`Its work was not committed. ${messageOf(error)}`);
  }
  return warnings;
}

/** Ends a job that no process has open. With an error it has failed, and else is stopped. */
export async function stopUnloaded(
  file: string,
  { list, environments, env }: { list: JobList; environments: KeptEnvironments; env: Env },
  error?: string,
): Promise<void> {
  const id = idOfLog(file);
  const flags = jobFileIfWhole(file)?.flags ?? list.index.openRun(id)?.flags ?? [];
  endUnfinished(file, error, await commitLeftWork(file, flags, environments.get(id) ?? env));
  list.index.end(file);
  environments.drop(id);
}
