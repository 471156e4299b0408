import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "../../src/protocol/client.ts";
import { serverLink } from "../../src/protocol/server-link.ts";
import { promptOf } from "./agents.ts";
import { afterTest } from "./cleanup.ts";
import { readText } from "./files.ts";
import { isAlive, until } from "./wait.ts";
import { createWorld, type RunOptions, type WorldOptions } from "./world.ts";

/** A model that follows the steps that are listed under the first prompt, and so can serve many jobs at once. */
export const byPrompt = (plans: Record<string, any[]>) => (request: any) => {
  const step = plans[promptOf(request)]?.[request.body.messages.filter(({ role }: any) => role === "assistant").length];
  return typeof step === "function" ? step(request) : (step ?? { text: "Done." });
};

/** A webhook of the test's own. */
export function startReceiver(answer: (count: number) => Response | Promise<Response> = () => new Response()) {
  const received: { path: string; headers: Headers; text: string }[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (request) =>
      answer(
        received.push({ path: new URL(request.url).pathname, headers: request.headers, text: await request.text() }),
      ),
  });
  afterTest(() => void server.stop(true));
  return { url: server.url.origin, received, jobs: () => received.map(({ text }) => JSON.parse(text)) };
}

/** A world in which `ama` may start its server, which is ended after the test. */
export async function serverWorld(options: WorldOptions = {}) {
  const world = await createWorld(options);
  const addressFile = join(world.dataDir, "server/server.json");
  const address = () => (existsSync(addressFile) ? JSON.parse(readText(addressFile)) : undefined);
  // A slim Linux has no ps.
  const isOurs = (pid: number) =>
    (process.platform === "linux"
      ? Bun.spawnSync(["cat", `/proc/${pid}/cmdline`])
      : Bun.spawnSync(["ps", "-o", "args=", "-p", String(pid)])
    ).stdout
      .toString()
      .replaceAll("\0", " ")
      .includes(" serve");
  const kill = async () => {
    const { pid } = address() ?? {};
    if (!pid || !isAlive(pid) || !isOurs(pid)) return;
    process.kill(pid, "SIGKILL");
    await until(() => !isAlive(pid));
  };
  afterTest(kill);
  /** The output of a command that has to succeed. */
  const ama = async (args: string[], more?: RunOptions) => {
    const { code, stdout, stderr } = await world.run(args, more);
    expect(code ? `${args.join(" ")}: ${stderr}` : "").toBe("");
    return stdout.trim();
  };
  const jobs = async (): Promise<any[]> => JSON.parse(await ama(["jobs", "--json"]));
  const jobIn = (state: string, id: string) =>
    until(async () => (await jobs()).find((job) => job.sessionId === id && job.state === state));
  const detach = (prompt: string, ...flags: string[]) => ama(["--detach", prompt, ...flags]);
  const connect = (sessionId?: string) => {
    const client = new Client(serverLink({ address: () => address()?.socket, sessionId }));
    afterTest(() => client.close());
    return client;
  };
  const unloaded = async () => {
    const client = connect();
    await until(async () => (await client.request("get_server")).loaded === 0);
  };
  const keptFiles = () => [
    ...new Bun.Glob(".local/state/ama/**/*.json").scanSync({ cwd: world.home, dot: true, absolute: true }),
  ];
  return { ...world, address, kill, ama, jobs, jobIn, detach, connect, unloaded, keptFiles };
}
