import { expect, test } from "bun:test";
import { commitAll, git } from "../support/files.ts";
import { ARMED, IDLE, startAma } from "../support/interface.ts";
import { byPrompt, serverWorld, startReceiver } from "../support/server.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";

const TOUCH = call("bash", { command: "touch a" });

async function waitingJob(...flags: string[]) {
  const world = await serverWorld({ script: byPrompt({ Go: [TOUCH] }) });
  const id = await world.detach("Go", ...flags);
  await world.jobIn("waiting", id);
  return { ...world, id };
}

test.each(["running", "gone"])("a stopped job's work is on its branch, with the server %s", async (server) => {
  const world = await serverWorld({
    files: { "a.txt": "a\n" },
    script: byPrompt({
      Go: [call("write", { path: "b.txt", content: "work" }), call("bash", { command: "./deploy" })],
    }),
  });
  commitAll(world.cwd);
  const id = await world.detach("Go", "--worktree", "--name", "half", "--permission-mode", "auto-edit");
  await world.jobIn("waiting", id);
  await world.unloaded();
  if (server === "gone") await world.kill();
  await world.ama(["jobs", "stop", id]);
  expect(git(world.cwd, "show", "ama/half:b.txt")).toBe("work");
  const { stdout } = await world.run(["jobs", "wait", id, "--output-format", "json"]);
  expect(JSON.parse(stdout)).toMatchObject({ stopReason: "aborted", branch: "ama/half" });
});

test.each(["killed", "stopped"])(
  "a notice that is owed when the server is %s is sent by the next, once",
  async (end) => {
    let status = 503;
    const phone = startReceiver(() => new Response("", { status }));
    const world = await serverWorld({
      config: { notify: [{ url: phone.url }] },
      script: byPrompt({ Go: [{ fault: { type: "http", status: 401 } }] }),
    });
    await world.detach("Go");
    await until(() => phone.received.length);
    await (end === "killed" ? world.kill() : world.ama(["serve", "stop"]));
    phone.received.length = 0;
    status = 200;
    for (const action of ["start", "restart", "stop"]) await world.ama(["serve", action]);
    expect(phone.jobs().map(({ state }) => state)).toEqual(["failed"]);
  },
);

test("a terminal that was showing a call draws it once more after a restart, and in its place", async () => {
  const world = await waitingJob();
  const terminal = startAma(world as any, ["attach"]);
  await terminal.see(ARMED);
  await world.ama(["serve", "restart"]);
  await terminal.see("The server is back.");
  await world.ama(["jobs", "approve", world.id]);
  await terminal.see(IDLE);
  await terminal.see(/✓ bash touch a\s+Done\.\s+❯ Ask anything/);
});

test("line mode with nobody to answer leaves a job that asks, and the job goes on waiting", async () => {
  const world = await waitingJob();
  const piped = await world.run(["attach"], { stdin: "y\n" });
  expect([piped.code, piped.stdout + piped.stderr]).toEqual([7, expect.stringContaining("ama jobs approve")]);
  const terminal = startAma(world as any, ["attach", "--no-tui"]);
  await terminal.see("Allow bash?");
  terminal.press("\x04");
  expect([await terminal.child.exited, (await world.jobs())[0].state]).toEqual([0, "waiting"]);
});

test("a waiting job keeps its request: it is not taken over with new flags, and resuming it says what it asks", async () => {
  const world = await waitingJob("--deny", "bash(rm *)");
  await world.unloaded();
  const [{ requests }] = await world.jobs();
  const taken = await world.run(["--detach", "More", "-r", world.id, "--max-turns", "9"]);
  const resumed = await world.run(["jobs", "resume", world.id]);
  expect([taken.code, resumed.stdout]).toEqual([1, expect.stringContaining("bash touch a")]);
  expect(await world.jobs()).toMatchObject([{ state: "waiting", requests }]);
});

