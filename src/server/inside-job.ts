import { readFileSync } from "node:fs";
import type { Env } from "../system/paths.ts";
import { JOB_VARIABLE } from "./environments.ts";

export const FROM_INSIDE =
  "A job's own commands may look at jobs, but may not answer, change, start or stop anything in its server.";

function parentOf(pid: number): number {
  try {
    return Number(/\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, "latin1").replace(/^.*(?=\))/s, ""))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** By its variable or, on Linux, by its descent from the server. It stops a model's shortcut, and no determined program. */
export function isInsideJob(env: Env, pid: number | undefined, serverPid: number | undefined): boolean {
  if (env[JOB_VARIABLE]) return true;
  for (let each = pid ? parentOf(pid) : 0; each > 1; each = parentOf(each)) if (each === serverPid) return true;
  return false;
}
