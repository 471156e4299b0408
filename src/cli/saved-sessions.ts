import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readHeader } from "../session/header.ts";
import { isScheduledRun } from "../session/jobs/job-file.ts";
import { SessionLog } from "../session/log.ts";
import { SessionStore } from "../session/store.ts";
import { userDirs } from "../settings/dirs.ts";
import { worktreeOf } from "../settings/worktree.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { realPath } from "../system/paths.ts";
import { usageError } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { sessionChoice } from "./front-ends/prompt-input.ts";

export function sessionStore({ env, profile }: Invocation): SessionStore {
  if (profile?.sessionDir) return new SessionStore(profile.sessionDir);
  const { data } = userDirs(env);
  if (!data) throw new AmaError(EXIT.session, "There is no folder for sessions. Set HOME or AMA_DATA_DIR.");
  return new SessionStore(join(data, "sessions"));
}

/** The log that an id or a path names, opened without taking it from a running ama. */
export function readSession(invocation: Invocation, reference: string | undefined): SessionLog {
  if (!reference) throw usageError("Name a session, by its id or its file. See: ama sessions list");
  const file = sessionStore(invocation).find(reference, invocation.cwd);
  const onWarning = (message: string): void => invocation.console.note(message);
  return SessionLog.open(file, { readOnly: true, cwd: realPath(invocation.cwd), onWarning });
}

/** The folder whose settings a session in a worktree goes on with, when it is resumed from another. */
export function worktreeOrigin(invocation: Invocation, reference: string): string | undefined {
  try {
    const file = sessionStore(invocation).find(reference, invocation.cwd);
    if (readHeader(file).cwd === realPath(invocation.cwd)) return undefined;
    const facts = worktreeOf(SessionLog.open(file, { readOnly: true }));
    const origin = facts && resolve(facts.repository, facts.prefix);
    return origin && existsSync(origin) ? origin : undefined;
  } catch {
    return undefined; // Opening the session says what is wrong with it.
  }
}

/** The log that `-c` or `-r ID` names, if either is given. */
export function chosenLog(invocation: Invocation): string | undefined {
  const { args, cwd } = invocation;
  const { latest, resume } = sessionChoice(args);
  const store = latest || resume ? sessionStore(invocation) : undefined;
  return resume ? store?.find(resume, cwd) : store?.latest(realPath(cwd), isScheduledRun);
}
