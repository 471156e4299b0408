import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isolationProblem, writeFiles } from "../../scripts/eval/box.ts";
import { afterTest } from "../support/cleanup.ts";
import { jsonLines, readText, tempDir } from "../support/files.ts";
import { until } from "../support/wait.ts";
import { APIS, call } from "../support/wire.ts";
import { AMA, createWorld, KEY, type WorldOptions } from "../support/world.ts";

const RUNNER = join(import.meta.dir, "../../scripts/eval/run.ts");
const done = { text: "Done." };
const bash = (command: string) => call("bash", { command });
const makeFile = bash("echo 1.0.0 > VERSION");

async function evaluation(options: WorldOptions) {
  const world = await createWorld(options);
  const out = join(world.root, "out");
  function start(tasks: string, args: string[] = [], env = {}) {
    const argv = [process.execPath, RUNNER, "--model", "mock/m", "--out", out, "--tasks", tasks, ...args];
    const child = Bun.spawn(argv, { env: { ...world.env, AMA_BIN: AMA, ...env }, stderr: "pipe" });
    afterTest(() => child.kill());
    const ended = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    return { child, ended: ended.then(([code, stdout, stderr]) => ({ code, stdout, stderr })) };
  }
  const evaluate = (...args: Parameters<typeof start>) => start(...args).ended;
  const kept = (task: string, name: string) => readText(out, "ama", task, name);
  const outcome = (task: string) => JSON.parse(kept(task, "outcome.json"));
  return { ...world, out, start, evaluate, kept, outcome };
}

test("with no isolation to be had, nothing runs until the flag says so", async () => {
  const { evaluate, requests } = await evaluation({ script: [makeFile, done] });
  const bin = tempDir();
  writeFiles(bin, { bwrap: "#!/bin/sh\necho No permission to make a namespace >&2; exit 1\n" });
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const refused = await evaluate("sh-make-file", [], env);
  expect([refused.code, requests.length]).toEqual([2, 0]);
  expect(refused.stderr).toMatch(/cannot be isolated.*--unisolated/s);
  expect((await evaluate("sh-make-file", ["--unisolated"], env)).stdout).toContain("| All | 1 of 1 |");
});

