import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { COMMANDS } from "../../src/protocol/commands.ts";
import { jsonLines, readText, writeFiles } from "../support/files.ts";
import { startRpc } from "../support/rpc.ts";
import { isAlive, until } from "../support/wait.ts";
import { AMA, createWorld } from "../support/world.ts";

const REPOSITORY = join(import.meta.dir, "../..");
const FULL_AUTO = ["--permission-mode", "full-auto"];
const STALL = { fault: { type: "stall", afterEvents: 0 } } as const;
const calls = (name: string, args: object) => ({ toolCalls: [{ name, args }] });
const write = (path: string) => calls("write", { path, content: "new\n" });
const sent = (request: any) => JSON.stringify(request.body.messages);

describe("a run", () => {
  test("hello comes first, deltas carry only what is new, and agent_settled ends it", async () => {
    const world = await createWorld({ script: [{ text: "Hello there", chunkSize: 4 }] });
    const rpc = startRpc(world);
    expect(await rpc.send("prompt", { message: "Hi" })).toEqual({
      id: "c1",
      type: "response",
      command: "prompt",
      success: true,
      data: { status: "started" },
    });
    await rpc.next("agent_settled");
    expect(rpc.lines()[0]).toEqual({ type: "hello", protocol: 1 });
    expect(rpc.lines().flatMap(({ delta }) => delta ?? [])).toEqual(["Hell", "o th", "ere"]);
    expect(await rpc.call("get_messages")).toEqual({
      messages: [
        { role: "user", content: [{ type: "text", text: "Hi" }] },
        { role: "assistant", content: [{ type: "text", text: "Hello there" }] },
      ],
    });
    expect(await rpc.end()).toMatchObject({ code: 0, stderr: "" });
  });

  test("approvals: allow for the session, deny with a note, and an answer that comes late", async () => {
    const script = [write("a.txt"), write("a.txt"), calls("bash", { command: "touch b" }), { text: "Done" }];
    const world = await createWorld({ script });
    const rpc = startRpc(world);
    const result = rpc.ask("Go");
    const first = await rpc.next("permission_request");
    expect(first).toMatchObject({ toolName: "write", reason: "mode", input: { path: "a.txt" } });
    expect(first.preview.diff).toContain("+new");
    expect((await rpc.send("permission_response", { requestId: first.requestId, decision: "yes" })).code).toBe(
      "invalid",
    );
    await rpc.call("permission_response", { requestId: first.requestId, decision: "allow_session" });
    const { requestId, toolName } = await rpc.next("permission_request");
    expect(toolName).toBe("bash");
    await rpc.call("permission_response", { requestId, decision: "deny", note: "Not today" });
    expect(await result).toMatchObject({ text: "Done", deniedTools: [{ toolName: "bash" }] });
    expect([world.read("a.txt"), existsSync(join(world.cwd, "b"))]).toEqual(["new\n", false]);
    expect(sent(world.requests[3])).toContain("Not today");
    expect((await rpc.send("permission_response", { requestId, decision: "allow" })).error).toContain("No request");
  });

  test("steering comes before the next turn, a follow-up after the answer, and a second prompt is refused", async () => {
    const world = await createWorld({ script: [write("a.txt"), { text: "One" }, { text: "Two" }] });
    const rpc = startRpc(world);
    await rpc.call("prompt", { message: "Go" });
    const { requestId } = await rpc.next("permission_request");
    expect(await rpc.call("follow_up", { message: "LATER" })).toEqual({ status: "queued" });
    await rpc.call("steer", { message: "SOON" });
    for (const [type, fields] of [
      ["prompt", { message: "x" }],
      ["new_session"],
      ["compact"],
      ["rewind"],
      ["fork"],
    ] as const)
      expect((await rpc.send(type, fields)).code).toBe("busy");
    expect(await rpc.call("get_state")).toMatchObject({
      running: true,
      queued: { steering: ["SOON"], followUps: ["LATER"] },
    });
    await rpc.call("permission_response", { requestId, decision: "allow" });
    await rpc.next("agent_settled");
    expect(world.requests.map((request) => sent(request).match(/SOON|LATER/g))).toEqual([
      null,
      ["SOON"],
      ["SOON", "LATER"],
    ]);
  });

  test("abort ends a run and gives the queue back, and overtakes a command that is stuck", async () => {
    const world = await createWorld({ script: [{ text: "Hi" }, STALL, STALL] });
    const rpc = startRpc(world);
    await rpc.ask("One");
    const result = rpc.ask("Two");
    await until(() => world.requests.length === 2);
    await rpc.call("follow_up", { message: "Three" });
    expect(await rpc.call("abort")).toEqual({ unsent: ["Three"] });
    expect((await result).stopReason).toBe("aborted");
    const compacting = rpc.send("compact");
    await until(() => world.requests.length === 3);
    await rpc.call("abort");
    expect((await compacting).code).toBe("aborted");
  });

  test("abort leaves the commands before it their own failures, and their answers where they only look", async () => {
    const world = await createWorld({ script: [{ text: "Hi" }, STALL] });
    const rpc = startRpc(world);
    await rpc.ask("One");
    const stuck = rpc.send("compact");
    await until(() => world.requests.length === 2);
    const commands = [
      { type: "resume", sessionId: "missing" },
      { type: "set_model", model: "missing/m" },
      { type: "get_cards" },
      { type: "compact" },
      { type: "abort" },
    ];
    await rpc.write(commands.map((command, id) => `${JSON.stringify({ id, ...command })}\n`).join(""));
    const responses = await Promise.all(commands.map((_, id) => rpc.responseTo(id)));
    expect(responses.map(({ code }) => code)).toEqual(["failed", "failed", undefined, "aborted", undefined]);
    expect((await stuck).code).toBe("aborted");
  });

  test("a prompt may be a command, which may ask, unless it is literal", async () => {
    const world = await createWorld({ script: [{ text: "Sure" }] });
    const rpc = startRpc(world);
    expect((await rpc.call("get_commands")).commands).toContainEqual(expect.objectContaining({ name: "mode" }));
    const handled = rpc.call("prompt", { message: "/mode" });
    await rpc.call("question_response", { requestId: (await rpc.next("question_request")).requestId, answer: "plan" });
    expect(await handled).toMatchObject({ status: "handled", text: expect.stringContaining("plan") });
    await rpc.call("prompt", { message: "/mode bypass", literal: true, wait: true });
    expect(sent(world.requests[0])).toContain("/mode bypass");
    expect((await rpc.call("get_state")).mode).toBe("plan");
  });
});

