import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../support/files.ts";
import { SHIP, withClient, withModules } from "../support/modules.ts";
import { byPrompt, serverWorld } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";

async function panelWorld(plans: Record<string, any[]> = {}, options: any = {}) {
  const world = withModules(
    await serverWorld({ script: byPrompt(plans), ...options, files: { version: "7", shipped: "", hold: "" } }),
  );
  await world.install("ship", options.module ?? SHIP);
  await world.jobIn("done", await world.detach("Hi"));
  const client = world.connect();
  const { cwd } = world;
  const runs = async () => (await world.connect().request("get_panel", { cwd })).cards[0]!.tasks;
  const press = (tool: string, input: any, more = {}) =>
    client.request("call_panel_tool", { cwd, cardId: "ship", tool, input, ...more });
  return { ...world, client, runs, press };
}

const SHIPPING = { to: "prod", confirm: true };
const GATED = {
  ...SHIP,
  "src/host.ts": SHIP["src/host.ts"].replace(
    "longTasks: runs,",
    'longTasks: runs, gate: { deniedTools: () => ["ship"] },',
  ),
};
const HOOK = {
  version: 1,
  hooks: { PreToolUse: [{ matcher: "ship", hooks: [{ type: "command", command: "echo Frozen >&2; exit 2" }] }] },
};

test.each([
  ["a deny rule", { config: { permission: { deny: ["ship"] } } }, /rule|not available|no tool/i],
  ["a hook", { hooks: HOOK }, /Frozen/],
  ["a gate", { module: GATED }, /turned off here by its module/],
  ["plan mode", { config: { permission: { mode: "plan" } } }, /plan/],
])("%s stops a card's call as it stops the model's, in a job and with none", async (_name, options: any, reason) => {
  const world = await panelWorld({ Ship: [call("ship", SHIPPING)] }, options);
  if (options.hooks) writeFiles(world.configDir, { "hooks.json": options.hooks });
  const sessionId = await world.detach("Ship");
  await until(() => toolResults(world.requests.at(-1)!).length);
  const [told = ""] = toolResults(world.requests.at(-1)!);
  const confirmed = ["Ship it?", "Version 7", "To prod"];
  const inJob = await world
    .connect(sessionId)
    .request("call_tool", { cardId: "ship", tool: "ship", input: SHIPPING, confirmed });
  const alone = await world.press("ship", SHIPPING, { confirmed });
  expect(told).toMatch(reason);
  const [refusal = ""] = told.split(/\nDo not try|its plan file/);
  expect([inJob, alone]).toEqual(Array(2).fill({ outcome: "failed", text: expect.stringContaining(refusal) }));
  expect(world.read("shipped")).toBe("");
});

test("a query only reads, a write runs only as it was shown, and a card reaches only its own tools", async () => {
  const world = await panelWorld();
  rmSync(join(world.cwd, "hold"));
  writeFiles(world.configDir, {
    "hooks.json": {
      version: 1,
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo start >> shipped" }] }] },
    },
  });
  const confirmed = ["Ship it?", "Version 7", "To prod"];
  expect(await world.press("ship", { to: "prod" }, { readOnly: true })).toEqual({
    outcome: "done",
    text: "Would ship to prod",
  });
  expect(await world.press("ship", SHIPPING, { readOnly: true, confirmed })).toMatchObject({ outcome: "failed" });
  expect((await world.press("ship", { to: 5 })).text).toContain("Invalid input");
  await expect(world.press("bash", { command: "true" })).rejects.toThrow('has no tool "bash"');
  expect(await world.press("ship", SHIPPING)).toMatchObject({
    outcome: "confirm",
    facts: confirmed,
    translations: expect.arrayContaining([{ en: "Ship it?", zh: "发布吗？" }]),
  });
  writeFiles(world.cwd, { version: "8" });
  const { outcome, facts } = await world.press("ship", SHIPPING, { confirmed });
  expect([outcome, world.read("shipped")]).toEqual(["confirm", ""]);
  expect(await world.press("ship", SHIPPING, { confirmed: facts })).toEqual({
    outcome: "done",
    text: "Shipped to prod",
  });
  expect(world.read("shipped")).toBe("prod\n");
});

test("a task outlives the run that started it, and another job sees it, asks, and stops it", async () => {
  const taskIn = (request: any) => /module-\w+/.exec(toolResults(request).join())![0];
  const world = await panelWorld({
    Start: [call("ship_slowly", { to: "prod" })],
    Stop: [
      call("tool_call", { name: "long_tasks_list", input: {} }),
      (request: any) => call("tool_call", { name: "long_tasks_stop", input: { id: taskIn(request) } }),
    ],
  });
  const starter = await world.detach("Start");
  await world.jobIn("done", starter);
  expect((await world.client.request("get_panels")).panels).toMatchObject([
    { cwd: world.cwd, running: [{ owner: starter }] },
  ]);

  const other = await world.detach("Stop");
  const {
    requests: [request],
  } = await world.jobIn("waiting", other);
  await world.connect(other).request("permission_response", { requestId: request.requestId, decision: "allow" });
  await world.jobIn("done", other);
  expect(await world.runs()).toMatchObject([{ state: "stopped", label: "Ship to prod" }]);

  await world.unloaded();
  await world.jobIn("done", starter);
  await world.ama(["jobs", "send", starter, "What now?"]);
  await until(() => JSON.stringify(world.requests.at(-1)!.body).includes("What now?"));
  expect(JSON.stringify(world.requests.at(-1)!.body)).toContain("was stopped by another agent");
});

test("a task that a card started is joined and stopped with no job in memory, and shows as failed after a crash", async () => {
  const world = await panelWorld();
  await world.unloaded();
  const { text: taskId = "" } = await world.press("ship_slowly", { to: "prod" });
  expect((await world.press("ship_slowly", { to: "prod" })).text).toBe(taskId);
  expect((await world.client.request("stop_panel_task", { cwd: world.cwd, taskId })).task.state).toBe("stopped");

  await world.press("ship_slowly", { to: "staging" });
  await world.kill();
  await world.detach("Hi");
  expect(await world.runs()).toMatchObject([
    { label: "Ship to staging", state: "failed", detail: "ama ended while this was running." },
    { label: "Ship to prod", state: "stopped" },
  ]);
});

test("a query that calls refresh() is not asked again for it, as it is for a press", async () => {
  const module = withClient("ship", "export const Card = () => null;");
  module["src/host.ts"] = module["src/host.ts"].replace("({ n: 7 })", "(await null, deps.refresh(), 7)");
  const world = await panelWorld({}, { module });
  const revision = async () => (await world.client.request("get_panel", { cwd: world.cwd })).cards[0]!.client!.revision;
  const first = await revision();
  await world.press("ship_get", {}, { readOnly: true });
  expect(await revision()).toBe(first);
  await world.press("ship_get", {});
  await until(async () => (await revision()) > first);
});
