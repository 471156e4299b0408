import { join } from "node:path";
import type { PluginSession } from "../../agent/plugin.ts";
import { CodedError } from "../../protocol/errors.ts";
import type { TaskView } from "../../protocol/shapes.ts";
import { isAgentWork } from "../../protocol/tasks.ts";
import { realPath } from "../../system/paths.ts";
import { type RewindOptions, type RewindResult, rewind } from "./rewind.ts";
import { openWorkspace, type SnapshotSite } from "./site.ts";

/** Snapshots of a session that is not saved go when the process ends, as the session does. */
export function workspaceOf({ cwd, log, services }: PluginSession): SnapshotSite {
  const { dataDir, scratch, commandEnv: env, processes } = services;
  const folder = dataDir && log.path ? dataDir : scratch.path;
  const own = [dataDir, folder].flatMap((each) => (each ? [realPath(each)] : []));
  return openWorkspace(join(folder, "checkpoints"), { path: realPath(cwd), own, env, processes });
}

/** The subagents and workflows that the session has at work in the background. */
export const backgroundAgentsOf = ({ id, services }: PluginSession): TaskView[] =>
  services.tasks
    .live()
    .map(({ view }) => view)
    .filter((view) => view.owner === id && isAgentWork(view));

/** One would go on changing the restored files, and report to a conversation that never asked. */
export function requireNoBackgroundAgents(session: PluginSession): void {
  const [busy] = backgroundAgentsOf(session);
  if (!busy) return;
  const message = `A rewind has to wait until ${busy.id} (${busy.label}) has ended. To stop it: /tasks stop ${busy.id}`;
  throw new CodedError("busy", message);
}

/** Rewinds a session that is open in this process. */
export function rewindSession(session: PluginSession, options: RewindOptions = {}): Promise<RewindResult> {
  const branchFrom = (entryId: number | null, cause: string): void => session.context.branchFrom(entryId, cause);
  const work = (): Promise<RewindResult> => {
    requireNoBackgroundAgents(session);
    return rewind({ log: session.log, workspace: workspaceOf(session), branchFrom }, options);
  };
  return session.exclusively(work);
}
