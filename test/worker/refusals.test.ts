import { expect } from "bun:test";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { createBunRedisClient, Queue } from "bullmq";
import { QUEUE_NAME } from "../../src/worker/server.ts";
import { afterTest } from "../support/cleanup.ts";
import { tempDir, writeFiles } from "../support/files.ts";
import { eachOf, freePort, PASSWORD, queueTest, queueWorld, writesItsPrompt } from "../support/queue.ts";
import { byPrompt } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";

queueTest("a wrong URL or password, and a server that evicts, are named on both sides", async () => {
  const world = await queueWorld();
  const { url, port } = world.queue;
  async function expectRefusal(given: string, code: number, why: string) {
    for (const ran of await Promise.all([
      world.run(["worker", "--queue", given]),
      world.workflow(eachOf(1), [], ["--queue", given]).done,
    ])) {
      expect(ran).toMatchObject({ code, stderr: expect.stringContaining(why) });
      expect(ran.stderr).not.toMatch(/of-the-queue|0f-the-queue|hunter2/);
    }
  }
  await expectRefusal(`http://:hunter2@127.0.0.1:${port}`, 2, "must be redis://");
  await expectRefusal(`redis://ama:${PASSWORD}@127.0.0.1:${port}`, 2, "write / as %2F");
  await expectRefusal(`redis://:hunter2@127.0.0.1:${freePort()}`, 3, "Check its address");
  await expectRefusal(`redis://ama:hunter2@127.0.0.1:${port}`, 3, "Check the user and the password");
  await expectRefusal(`redis://127.0.0.1:${port}`, 3, "Check the user and the password");
  await world.queue.send("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
  await expectRefusal(url, 3, "evicts keys (allkeys-lru)");
  expect(world.journals()).toEqual([]);
});

queueTest.skipIf(!Bun.which("openssl"))("TLS works with a private authority, and is refused without it", async () => {
  const [folder, port] = [tempDir(), freePort()];
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  await Bun.$`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${key} -out ${cert} -subj /CN=queue -addext subjectAltName=IP:127.0.0.1`.quiet();
  const tls = ["--tls-port", `${port}`, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no"];
  const world = await queueWorld({ script: writesItsPrompt(), queue: tls });
  const where = ["--queue", world.queue.url.replace("redis:", "rediss:").replace(/\d+$/, `${port}`)];
  expect(await world.run(["worker", ...where])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("--queue-ca"),
  });
  await world.worker([...where, "--queue-ca", cert, "--permission-mode", "full-auto"]);
  expect((await world.workflow(eachOf(2), ["--queue-ca", cert], where).ended).result).toEqual(["Did job0", "Did job1"]);
});

queueTest("workers of another version, an oversized repository and a folder that is none are refused", async () => {
  const world = await queueWorld();
  const expectRefusal = async (code: number, why: string) =>
    expect(await world.workflow(eachOf(1)).done).toMatchObject({ code, stderr: expect.stringContaining(why) });
  await world.queue.send(
    "ZADD",
    "ama:workers",
    "+inf",
    JSON.stringify({ id: "old", version: "0.0.1", concurrency: 1 }),
  );
  await expectRefusal(3, "1 worker of version 0.0.1");
  await world.queue.send("DEL", "ama:workers");
  writeFiles(world.cwd, { huge: "" });
  truncateSync(join(world.cwd, "huge"), 2 ** 31);
  await expectRefusal(2, "too large for the queue: 2048 MiB");
  await Bun.$`rm -rf .git huge`.cwd(world.cwd);
  await expectRefusal(2, "--queue needs a git repository");
});

queueTest("a malformed job fails alone, and so does a call that its worker cannot do", async () => {
  const script = byPrompt({
    nested: [
      call("bash", {
        command: "git init -q in && git -C in -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty",
      }),
    ],
    secret: [call("write", { path: "a.secret", content: "plain" })],
  });
  const world = await queueWorld({ script, files: { ".gitattributes": "*.secret filter=crypt" } });
  const queue = new Queue(QUEUE_NAME, {
    prefix: "ama",
    connection: createBunRedisClient(new Bun.RedisClient(world.queue.url)),
  });
  afterTest(() => queue.close());
  await queue.add(
    "call",
    { version: 1, runId: "x", snapshot: { commit: "--help", prefix: "../.." } },
    { jobId: "bad" },
  );
  await queue.add("call", {}, { jobId: "worse" });
  await world.queue.send("HSET", `ama:${QUEUE_NAME}:worse`, "data", "{not json");
  const { output } = await world.worker();
  const flow = `const calls = [["ok"], ["ok", { model: "nobody/m" }], ["ok", { agent: "explorr" }], ["nested"], ["secret"]];
    return Promise.all(calls.map(async (call) => (await agent(...call)).diagnostics.error ?? "fine"))`;
  expect((await world.workflow(flow).ended).result).toEqual([
    "fine",
    expect.stringMatching(/^On the worker .*"nobody"/),
    expect.stringContaining('Did you mean "explore"?'),
    expect.stringContaining("a repository of its own"),
    expect.stringContaining("a.secret (it needs a git filter"),
  ]);
  await until(() => output.stderr.includes("bad: The job is malformed"));
  expect(await world.branches()).toEqual([]);
});
