import { expect, test } from "bun:test";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AMA_VERSION } from "../../src/system/version.ts";
import { tempDir } from "../support/files.ts";
import { byPrompt, serverWorld, startReceiver } from "../support/server.ts";
import { isAlive, until } from "../support/wait.ts";
import { call } from "../support/wire.ts";
import { AMA } from "../support/world.ts";

const AUTO = ["--permission-mode", "full-auto"];
const HOUR_S = 3600;

test("a job waits for a usage limit that says when it resets, and fails at one that does not", async () => {
  const limited = async (error: object, headers = {}) => {
    const provider = startReceiver(() => Response.json({ error }, { status: 429, headers }));
    const world = await serverWorld({
      config: { providers: { mock: { baseUrl: provider.url, apiKey: "sk-test", models: [{ id: "m" }] } } },
    });
    return { world, id: await world.detach("Go") };
  };
  for (const { world, id } of [
    await limited({ code: "insufficient_quota" }, { "retry-after": String(HOUR_S) }),
    await limited({ type: "usage_limit_reached", resets_in_seconds: HOUR_S }),
    await limited({ type: "usage_limit_reached", resets_at: Math.round(Date.now() / 1000) + HOUR_S }),
    await limited({ status: "RESOURCE_EXHAUSTED", details: [{}, { retryDelay: `${HOUR_S}s` }] }),
  ]) {
    const { retryAt } = await world.jobIn("retrying", id);
    expect((Date.parse(retryAt) - Date.now()) / 1000 / HOUR_S).toBeCloseTo(1, 1);
  }
  const { world, id } = await limited({ code: "insufficient_quota" });
  await world.jobIn("failed", id);
});

test("-p does not take a waiting job from its server", async () => {
  const world = await serverWorld({ script: byPrompt({ Ask: [call("bash", { command: "touch a" })] }) });
  const id = await world.detach("Ask");
  const { requests } = await world.jobIn("waiting", id);
  await world.unloaded();
  for (const flags of [["-c"], ["-r", id]]) {
    const { code, stderr } = await world.run(["-p", "More", ...flags]);
    expect([code, stderr]).toEqual([5, expect.stringContaining("ama attach")]);
  }
  expect((await world.jobIn("waiting", id)).requests).toEqual(requests);
});

test("a job whose log cannot grow fails before its next command, and another job finishes", async () => {
  const receiver = startReceiver();
  const world = await serverWorld({
    config: { notify: [{ url: receiver.url, on: ["interrupted"] }] },
    script: byPrompt({ Large: [{ text: "word ".repeat(60_000), ...call("bash", { command: "touch ran" }) }] }),
  });
  await world.ama(["serve", "start"], { wrapper: ["sh", "-c", `trap '' XFSZ; ulimit -f 128; exec "$0" "$@"`] });
  const [large, small] = [await world.detach("Large", ...AUTO), await world.detach("Small", ...AUTO)];
  await world.jobIn("done", small);
  const { code, stderr } = await world.run(["jobs", "wait", large]);
  expect([code, existsSync(join(world.cwd, "ran"))]).toEqual([1, false]);
  const [notice] = await until(() => receiver.received.length > 0 && receiver.jobs());
  expect([notice.sessionId, notice.error]).toEqual([large, expect.stringContaining("EFBIG")]);
  expect(stderr).toContain(notice.error);
  await world.ama(["serve", "restart"]);
  await world.ama(["jobs", "resume", large]);
  await world.jobIn("done", large);
});

