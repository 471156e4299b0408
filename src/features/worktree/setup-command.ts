import { join, relative } from "node:path";
import type { PluginSession } from "../../agent/plugin.ts";
import type { Settings } from "../../settings/settings.ts";
import { isRecordedAsTrusted } from "../../settings/trust.ts";
import type { WorktreeFacts } from "../../settings/worktree.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { isInside } from "../../system/paths.ts";
import { runCheck } from "../../tools/check-command.ts";

const CHARS_IN_ERROR = 4000;

export interface SetupCommand {
  command: string;
  /** Where it runs, from the top of the worktree. */
  place: string;
}

/** The last layer's. A project's runs in that project's folder, and one above the workspace needs trust of its own. */
export async function setupCommandOf(settings: Settings, repository: string): Promise<SetupCommand | undefined> {
  for (const { source, above, config } of settings.layers.toReversed()) {
    const command = config.worktree?.setup;
    const home = source === "project" ? (above ?? settings.cwd) : repository;
    if (command === undefined || !isInside(repository, home)) continue;
    if (above && !settings.overrides.trust && !(await isRecordedAsTrusted({ ...settings, cwd: above }))) continue;
    return command.trim() ? { command, place: relative(repository, home) } : undefined;
  }
  return undefined;
}

export async function runSetup(
  session: PluginSession,
  { command, place }: SetupCommand,
  { folder, repository }: WorktreeFacts,
  signal: AbortSignal,
): Promise<void> {
  session.notify("info", `Setting the worktree up with: ${command}`);
  const site = { cwd: join(folder, place), env: { AMA_REPOSITORY: repository }, name: "setup" };
  const failure = await runCheck(session, command, signal, site);
  signal.throwIfAborted();
  if (failure) throw new AmaError(EXIT.config, `worktree.setup failed: ${command}\n${failure.slice(-CHARS_IN_ERROR)}`);
}
