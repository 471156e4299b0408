import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "../../src/protocol/content.ts";
import { lastMessage, promptOf, turnOf } from "../support/agents.ts";
import { KEYS, startInTerminal } from "../support/terminal.ts";
import { aborted } from "../support/tools.ts";
import { isAlive, until } from "../support/wait.ts";
import { call } from "../support/wire.ts";
import { AMA, createWorld } from "../support/world.ts";

const forever = { command: "echo $$ >pid.tmp; mv pid.tmp pid; sleep 300", background: true };
const notices = (session: any): string[] => session.inbox.takeNotices().map(({ content }: any) => textOf(content));

test("-p waits for a background subagent, is woken once by its answer, and ends leftover commands", async () => {
  const parent = () => world.requests.filter((request) => promptOf(request) === "Go");
  const world = await createWorld({
    config: { tasks: { idleWaitMs: 0 } },
    async script(request) {
      if (promptOf(request) === "child") {
        await until(() => parent()[1]?.endedAt && existsSync(join(world.cwd, "pid")));
        return { text: "The answer" };
      }
      const toolCalls = [
        { name: "task", args: { prompt: "child", background: true } },
        { name: "bash", args: forever },
      ];
      return [{ toolCalls }, { text: "Waiting." }][turnOf(request)] ?? { text: lastMessage(request) };
    },
  });
  const { code, result } = await world.print("Go");
  expect({ code, ...result }).toMatchObject({
    code: 0,
    turnCount: 3,
    text: expect.stringMatching(/agent-\w+ \(child\) has ended.*:\nThe answer/),
  });
  expect(isAlive(Number(world.read("pid")))).toBe(false);
});

test("a task can be listed, looked at and waited for, and then needs no notice", async () => {
  const { tool, session } = await (await createWorld()).open({}, { frontEnd: "rpc" });
  const { taskId: id } = (
    await tool("bash", { command: "echo early; until [ -e go ]; do sleep 0.01; done; echo late", background: true })
  ).details as any;
  await until(async () => (await tool("long_tasks_output", { id })).text.endsWith("\nearly\n"));
  expect((await tool("long_tasks_list", {})).text).toMatch(
    new RegExp(`^${id}: running, \\d+ s, started by you: echo early`),
  );
  const waited = tool("long_tasks_output", { id, wait: true });
  await until(() => session.services.tasks.get(id)!.awaited);
  await tool("bash", { command: "touch go" });
  expect((await waited).text).toMatch(/: ok,.*\nearly\nlate$/);
  expect([notices(session), session.run]).toEqual([[], undefined]);
});

describe("stopping", () => {
  const run = async (signal: AbortSignal) => {
    await aborted(signal);
    return { state: "ok", text: "" } as const;
  };

  test("one's own needs no approval, and no notice", async () => {
    const { tool, session } = await (await createWorld()).open({ permissionMode: "default" });
    const { view } = session.startTask({ kind: "bash", label: "mine", run });
    expect((await tool("long_tasks_stop", { id: view.id })).text).toBe(`Stopped ${view.id}.`);
    expect([view.state, notices(session)]).toEqual(["stopped", []]);
  });

  test.each(["allow", "deny"] as const)("another's asks (%s), and its owner is told", async (decision) => {
    const { tool, session, conversation, events } = await (await createWorld()).open(
      { permissionMode: "auto-edit" },
      { attendance: "ask" },
    );
    const other = await session.openChild();
    const { view } = other.startTask({ kind: "bash", label: "theirs", run });
    const result = tool("long_tasks_stop", { id: view.id });
    const request: any = await until(() => events.find(({ type }) => type === "permission_request"));
    expect(request.preview.facts.join()).toContain("(theirs), which another agent started");
    conversation.services.attendant.answerApproval(request.requestId, { decision });
    await result;
    expect(view.state).toBe(decision === "allow" ? "stopped" : "running");
    expect(notices(other)).toEqual(
      decision === "allow" ? [expect.stringContaining("was stopped by another agent")] : [],
    );
  });

  test("the user's asks, and another workspace's is refused in every mode and not listed", async () => {
    const { tool, session } = await (await createWorld()).open({ permissionMode: "default" });
    const start = (workspace: string) =>
      session.services.tasks.start({ kind: "module", label: "x", workspace, run }).view;
    const [users, foreign] = [start(session.cwd), start("/elsewhere")];
    expect((await tool("long_tasks_stop", { id: users.id })).text).toContain("approval is needed");
    session.setMode("bypass");
    expect((await tool("long_tasks_stop", { id: foreign.id })).text).toContain("another workspace");
    expect((await tool("long_tasks_list", {})).text).not.toContain(foreign.id);
    expect([users.state, foreign.state]).toEqual(["running", "running"]);
  });

  test("/tasks stop tells the owner that it was the user, and does not wake it", async () => {
    const { session, conversation } = await (await createWorld()).open();
    const task = session.startTask({ kind: "bash", label: "mine", run });
    const command = async (args: string) =>
      (await conversation.runCommand("tasks", args, new AbortController().signal)).text;
    expect(await command("")).toContain(`${task.view.id}  running`);
    await command(`stop ${task.view.id}`);
    await task.done;
    expect([session.run, notices(session)]).toEqual([undefined, [expect.stringContaining("stopped by the user")]]);
  });
});

