import { existsSync, readdirSync, readFileSync } from "node:fs";
import type { Subprocess } from "bun";

/** Keeps the last line that it was sent, and kills those groups when its input closes: that is, when we die. */
const WATCHDOG = 'while read -r line; do groups=$line; done; for group in $groups; do kill -9 "-$group"; done';

const OWNER_VARIABLE = "AMA_PROCESS_OWNER";

/** Sends a signal to a process and its group. False when none of them is left. */
export function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    if (process.platform !== "win32") return process.kill(-pid, signal);
    if (signal === 0) return process.kill(pid, 0);
    return Bun.spawnSync(["taskkill", "/pid", String(pid), "/t", "/f"]).success;
  } catch {
    return false;
  }
}

/** The process groups that a runner has started, and the means to end them however this process ends. */
export class ProcessGroups {
  readonly #live = new Set<number>();
  readonly #owner = crypto.randomUUID();
  #watchdog: Subprocess<"pipe", "ignore", "ignore"> | undefined;
  #used = false;

  /** Inherited by every descendant, so that one which left its group can still be found. */
  get marker(): Record<string, string> {
    return { [OWNER_VARIABLE]: this.#owner };
  }

  add(pid: number): void {
    this.#used = true;
    this.#live.add(pid);
    this.#tellWatchdog();
  }

  /** Forgets the groups that have emptied, whose numbers the system may give to others. */
  prune(): void {
    const before = this.#live.size;
    for (const pid of this.#live) if (!signalGroup(pid, 0)) this.#live.delete(pid);
    if (this.#live.size < before) this.#tellWatchdog();
  }

  /** Signals every descendant. False when there was none. */
  signalAll(signal: NodeJS.Signals | 0): boolean {
    const groups = [...this.#live].filter((pid) => signalGroup(pid, signal));
    const strays = this.#strays().filter((pid) => {
      try {
        return process.kill(pid, signal);
      } catch {
        return false;
      }
    });
    return groups.length + strays.length > 0;
  }

  close(): void {
    this.#live.clear();
    this.#watchdog?.kill("SIGKILL");
    this.#watchdog = undefined;
  }

  #strays(): number[] {
    if (!this.#used || !existsSync("/proc/self/environ")) return [];
    const mark = `${OWNER_VARIABLE}=${this.#owner}`;
    return readdirSync("/proc")
      .map(Number)
      .filter((pid) => {
        try {
          return pid > 0 && readFileSync(`/proc/${pid}/environ`).includes(mark);
        } catch {
          return false; // It has just exited, or is another user's.
        }
      });
  }

  #tellWatchdog(): void {
    if (!this.#watchdog) {
      if (!this.#live.size || !existsSync("/bin/sh") || !existsSync("/dev/null")) return;
      this.#watchdog = Bun.spawn(["/bin/sh", "-c", WATCHDOG], {
        stdio: ["pipe", "ignore", "ignore"],
        cwd: "/",
        env: {},
        detached: true,
      });
      this.#watchdog.unref();
    }
    if (this.#watchdog.exitCode !== null || this.#watchdog.signalCode !== null) return;
    this.#watchdog.stdin.write(`${[...this.#live].join(" ")}\n`);
    Promise.resolve(this.#watchdog.stdin.flush()).catch(() => {});
  }
}
