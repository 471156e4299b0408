import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { sandboxSupport } from "../../src/features/os-sandbox/kernel.ts";
import { bareRoot, canChangeRoot, canMountProc } from "../support/bare-root.ts";
import { APIS, call, expectEachExtendsTheLast, toolNames, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const bash = (command: string) => call("bash", { command });
const edit = (oldText: string, newText: string) => call("edit", { path: "clock/src/host.ts", oldText, newText });
const askStatus = call("tool_call", { name: "clock_status", input: {} });

const STEPS = [
  call("skill", { name: "module-diy" }),
  bash("ama module new clock"),
  edit("DECLARED_TOOLS.status.name", '"clock_status"'),
  bash("ama module check clock"),
  edit('"clock_status"', "DECLARED_TOOLS.status.name"),
  bash("ama module check clock && ama module build clock"),
  call("diy_status", { unit: "clock" }),
  call("diy_install", { unit: "clock" }),
  askStatus,
  edit("clock is ready", "clock says noon"),
  askStatus,
  bash("ama module build clock"),
  askStatus,
].map((turn) => ({ ...turn, thinking: "Next." }));

function expectBuiltAndChanged(requests: Parameters<typeof expectEachExtendsTheLast>[0]) {
  const results = toolResults(requests.at(-1)!);
  expect(results[0]).toContain("A write takes two beats");
  expect(results[3]).toMatch(/src\/host\.ts:\d+: The tool name "clock_status" is spelt out\.\s+Fix: Write DECLARED/);
  expect(results[5]).toContain("markers: ok\nBuilt clock.");
  expect(results[6]).toContain("Next: Call diy_install.");
  expect([8, 10, 12].map((i) => results[i])).toEqual(["clock is ready", "clock is ready", "clock says noon"]);
  expectEachExtendsTheLast(requests);
  expect(toolNames(requests.at(-1)!)).not.toContain("clock_status");
}

test.each(APIS)("with only the binary, a model builds, installs and changes a module, on %s", async (api) => {
  const world = await createWorld({
    api,
    script: [...STEPS, bash("command -v node bun npm || echo none"), { text: "Done." }],
  });
  const PATH = join(world.root, "bin");
  mkdirSync(PATH);
  symlinkSync("/bin/sh", join(PATH, "sh"));

  const { code, result } = await world.print("Make a clock", ["--tools-preset", "diy"], { env: { PATH } });
  expect([code, result.text]).toEqual([0, "Done."]);
  expect(toolResults(world.requests.at(-1)!)[13]!.trim()).toBe("none");
  expectBuiltAndChanged(world.requests);
});

test.if(canMountProc)("so it does in a root with nothing else but /proc: no Node, Bun, shell or /tmp", async () => {
  const world = await createWorld({ script: [...STEPS, { text: "Done." }] });
  const { run } = bareRoot({ "work/.keep": "", "proc/.keep": "" });
  const args = ["-p", "Make a clock", "--tools-preset", "diy", "--permission-mode", "full-auto"];
  const ran = await run(world.server.url, args, { proc: true, env: { AMA_DATA_DIR: "/data" } });
  expect(ran).toMatchObject({ code: 0, stdout: "Done.\n" });
  expectBuiltAndChanged(world.requests);
});

test.if(canChangeRoot)("without /proc, building says what is missing, and a module built elsewhere works", async () => {
  const world = await createWorld({ script: [call("clock_status", {}), { text: "Done." }] });
  const { root, run } = bareRoot({ "work/.keep": "" });
  const inRoot = (...args: string[]) => run(world.server.url, args, { env: { AMA_DATA_DIR: "/data" } });
  await inRoot("module", "new", "clock");
  for (const action of ["check", "build", "install"])
    expect(await inRoot("module", action, "clock")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("needs /proc"),
    });
  await world.run(["module", "build", join(root, "work/clock")]);
  expect(await inRoot("module", "install", "clock")).toMatchObject({ code: 0 });
  await inRoot("-p", "Ask the clock");
  expect(toolResults(world.requests.at(-1)!)).toEqual(["clock is ready"]);
});

test.skipIf("problem" in sandboxSupport())(
  "a sandboxed build cannot go live, and says what can make it so",
  async () => {
    const install = call("diy_install", { unit: "clock" });
    const build = bash("ama module build clock");
    const script = [bash("ama module new clock"), build, install, edit("is ready", "says noon"), build, askStatus];
    const world = await createWorld({ script: [...script, install, askStatus, { text: "Done." }] });
    await world.print("Make a clock", ["--tools-preset", "diy", "--sandbox"]);
    expect(toolResults(world.requests.at(-1)!).slice(4)).toEqual([
      expect.stringMatching(/built, but not live.*diy_install/),
      "clock is ready",
      expect.stringContaining("Installed clock"),
      "clock says noon",
    ]);
  },
);