test("after a crash, the model is told that no result will come", async () => {
  const world = await createWorld({
    script: [call("bash", forever), { text: "Never", fault: { type: "stall" } }, { text: "1" }, { text: "2" }],
  });
  const { child, done } = world.spawn(["-p", "Go", "--permission-mode", "full-auto"]);
  await until(() => world.requests[1]);
  child.kill("SIGKILL");
  await done;
  await world.print("On", ["-c"]);
  await world.print("More", ["-c"]);
  expect(JSON.stringify(world.requests[3]!.body).match(/no result will come: bash-/g)).toHaveLength(1);
});

test("a fork is told that the tasks of the session that it left have ended", async () => {
  const world = await createWorld({ script: [call("bash", forever), { text: "Started." }, { text: "Fine." }] });
  const { conversation, session } = await world.open({}, { frontEnd: "interactive" });
  await session.prompt("Go");
  await conversation.runCommand("fork", "", new AbortController().signal);
  await conversation.session.prompt("On");
  expect(JSON.stringify(world.requests[2]!.body)).toContain("no result will come: bash-");
});

test("a command that was started on another branch does not wake the model", async () => {
  const command = "until [ -e go ]; do sleep 0.01; done";
  const script = [{ text: "Hello." }, call("bash", { command, background: true }), { text: "Started." }];
  const world = await createWorld({ script });
  const { conversation, session } = await world.open({}, { frontEnd: "interactive" });
  for (const prompt of ["Hi", "Go"]) await session.prompt(prompt);
  await conversation.runCommand("rewind", "2 yes", new AbortController().signal);
  await Bun.write(join(world.cwd, "go"), "");
  await conversation.services.tasks.list()[0]!.done;
  expect([session.run, notices(session)]).toEqual([undefined, []]);
});

test("/tasks shows live rows, and stops one only on the second press", async () => {
  const command = "echo $$ >pid; until [ -e go ]; do sleep 0.01; done; echo LATE$((1+1)); sleep 300";
  const world = await createWorld({ script: [call("bash", { command, background: true }), { text: "Started." }] });
  const terminal = startInTerminal([AMA, "--permission-mode", "full-auto", "Go"], world);
  await terminal.see("Started.");
  terminal.enter("/tasks");
  await terminal.see(/❯ running .*echo \$\$/);
  await Bun.write(join(world.cwd, "go"), "");
  await terminal.see("LATE2");
  terminal.press("x");
  await terminal.see("x again to stop");
  terminal.press(KEYS.escape);
  await terminal.gone("x again to stop");
  terminal.press("x");
  await terminal.see("x again to stop");
  expect(isAlive(Number(world.read("pid")))).toBe(true);
  terminal.press("x");
  await terminal.see("❯ stopped");
  expect(isAlive(Number(world.read("pid")))).toBe(false);
});

test("a run that waits for a subagent can still be steered", async () => {
  const world = await createWorld({ script: [{ text: "Waiting." }, { text: "Steered." }] });
  const { session, events } = await world.open();
  session.startTask({
    kind: "agent",
    label: "slow",
    run: (signal) => aborted(signal).then(() => ({ state: "ok", text: "" })),
  });
  void session.prompt("Go");
  await until(() => events.some(({ type }) => type === "turn_end"));
  expect(session.send("Also this", "steer")).toBe("queued");
  expect(lastMessage(await until(() => world.requests[1]))).toBe("Also this");
});