test("model, thinking and mode", async () => {
  const world = await createWorld({ script: [{ text: "Hi" }], provider: { models: [{ id: "m" }, { id: "other" }] } });
  const rpc = startRpc(world);
  expect((await rpc.call("get_models")).models.map(({ model }: any) => model)).toEqual(["mock/m", "mock/other"]);
  await rpc.call("set_model", { model: "mock/other" });
  await rpc.call("set_thinking", { level: "high" });
  expect(await rpc.call("set_mode", { mode: "acceptEdits" })).toMatchObject({
    model: "mock/other",
    thinking: "high",
    mode: "auto-edit",
  });
  expect((await rpc.send("set_model", { model: "nobody/x" })).success).toBe(false);
  await rpc.ask("Hi");
  expect(world.requests[0]?.body.model).toBe("other");
});

test("rewind, the tree, fork, new, resume and compact", async () => {
  const script = [{ text: "One" }, write("a.txt"), { text: "Two" }, { text: "Three" }, { text: "A summary" }];
  const world = await createWorld({ script });
  const rpc = startRpc(world, FULL_AUTO);
  const { sessionId } = await rpc.ask("First");
  await rpc.ask("Second");
  expect((await rpc.call("get_diff")).diff).toContain("+new");
  expect((await rpc.call("get_turns")).turns.map(({ prompt }: any) => prompt)).toEqual(["First", "Second"]);
  expect(await rpc.call("rewind", { dryRun: true })).toMatchObject({ applied: false, files: [{ path: "a.txt" }] });
  expect(await rpc.call("rewind")).toMatchObject({ applied: true, prompt: "Second" });
  expect(existsSync(join(world.cwd, "a.txt"))).toBe(false);
  expect((await rpc.call("get_tree")).turns.map(({ active }: any) => active)).toEqual([true, false]);
  expect((await rpc.call("go_to_turn", { number: 2 })).messageCount).toBe(6);

  expect(await rpc.call("fork", { turn: 2, name: "side" })).toMatchObject({
    parentSession: sessionId,
    messageCount: 2,
    name: "side",
  });
  expect((await rpc.call("new_session")).messageCount).toBe(0);
  expect((await rpc.call("get_sessions")).sessions).toHaveLength(2);
  expect((await rpc.send("resume", { sessionId: "nothing" })).error).toContain("There is no session");
  expect(await rpc.call("resume", { sessionId })).toMatchObject({ sessionId, messageCount: 6 });
  await rpc.ask(`Third ${"word ".repeat(50)}`);
  expect(await rpc.call("compact", { focus: "NAMES" })).toMatchObject({ compacted: true, summary: "A summary" });
  expect(sent(world.requests.at(-1))).toContain("NAMES");
});

