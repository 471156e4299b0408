import { closeSync, fstatSync, openSync } from "node:fs";
import { within } from "../../system/abort.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { LOOPBACK_UP } from "./protocol.ts";

const SET_UP_TIMEOUT_MS = 10_000;

/** A network namespace that has nothing but a loopback. It lasts for as long as its files are open here. */
export interface Loopback {
  /** What goes before a command to run it there. */
  enter: string[];
  inode: number;
  close(): void;
}

/** They run before the command is confined, so never from PATH, which may lead into the workspace. */
const systemProgram = (name: string): string | null =>
  Bun.which(name, { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" });

/**
 * Undefined where the system does not allow one. Only a process with a single thread can make or join a user namespace,
 * which Bun never is, so util-linux does that. Root takes none, since it would lose its power over others' files.
 */
export async function openLoopback(processes: ProcessRunner, launcher: string[]): Promise<Loopback | undefined> {
  const [unshare, nsenter] = [systemProgram("unshare"), systemProgram("nsenter")];
  if (!unshare || !nsenter) return undefined;
  const isRoot = process.getuid?.() === 0;
  const asUser = isRoot ? [] : ["--user", "--map-current-user", "--keep-caps"];
  const holder = processes.spawn([unshare, ...asUser, "--net", "--", ...launcher, LOOPBACK_UP], {
    cwd: "/",
    env: {},
    stdio: ["pipe", "pipe", "ignore"],
  });
  const fds: number[] = [];
  const close = (): void => {
    for (const fd of fds.splice(0)) closeSync(fd);
  };
  try {
    if (!(await within(SET_UP_TIMEOUT_MS, holder.stdout.getReader().read()))?.value) return undefined;
    const flags = ["net", ...(isRoot ? [] : ["user"])].map((kind) => {
      fds.push(openSync(`/proc/${holder.pid}/ns/${kind}`, "r"));
      return `--${kind}=/proc/${process.pid}/fd/${fds.at(-1)}`;
    });
    const enter = [nsenter, ...flags, ...(isRoot ? [] : ["--preserve-credentials"]), "--"];
    const tried = await processes.capture({ argv: [...enter, nsenter, "--version"], cwd: "/", env: {} });
    if (tried.exitCode !== 0) throw new Error(tried.stderr);
    return { enter, inode: fstatSync(fds[0] ?? -1).ino, close };
  } catch {
    close();
    return undefined;
  } finally {
    holder.kill("SIGKILL");
  }
}