test("a job that a client is attached to is not removed, and the reason is given", async () => {
  const world = await serverWorld({ script: byPrompt({}) });
  const id = await world.detach("Go");
  await world.ama(["jobs", "wait", id]);
  await world.connect(id).request("subscribe");
  expect((await world.run(["jobs", "remove", id])).stderr).toContain("attached");
  expect(world.sessionFiles()).toHaveLength(1);
});

test("a schedule whose every run would fail to start is refused when it is added", async () => {
  const world = await serverWorld({ files: { "a.txt": "a\n" } });
  const add = async (...flags: string[]) => (await world.run(["schedule", "add", "0 3 * * *", "Go", ...flags])).stderr;
  expect(await add("--worktree")).toContain("needs a git repository");
  commitAll(world.cwd);
  expect(await add("--worktree", "--base", "nowhere")).toContain("names no commit");
  expect(await add("--worktree", "--name", "Nightly run")).toContain("cannot be a branch");
  expect(await add("--fallback-model", "absent/m")).toContain('no provider "absent"');
  expect(await world.ama(["schedule", "list", "--json"])).toBe("[]");
});

test("a limit that is set while a job waits holds after the server has let the job go", async () => {
  const world = await serverWorld({ script: byPrompt({ Go: [TOUCH, TOUCH] }) });
  const id = await world.detach("Go", "--max-turns", "9");
  await world.jobIn("waiting", id);
  const client = world.connect(id);
  await client.request("run_command", { name: "limits", args: "turns 1" });
  await client.close();
  await world.unloaded();
  await world.ama(["jobs", "approve", id]);
  expect((await world.run(["jobs", "wait", id])).stderr).toContain("The limit of 1 turn was reached");
});

test("a job's schema outlasts a wait, a restart and a failure, and its value is the result", async () => {
  const world = await serverWorld({
    script: [
      { ...TOUCH, text: "Not JSON." },
      { fault: { type: "http", status: 401 } },
      { text: "In words." },
      call("StructuredOutput", { n: 1 }),
    ],
  });
  const id = await world.detach("Go", "--json-schema", '{"type":"object","required":["n"]}');
  await world.jobIn("waiting", id);
  await world.kill();
  await world.ama(["jobs", "approve", id]);
  expect(await world.run(["jobs", "wait", id])).toMatchObject({ code: 1, stdout: "" });
  expect(toolNames(world.requests[1]!)).toContain("StructuredOutput");
  await world.ama(["jobs", "resume", id]);
  expect(JSON.parse(await world.ama(["jobs", "wait", id]))).toEqual({ n: 1 });
  await world.kill();
  expect(JSON.parse(await world.ama(["jobs", "wait", id, "--output-format", "json"])).structured).toEqual({ n: 1 });
});

test("a job keeps its terminals between prompts while it is watched, and the model hears when they have gone", async () => {
  const start = call("terminal", { name: "repl", command: "sh -c 'echo $$ > pid; exec cat'", input: "one\n" });
  const more = call("terminal", { name: "repl", input: "two\n", waitFor: "two" });
  const world = await serverWorld({ script: [start, { text: "." }, more, { text: "." }, { text: "." }] });
  await world.ama(["serve", "start"]);
  const client = world.connect();
  const { sessionId } = await client.request("start", { cwd: world.cwd });
  await client.request("subscribe");
  await client.request("prompt", { message: "Start" });
  const { requestId } = await until(() => client.view.requests[0]);
  await client.request("permission_response", { requestId, decision: "always", rules: ["bash(sh *)"] });
  await client.request("settle");
  await world.ama(["jobs", "send", sessionId, "More"], { env: { OTHER: "1" } });
  await client.request("settle");
  expect(toolResults(world.requests[3]!)[1]).toMatch(/two\ntwo\n\[Running/);
  await client.close();
  await world.unloaded();
  await until(() => !isAlive(Number(world.read("pid"))));
  await world.ama(["jobs", "send", sessionId, "Last"]);
  await world.ama(["jobs", "wait", sessionId]);
  expect(JSON.stringify(world.requests[4]!.body)).toMatch(/no longer running.*repl/);
});
