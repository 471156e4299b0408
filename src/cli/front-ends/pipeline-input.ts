import { fstatSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Env } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";

const OPEN_FOR_WRITING = 0o200;

function relationsOf(pid: number): { parent: number; session: number } {
  const [, parent, , session] = readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1)?.split(" ") ?? [];
  return { parent: Number(parent), session: Number(session) };
}

/** What a process does with a pipe: has it as its own input, can write to it, or has let go of it. */
function useOf(pipe: string, pid: number): "reads" | "writes" | undefined {
  const descriptors = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      const path = `/proc/${pid}/fd/${fd}`;
      return readlinkSync(path) === pipe ? { fd, writes: lstatSync(path).mode & OPEN_FOR_WRITING } : [];
    } catch {
      return []; // It has been closed since.
    }
  });
  return descriptors.some(({ writes }) => writes)
    ? "writes"
    : descriptors.some(({ fd }) => fd === "0")
      ? "reads"
      : undefined;
}

/** A shell joins two of its children and lets go of the pipe. A parent that only hands one down keeps the other end. */
function wasJoinedByAncestor(): boolean {
  const pipe = readlinkSync("/proc/self/fd/0");
  const { session, parent } = relationsOf(process.pid);
  for (let pid = parent; ; pid = relationsOf(pid).parent) {
    const use = useOf(pipe, pid);
    if (use !== "reads") return use === undefined && relationsOf(pid).session === session;
  }
}

async function parentIsShell(env: Env): Promise<boolean> {
  const argv = ["ps", "-o", "comm=", "-p", String(process.ppid)];
  const processes = new ProcessRunner();
  const { stdout } = await processes
    .capture({ argv, cwd: "/", env, timeoutMs: 2000 })
    .finally(() => processes.dispose());
  return /(?:^|[-/])(?:ba|da|z|k|fi|t?c)?sh$/.test(stdout.trim());
}

/** Whether standard input comes from another command of a shell pipeline, which will end it. */
export async function stdinIsPipeline(env: Env): Promise<boolean> {
  try {
    return fstatSync(0).isFIFO() && (process.platform === "linux" ? wasJoinedByAncestor() : await parentIsShell(env));
  } catch {
    return false; // The pipe comes from beyond what can be seen, such as a container's host.
  }
}