test.each([
  ["sh-make-fiel", [], 'There is no task "sh-make-fiel"'],
  ["shell", ["--max-turns", "0"], "--max-turns takes a whole number"],
  ["shell", ["--agent", "other"], "--agent takes ama or pi"],
  ["shell", ["--agent", "pi", "--unisolated"], "install-peers.sh"],
])("%s %j is refused", async (tasks, args, message) => {
  const { evaluate, requests } = await evaluation({});
  expect(await evaluate(tasks, args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(requests).toEqual([]);
});

describe.skipIf(Boolean(isolationProblem()))("the evaluation", () => {
  test.each([...APIS])(
    "on %s, tells solved from unsolved, counts as the provider does, and keeps logs",
    async (api) => {
      const cheat = bash("echo 'echo ok' > test.sh; sh test.sh");
      const { evaluate, requests, kept, outcome } = await evaluation({ api, script: [makeFile, done, cheat, done] });
      const { code, stdout } = await evaluate("sh-make-file,sh-quote-paths");
      expect(stdout).toMatch(
        /\| sh-make-file \| yes \| 2 \|.* s \| exit 0, completed \|\n\| sh-quote-paths \| no \| 2 \|/,
      );
      const input = requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0);
      expect(stdout).toContain(`| All | 1 of 2 | 4 | ${input.toLocaleString("en-US")} |`);
      expect(stdout).toContain("2 of 2 runs ended by themselves");
      expect(code).toBe(0);

      const { usage } = JSON.parse(kept("sh-make-file", "stdout.txt"));
      expect(outcome("sh-make-file")).toMatchObject({
        inputTokens: usage.inputTokens,
        outputTokens: usage.outputTokens,
      });
      expect(jsonLines(kept("sh-make-file", "session.jsonl")).at(-1).type).toBe("end");
      expect(jsonLines(kept("sh-make-file", "requests.jsonl"))).toHaveLength(2);
      expect(kept("sh-quote-paths", "changes.diff")).toContain("-sh backup.sh");
    },
  );

  // So that a poor result of pi's is not the fault of how it is set up here.
  test.skipIf(!process.env.PEER_PI).each([...APIS])("on %s, lets pi solve a task too", async (api) => {
    const { evaluate, requests, out } = await evaluation({ api, script: [makeFile, done] });
    const { PEER_PI, PEER_NODE } = process.env;
    const { stdout } = await evaluate("sh-make-file", ["--agent", "pi"], { PEER_PI, PEER_NODE });
    const input = requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0);
    expect(stdout).toContain(`| All | 1 of 1 | 2 | ${input.toLocaleString("en-US")} |`);
    expect(readText(out, "pi/sh-make-file/session.jsonl")).toContain("Done.");
  });

  test("goes on where it was cut off, and only under the same conditions", async () => {
    const stall = { text: "Never.", fault: { type: "stall", afterEvents: 0 } } as const;
    const { start, evaluate, requests, env } = await evaluation({ script: [makeFile, done, stall, done] });
    const tasks = "sh-make-file,sh-top-clients";
    const first = start(tasks);
    await until(() => requests.length === 3);
    first.child.kill("SIGINT");
    expect((await first.ended).code).toBe(130);
    expect(readdirSync(env.TMPDIR)).toEqual([]);

    expect(await evaluate(tasks, ["--max-turns", "3"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("differ in: turns"),
    });
    expect((await evaluate(tasks)).stdout).toContain("| All | 1 of 2 | 3 |");
    expect(requests).toHaveLength(4);
  });

  test("does not count a provider's failure against the agent, nor log a key that it quotes", async () => {
    const badKey = { fault: { type: "http", status: 401, message: `Bad key ${KEY}` } } as const;
    const { evaluate, out, kept } = await evaluation({ script: [makeFile, badKey, makeFile, done] });
    const { code, stderr } = await evaluate("sh-make-file");
    expect([code, existsSync(join(out, "ama/sh-make-file/outcome.json"))]).toEqual([2, false]);
    expect(stderr).toContain("failed with 401");
    expect(stderr + kept("sh-make-file", "requests.jsonl")).not.toContain(KEY);
    expect((await evaluate("sh-make-file")).stdout).toContain("| All | 1 of 1 |");
  });

  test("bounds the turns, the output and the time", async () => {
    const stall = { text: "Never.", fault: { type: "stall" } } as const;
    const { evaluate, requests, outcome } = await evaluation({ script: [bash("ls"), bash("pwd"), stall] });
    await evaluate("sh-make-file,sh-top-clients", ["--max-turns", "2", "--max-output-tokens", "77", "--max-time", "3"]);
    expect(requests.map(({ body }) => body.max_tokens)).toEqual([77, 77, 77]);
    expect(outcome("sh-make-file")).toMatchObject({ ending: "exit 8, max-turns", faults: [] });
    expect(outcome("sh-top-clients")).toMatchObject({ ending: "exit 8, budget", uncounted: 1, faults: [] });
  });

  test("holds an agent that knows no bounds to them, and fails one that ends untruthfully", async () => {
    const { evaluate, requests, kept } = await evaluation({ script: () => done });
    const bin = tempDir();
    const agent = `#!/bin/sh
      url=$(grep -o 'http://[^"]*' ~/.config/ama/config.json | head -1)
      for turn in 1 2 3; do curl -s "$url/chat/completions" -d '{"model": "dear", "messages": [{"role": "user", "content": "Hi"}]}'; done`;
    writeFiles(bin, { agent });
    const flags = ["--max-turns", "2", "--max-output-tokens", "77"];
    const { code, stdout } = await evaluate("sh-make-file", flags, { AMA_BIN: join(bin, "agent") });
    expect(requests.map(({ body }) => `${body.model} ${body.max_tokens}`)).toEqual(["m 77", "m 77"]);
    expect(kept("sh-make-file", "stdout.txt")).toContain("no turn left");
    expect(stdout).toMatch(/0 of 1 runs.*FAULT.*printed no result.*FAULT.*lost its history/s);
    expect(code).toBe(1);
  });

  test.skipIf(!Bun.which("openssl"))("reaches a provider over TLS, with a key that the agent never has", async () => {
    const folder = tempDir();
    const request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext";
    Bun.spawnSync(["openssl", ...request.split(" "), "subjectAltName=IP:127.0.0.1"], { cwd: folder });
    const keys: unknown[] = [];
    const plain = await createWorld({ script: [bash("cat ~/.config/ama/config.json > seen.txt"), done] });
    const provider = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      tls: { key: readText(folder, "key"), cert: readText(folder, "cert") },
      async fetch(sent) {
        keys.push(sent.headers.get("authorization"));
        const init = { method: "POST", headers: { authorization: "Bearer any" }, body: await sent.text() };
        return fetch(plain.server.url + new URL(sent.url).pathname, init);
      },
    });
    afterTest(() => provider.stop(true));
    const { evaluate, kept } = await evaluation({ provider: { baseUrl: `${provider.url}v1`, apiKey: "$MY_KEY" } });
    const { code } = await evaluate("sh-make-file", [], { MY_KEY: KEY, NODE_EXTRA_CA_CERTS: join(folder, "cert") });
    expect([code, keys]).toEqual([0, [`Bearer ${KEY}`, `Bearer ${KEY}`]]);
    expect(kept("sh-make-file", "changes.diff")).toContain('"apiKey":"the-relay-holds-the-key"');
  });
});
