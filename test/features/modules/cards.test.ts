import { describe, expect, test } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { failuresIn } from "../../../examples/modules/test-runner/src/report.ts";
import { writeFiles } from "../../support/files.ts";
import { IDLE, startAma } from "../../support/interface.ts";
import { moduleWorld, reader, shipWorld } from "../../support/modules.ts";
import { startRpc } from "../../support/rpc.ts";
import { KEYS } from "../../support/terminal.ts";
import { isAlive, until } from "../../support/wait.ts";
import { call, toolNames } from "../../support/wire.ts";

const cardWhen = (rpc: ReturnType<typeof startRpc>, fits: (card: any) => unknown) =>
  until(() => rpc.lines().findLast(({ type, card }) => type === "card_update" && card && fits(card))?.card);

describe("over RPC", () => {
  test("a button runs only with the facts that were shown, and the card and the model hear of it", async () => {
    const world = await shipWorld({ script: [{ text: "." }] });
    const rpc = startRpc(world);
    const press = (confirmed?: string[]) => rpc.call("press_button", { cardId: "ship", buttonId: "go", confirmed });
    const first = await press();
    expect(first).toEqual({ outcome: "confirm", facts: ["Ship it?", "Version 7", "To prod"] });
    writeFiles(world.cwd, { version: "8" });
    const second = await press(first.facts);
    expect([second.facts[1], world.read("shipped")]).toEqual(["Version 8", ""]);
    expect(await press(second.facts)).toEqual({ outcome: "done", text: "Shipped to prod" });
    expect(rpc.lines().filter(({ type }) => /^tool_execution_(start|end)/.test(type))).toMatchObject([
      { type: "tool_execution_start" },
      { type: "tool_execution_end", isError: false },
    ]);
    await cardWhen(rpc, ({ facts }) => facts[0]?.value === "prod");
    await rpc.ask("Hi");
    expect(JSON.stringify(world.requests[0]!.body)).toContain("The user ran ship from a card");
    expect(rpc.lines().map(({ type }) => type)).not.toContain("permission_request");
    expect((await rpc.send("press_button", { cardId: "ship", buttonId: "og" })).error).toContain('Did you mean "go"');
  });

  test("a deny rule holds for a button", async () => {
    const rpc = startRpc(await shipWorld(), ["--deny", "ship"]);
    expect(await rpc.call("press_button", { cardId: "ship", buttonId: "go" })).toMatchObject({ outcome: "failed" });
  });

  test("a card follows the model's calls and its tasks, and goes when it is hidden", async () => {
    const script = [call("ship", { to: "test", confirm: true }), { text: "." }];
    const world = await shipWorld({ script });
    const rpc = startRpc(world, ["--allow", "ship"]);
    expect((await rpc.call("get_cards")).cards).toMatchObject([{ id: "ship", title: "Shipping", state: "ready" }]);
    await rpc.ask("Ship");
    await cardWhen(rpc, ({ facts }) => facts[0]?.value === "test");
    writeFiles(world.cwd, { hold: "" });
    const { text: taskId } = await rpc.call("press_button", { cardId: "ship", buttonId: "slow" });
    await cardWhen(rpc, ({ tasks }) => tasks[0]?.detail === "Uploading");
    await rpc.call("stop_task", { taskId });
    await cardWhen(rpc, ({ tasks }) => tasks[0]?.state === "stopped");
    await world.succeed("hide", "ship");
    await until(() => rpc.lines().some(({ type, card }) => type === "card_update" && !card));
  });

  test("a slow card is loading, a broken one has failed, and neither holds up a command", async () => {
    const world = await moduleWorld();
    await world.install("a", reader("a", "1", { members: 'card: async () => (await when("go"), { text: "Here" })' }));
    await world.install("b", reader("b", "1", { members: 'card() { throw Error("Boom"); }' }));
    const rpc = startRpc(world);
    const all = rpc.call("get_cards");
    await cardWhen(rpc, ({ id, state }) => id === "a" && state === "loading");
    await rpc.call("get_state");
    writeFiles(world.cwd, { go: "" });
    expect((await all).cards).toMatchObject([
      { state: "ready", text: "Here" },
      { state: "failed", error: "Boom (src/host.ts:6)" },
    ]);
  });
});

test("in line mode, /panel prints the cards, and a write takes a yes", async () => {
  const world = await shipWorld();
  const stdin = "/panel\n/panel ship go\n/panel ship go yes\n/panel ship\n";
  const { stdout } = await world.run([], { stdin });
  expect(stdout).toMatch(/Shipped: nothing.*\/panel ship go\n.*Version 7.*go yes\n.*Shipped to prod.*Shipped: prod/s);
  expect(world.read("shipped")).toBe("prod\n");
});

