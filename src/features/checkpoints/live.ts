import { join } from "node:path";
import type { Session } from "../../agent/session.ts";
import { isAgentWork, type TaskView } from "../../agent/tasks.ts";
import { realPath } from "../../system/paths.ts";
import { type RewindOptions, type RewindResult, rewind } from "./rewind.ts";
import { openWorkspace, type Workspace } from "./workspace.ts";

/** Snapshots of a session that is not saved go when the process ends, as the session does. */
export function workspaceOf({ cwd, log, services }: Session): Workspace {
  const { dataDir, scratch, commandEnv: env, processes } = services;
  const folder = dataDir && log.path ? dataDir : scratch.path;
  const own = [dataDir, folder].flatMap((each) => (each ? [realPath(each)] : []));
  return openWorkspace(join(folder, "checkpoints"), { path: realPath(cwd), own, env, processes });
}

/** The subagents and workflows that the session has at work in the background. */
export const backgroundAgentsOf = ({ id, services }: Session): TaskView[] =>
  services.tasks
    .live()
    .map(({ view }) => view)
    .filter((view) => view.owner === id && isAgentWork(view));

/** One would go on changing the restored files, and report to a conversation that never asked. */
export function requireNoBackgroundAgents(session: Session): void {
  const [busy] = backgroundAgentsOf(session);
  if (!busy) return;
  const message = `A rewind has to wait until ${busy.id} (${busy.label}) has ended. To stop it: /tasks stop ${busy.id}`;
  throw Object.assign(new Error(message), { code: "busy" });
}

/** Rewinds a session that is open in this process. */
export function rewindSession(session: Session, options: RewindOptions = {}): Promise<RewindResult> {
  const branchFrom = (entryId: number | null, cause: string): void => session.context.branchFrom(entryId, cause);
  const work = (): Promise<RewindResult> => {
    requireNoBackgroundAgents(session);
    return rewind({ log: session.log, workspace: workspaceOf(session), branchFrom }, options);
  };
  return session.exclusively(work);
}
