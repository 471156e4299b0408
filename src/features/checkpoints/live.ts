import { join } from "node:path";
import type { Session } from "../../agent/session.ts";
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

/** Rewinds a session that is open in this process. */
export function rewindSession(session: Session, options: RewindOptions = {}): Promise<RewindResult> {
  const branchFrom = (entryId: number | null, cause: string): void => session.context.branchFrom(entryId, cause);
  const work = (): Promise<RewindResult> =>
    rewind({ log: session.log, workspace: workspaceOf(session), branchFrom }, options);
  return session.exclusively(work);
}
