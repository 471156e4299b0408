// Workflows on a queue: how they scale with workers, and what the coordinator holds. It needs valkey-server or redis-server.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModelServer } from "../../../test/support/model-server/server.ts";
import type { Figure } from "../figure.ts";
import { runScenario, writeTree } from "../rig.ts";

const workflow = `const all = await parallel(Array.from({ length: args.calls }, (_, i) => async () => (await agent("Job " + i)).result));
return all.filter((result) => result === "Done.").length;`;

interface Run {
  calls: number;
  workers: number;
  concurrency: number;
  replyMs: number;
}

async function run(ama: string, program: string, { calls, workers, concurrency, replyMs }: Run) {
  const home = mkdtempSync(join(tmpdir(), "ama-bench-"));
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const port = String(probe.port);
  probe.stop(true);
  const model = await startModelServer({ script: () => Bun.sleep(replyMs).then(() => ({ text: "Done." })) });
  const queue = Bun.spawn([program, "--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", home], {
    stdout: "pipe",
  });
  const children: Bun.Subprocess[] = [];
  async function said(stream: ReadableStream<Uint8Array>, words: string) {
    const { promise, resolve } = Promise.withResolvers<void>();
    void stream.pipeTo(
      new WritableStream({ write: (chunk) => void (Buffer.from(chunk).includes(words) && resolve()) }),
    );
    await promise;
  }
  try {
    await said(queue.stdout, "Ready to accept");
    const env = {
      PATH: process.env.PATH!,
      HOME: home,
      OPENAI_API_KEY: "none",
      OPENAI_BASE_URL: `${model.url}/v1`,
      AMA_QUEUE_URL: `redis://127.0.0.1:${port}`,
    };
    for (let started = 0; started < workers; started++) {
      const worker = Bun.spawn([ama, "worker", "--concurrency", `${concurrency}`, "--model", "openai/mock"], {
        cwd: home,
        env,
        stderr: "pipe",
      });
      children.push(worker);
      await said(worker.stderr, "Ready");
    }
    writeTree(join(home, "project"), { "w.js": workflow });
    await Bun.$`git init -q && git add -A && git -c user.name=bench -c user.email=bench@example.invalid commit -qm Begin`.cwd(
      join(home, "project"),
    );
    const args = ["workflow", "run", "w.js", "--args", JSON.stringify({ calls }), "--queue"];
    const ran = await runScenario(ama, { args, home, env, script: [], watchMemory: true });
    if (Number(ran.stdout) !== calls) throw new Error(`Only ${ran.stdout.trim()} of ${calls} calls finished.`);
    return { perSecond: (1000 * calls) / ran.wallMs, mebibytes: ran.treeMiB };
  } finally {
    for (const child of children) child.kill();
    await Promise.all(children.map(({ exited }) => exited));
    queue.kill();
    await Promise.all([queue.exited, model.stop()]);
    rmSync(home, { recursive: true, force: true });
  }
}

export async function measure(ama: string): Promise<Figure[]> {
  const program = Bun.which("valkey-server") ?? Bun.which("redis-server");
  if (!program) throw new Error("This suite needs valkey-server or redis-server.");
  const slow = (workers: number) => run(ama, program, { calls: 10 * workers, workers, concurrency: 1, replyMs: 2000 });
  const instant = (calls: number) => run(ama, program, { calls, workers: 2, concurrency: 4, replyMs: 0 });
  const [one, eight, few, many] = [await slow(1), await slow(8), await instant(1000), await instant(10_000)];
  return [
    {
      name: "Eight workers over one, calls a second",
      value: eight.perSecond / one.perSecond,
      unit: "×",
      atLeast: 6,
      detail: `${eight.perSecond.toFixed(2)}; ${one.perSecond.toFixed(2)}`,
    },
    {
      name: "The coordinator's memory, 10,000 calls over 1,000",
      value: many.mebibytes / few.mebibytes,
      unit: "×",
      atMost: 1.5,
      detail: `${many.mebibytes.toFixed(0)} MiB; ${few.mebibytes.toFixed(0)} MiB, at ${many.perSecond.toFixed(0)} calls a second`,
    },
  ];
}
