import { SessionLog } from "../log.ts";
import { jobFileIfWhole } from "./job-file.ts";
import { hasWorkLeft } from "./progress.ts";

/** Such a job may have no process, and so no lock on its log. One whose log cannot be read has nothing to go on with. */
export function isUnfinishedJob(file: string): boolean {
  try {
    return jobFileIfWhole(file) !== undefined && hasWorkLeft(SessionLog.open(file, { readOnly: true }));
  } catch {
    return false;
  }
}
