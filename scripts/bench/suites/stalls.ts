// How long one conversation is kept waiting by the heavy work of another in the same process.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { clientOf } from "../../../src/cli/front-ends/connect.ts";
import type { Client } from "../../../src/protocol/client.ts";
import { Conversation } from "../../../src/runtime/conversation.ts";
import { Engine } from "../../../src/runtime/engine.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { startModelServer } from "../../../test/support/model-server/server.ts";
import { type Figure, median } from "../figure.ts";
import { sourceTree, writeTree } from "../rig.ts";

const PROCESSES = 500;
const RUNS = 5;

interface Timing {
  stallMs: number;
  workMs: number;
}

/** The bystander asks for its state every millisecond. The stall is the longest time between two answers. */
async function during(bystander: Client, work: () => Promise<unknown>): Promise<Timing> {
  const startedAt = performance.now();
  let [stallMs, answeredAt, isWorking] = [0, startedAt, true];
  const ask = async () => {
    while (isWorking) {
      await Bun.sleep(1);
      await bystander.request("get_state");
      stallMs = Math.max(stallMs, performance.now() - answeredAt);
      answeredAt = performance.now();
    }
  };
  await Promise.all([ask(), work().finally(() => (isWorking = false))]);
  return { stallMs, workMs: performance.now() - startedAt };
}

const figure = (name: string, runs: Timing[]): Figure => ({
  name: `The longest stall, over the time of ${name}`,
  value: median(runs.map(({ stallMs, workMs }) => stallMs / workMs)),
  unit: "×",
  atMost: 0.25,
  detail: (["stallMs", "workMs"] as const)
    .map((key) => `${median(runs.map((run) => run[key])).toFixed(0)} ms`)
    .join("; "),
});

export async function measure(): Promise<Figure[]> {
  const home = mkdtempSync(join(tmpdir(), "ama-bench-"));
  let command = "";
  const server = await startModelServer({
    script: ({ body }) =>
      body.messages.at(-1).role === "tool" ? { text: "Done." } : { toolCalls: [{ name: "bash", args: { command } }] },
  });
  const env = { PATH: process.env.PATH, HOME: home, OPENAI_API_KEY: "none", OPENAI_BASE_URL: `${server.url}/v1` };
  const engine = new Engine({ env });
  async function open(folder: string): Promise<Client> {
    mkdirSync(join(home, folder), { recursive: true });
    const settings = await loadSettings(join(home, folder), env, { permissionMode: "full-auto", model: "openai/mock" });
    const client = clientOf(new Conversation({ engine, frontEnd: "rpc", settings }));
    await client.request("open");
    return client;
  }
  async function run(client: Client, line: string): Promise<void> {
    command = line;
    const { result } = await client.request("prompt", { message: "Run it.", wait: true });
    if (result?.stopReason !== "completed" || !result.changedFiles?.length)
      throw new Error(`The command changed nothing: ${result?.error}`);
  }
  try {
    writeTree(join(home, "large"), sourceTree());
    const [bystander, large] = [await open("small"), await open("large")];
    const change = () => run(large, "echo more >> 0/0/0.ts");
    await run(bystander, "echo warm >> note");
    const first = await during(bystander, change);
    const later: Timing[] = [];
    const closing: Timing[] = [];
    for (let i = 0; i < RUNS; i++) {
      later.push(await during(bystander, change));
      const starter = await open("small");
      await run(starter, `for i in $(seq ${PROCESSES}); do setsid sleep 60 >/dev/null 2>&1 & done; echo more >> note`);
      closing.push(await during(bystander, () => starter.close()));
    }
    return [
      figure("the first command in 20,000 files", [first]),
      figure("a later one", later),
      figure(`ending ${PROCESSES} processes`, closing),
    ];
  } finally {
    await engine.dispose();
    await server.stop();
    rmSync(home, { recursive: true, force: true });
  }
}
