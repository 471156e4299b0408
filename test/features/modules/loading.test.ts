import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { lastMessage, turnOf } from "../../support/agents.ts";
import { readText, writeFiles } from "../../support/files.ts";
import { moduleWorld, packageOf, reader } from "../../support/modules.ts";
import { until } from "../../support/wait.ts";
import { call, expectEachExtendsTheLast, toolNames, toolResults } from "../../support/wire.ts";

const calling = (name: string) => (request: any) => (turnOf(request) ? { text: lastMessage(request) } : call(name));

test("a module keeps a tool whose name a later built-in tool has", async () => {
  const world = await moduleWorld({ script: calling("terminal") });
  await world.install("own", reader("own", '"mine"', { tool: "terminal" }));
  const { result, stderr } = await world.print("Go");
  expect([result.text, stderr]).toEqual(["mine", ""]);
});

describe("hot swap", () => {
  test("a call in flight ends on the old build, which is disposed of only then", async () => {
    const world = await moduleWorld();
    const members = 'dispose() { writeFileSync(deps.workspace + "/disposed", ""); }';
    await world.install("a", reader("a", '(await when("go"), "old")', { members }));
    const { tool, warnings } = await world.open();
    const inFlight = tool("a_get", {});
    await world.rebuild("a", reader("a", '"new"'));
    await until(() => warnings().includes("The module a runs its new build."));
    expect([(await tool("a_get", {})).text, existsSync(join(world.cwd, "disposed"))]).toEqual(["new", false]);
    writeFiles(world.cwd, { go: "" });
    expect((await inFlight).text).toBe("old");
    await until(() => existsSync(join(world.cwd, "disposed")));
  });

  test("a build that does not load leaves the old one running, with a notice", async () => {
    const world = await moduleWorld();
    await world.install("a", reader("a", '"old"'));
    const { tool, warnings } = await world.open();
    const built = await world.module(
      "build",
      world.write("a", reader("a", '"new"', { before: 'throw Error("Boom");' })),
    );
    expect(built).toMatchObject({ code: 1, stderr: expect.stringContaining("stays in use. Boom (src/host.ts:5)") });
    await until(() => warnings().some((text) => /old one stays in use. Boom/.test(text)));
    expect((await tool("a_get", {})).text).toBe("old");
    expect((await world.module("status", "a")).stdout).toContain("Next: Mend it");
    expect((await (await world.open()).tool("a_get", {})).text).toBe("old");
  });

  test("the model is told of a changed tool once, however often the session is resumed", async () => {
    const world = await moduleWorld({ script: () => ({ text: "." }) });
    const files = reader("a", "1");
    const told = async () => {
      await world.print("Hi", world.requests.length ? ["--continue"] : []);
      return JSON.stringify(world.requests.at(-1)!.body.messages).match(/Get it|Fetch it/g) ?? [];
    };
    await world.install("a", files);
    expect(await told()).toEqual([]);
    await world.rebuild("a", { "src/host.ts": files["src/host.ts"].replace("Get it", "Fetch it") });
    expect([await told(), await told()]).toEqual([["Fetch it"], ["Fetch it"]]);
    await world.rebuild("a", files);
    expect(await told()).toEqual(["Fetch it", "Get it"]);
    expectEachExtendsTheLast(world.requests);
  });

  test("a change of manifest that needs a restart says why", async () => {
    const world = await moduleWorld();
    const lib = { name: "pad", registryEnv: "R", registryDefault: "file:///none", purpose: "Pads" };
    const needing = (version: string) => reader("a", "1", { ama: { env: { libs: [{ ...lib, version }] } } });
    await world.install("a", needing("1"));
    const { warnings } = await world.open();
    expect((await world.rebuild("a", needing("2"))).stdout).toContain("keeps a library that it has loaded");
    await until(() => warnings().some((text) => text.includes("another version of pad. Install it and restart ama")));
  });
});