test("a newer ama replaces the server between two steps, and an older one does not", async () => {
  const world = await serverWorld({
    script: byPrompt({
      Work: [call("bash", { command: "echo x >> ran; until [ -e go ]; do sleep 0.02; done; echo finished" })],
    }),
  });
  const older = join(world.root, "older");
  const stamp = "0".repeat(AMA_VERSION.length - 4).concat(".0.0");
  writeFileSync(older, readFileSync(AMA).toString("latin1").replaceAll(AMA_VERSION, stamp), "latin1");
  chmodSync(older, 0o755);
  const old = (...args: string[]) => Bun.$`${older} ${args}`.env(world.env).cwd(world.cwd).text();
  const id = (await old("--detach", "Work", ...AUTO)).trim();
  const { pid, amaVersion } = world.address();
  expect(amaVersion).toBe(stamp);
  await until(() => existsSync(join(world.cwd, "ran")));
  const next = world.detach("Next");
  await until(async () => /stopping/i.test(await Bun.file(join(world.dataDir, "server/server.log")).text()));
  await Bun.write(join(world.cwd, "go"), "");
  for (const each of [id, await next]) await world.jobIn("done", each);
  expect([world.read("ran"), isAlive(pid), world.address().amaVersion]).toEqual(["x\n", false, AMA_VERSION]);
  expect(await world.ama(["jobs", "logs", id])).toContain("finished");
  const current = world.address().pid;
  await world.jobIn("done", (await old("--detach", "Later")).trim());
  expect(world.address().pid).toBe(current);
});

test("a schedule's oldest run goes with its worktree, and its unmerged branch stays", async () => {
  const world = await serverWorld({ script: byPrompt({ Nightly: [call("write", { path: "b.txt", content: "b" })] }) });
  const git = (...args: string[]) =>
    Bun.$`git -c user.name=test -c user.email=test@example.com ${args}`.env(world.env).cwd(world.cwd).text();
  await git("init");
  await git("commit", "--allow-empty", "-m", "Begin");
  const id = await world.ama(["schedule", "add", "0 3 1 1 *", "Nightly", "--worktree", ...AUTO]);
  const run = async () => world.jobIn("done", await world.ama(["schedule", "run", id]));
  const first = await run();
  await world.unloaded();
  const file = Bun.file(join(world.dataDir, `server/schedules/${id}.json`));
  const schedule = await file.json();
  const gone = Array.from({ length: 99 }, (_, at) => join(world.root, `${at}.jsonl`));
  await file.write(JSON.stringify({ ...schedule, runs: [...schedule.runs, ...gone] }));
  const second = await run();
  expect((await git("worktree", "list")).match(/(?<=\[)ama\/.*(?=\])/g)).toEqual([second.branch]);
  expect([existsSync(schedule.runs[0]), await git("show", `${first.branch}:b.txt`)]).toEqual([false, "b"]);
});

test.if(process.platform === "linux")(
  "once the service is installed, it is the system that starts the server",
  async () => {
    const world = await serverWorld();
    const tools = tempDir({
      systemctl: `#!/bin/sh\n[ "$2" != start ] || { setsid "${AMA}" serve >/dev/null 2>&1 & echo $! >"$HOME/pid"; }\n`,
      loginctl: "#!/bin/sh\n",
    });
    for (const name of ["systemctl", "loginctl"]) chmodSync(join(tools, name), 0o755);
    world.env.PATH = `${tools}:${world.env.PATH}`;
    await world.ama(["serve", "install"]);
    for (const command of ["serve start", "serve restart", "web --print", "serve restart"]) {
      await world.ama(command.split(" "));
      expect(world.address().pid).toBe(Number(readFileSync(join(world.home, "pid"), "utf8")));
    }
    expect(world.address().url).toBeDefined();
  },
);

test("a job keeps its system prompt when that file has gone", async () => {
  const world = await serverWorld({
    script: byPrompt({ Ask: [call("bash", { command: "touch a" })] }),
    files: { "prompt.md": "Be terse." },
  });
  const id = await world.detach("Ask", "--system-prompt", "@prompt.md");
  await world.jobIn("waiting", id);
  await world.unloaded();
  await Bun.file(join(world.cwd, "prompt.md")).delete();
  await world.ama(["jobs", "approve", id]);
  await world.jobIn("done", id);
  expect(world.requests.at(-1)!.body.messages[0].content).toContain("Be terse.");
});

test("a /command whose response is lost is not sent again", async () => {
  const world = await serverWorld({ script: byPrompt({}) });
  const client = world.connect(await world.detach("Go"));
  await client.request("settle");
  process.kill(world.address().pid, "SIGSTOP");
  const sent = client.request("prompt", { message: "/compact" }).catch(String);
  await world.kill();
  expect(await sent).toContain("may or may not have done it");
});
