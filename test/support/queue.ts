import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promptOf, turnOf } from "./agents.ts";
import { afterTest } from "./cleanup.ts";
import { jsonLines, readText, tempDir, writeFiles } from "./files.ts";
import { until } from "./wait.ts";
import { call } from "./wire.ts";
import { createWorld, type RunOptions, type WorldOptions } from "./world.ts";

export const QUEUE_SERVER = Bun.which("valkey-server") ?? Bun.which("redis-server");
export const PASSWORD = "pass/word-0f-the-queue";

if (!QUEUE_SERVER)
  console.warn("The tests of the queue are skipped: neither valkey-server nor redis-server is installed.");
export const queueTest = test.skipIf(!QUEUE_SERVER);

export function freePort(): number {
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = probe;
  probe.stop(true);
  return port;
}

/** A real server, whose one user has only the rights that the manual names. */
export async function startQueue(more: string[] = []) {
  const [port, dir] = [freePort(), tempDir()];
  const user = ["--user", "ama", "on", `>${PASSWORD}`, "~ama:*", "&ama:*", "+@all", "-@dangerous", "+info"];
  const args = [
    "--port",
    `${port}`,
    "--bind",
    "127.0.0.1",
    "--dir",
    dir,
    "--appendonly",
    "yes",
    "--requirepass",
    "root",
    ...user,
    ...more,
  ];
  let child: Bun.Subprocess;
  async function start() {
    const started = Bun.spawn([QUEUE_SERVER!, ...args], { stdout: "pipe" });
    child = started;
    const said: string[] = [];
    started.stdout
      .pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void said.push(text) }));
    await until(() => /Ready to accept/.test(said.join("")) || started.exitCode !== null);
    if (started.exitCode !== null) throw new Error(said.join(""));
  }
  const kill = () => {
    child.kill("SIGKILL");
    return child.exited;
  };
  await start();
  afterTest(kill);
  async function send(command: string, ...words: string[]) {
    const client = new Bun.RedisClient(`redis://:root@127.0.0.1:${port}`);
    return client.send(command, words).finally(() => client.close());
  }
  return { port, url: `redis://ama:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`, start, kill, send };
}

/** A model that writes its prompt into a file of that name, and then says it. */
export const writesItsPrompt =
  (more: object = {}) =>
  (request: any) =>
    turnOf(request)
      ? { text: `Did ${promptOf(request)}`, ...more }
      : call("write", { path: promptOf(request), content: promptOf(request) }, more);

export const eachOf = (count: number) =>
  `return (await parallel(Array.from({ length: ${count} }, (_, i) => () => agent("job" + i)))).map((each) => each?.result ?? null)`;

/** A repository, a queue, and machines that share nothing with the coordinator but those and the model. */
export async function queueWorld(options: WorldOptions & { queue?: string[] } = {}) {
  const [world, queue] = await Promise.all([createWorld(options), startQueue(options.queue)]);
  const git = async (...args: string[]) =>
    (
      await Bun.$`git -c user.name=test -c user.email=test@example.com ${args}`.env(world.env).cwd(world.cwd).text()
    ).trim();
  await git("init");
  await git("add", "-A");
  await git("commit", "--allow-empty", "-m", "Begin");
  let machines = 0;

  async function worker(args = ["--permission-mode", "full-auto"], more: RunOptions = {}) {
    const cwd = join(world.root, `machine${machines++}`);
    mkdirSync(cwd);
    const env = { AMA_QUEUE_URL: queue.url, AMA_DATA_DIR: join(cwd, "data"), ...more.env };
    const started = world.spawn(["worker", "--lock-time", "3", ...args], { ...more, cwd, env });
    await until(() => started.output.stderr.includes("Ready") || started.child.exitCode !== null);
    expect(started.output.stderr).toContain("Ready");
    return started;
  }

  function workflow(script: string, args: string[] = [], where = ["--queue", queue.url]) {
    writeFiles(world.root, { "w.js": script });
    const mode = args.includes("--permission-mode") ? [] : ["--permission-mode", "full-auto"];
    const started = world.spawn([
      "workflow",
      "run",
      join(world.root, "w.js"),
      "--output-format",
      "json",
      ...mode,
      ...args,
      ...where,
    ]);
    const ended = started.done.then((ran) => ({ ...ran, ...JSON.parse(ran.stdout || "{}") }));
    return { ...started, ended, runId: () => until(() => /^run: (\S+)/m.exec(started.output.stderr)?.[1]) };
  }

  const journals = () => [...new Bun.Glob("data/workflows/*/*.jsonl").scanSync({ cwd: world.root, absolute: true })];
  const journalled = () =>
    journals().flatMap((file) =>
      jsonLines(readText(file).replace(/[^\n]*$/, "")).flatMap((entry: any) =>
        entry.customType === "ama.workflow.call" ? entry.data : [],
      ),
    );
  const branches = async () =>
    (await git("for-each-ref", "--format=%(refname:short)")).split("\n").filter((ref) => !/^ma(?:in|ster)$/.test(ref));
  return { ...world, queue, git, worker, workflow, journals, journalled, branches };
}

/** Each of the calls of `eachOf` has its result, one entry in the journal, and one branch that holds its file. */
export async function expectEachOnce(world: Awaited<ReturnType<typeof queueWorld>>, ended: any, count: number) {
  const names = Array.from({ length: count }, (_, i) => `job${i}`);
  expect(ended).toMatchObject({ code: 0, result: names.map((name) => `Did ${name}`) });
  const entries = world.journalled();
  expect(entries.map(({ label }) => label).sort()).toEqual(names.toSorted());
  const made = entries.map(({ outcome }) => outcome.diagnostics.branch);
  expect((await world.branches()).sort()).toEqual(made.toSorted());
  const files = await world.git("show", "--format=", "--name-only", ...made);
  expect(files.split(/\n+/)).toEqual(entries.map(({ label }) => label));
}
