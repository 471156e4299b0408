import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { PERMISSION_MODES } from "../../../src/protocol/modes.ts";
import { lastMessage, promptOf, turnOf } from "../../support/agents.ts";
import { writeFiles } from "../../support/files.ts";
import { shipWorld } from "../../support/modules.ts";
import { until } from "../../support/wait.ts";
import { call } from "../../support/wire.ts";

const PROD = { to: "prod", confirm: true };

test("a preview asks nobody and changes nothing, in plan mode too", async () => {
  const world = await shipWorld();
  const { tool, asked, session } = await world.open();
  expect((await tool("ship", { to: "prod" })).text).toBe("Would ship to prod");
  session.setMode("plan");
  expect((await tool("ship", { to: "prod" })).text).toBe("Would ship to prod");
  expect((await tool("ship", PROD)).text).toContain("plan");
  expect([asked(), world.read("shipped")]).toEqual([[], ""]);
});

test.each([
  ["en_GB.UTF-8", ["Ship it?", "Version 7", "To prod"]],
  ["zh_CN.UTF-8", ["发布吗？", "Version 7", "到 prod"]],
])("an execution shows what will happen, and waits for the answer, in %s", async (LANG, facts) => {
  const world = await shipWorld({ env: { LANG } });
  const { tool, question, answer } = await world.open();
  const result = tool("ship", PROD);
  expect((await question()).preview.facts).toEqual(facts);
  expect(world.read("shipped")).toBe("");
  await answer(0, "allow");
  expect([(await result).text, world.read("shipped")]).toEqual(["Shipped to prod", "prod\n"]);
});

test("without details, the fallback is shown", async () => {
  const { tool, answer } = await (await shipWorld()).open();
  void tool("ship", { to: "vague", confirm: true });
  expect((await answer(0, "deny")).preview.facts).toEqual(["Ship it?", "It ships."]);
});

test("missing facts, another project, a fault and an unclaimed write are refused in every mode, with no dialog", async () => {
  const world = await shipWorld({
    files: { version: "" },
    config: { permission: { allow: ["ship", "ship_unclaimed"] } },
  });
  const { tool, asked, session } = await world.open();
  for (const mode of PERMISSION_MODES) {
    session.setMode(mode);
    expect((await tool("ship", PROD)).text).toContain("There is no version");
    expect((await tool("ship", { to: "elsewhere", confirm: true })).text).toContain("That is another project");
    expect((await tool("ship", { to: "bug", confirm: true })).text).toContain("Oops");
    expect((await tool("ship_unclaimed", PROD)).text).toContain("is not claimed");
  }
  expect([asked(), world.read("shipped")]).toEqual([[], ""]);
});

test("a module that is hidden while its call waits does nothing, and then nobody is asked", async () => {
  const world = await shipWorld();
  const { tool, question, answer, asked, session } = await world.open();
  const result = tool("ship", PROD);
  await question();
  await world.succeed("hide", "ship");
  await until(() => !session.tools.get("ship"));
  await answer(0, "allow");
  expect((await result).text).toContain("Nothing was done");
  expect((await tool("ship", PROD)).text).toContain("not found");
  expect([asked().length, world.read("shipped")]).toEqual([1, ""]);
});

test("a refusal reaches the model with its reason, and so does a failure after a yes", async () => {
  const world = await shipWorld();
  const { tool, answer } = await world.open();
  const [refused] = await Promise.all([tool("ship", PROD), answer(0, "deny", "Not on a Friday")]);
  expect([refused.text, world.read("shipped")]).toEqual([expect.stringContaining("Not on a Friday"), ""]);
  const [failed] = await Promise.all([tool("ship", { to: "moon", confirm: true }), answer(1, "allow")]);
  expect(failed).toMatchObject({ isError: true, text: "No route to the moon (src/host.ts:18)" });
});

test("what changes after the question was put does not run", async () => {
  const world = await shipWorld();
  const { tool, question, answer } = await world.open();
  const result = tool("ship", PROD);
  await question();
  writeFiles(world.cwd, { version: "8" });
  await answer(0, "allow");
  expect((await result).text).toMatch(/Nothing was done.*Version 8.*Preview it again/s);
  expect(world.read("shipped")).toBe("");
});

test("an interrupt takes the question away, and ends the run", async () => {
  const world = await shipWorld({ script: [call("ship", PROD)] });
  const { session, question, events } = await world.open();
  const run = session.prompt("Ship");
  const { requestId } = await question();
  await session.abort();
  expect([(await run).stopReason, world.read("shipped")]).toEqual(["aborted", ""]);
  expect(await until(() => events.find(({ type }) => type === "tool_approval_resolved"))).toMatchObject({
    requestId,
    decision: "deny",
  });
});

test("a background agent is refused without a question", async () => {
  const world = await shipWorld({
    script: (request) => {
      if (turnOf(request)) return { text: lastMessage(request) };
      return promptOf(request) === "Go" ? call("task", { prompt: "Ship", background: true }) : call("ship", PROD);
    },
  });
  const { session, asked, tasks } = await world.open();
  await session.prompt("Go");
  expect((await tasks.list()[0]!.done).text).toContain("a background agent may not ask");
  await session.idle();
  expect([asked(), world.read("shipped")]).toEqual([[], ""]);
});

test("several writes are asked about one at a time", async () => {
  const toolCalls = ["a", "b"].map((to) => ({ name: "ship", args: { to, confirm: true } }));
  const world = await shipWorld({ script: [{ toolCalls }, { text: "Done" }] });
  const { session, question, answer, events } = await world.open();
  const run = session.prompt("Ship");
  await answer(0, "allow");
  expect([(await question(1)).preview.facts.at(-1), world.read("shipped")]).toEqual(["To b", "a\n"]);
  await answer(1, "allow");
  await run;
  expect(events.flatMap(({ type }) => /^tool_approval_(.*)/.exec(type)?.[1] ?? [])).toEqual([
    "requested",
    "resolved",
    "requested",
    "resolved",
  ]);
});

test("a repeat joins the write in progress", async () => {
  const world = await shipWorld({ files: { hold: "" } });
  const { tool, answer, asked, session } = await world.open();
  const first = tool("ship", PROD);
  await answer(0, "allow");
  await until(() => world.read("shipped"));
  session.hooks.on("BeforeToolExecute", () => void rmSync(join(world.cwd, "hold")), "test");
  const second = await tool("ship", { confirm: true, to: "prod" });
  expect([(await first).text, second.text]).toEqual(["Shipped to prod", "Shipped to prod"]);
  expect([asked().length, world.read("shipped")]).toEqual([1, "prod\n"]);
});

test("bypass skips the question, a deny rule holds, and -p with nobody to ask ends with 7", async () => {
  const world = await shipWorld({ script: (request) => (turnOf(request) ? { text: "." } : call("ship", PROD)) });
  const ship = (...flags: string[]) => world.run(["-p", "Ship", ...flags]);
  expect((await ship()).code).toBe(7);
  expect((await ship("--permission-mode", "bypass", "--deny", "ship")).code).toBe(0);
  expect(world.read("shipped")).toBe("");
  await ship("--permission-mode", "bypass");
  expect(world.read("shipped")).toBe("prod\n");
});
