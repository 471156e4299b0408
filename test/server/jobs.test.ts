import { expect, test } from "bun:test";
import { existsSync, mkdirSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText, writeFiles } from "../support/files.ts";
import { ARMED, IDLE, startAma } from "../support/interface.ts";
import { byPrompt, serverWorld, startReceiver } from "../support/server.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { AMA } from "../support/world.ts";

const AUTO = ["--permission-mode", "full-auto"];
const STALL = { fault: { type: "stall", afterEvents: 0 } };
const once = (first: object, then: object) => {
  const turns = [first];
  return () => turns.shift() ?? then;
};
const gated = (name: string) =>
  call("bash", { command: `touch ${name}.began; until [ -e ${name}.go ]; do sleep 0.02; done; echo finished` });
const jobFileOf = (world: any) => world.sessionFiles()[0].replace(/\.jsonl$/, "/job.json");
const changeJson = (file: string, change: object) =>
  Bun.write(file, JSON.stringify({ ...JSON.parse(readText(file)), ...change }));
const appears = (world: any, name: string) => until(() => existsSync(join(world.cwd, name)));

test("foreground runs are listed truly, with no server, and the list can be rebuilt from the logs", async () => {
  const world = await serverWorld({
    script: byPrompt({
      Fail: [{ fault: { type: "http", status: 401 } }],
      Ask: [call("bash", { command: "touch a" })],
      Die: [STALL],
    }),
  });
  for (const prompt of ["Succeed", "Fail", "Ask"]) await world.run(["-p", prompt]);
  const { child } = world.spawn(["-p", "Die"]);
  await until(async () => (await world.jobs()).some(({ state }) => state === "running"));
  child.kill("SIGKILL");
  await child.exited;
  const states = async () => (await world.jobs()).map(({ title, state, error }) => [title, state, Boolean(error)]);
  const expected = [
    ["Die", "interrupted", false],
    ["Ask", "failed", true],
    ["Fail", "failed", true],
    ["Succeed", "done", false],
  ];
  expect(await states()).toEqual(expected);
  rmSync(join(world.dataDir, "jobs"), { recursive: true });
  expect(await states()).toEqual(expected);
  const waited = await Promise.all((await world.jobs()).map(({ sessionId }) => world.run(["jobs", "wait", sessionId])));
  expect([waited.map(({ code }) => code), world.address()]).toEqual([[1, 7, 1, 0], undefined]);
});