describe("in the terminal", () => {
  test("a button has a confirm bar, which shows the work and keeps a failure", async () => {
    const world = await shipWorld({ files: { hold: "" } });
    const ama = startAma(world);
    await ama.see(IDLE);
    ama.enter("/panel");
    await ama.see("❯ [Ship now]");
    ama.press(KEYS.enter);
    await ama.see(/Ship it\?.*Version 7.*To prod.*❯ Cancel/s);
    ama.press(KEYS.enter);
    await ama.see("❯ [Ship now]");
    expect(world.read("shipped")).toBe("");
    ama.press(KEYS.down, KEYS.enter);
    await ama.see("To moon");
    ama.press("y");
    await ama.see("Working…");
    rmSync(join(world.cwd, "hold"));
    await ama.see(/Shipped +moon.*No route to the moon/s);
  });

  test("a task row stops on the second press", async () => {
    const ama = startAma(await shipWorld({ files: { hold: "" } }));
    await ama.see(IDLE);
    ama.enter("/panel ship");
    await ama.see("❯ [Ship now]");
    ama.press(KEYS.up, KEYS.enter);
    await ama.see(/Ship to prod.*Uploading/s);
    ama.press(KEYS.down, "x");
    await ama.see(/again/);
    expect(ama.visible()).not.toContain("stopped");
    ama.press("x");
    await ama.see("stopped");
  });

  test("a card's text stays text", async () => {
    const world = await moduleWorld();
    const members = `card() { const t = "a\\x1b]0;owned\\x07b"; return { title: t, text: t, facts: [{ label: t, value: t }], table: { columns: [t], rows: [[t]] }, buttons: [{ id: "b", label: t, tool: "a_get" }] }; }`;
    await world.install("a", reader("a", '"\\x1b]0;owned\\x07Answer"', { members }));
    const ama = startAma(world);
    await ama.see(IDLE);
    ama.enter("/panel");
    await ama.see("press");
    ama.press(KEYS.enter);
    await ama.see("Answer");
    expect(ama.raw() + (await world.run([], { stdin: "/panel\n/panel a b\n" })).stdout).not.toContain("\x1b]0;owned");
  });
});

describe("the test-runner example", () => {
  async function withRunner(options: Parameters<typeof moduleWorld>[0]) {
    const world = await moduleWorld(options);
    const folder = world.folderOf("test-runner");
    cpSync(join(import.meta.dir, "../../../examples/modules/test-runner"), folder, { recursive: true });
    await world.succeed("install", folder);
    return world;
  }

  test("passes the checks, appears with the project's tests, and names the failures", async () => {
    const PATH = `${join(process.execPath, "..")}:${process.env.PATH}`;
    const world = await withRunner({ script: [{ text: "." }], env: { PATH } });
    await world.succeed("check", world.folderOf("test-runner"));
    const rpc = startRpc(world);
    await rpc.ask("Hi");
    expect(toolNames(world.requests[0]!)).not.toContain("tests_run");
    expect((await rpc.call("get_cards")).cards[0].state).toBe("failed");
    writeFiles(world.cwd, {
      "bun.lock": "",
      "a.test.js": 'test("adds", () => expect(1 + 1).toBe(3)); test("fine", () => {});',
      "package.json": { scripts: { test: "bun test" } },
    });
    await cardWhen(rpc, ({ buttons }) => buttons.length);
    const button = { cardId: "test-runner", buttonId: "run" };
    const { facts } = await rpc.call("press_button", button);
    expect(facts).toContain("Command: bun run test (bun test)");
    expect((await rpc.call("press_button", { ...button, confirmed: facts })).text).toMatch(/^1 failed.*\n- adds\n/);
    await cardWhen(rpc, ({ table, tasks }) => table?.rows[0]?.[0] === "adds" && tasks[0].state === "failed");
    expect((await (await world.open()).tool("tests_result", {})).text).toEndWith("- adds");
  });

  test("a stop ends the tests' process", async () => {
    const world = await withRunner({ files: { pid: "" }, env: { TEST_COMMAND: "echo $$ > pid; exec sleep 100" } });
    const { tool, tasks } = await world.open({ permissionMode: "full-auto" });
    const result = tool("tests_run", { confirm: true });
    const pid = Number(await until(() => world.read("pid")));
    tasks.live()[0]!.stop("user");
    expect((await result).text).toContain("were stopped");
    await until(() => !isAlive(pid));
  });

  test.each([
    ["not ok 2 - adds", "adds"],
    ["✖ adds (1.2ms)\n✖ failing tests:\n✖ adds (1.2ms)", "adds"],
    ["    ✕ adds (3 ms)", "adds"],
    ["--- FAIL: TestAdds (0.00s)\nFAIL", "TestAdds"],
    ["test sums::adds ... FAILED\ntest result: FAILED. 0 passed", "sums::adds"],
    ["FAILED test_a.py::test_adds - assert 2 == 3", "test_a.py::test_adds - assert 2 == 3"],
    ["FAIL: test_adds (a.T)\nFAILED (failures=1)", "test_adds (a.T)"],
  ])("reads %j", (output, name) => expect(failuresIn(output)).toEqual([name]));
});
