import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { pressButton } from "../../../src/agent/calls/card-press.ts";
import { runTool } from "../../../src/agent/calls/pipeline.ts";
import { textOf } from "../../../src/protocol/content.ts";
import { moduleWorld, reader, SHIP, shipWorld } from "../../support/modules.ts";
import { until } from "../../support/wait.ts";

const { signal } = new AbortController();

async function start() {
  const world = await shipWorld({ files: { hold: "" } });
  const opened = await world.open();
  const ship = async (args: object) => opened.tasks.get((await opened.tool("ship_slowly", args)).text)!;
  const notices = () => opened.session.inbox.takeNotices().map(({ content }) => textOf(content));
  return { ...opened, world, ship, notices, release: () => rmSync(join(world.cwd, "hold")) };
}

test("a session stops its own task without a question, or a notice", async () => {
  const { ship, tool, asked, notices } = await start();
  const { view } = await ship({ to: "prod" });
  expect((await tool("long_tasks_list", {})).text).toContain("started by you: Ship to prod");
  expect((await tool("long_tasks_stop", { id: view.id })).text).toBe(`Stopped ${view.id}.`);
  expect([view.state, asked(), notices()]).toEqual(["stopped", [], []]);
});

test("stopping another session's task asks, and its starter is told", async () => {
  const { ship, session, answer, notices } = await start();
  const { view } = await ship({ to: "prod" });
  const other = await session.openChild();
  const stopping = runTool(other, { id: "stop", name: "long_tasks_stop", input: { id: view.id } }, { signal });
  expect((await answer(0, "allow")).preview.facts.join()).toContain("(Ship to prod), which another agent started");
  await stopping;
  await other.dispose();
  expect(notices()).toEqual([expect.stringContaining("(Ship to prod) was stopped by another agent")]);
});

test("stopping a task that the user started, or one with no known starter, asks", async () => {
  const { ship, session, tasks, tool, answer } = await start();
  const button = { id: "b", label: "", tool: "ship_slowly", input: { to: "a" } };
  const pressed = tasks.get((await pressButton(session, button, { signal, confirm: async () => true })).text)!;
  for (const [index, { view }] of [pressed, await ship({ to: "b", anonymous: true })].entries()) {
    const [, { preview }] = await Promise.all([tool("long_tasks_stop", { id: view.id }), answer(index, "deny")]);
    expect([preview.facts.join(), view.state]).toEqual([expect.stringContaining("which the user started"), "running"]);
  }
});

test("another workspace's task is not listed, and stopping it is refused even in bypass mode", async () => {
  const { ship, session, tool, asked } = await start();
  const { view } = await ship({ to: "prod" });
  view.workspace = "/elsewhere";
  session.setMode("bypass");
  expect((await tool("long_tasks_list", {})).text).toBe("There are no tasks.");
  expect((await tool("long_tasks_stop", { id: view.id })).text).toContain("belongs to another workspace");
  expect([view.state, asked()]).toEqual(["running", []]);
});

test("the starter hears of a stop by the user, and not of an end", async () => {
  const { ship, notices, release } = await start();
  const [stopped, fine, locked] = [await ship({ to: "a" }), await ship({ to: "b" }), await ship({ to: "vault" })];
  stopped.stop("user");
  await stopped.done;
  release();
  expect([await fine.done, (await locked.done).state]).toEqual([{ state: "ok", text: "Reached b" }, "needs-login"]);
  expect(notices()).toEqual([expect.stringContaining("(Ship to a) was stopped by the user")]);
});

test("a task outlives a new session and a hot swap, and a repeat joins it", async () => {
  const { world, ship, conversation, warnings, release } = await start();
  const task = await ship({ to: "prod" });
  await conversation.open("new");
  await world.rebuild("ship", { "src/host.ts": SHIP["src/host.ts"].replace("Reached", "Arrived at") });
  await until(() => warnings().includes("The module ship runs its new build."));
  expect(await ship({ to: "prod" })).toBe(task);
  release();
  expect((await task.done).text).toBe("Reached prod");
  expect((await (await ship({ to: "prod" })).done).text).toBe("Arrived at prod");
});

async function answerWith(definition: string, answer: string) {
  const world = await moduleWorld();
  const before = `const runs = deps.longTasks.create({ key: "k", view: () => ({ label: "L" }), ${definition} });
    const ended = async (run) => { await run.done; return run.state + " " + run.text; };`;
  await world.install("a", reader("a", answer, { before }));
  return (await (await world.open()).tool("a_get", {})).text;
}

test("a repeat joins a task whatever the order of its payload's keys", async () => {
  const ids = "[{ a: 1, b: 2 }, { b: 2, a: 1 }, { a: 2, b: 1 }].map((payload) => runs.start({ payload }).id)";
  const [first, repeat, other] = JSON.parse(await answerWith("run() {}", ids));
  expect([repeat === first, other === first]).toEqual([true, false]);
});

test.each([
  ['run: () => ({ bytes: 1n }), outcome: () => ({ state: "ok", text: "Sent" })', /^ok Sent$/],
  ["run() { const loop = { sent: 3 }; loop.self = loop; return loop; }", /^ok .*sent: 3/s],
])("a task whose result is no JSON has not failed: %s", async (definition, expected) => {
  expect(await answerWith(definition, "ended(runs.start({ payload: 1 }))")).toMatch(expected);
});

test("nor has a tool", async () => {
  expect(await answerWith("run() {}", "({ bytes: 1n })")).toContain("bytes: 1n");
});

test.each([
  ['await Bun.sleep(300); writeFileSync(deps.workspace + "/made", "yes")', [], true],
  ['await Bun.sleep(300); throw new Error("No route")', [expect.stringContaining("No route")], false],
  ["await new Promise(() => {})", [expect.stringContaining("Stopped before")], false],
])("-p waits for a long task, and names one that fails or never ends: %s", async (work, warnings, made) => {
  const script = [{ toolCalls: [{ name: "a_get", args: {} }] }, { text: "Started." }];
  const world = await moduleWorld({ script, config: { tasks: { idleWaitMs: 1500 } } });
  const before = `const runs = deps.longTasks.create({ key: "k", view: () => ({ label: "L" }), async run() { ${work} } });`;
  await world.install("a", reader("a", "runs.start({ payload: 1 }).id", { before }));
  const { result } = await world.print("Go");
  expect([result.warnings, await Bun.file(join(world.cwd, "made")).exists()]).toEqual([warnings, made]);
});