describe("gates", () => {
  test.each([
    ["async () => []", "must not be async"],
    ['() => "a_get"', "returned no list"],
  ])("one that gives no list hides the tools, and says why: %s", async (deniedTools, why) => {
    const world = await moduleWorld({ script: [{ text: "." }] });
    await world.install("a", reader("a", "1", { members: `gate: { deniedTools: ${deniedTools} }` }));
    expect((await world.print("Go")).stderr).toContain(why);
    expect(JSON.stringify(world.requests[0]!.body.tools)).not.toContain("a_get");
  });

  test("a denied tool is neither offered nor callable, until the gate says otherwise", async () => {
    const world = await moduleWorld({ script: [call("a_get"), { text: "." }, call("a_get"), { text: "." }] });
    const members = `gate: {
      deniedTools: ({ workspace, preset }) => (preset === "diy" || existsSync(workspace + "/open") ? [] : ["a_get"]),
      subscribe(listener) { when("open").then(listener); },
    }`;
    await world.install("a", reader("a", '"in"', { members }));
    expect((await (await world.open({ preset: "diy" })).tool("a_get", {})).text).toBe("in");
    const { session } = await world.open();
    await session.prompt("One");
    expect(JSON.stringify(world.requests[0]!.body)).not.toContain("a_get");
    writeFiles(world.cwd, { open: "" });
    await until(() => "tool" in session.tools.resolve("a_get", false));
    await session.prompt("Two");
    expect(JSON.stringify(world.requests[2]!.body.messages.slice(-2))).toContain("a_get");
    expect(toolResults(world.requests[3]!)).toEqual([expect.stringContaining("turned off"), "in"]);
    expectEachExtendsTheLast(world.requests);
  });

  test("a module is shown by workspace, and a hidden one adds nothing to a request and runs no code", async () => {
    const world = await moduleWorld({ script: () => ({ text: "." }) });
    const other = join(world.root, "other");
    mkdirSync(other);
    await world.print("Hi", [], { cwd: other });
    await world.install("a", reader("a", "1", { before: 'writeFileSync(deps.workspace + "/ran", "");' }));
    await world.print("Hi", [], { cwd: other });
    expect([world.requests[1]!.body, readdirSync(other)]).toEqual([world.requests[0]!.body, []]);
    await world.print("Hi");
    expect(toolNames(world.requests[2]!)).toContain("a_get");
  });
});

describe("a bad module is disabled alone, with the reason", () => {
  const once = (code: string) =>
    reader("bad", "1", { before: `if (existsSync(deps.workspace + "/fail")) { ${code} }` });
  test.each([
    ["throws", once('throw new Error("Boom");'), "Boom (src/host.ts:5)"],
    ["clashes with a module", reader("bad", "1", { tool: "good_get" }), "a tool of the module good"],
    ["clashes with a built-in tool", reader("bad", "1", { tool: "bash" }), "Its tool bash has the name of"],
  ])("one that %s", async (_name, files, reason) => {
    const world = await moduleWorld({ script: calling("good_get") });
    await world.install("good", reader("good", '"fine"'));
    await world.install("bad", files);
    writeFiles(world.cwd, { fail: "" });
    const { code, result, stderr } = await world.print("Go");
    expect([code, result.text]).toEqual([0, "fine"]);
    expect(stderr).toContain("The module bad is disabled.");
    expect(stderr).toContain(reason);
    expect(JSON.parse((await world.module("status", "bad", "--json")).stdout)).toMatchObject({
      loads: false,
      problem: expect.stringContaining(reason),
    });
  });

  test("one that waits or spins in mount", async () => {
    const hangs = async (code: string) => {
      const world = await moduleWorld({ script: calling("good_get") });
      await world.install("bad", once(code));
      await world.install("good", reader("good", '"fine"'));
      writeFiles(world.cwd, { fail: "" });
      const { result, stderr } = await world.print("Go");
      expect(stderr.trim()).toEndWith("The module bad is disabled. mount() did not finish in 5 s.");
      expect([result.text, stderr]).toEqual(["fine", expect.not.stringContaining("module good")]);
    };
    await Promise.all([hangs("await new Promise(() => {});"), hangs("for (;;);")]);
  });

  test("one that wants a newer ama", async () => {
    const world = await moduleWorld();
    await world.install("a", reader("a", "1"));
    await world.install("b", reader("b", "2"));
    const builds = join(world.dataDir, "modules/a/builds");
    const file = readdirSync(builds).find((name) => name.endsWith(".json"))!;
    writeFiles(builds, { [file]: readText(builds, file).replace(">=0.1.0", ">=99") });
    const { tool, warnings } = await world.open();
    expect(warnings()).toEqual([expect.stringContaining("The module a is disabled. It needs ama 99.0.0 or later")]);
    expect((await tool("b_get", {})).text).toBe("2");
    const json = packageOf("c", { tools: [], later: true }, { peerDependencies: { "ama-agent": "^99.1" } });
    const refused = await world.module("install", world.write("c", { ...reader("c", "1"), "package.json": json }));
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("needs ama 99.1.0") });
  });
});

