import { expect, test } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readText, writeFiles } from "../../support/files.ts";
import { moduleWorld, reader, shipWorld } from "../../support/modules.ts";
import { call, toolResults } from "../../support/wire.ts";

const counting = (name: string, members = "") =>
  reader(name, `"${name} says hi"`, {
    members,
    before: `(await import("node:fs")).appendFileSync(deps.workspace + "/mounted", "${name} ");`,
  });

test("shown modules are mounted only when they are used, and the model is offered the same", async () => {
  const world = await moduleWorld({ script: [{ text: "Hi." }, call("b_get", {}), { text: "Done." }] });
  for (const name of ["a", "b"]) await world.install(name, counting(name));
  await world.install("gated", counting("gated", "gate: { deniedTools: () => [] }"));
  const mounted = () => world.read("mounted").trim().split(" ").sort();
  await world.print("Hi");
  expect(mounted()).toEqual(["a", "b", "gated"]);

  rmSync(join(world.cwd, "mounted"));
  await world.print("Use b");
  expect(mounted()).toEqual(["b", "gated"]);
  expect(toolResults(world.requests.at(-1)!)).toEqual(["b says hi"]);
  expect(world.requests.map(({ body }) => body.tools)).toEqual(world.requests.map(() => world.requests[0]!.body.tools));
});

test("a write of a module that was not mounted still asks, with its facts", async () => {
  const world = await shipWorld();
  await (await world.open()).conversation.dispose();
  const { tool, answer } = await world.open();
  const shipping = tool("ship", { to: "prod", confirm: true });
  expect((await answer(0, "deny")).preview).toMatchObject({
    facts: expect.arrayContaining(["Version 7", "To prod"]),
    translations: expect.arrayContaining([
      { en: "To prod", zh: "到 prod" },
      { en: "Ship it?", zh: "发布吗？" },
    ]),
  });
  expect([(await shipping).isError, world.read("shipped")]).toEqual([true, ""]);
});

test("a module that no longer mounts says why at its first use, and one that is hidden or rebuilt meanwhile is followed", async () => {
  const world = await moduleWorld();
  await world.install(
    "a",
    reader("a", '"a"', { before: 'if (existsSync(deps.workspace + "/broken")) throw new Error("No key");' }),
  );
  for (const name of ["b", "c"]) await world.install(name, reader(name, '"old"'));
  await (await world.open()).conversation.dispose();
  writeFiles(world.cwd, { broken: "" });
  const { tool } = await world.open();
  expect((await tool("a_get", {})).text).toContain("the module a is disabled. No key");
  await world.succeed("hide", "b");
  await world.rebuild("c", reader("c", '"new"'));
  expect([(await tool("c_get", {})).text, (await tool("b_get", {})).isError]).toEqual(["new", true]);
});

test("a call meant for a module that no longer mounts does not go to the built-in tool of the same name", async () => {
  const world = await moduleWorld();
  const before = 'if (existsSync(deps.workspace + "/broken")) throw new Error("No key");';
  await world.install("a", reader("a", '"a"', { tool: "apply_patch", before }));
  await world.install("b", reader("b", '"b"', { tool: "terminal", before }));
  await (await world.open()).conversation.dispose();
  writeFiles(world.cwd, { broken: "" });
  const { tool } = await world.open();
  expect((await tool("apply_patch", {})).text).toContain("the module a is disabled. No key");
  expect((await tool("terminal", {})).text).toContain("the module b is disabled. No key");
});

test("the model reorders and clears a panel, after an approval that names the workspace and the modules", async () => {
  const world = await moduleWorld();
  for (const name of ["b", "c", "a"]) await world.install(name, reader(name, "1"));
  const { tool, answer, conversation } = await world.open();
  const order = async () => (await conversation.services.cards.open()).map(({ id }) => id).join("");
  expect(await order()).toBe("bca");
  expect((await tool("panels_order", { names: ["z"] })).text).toContain("z is not on this workspace's panel");

  const [, asked] = await Promise.all([tool("panels_order", { names: ["a"] }), answer(0, "allow")]);
  expect(asked.preview.facts).toEqual(expect.arrayContaining([`Reorder the panel of ${world.cwd}?`, "After: a, b, c"]));
  expect(await order()).toBe("abc");
  await world.succeed("order", "c", "b");
  expect(await order()).toBe("cba");

  const [, clearing] = await Promise.all([tool("panels_clear", {}), answer(1, "allow")]);
  expect(clearing.preview.facts).toContain("Now: c, b, a");
  expect([await order(), (await tool("a_get", {})).isError]).toEqual(["", true]);
});

test.each([1, 2])(
  "a record of version %d opens, and keeps every workspace's panel when it is changed",
  async (version) => {
    const world = await moduleWorld();
    const folder = join(world.dataDir, "modules");
    cpSync(join(import.meta.dir, "../../fixtures/modules-v1"), folder, { recursive: true });
    const entry = JSON.parse(readText(folder, "installed.json")).modules.notes;
    if (version === 2) cpSync(join(import.meta.dir, "../../fixtures/modules-v2"), folder, { recursive: true });
    await world.succeed("show", "notes");
    expect(JSON.parse(readText(folder, "installed.json"))).toEqual({
      version: 2,
      modules: { notes: { path: entry.path, build: entry.build, failed: entry.failed } },
      panels: { [entry.shownIn[0]]: ["notes"], [world.cwd]: ["notes"] },
    });
    expect((await world.succeed("call", "notes_status")).stdout).toContain("ready");
  },
);

test("ama module call runs a read, asks before a write, keeps to the rules, and waits for a task", async () => {
  const world = await shipWorld({ config: { permission: { deny: ['ship(*"secret"*)'] } } });
  const ship = (args: object, ...flags: string[]) => world.module("call", "ship", JSON.stringify(args), ...flags);
  expect(await ship({ to: "prod" })).toMatchObject({ code: 0, stdout: "Would ship to prod\n" });
  expect(await ship({ to: "prod", confirm: true })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Version 7.*--yes/s),
  });
  expect(await ship({ to: "secret", confirm: true }, "--yes")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Denied"),
  });
  expect(world.read("shipped")).toBe("");
  expect(JSON.parse((await ship({ to: "prod", confirm: true }, "--yes", "--json")).stdout)).toEqual({
    ok: true,
    text: "Shipped to prod",
  });
  expect(await world.module("call", "shp")).toMatchObject({ code: 2, stderr: expect.stringContaining('"ship"') });
  expect([world.requests, world.sessionFiles()]).toEqual([[], []]);
});