test("a job can be steered, followed, stopped, tried again and removed, and keeps its flags throughout", async () => {
  const world = await serverWorld({
    script: byPrompt({
      Go: [gated("a"), { text: "Steered." }, once(STALL, call("bash", { command: "touch no" })), { text: "Over." }],
    }),
  });
  const id = await world.detach("Go", ...AUTO, "--deny", "bash(touch no)");
  await appears(world, "a.began");
  const following = world.spawn(["jobs", "logs", id.slice(0, 8), "--follow"]);
  await until(() => following.output.stdout.includes("> bash touch a.began"));
  expect(await world.ama(["jobs", "send", id, "Turn", "left"])).toContain("before its next turn");
  expect((await world.run(["jobs", "remove", id])).code).toBe(1);
  writeFiles(world.cwd, { "a.go": "" });
  expect((await following.done).stdout).toMatch(/user: Turn left\n\nassistant: Steered\.\n\n\[run ended/);

  await world.unloaded();
  await world.ama(["jobs", "send", id, "More"]);
  await until(() => world.requests.length === 3);
  await world.ama(["jobs", "stop", id]);
  expect([(await world.run(["jobs", "wait", id])).code, (await world.jobs())[0].state]).toEqual([130, "stopped"]);
  await world.ama(["jobs", "resume", id]);
  expect(JSON.parse(await world.ama(["jobs", "wait", id, "--output-format", "json"]))).toMatchObject({
    type: "result",
    text: "Over.",
    turnCount: 2,
    deniedTools: [{ toolName: "bash" }],
  });
  await world.ama(["jobs", "remove", id]);
  expect([await world.jobs(), world.sessionFiles(), world.keptFiles()]).toEqual([[], [], []]);
});

test("a stop of the server lets the running command finish, and the next start goes on from there", async () => {
  const second = { name: "bash", args: { command: "touch second" } };
  const world = await serverWorld({ script: byPrompt({ Go: [{ toolCalls: [...gated("a").toolCalls!, second] }] }) });
  const id = await world.detach("Go", ...AUTO);
  await appears(world, "a.began");
  const stopping = world.spawn(["serve", "stop"]);
  await until(async () =>
    (
      await (
        await fetch("http://localhost/api/rpc", {
          unix: world.address().socket,
          method: "POST",
          body: JSON.stringify({ type: "get_state", sessionId: id }),
        })
      ).text()
    ).includes("is stopping"),
  );
  writeFiles(world.cwd, { "a.go": "" });
  expect([(await stopping.done).code, existsSync(join(world.cwd, "second"))]).toEqual([0, false]);
  await world.ama(["serve", "start"]);
  await world.ama(["jobs", "wait", id]);
  expect(toolResults(world.requests.at(-1)!)).toEqual(["finished", "(no output)"]);
});

test("a late approval is checked against today's files and rules", async () => {
  const world = await serverWorld({
    files: { "a.txt": "one\ntwo\n" },
    script: byPrompt({
      Edit: [call("edit", { path: "a.txt", oldText: "one", newText: "1" })],
      Touch: [call("bash", { command: "touch b" })],
    }),
  });
  const [edit, touch] = [await world.detach("Edit"), await world.detach("Touch")];
  const { requestId } = (await world.jobIn("waiting", edit)).requests[0];
  await world.unloaded();
  writeFiles(world.cwd, { "a.txt": "one\nchanged\n", ".ama/config.json": { permission: { deny: ["bash(touch b)"] } } });
  const late = await world.run(["jobs", "approve", edit, "--request", requestId]);
  expect([late.code, late.stderr, world.read("a.txt")]).toEqual([
    1,
    expect.stringContaining("no longer shows what would happen"),
    "one\nchanged\n",
  ]);
  await world.ama(["jobs", "approve", edit]);
  await world.run(["jobs", "approve", touch]);
  for (const id of [edit, touch]) await world.ama(["jobs", "wait", id]);
  expect([world.read("a.txt"), existsSync(join(world.cwd, "b"))]).toEqual(["1\nchanged\n", false]);
});

test("a question outlasts a restart as it is, and a denial's note reaches the model", async () => {
  const world = await serverWorld({
    script: byPrompt({
      Go: [call("ask_user", { question: "Which?", options: ["This", "That"] }), call("bash", { command: "touch a" })],
    }),
  });
  const id = await world.detach("Go");
  const { requestId } = (await world.jobIn("waiting", id)).requests[0];
  await world.kill();
  expect((await world.jobs())[0]).toMatchObject({ state: "waiting", requests: [{ requestId, title: "Which?" }] });
  await world.ama(["serve", "start"]);
  await world.connect(id).request("question_response", { requestId, answer: "That" });
  await until(async () => (await world.jobs())[0].requests[0]?.toolName);
  expect(await world.ama(["jobs", "deny", id, "Not", "today"])).toBe("Denied: bash touch a");
  await world.ama(["jobs", "wait", id]);
  expect(toolResults(world.requests.at(-1)!)).toEqual([
    expect.stringContaining("That"),
    expect.stringContaining("Not today"),
  ]);
});

test("a job's own commands cannot answer, start or stop anything", async () => {
  const attempts = ["jobs approve $WAITING", "serve stop", "--detach Other", "schedule add @daily Other"].map(
    (words) => `${AMA} ${words}`,
  );
  const command = [...attempts, `env -u AMA_JOB ${attempts[0]}`].map((each) => `${each}; echo "exit $?"`).join("; ");
  const world = await serverWorld({
    script: byPrompt({ Wait: [call("bash", { command: "touch a" })], Try: [call("bash", { command })] }),
  });
  const waiting = await world.detach("Wait");
  await world.jobIn("waiting", waiting);
  await world.ama([
    "jobs",
    "wait",
    await world.ama(["--detach", "Try", "--permission-mode", "bypass"], { env: { WAITING: waiting } }),
  ]);
  expect(toolResults(world.requests.at(-1)!)[0]!.match(/may not answer.*\nexit 1/g)).toHaveLength(5);
  expect((await world.jobs()).map(({ state }) => state)).toEqual(["waiting", "done"]);
});

test.each([
  ["whose environment is gone", "MY_KEY", (world: any) => rmSync(world.keptFiles()[0])],
  [
    "from two days ago",
    "more than a day",
    (world: any) => utimesSync(world.sessionFiles()[0], new Date(), new Date(Date.now() - 2 * 86_400_000)),
  ],
])("a job %s stays interrupted, and says so, until it is resumed", async (_case, reason, spoil) => {
  const phone = startReceiver();
  const world = await serverWorld({
    provider: { apiKey: "$MY_KEY" },
    config: { notify: [{ url: phone.url }] },
    script: byPrompt({ Go: [once(STALL, { text: "Done." })] }),
  });
  const own = { env: { MY_KEY: "sk-my-own-0123456789" } };
  const id = await world.ama(["--detach", "Go"], own);
  await until(() => world.requests.length);
  await world.kill();
  spoil(world);
  await world.ama(["serve", "start"], { env: { MY_KEY: "sk-someone-elses-0123456789" } });
  expect(await until(() => phone.jobs()[0])).toMatchObject({
    state: "interrupted",
    error: expect.stringContaining(reason),
  });
  await expect(world.connect(id).request("subscribe")).rejects.toThrow("ama jobs resume");
  await world.ama(["jobs", "resume", id], own);
  await world.ama(["jobs", "wait", id]);
  expect(world.requests.map(({ headers }) => headers.authorization)).toEqual(
    Array(2).fill("Bearer sk-my-own-0123456789"),
  );
});

test("another host's job is left alone, and a damaged one is named", async () => {
  const world = await serverWorld({ script: () => STALL as any });
  const id = await world.detach("Go");
  await until(() => world.requests.length);
  await world.kill();
  await changeJson(jobFileOf(world), { host: "elsewhere" });
  await world.ama(["serve", "start"]);
  expect((await world.run(["jobs", "resume", id])).stderr).toContain("belongs to the server on elsewhere");
  await Bun.write(jobFileOf(world), "{");
  await world.ama(["serve", "restart"]);
  expect([await world.ama(["serve", "status"]), world.requests.length]).toEqual([
    expect.stringContaining("job.json cannot be read"),
    1,
  ]);
});

test("a job that ends the server at every recovery is set aside, and the others finish", async () => {
  let isOver = false;
  const world = await serverWorld({
    script: byPrompt({ Innocent: [() => (isOver ? { text: "Done." } : STALL)], Guilty: [STALL] }),
  });
  const poison = join(world.root, "poison");
  writeFiles(world.root, {
    "host.mjs": `import { existsSync } from "node:fs"; export const hostApi = 1; export function create() { if (existsSync(${JSON.stringify(poison)})) process.kill(process.pid, "SIGKILL"); return { id: "h" }; }`,
  });
  const [innocent, guilty] = [
    await world.detach("Innocent"),
    await world.detach("Guilty", "--host", join(world.root, "host.mjs")),
  ];
  await until(() => world.requests.length === 2);
  await world.kill();
  writeFiles(world.root, { poison: "" });
  isOver = true;
  const failed = await until(async () => {
    await world.run(["serve", "start"]);
    return (await world.jobs()).find(({ state }) => state === "failed");
  }, 50_000);
  expect(failed).toMatchObject({ sessionId: guilty, error: expect.stringContaining("set aside") });
  expect(await world.ama(["jobs", "wait", innocent])).toBe("Done.");
});

test("code that throws from a timer or calls process.exit is named, and ends no job", async () => {
  const world = await serverWorld({ script: byPrompt({}) });
  writeFiles(world.root, {
    "unruly.mjs":
      'export const hostApi = 1; export function create() { setTimeout(() => { process.exit(3); }); setTimeout(() => { throw new Error("boom"); }); return { id: "h" }; }',
  });
  await world.ama(["jobs", "wait", await world.detach("Go", "--host", join(world.root, "unruly.mjs"))]);
  expect(await world.ama(["serve", "status"])).toMatch(
    /is running[\s\S]*process\.exit.*unruly\.mjs[\s\S]*boom.*unruly\.mjs/,
  );
});

test("the server makes its socket again, and is killed when it is silent", async () => {
  const world = await serverWorld({ script: byPrompt({}) });
  await world.ama(["serve", "start"]);
  const { pid, socket } = world.address();
  rmSync(dirname(socket), { recursive: true });
  await world.ama(["jobs", "wait", await world.detach("Go")]);
  expect(world.address().pid).toBe(pid);
  process.kill(pid, "SIGSTOP");
  expect((await world.run(["--detach", "Go"])).stderr).toContain(`(pid ${pid})`);
  await world.ama(["serve", "stop"]);
  await until(() => !isAlive(pid));
});

test("only so many jobs work at once, and all together spend only so much a day", async () => {
  const world = await serverWorld({
    model: { cost: { input: 400, output: 0 } },
    config: { server: { maxJobs: 1, maxCostUsdPerDay: 1.2 } },
    script: byPrompt({ First: [gated("a")] }),
  });
  const [first, second] = [await world.detach("First", ...AUTO), await world.detach("Second")];
  await appears(world, "a.began");
  const watcher = world.connect(second);
  await watcher.request("subscribe");
  await until(() => JSON.stringify(watcher.view.items).includes("server.maxJobs"));
  expect(world.requests).toHaveLength(1);
  writeFiles(world.cwd, { "a.go": "" });
  for (const id of [first, second]) await world.ama(["jobs", "wait", id]);
  await world.ama(["serve", "restart"]);
  const third = await world.run(["jobs", "wait", await world.detach("Third")]);
  expect([third.code, third.stderr]).toEqual([8, expect.stringContaining("server.maxCostUsdPerDay")]);
});

test("a job whose folder has gone does not touch another", async () => {
  const world = await serverWorld({ script: byPrompt({ Gone: [STALL], Stays: [once(STALL, { text: "Done." })] }) });
  const cwd = join(world.root, "other");
  mkdirSync(cwd);
  const [gone, stays] = [await world.ama(["--detach", "Gone"], { cwd }), await world.detach("Stays")];
  await until(() => world.requests.length === 2);
  await world.kill();
  rmSync(cwd, { recursive: true });
  await world.ama(["serve", "start"]);
  expect(await world.ama(["jobs", "wait", stays])).toBe("Done.");
  expect(await world.run(["jobs", "wait", gone])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is not a folder"),
  });
});