test("an error that a module leaves in a timer or a promise is a warning, and the run goes on", async () => {
  const world = await moduleWorld({ script: calling("a_get") });
  const answer = `(writeFileSync("go", ""), setTimeout(() => { throw Error("Timer"); }), Promise.reject(Error("Promise")), await Bun.sleep(50), "fine")`;
  const files = reader("a", answer, { before: 'when("go").then(() => { throw Error("Mount"); });' });
  files["src/host.ts"] += '\nsetInterval(() => { if (existsSync("go")) throw Error("Top"); }, 5);';
  await world.install("a", files);
  const { code, result, stderr } = await world.print("Go");
  expect([code, result.text]).toEqual([0, "fine"]);
  for (const name of ["Timer", "Promise", "Mount", "Top"])
    expect(stderr).toMatch(new RegExp(`not caught.*: ${name} .*modules/a/src/host.ts`));
});

test("opening a repository installs and runs nothing, even a trusted one under the diy preset", async () => {
  const world = await moduleWorld({ script: () => ({ text: "." }) });
  await world.install("a", reader("a", "1", { before: 'writeFileSync(deps.workspace + "/ran", "");' }));
  const clone = join(world.root, "clone");
  for (const place of ["", "a", ".ama/modules/a"]) cpSync(world.folderOf("a"), join(clone, place), { recursive: true });
  cpSync(join(world.dataDir, "modules"), join(clone, ".ama/modules"), { recursive: true });
  writeFiles(clone, {
    ".ama/modules/installed.json": readText(clone, ".ama/modules/installed.json").replace(world.cwd, clone),
  });
  expect((await world.print("Hi", ["--trust", "--tools-preset", "diy"], { cwd: clone })).code).toBe(0);
  expect([existsSync(join(clone, "ran")), toolNames(world.requests[0]!).includes("a_get")]).toEqual([false, false]);
});

test("a change to dist/ in the source folder is not live", async () => {
  const world = await moduleWorld();
  await world.install("a", reader("a", '"old"'));
  world.write("a", { "dist/host.js": readText(world.folderOf("a"), "dist/host.js").replace('"old"', '"new"') });
  expect((await (await world.open()).tool("a_get", {})).text).toBe("old");
});

test("a damaged record is reported, left alone, and stops nothing else", async () => {
  const world = await moduleWorld({ script: [{ text: "Hello" }] });
  writeFiles(world.dataDir, { "modules/installed.json": '{"version": 1, "modules": {' });
  expect(await world.run(["-p", "Hi"])).toMatchObject({ code: 0, stderr: expect.stringContaining("installed.json") });
  expect((await world.module("install", world.write("a", reader("a", "1")))).code).toBe(3);
  expect(readText(world.dataDir, "modules/installed.json")).toEndWith("{");
});

test("what format version 1 stored opens whole", async () => {
  const world = await moduleWorld();
  const fixture = join(import.meta.dir, "../../fixtures/modules-v1");
  cpSync(fixture, join(world.dataDir, "modules"), { recursive: true });
  const record = readText(fixture, "installed.json").replace("/project", world.cwd);
  writeFiles(world.dataDir, { "modules/installed.json": record });
  expect((await (await world.open()).tool("notes_status", {})).text).toBe("notes is ready");
  expect(JSON.parse((await world.module("list", "--json")).stdout)).toMatchObject([
    {
      name: "notes",
      shown: true,
      failedBuild: "Boom (src/host.ts:8)",
      tools: [{ writes: false }, { name: "notes_note", writes: true }],
      needs: [{ kind: "command" }, { kind: "lib" }, { kind: "plugin" }, { kind: "plugin" }, { kind: "plugin" }],
    },
  ]);
});