test("tasks are listed, read and stopped", async () => {
  const script = [calls("bash", { command: "echo up; sleep 300", background: true }), { text: "Started" }];
  const rpc = startRpc(await createWorld({ script }), FULL_AUTO);
  await rpc.ask("Go");
  const [{ id: taskId, state }] = (await rpc.call("get_tasks")).tasks;
  expect(state).toBe("running");
  await until(async () => (await rpc.call("get_task_output", { taskId })).output.includes("up"));
  expect((await rpc.call("stop_task", { taskId })).task.state).toBe("stopped");
  expect((await rpc.send("stop_task", { taskId: "x" })).error).toContain("no task");
});

describe("bad input", () => {
  test("each bad line gets its own error, and the next line works", async () => {
    const rpc = startRpc(await createWorld());
    const lines = [
      '\ufeff{"id":0,"type":"get_tasks"}\r',
      "",
      "not json",
      '{"id":"cut","type":"prompt","mess',
      "[1]",
      "null",
      '{"id":1,"type":"promt"}',
      '{"id":2,"type":"constructor"}',
      '{"id":3,"type":"prompt","mesage":"x"}',
      '{"id":4,"type":"prompt","message":" "}',
      '{"id":{},"type":"get_state"}',
      `{"id":5,"type":"prompt","message":"${"x".repeat(33 * 2 ** 20)}"}`,
      '{"id":6,"type":"get_messages","last":null}',
    ];
    await rpc.write(`${lines.join("\n")}\n`);
    await rpc.responseTo(6);
    const responses = rpc.lines().filter(({ type }) => type === "response");
    expect(responses.map(({ id, code }) => [id, code])).toEqual([
      [0, undefined],
      [null, "parse"],
      ["cut", "parse"],
      [null, "invalid"],
      [null, "invalid"],
      [1, "unknown_command"],
      [2, "unknown_command"],
      [3, "invalid"],
      [4, "invalid"],
      [null, "invalid"],
      [5, "too_large"],
      [6, undefined],
    ]);
    expect(responses[5].error).toContain("prompt");
    expect(responses[7].error).toContain('Unknown key "mesage"');
  });

  test("every command that came before the end of the input is answered, in order", async () => {
    const world = await createWorld({ script: [write("a.txt"), { text: "Nobody was there" }] });
    const commands = Array.from({ length: 3000 }, (_, id) => JSON.stringify({ id, type: "get_tasks" }));
    const stdin = [...commands, '{"id":3000,"type":"prompt","message":"Go","wait":true}'].join("\n");
    const { code, stdout } = await world.run(["--mode", "rpc"], { stdin });
    const responses = jsonLines(stdout).filter(({ success }) => success);
    expect(responses.map(({ id }) => id)).toEqual(Array.from({ length: 3001 }, (_, id) => id));
    expect(responses.at(-1).data.result).toMatchObject({
      text: "Nobody was there",
      deniedTools: [{ toolName: "write" }],
    });
    expect(code).toBe(0);
  });

  test.each([
    ["the end of the input", 0],
    ["SIGTERM", 143],
  ])("%s in the middle of a command leaves no child, and a whole session", async (_how, code) => {
    const world = await createWorld({ script: [calls("bash", { command: "echo $$ > pid; sleep 300" })] });
    const rpc = startRpc(world, FULL_AUTO);
    await rpc.call("prompt", { message: "Go" });
    const pid = await until(() => existsSync(join(world.cwd, "pid")) && Number(world.read("pid")));
    if (code) rpc.child.kill("SIGTERM");
    expect((await (code ? rpc.done : rpc.end())).code).toBe(code);
    expect(isAlive(pid)).toBe(false);
    expect(
      rpc
        .lines()
        .slice(-2)
        .map(({ type }) => type),
    ).toEqual(["agent_settled", "session_shutdown"]);
    expect(readText(world.sessionFiles()[0]!)).toContain('"role":"tool"');
  });

  test("a start that fails says why, and flags that do not fit are refused", async () => {
    const world = await createWorld();
    const { code, stdout } = await world.run(["--mode", "rpc", "-r", "nothing"]);
    expect([code, ...jsonLines(stdout).map(({ type }) => type)]).toEqual([5, "hello", "notification"]);
    expect((await world.run(["--mode", "rpc"])).code).toBe(0);
    for (const args of [["rcp"], ["rpc", "-p"], ["rpc", "hello"], ["acp", "-c"]])
      expect(await world.run(["--mode", ...args])).toMatchObject({ code: 2, stdout: "" });
  });
});

