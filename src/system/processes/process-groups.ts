import { existsSync } from "node:fs";
import type { Subprocess } from "bun";
import { findProcesses, liveProcesses, type ProcessEntry } from "./process-table.ts";

/**
 * Keeps the last line that it was sent, and kills those groups when its input closes: that is, when we die. Then it
 * kills what has left them, as `findProcesses` finds it. A process may fork meanwhile, hence the rounds.
 */
const WATCHDOG = `mark=$1
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
read -r self rest </proc/self/stat && [ "$self" = $$ ] || exit
for round in 1 2 3; do
  for file in $(grep -ls "$mark" /proc/[0-9]*/environ); do file=\${file#/proc/}; kill -9 "\${file%/*}"; done
  for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    set -- \${stat##*) }
    for group in $groups; do [ "$4" = "$group" ] && kill -9 "-$3"; done
  done
done`;

const OWNER_VARIABLE = "AMA_PROCESS_OWNER";
const KILL_GRACE_MS = 1000;
const MAX_KILL_ROUNDS = 5;

/** Sends a signal to a process and its group. False when none of them is left. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    if (process.platform !== "win32") return process.kill(-pid, signal);
    if (signal === 0) return process.kill(pid, 0);
    return Bun.spawnSync(["taskkill", "/pid", String(pid), "/t", "/f"]).success;
  } catch {
    return false;
  }
}

function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/**
 * SIGTERM, and SIGKILL a second later, to `groups` and to what has left them: `timeout` and job control start a group of
 * their own in the same session, and a daemon starts a session but keeps the `mark` in its environment.
 */
async function terminate(groups: number[], mark: string): Promise<void> {
  let strays: ProcessEntry[] = [];
  const toGroups = (signal: NodeJS.Signals | 0): boolean => groups.filter((pid) => signalGroup(pid, signal)).length > 0;
  const toStrays = (signal: NodeJS.Signals | 0): boolean =>
    strays.filter(({ pid, group }) => !groups.includes(group) && signalProcess(pid, signal)).length > 0;
  const hadGroups = toGroups("SIGTERM");
  strays = await findProcesses(groups, mark);
  if (!toStrays("SIGTERM") && !hadGroups) return;
  const deadline = Date.now() + KILL_GRACE_MS;
  for (let wait = 1; Date.now() < deadline && (toGroups(0) || toStrays(0)); wait = Math.min(wait * 2, 50))
    await Bun.sleep(wait);
  toGroups("SIGKILL");
  for (let round = 0; round < MAX_KILL_ROUNDS; round++) {
    strays = await findProcesses(groups, mark);
    if (!toStrays("SIGKILL")) return;
  }
}

/** What a child's descendants are found by, after it has gone. */
export interface Trace {
  pid: number;
  mark: string;
}

/** The process groups that a runner has started, and the means to end them however this process ends. */
export class ProcessGroups {
  readonly #live = new Set<number>();
  readonly #marks = new WeakMap<object, string>();
  readonly #owner = crypto.randomUUID();
  #watchdog: Subprocess<"pipe", "ignore", "ignore"> | undefined;
  #started = 0;

  /** `spawn` is given a variable for every descendant to inherit, so that one which left its group can still be found. */
  start<Child extends { pid: number }>(spawn: (marker: Record<string, string>) => Child): Child {
    const value = `${this.#owner}-${++this.#started}-`;
    this.#watchdog ??= this.#startWatchdog();
    const child = spawn({ [OWNER_VARIABLE]: value });
    this.#marks.set(child, `${OWNER_VARIABLE}=${value}`);
    this.#live.add(child.pid);
    this.#tellWatchdog();
    return child;
  }

  /** Forgets the groups that have emptied, whose numbers the system may give to others. */
  prune(): void {
    const before = this.#live.size;
    for (const pid of this.#live) if (!signalGroup(pid, 0)) this.#live.delete(pid);
    if (this.#live.size < before) this.#tellWatchdog();
  }

  traceOf(child: { pid: number }): Trace {
    return { pid: child.pid, mark: this.#marks.get(child) ?? `${this.#mark}-none` };
  }

  /** Those of `traces` that still lead to a live process. */
  async stillAlive<T extends Trace>(traces: T[]): Promise<T[]> {
    this.prune();
    if (process.platform !== "linux") return traces.filter(({ pid }) => this.#live.has(pid));
    const live = traces.length ? await liveProcesses() : [];
    return traces.filter(({ pid, mark }) =>
      live.some(({ session, environment }) => (session === pid && this.#live.has(pid)) || environment.includes(mark)),
    );
  }

  /** Ends a child and its descendants. */
  end(child: { pid: number }): Promise<void> {
    return terminate([child.pid], this.traceOf(child).mark);
  }

  /** Ends every descendant. */
  async close(): Promise<void> {
    this.prune();
    if (this.#started) await terminate([...this.#live], this.#mark);
    this.#live.clear();
    const watchdog = this.#watchdog;
    this.#watchdog = undefined;
    watchdog?.ref();
    watchdog?.kill("SIGKILL");
    await watchdog?.exited;
  }

  get #mark(): string {
    return `${OWNER_VARIABLE}=${this.#owner}`;
  }

  /** Before the first child, or a kill in between would leave that unwatched. */
  #startWatchdog(): Subprocess<"pipe", "ignore", "ignore"> | undefined {
    if (!existsSync("/bin/sh") || !existsSync("/dev/null")) return undefined;
    const watchdog = Bun.spawn(["/bin/sh", "-c", WATCHDOG, "watchdog", this.#mark], {
      stdio: ["pipe", "ignore", "ignore"],
      cwd: "/",
      env: {},
      detached: true,
    });
    watchdog.unref();
    return watchdog;
  }

  #tellWatchdog(): void {
    if (!this.#watchdog || this.#watchdog.exitCode !== null || this.#watchdog.signalCode !== null) return;
    this.#watchdog.stdin.write(`${[...this.#live].join(" ")}\n`);
    Promise.resolve(this.#watchdog.stdin.flush()).catch(() => {});
  }
}
