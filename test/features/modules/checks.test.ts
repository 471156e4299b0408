import { describe, expect, test } from "bun:test";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { type Files, readText, writeFiles } from "../../support/files.ts";
import { moduleWorld, packageOf, reader } from "../../support/modules.ts";

const LIB = { name: "pad", registryEnv: "R", registryDefault: "https://example.com", purpose: "Pads" };
const ASK = '{ kind: "ask", question: { en: "?", zh: "?" }, fallback: { en: ".", zh: "." } }';
const TASKS = 'deps.longTasks.create({ key: "k", run() {}, view: () => ({ label: "L" }) })';

/** `top` is line 1 of its source, `first` line 3 and `members` line 6. */
const module = ({ top = "", first = "", members = "", tool = {}, ama = {}, json = {}, files = {} }): Files => ({
  "package.json": JSON.stringify(packageOf("m", { tools: [{ name: "m_do", ...tool }], ...ama }, json), null, 2),
  "src/host.ts": `${top}
    export function mount(deps) {
      ${first}
      return {
        registerTools: () => [{ name: "m_do", description: "Do.", execute: () => "done" }],
        ${members}
      };
    }`,
  ...files,
});
const writer = (members: string) => module({ tool: { writes: true }, members });
const plugin = (installSource: object) =>
  module({ ama: { env: { plugins: [{ name: "p", commands: [], installSource }] } } });

const FAULTS: Record<string, [message: string, place: string, files: Files][]> = {
  contracts: [
    ["there is no needsApproval", "src/host.ts:2", writer("approvalDetail: () => []")],
    ["there is no approvalDetail", "src/host.ts:6", writer(`needsApproval: () => (${ASK})`)],
    ["does not claim m_do", "src/host.ts:6", writer("needsApproval() {}, approvalDetail() {}")],
    [
      "lacks zh or en",
      "src/host.ts:6",
      writer(`needsApproval: () => ({ ...${ASK}, question: "?" }), approvalDetail() {}`),
    ],
    ["does not match the tools", "src/declared-tools.ts:1", module({ tool: { key: "do" } })],
    ["is spelt out", "src/host.ts:5", module({ tool: { key: "do" } })],
    ["has no key", "package.json:13", module({ ama: { tools: [{ name: "m_do", key: "do" }, { name: "m_b" }] } })],
    ['has the key "od"', "src/host.ts:3", module({ first: "() => DECLARED_TOOLS.od;" })],
    ["lowerCamelCase", "package.json:11", module({ tool: { key: "Do-It" } })],
    ["declared and not registered", "src/host.ts:5", module({ ama: { tools: [{ name: "m_do" }, { name: "m_b" }] } })],
    ['not in "ama.tools"', "src/host.ts:5", module({ ama: { tools: [] } })],
    ["ama's own tools", "package.json:9", module({ tool: { name: "bash" } })],
    ['"ama.env" is empty', "package.json:13", module({ ama: { env: {} } })],
    ["purpose", "package.json:15", module({ ama: { env: { libs: [{ ...LIB, purpose: undefined }] } } })],
    ["must start with http", "package.json:18", module({ ama: { env: { libs: [{ ...LIB, registryDefault: "x" }] } } })],
    ["never says how to install", "package.json:14", module({ ama: { env: { libs: [LIB] } } })],
    ["installSource", "package.json:19", plugin({ kind: "ftp" })],
    ["needs run, view", "src/host.ts:3", module({ first: 'deps.longTasks.create({ key: "k" });' })],
    ["lacks stop", "src/host.ts:6", module({ members: `card: () => ({}), longTasks: { ...${TASKS}, stop: 1 }` })],
    ["no card to show them", "src/host.ts:6", module({ members: `longTasks: ${TASKS}` })],
    ["gate does not work", "src/host.ts:6", module({ members: 'gate: { deniedTools: () => ["bash"] }' })],
    [
      "a button for bash",
      "src/host.ts:6",
      module({ members: 'card: () => ({ buttons: [{ id: "a", label: "A", tool: "bash" }] })' }),
    ],
    ['Did you mean "gate"?', "src/host.ts:6", module({ members: "gates: {}" })],
    [
      'm_do has "inputSchema"',
      "src/host.ts:3",
      module({
        first: 'return { registerTools: () => [{ name: "m_do", description: "Do.", inputSchema: {}, execute() {} }] };',
      }),
    ],
    ["exit code 3", "src/host.ts:2", module({ first: "process.exit(3);" })],
  ],
  source: [
    ["outside the module", "src/host.ts:1", module({ top: 'import "../../other/x.ts";' })],
    ["not for modules", "src/host.ts:1", module({ top: 'import { Agent } from "ama-agent"; new Agent();' })],
    ["must load without it", "src/host.ts:1", module({ top: 'import "pad";', ama: { env: { libs: [LIB] } } })],
    ['"@/shared/x" cannot be found', "src/host.ts:1", module({ top: 'import "@/shared/x";' })],
    ["Unexpected", "src/host.ts:3", module({ first: "const a = ;" })],
  ],
  kit: [
    [
      '"sessionOf" from',
      "src/host.ts:1",
      module({ top: 'import { sessionOf } from "ama-agent/module"; sessionOf();' }),
    ],
    ["deps.longTask does not exist", "src/host.ts:3", module({ first: "deps.longTask;" })],
    [
      "claims 0.0.9",
      "src/host.ts:3",
      module({ first: "deps.run;", json: { peerDependencies: { "ama-agent": ">=0.0.9" } } }),
    ],
    ["needs ama 99.0.0", "package.json:5", module({ json: { peerDependencies: { "ama-agent": ">=99" } } })],
    ["which ama it needs", "package.json:4", module({ json: { peerDependencies: {} } })],
  ],
  markers: [
    ["a private network's address", "src/host.ts:3", module({ first: "// 10.1.2.3" })],
    ["an internal host", "README.md:2", module({ files: { "README.md": "See\nhttps://wiki.example.corp/x" } })],
    ["AMA_MODULE_MARKERS", "src/host.ts:1", module({ top: "// For INITECH" })],
    ["looks like a key", "src/host.ts:1", module({ top: `// sk-${"a".repeat(30)}`, ama: { internal: true } })],
  ],
};

