import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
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
  /** A home folder that outlasts the run. The workspace is `project` in it. */
  home?: string;
  onSpawn?(pid: number): void;
}

/** Runs the binary to its end in an empty home, against the scripted server. Throws unless it succeeds. */
export async function runScenario(ama: string, { args, files = {}, config, home, onSpawn, ...options }: Scenario) {
  const root = home ?? mkdtempSync(join(tmpdir(), "ama-bench-"));
  const server = await startModelServer(options);
  try {
    const cwd = join(root, "project");
    mkdirSync(cwd, { recursive: true });
    if (config) await Bun.write(join(root, ".config/ama/config.json"), JSON.stringify(config));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), content);
    }
    const env = { PATH: process.env.PATH, HOME: root, OPENAI_API_KEY: "none", OPENAI_BASE_URL: `${server.url}/v1` };
    const child = Bun.spawn([ama, ...args, "--model", "openai/mock"], { cwd, env, stderr: "pipe" });
    onSpawn?.(child.pid);
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (code !== 0) throw new Error(`ama ended with ${code}: ${stderr}`);
    return { stdout, requests: server.requests };
  } finally {
    await server.stop();
    if (!home) rmSync(root, { recursive: true, force: true });
  }
}

/** The time from the end of each response to the next request. */
export const gapsOf = (requests: LoggedRequest[]): number[] =>
  requests.slice(1).map((request, i) => request.arrivedAt - requests[i]!.endedAt!);