test("a profile's host adapter answers approvals first, and its notices become events", async () => {
  const world = await createWorld({ script: [write("a.txt"), { text: "Done" }] });
  writeFiles(world.root, {
    "profile.json": { host: "host.mjs" },
    "host.mjs": `export const hostApi = 1;
      export function create(api) {
        console.log("noise");
        api.ui.notify("mode " + api.mode);
        api.approvals.setBroker({ ask: async () => "allow" });
        return { id: "test" };
      }`,
  });
  const rpc = startRpc(world, ["--profile", join(world.root, "profile.json")]);
  await rpc.ask("Go");
  expect(world.read("a.txt")).toBe("new\n");
  expect((await rpc.next("notification")).message).toContain("mode rpc");
  expect((await rpc.end()).stderr).toContain("mode rpc");
});

describe("the manual", () => {
  const manual = readText(REPOSITORY, "docs/rpc.md");

  test("names every command of the schema", async () => {
    const { stdout } = await (await createWorld()).run(["--mode", "rpc", "--print-schema"]);
    const types = JSON.parse(stdout).$defs.Command.anyOf.map(({ properties }: any) => properties.type.const);
    expect(types).toEqual(Object.keys(COMMANDS));
    expect(types.filter((type: string) => !manual.includes(`\`${type}\``))).toEqual([]);
  });

  test.skipIf(!Bun.which("python3"))("its Python program completes a task", async () => {
    const path = join(REPOSITORY, "examples/rpc/drive.py");
    const world = await createWorld({
      script: [write("a.txt"), calls("bash", { command: "touch b" }), calls("clock", {}), { text: "完成" }],
    });
    mkdirSync(join(world.root, "bin"));
    symlinkSync(AMA, join(world.root, "bin/ama"));
    const env = { ...world.env, PATH: `${join(world.root, "bin")}:${process.env.PATH}`, PYTHONUTF8: "1" };
    const child = Bun.spawn(["python3", path, "Go"], { cwd: world.cwd, env, stdout: "pipe" });
    expect([await child.stdout.text(), await child.exited]).toEqual(["完成\n[completed]\n", 0]);
    expect([world.read("a.txt"), existsSync(join(world.cwd, "b"))]).toEqual(["new\n", false]);
    expect(world.requests[3]!.body.messages.at(-1).content).toMatch(/^\d{4}-\d\d-\d\dT/);
  });
});