describe.each(Object.entries(FAULTS))("check --only %s", (check, cases) => {
  test.each(cases)("finds: %s", async (message, place, files) => {
    const world = await moduleWorld({ env: { AMA_MODULE_MARKERS: "Initech" } });
    const { code, stdout } = await world.module("check", world.write("m", files), "--only", check, "--json");
    const fault = JSON.parse(stdout).faults.find((each: any) => each.message.includes(message));
    expect(fault, stdout).toMatchObject({ check, fix: expect.stringMatching(/\w/) });
    expect([code, `${fault.file}:${fault.line}`]).toEqual([1, place]);
  });
});

test("a sound module passes, with types, its own alias and a manifest as Windows saves it", async () => {
  const world = await moduleWorld();
  const files = module({
    top: 'import type { Agent } from "ama-agent"; import { a } from "@/a.ts"; // import "../../x"',
    first: "a(deps.workspace);",
    files: { "src/a.ts": "export const a = () => {};" },
  });
  const json = `\ufeff// Mine\n${files["package.json"]}\n`.replaceAll("\n", "\r\n");
  const { stdout } = await world.succeed("check", world.write("m", { ...files, "package.json": json }));
  expect(stdout).toBe("contracts: ok\nsource: ok\nkit: ok\nstyle: ok\nmarkers: ok\n");
  expect(existsSync(join(world.folderOf("m"), "dist"))).toBe(false);
});

test("status gives five facts and the next step, from the scaffold to its removal", async () => {
  const world = await moduleWorld();
  const status = async () => {
    const { installed, loads, shown, built, sourceNewer, next } = JSON.parse(
      (await world.succeed("status", "demo", "--json")).stdout,
    );
    return `${[installed, loads, shown, built, sourceNewer].map(Number).join("")} ${next}`;
  };
  const steps = [
    ["new", "00000 Run: ama module check demo"],
    ["build", "00010 Run: ama module install demo"],
    ["install", "11110 Nothing."],
    ["hide", "11010 Run: ama module show demo"],
    ["show", "11110 Nothing."],
  ] as const;
  for (const [action, expected] of steps) {
    await world.succeed(action, "demo");
    expect(await status()).toStartWith(expected);
  }
  writeFiles(world.cwd, { "demo/package.json": world.read("demo/package.json").replace('"note"', '"memo"') });
  expect(await status()).toStartWith("11111 Run: ama module check demo");
  expect((await world.module("build", "demo")).stderr).toContain("ama module sync demo");
  await world.succeed("sync", "demo");
  expect(world.read("demo/src/declared-tools.ts")).toContain('memo: { name: "demo_note"');
  await world.succeed("uninstall", "demo");
  expect([await status(), existsSync(join(world.dataDir, "modules/demo"))]).toEqual([
    expect.stringMatching(/^000/),
    false,
  ]);
});

test("an installed module's name in place of its folder, and a folder that has moved, each get the way on", async () => {
  const world = await moduleWorld();
  await world.install("a", reader("a", "1"));
  expect(await world.module("build", "a")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(world.folderOf("a")),
  });
  renameSync(world.folderOf("a"), world.folderOf("moved"));
  expect((await world.succeed("status", "a")).stdout).toContain("Next: Its source folder is gone");
  await world.succeed("install", world.folderOf("moved"));
  expect((await world.succeed("status", "a")).stdout).toContain("Next: Nothing");
});

test("publish is a dry run, which names what files leaves out", async () => {
  const world = await moduleWorld();
  await world.succeed("new", "demo");
  expect((await world.module("publish", "demo")).stdout).toContain("is missing. Run: ama module build demo\n");
  await world.succeed("build", "demo");
  expect(JSON.parse((await world.succeed("publish", "demo", "--json")).stdout)).toMatchObject({
    dryRun: true,
    files: ["README.md", "dist/client.css", "dist/client.js", "dist/host.js", "package.json"],
  });
  const json = { ...JSON.parse(readText(world.cwd, "demo/package.json")), files: ["src"], private: false };
  writeFiles(world.cwd, { "demo/package.json": json });
  const { code, stdout } = await world.module("publish", "demo");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/leaves out dist\/host.js.*names no target/s)]);
});

test.each([
  [["new", "My Module"], "cannot be a module's name"],
  [["new", "taken"], "exists already"],
  [["new", "diy"], "is ama's own"],
  [["check", "taken"], "is not a module"],
  [["check", "--only", "kits"], 'Did you mean "kit"?'],
  [["show", "none"], "No module named"],
  [["uninstall", "../.."], "No module named"],
  [["build", "--json"], "--json goes with"],
])("ama module %j is bad usage", async (args, hint) => {
  const world = await moduleWorld({ files: { "taken/mine.txt": "" } });
  expect(await world.module(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(hint) });
});