test("/detach hands a terminal's run to the server, and -c attaches to it with its question open", async () => {
  const world = await serverWorld({
    script: byPrompt({ Go: [once(STALL, call("bash", { command: "touch a" })), { text: "All done." }] }),
  });
  const first = startAma(world as any, ["--deny", "bash(rm *)"]);
  await first.see(IDLE);
  first.enter("Go");
  await until(() => world.requests.length);
  first.enter("/detach");
  await first.see("ama attach");
  const [{ sessionId }] = await world.jobs();
  await world.jobIn("waiting", sessionId);
  expect(JSON.parse(readText(jobFileOf(world))).flags).toEqual(["--deny=bash(rm *)"]);

  const [second, third] = [startAma(world as any, ["-c"]), startAma(world as any, ["attach"])];
  await Promise.all([second.see(ARMED), third.see(ARMED)]);
  second.press("1");
  for (const terminal of [second, third])
    await terminal.see(/❯ Go[\s\S]*✓ bash touch a[\s\S]*All done\.[\s\S]*Ask anything/);
  await world.ama(["serve", "restart"]);
  await third.see("The server is back.");
  third.enter("/quit");
  await third.see("It stays in the server");
});

test.each([
  [false, "interrupted"],
  [true, "done"],
])("with detachOnHangup %p, a closed terminal leaves a job that is %s", async (detachOnHangup, state) => {
  const world = await serverWorld({
    config: { detachOnHangup },
    script: byPrompt({ Go: [once(STALL, { text: "Done." })] }),
  });
  const terminal = startAma(world as any, ["Go"]);
  await until(() => world.requests.length);
  terminal.child.kill("SIGHUP");
  await terminal.child.exited;
  const { sessionId } = await world.jobIn(state, (await world.jobs())[0].sessionId);
  if (!detachOnHangup) await world.ama(["jobs", "resume", sessionId]);
  expect(await world.ama(["jobs", "wait", sessionId])).toBe("Done.");
});
