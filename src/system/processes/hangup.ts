import { readFileSync } from "node:fs";
import { isatty } from "node:tty";

/** Whether this process was started under `nohup`, which a handler for SIGHUP would undo. */
export function ignoresHangup(): boolean {
  try {
    return /^SigIgn:\s*\w*[13579bdf]$/m.test(readFileSync("/proc/self/status", "latin1"));
  } catch {
    // `nohup` leaves no output on the terminal.
    return !isatty(1) && !isatty(2);
  }
}
