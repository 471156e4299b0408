import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import {
  type LoggedRequest,
  type ModelServerOptions,
  startModelServer,
} from "../../test/support/model-server/server.ts";

export interface Scenario extends ModelServerOptions {
  args: string[];
  files?: Record<string, string>;
  config?: object;
  env?: Record<string, string>;
  /** A home folder that outlasts the run. The workspace is `project` in it. */
  home?: string;
  onSpawn?(pid: number): void;
  /** Adds up the peak resident memory of every process in the tree. Linux only. */
  watchMemory?: boolean;
}

function recordPeaks(pid: number, peaks: Map<number, number>): void {
  try {
    const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"));
    if (peak) peaks.set(pid, Number(peak[1]));
    for (const child of readFileSync(`/proc/${pid}/task/${pid}/children`, "latin1").match(/\d+/g) ?? [])
      recordPeaks(Number(child), peaks);
  } catch {
    // It has just ended.
  }
}

export function writeTree(folder: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Small files in 1,000 folders. */
export const sourceTree = (length = 20_000): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length }, (_, i) => [
      `${i % 40}/${Math.floor(i / 40) % 25}/${i}.ts`,
      `export const value = ${i};\n`.repeat(40),
    ]),
  );

/** Runs the binary to its end in an empty home, against the scripted server. Throws unless it succeeds. */
export async function runScenario(
  ama: string,
  { args, files = {}, config, env: extraEnv, home, onSpawn, watchMemory, ...options }: Scenario,
) {
  const root = home ?? mkdtempSync(join(tmpdir(), "ama-bench-"));
  const server = await startModelServer(options);
  try {
    const cwd = join(root, "project");
    mkdirSync(cwd, { recursive: true });
    if (config) await Bun.write(join(root, ".config/ama/config.json"), JSON.stringify(config));
    writeTree(cwd, files);
    const env = {
      PATH: process.env.PATH,
      HOME: root,
      OPENAI_API_KEY: "none",
      OPENAI_BASE_URL: `${server.url}/v1`,
      ...extraEnv,
    };
    const child = Bun.spawn([ama, ...args, "--model", "openai/mock"], { cwd, env, stderr: "pipe" });
    onSpawn?.(child.pid);
    const startedAt = performance.now();
    const peaks = new Map<number, number>();
    const sampler = watchMemory ? setInterval(() => recordPeaks(child.pid, peaks), 100) : undefined;
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    const wallMs = performance.now() - startedAt;
    clearInterval(sampler);
    if (code !== 0) throw new Error(`ama ended with ${code}: ${stderr}`);
    return {
      stdout,
      requests: server.requests,
      wallMs,
      treeMiB: peaks.values().reduce((sum, kiB) => sum + kiB / 1024, 0),
    };
  } finally {
    await server.stop();
    if (!home) rmSync(root, { recursive: true, force: true });
  }
}

/** The time from the end of each response to the next request. */
export const gapsOf = (requests: LoggedRequest[]): number[] =>
  requests.slice(1).map((request, i) => request.arrivedAt - requests[i]!.endedAt!);

/** The most resident memory that a process has had, in MiB. */
export const peakOf = (pid: number): number =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"))![1]) / 1024;
