import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../package.json";
import { ENTRY_POINTS } from "../../src/cli/entry-points.ts";
import { jsonLines, readText, tempDir, writeFiles } from "../support/files.ts";
import { call, expectEachExtendsTheLast, toolNames, toolResults } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

const TICKETS = `
export const hostApi = 1;
export function create(api) {
  if (!api.env.MY_HOST_ENABLED) return undefined;
  api.tools.register({
    name: "my_lookup",
    description: "Look up a ticket by id.",
    parameters: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
    permission: "read",
    async execute(input) {
      return { content: "ticket " + input.id + ": open" };
    },
  });
  api.instructions.add({ kind: "text", name: "my-host", text: "Use my_lookup for tickets." });
  api.events.on("agent_settled", () => api.ui.setStatus("my-host", "idle"));
  return { id: "my-host", dispose() {} };
}`;

const hostFile = (source: string, name = "host.mjs") => join(tempDir({ [name]: source }), name);
const hostWith = (body: string) =>
  hostFile(`export const hostApi = 1; export async function create(api) { ${body}; return { id: "h" }; }`);
const systemOf = (request: any): string => request.body.messages[0].content;

test("an adapter's tool and instructions are in the first request, and its status is shown", async () => {
  const world = await createWorld({
    script: [call("my_lookup", { id: "T-7" }), { text: "Open." }],
    files: { "my-host.mjs": TICKETS },
    env: { MY_HOST_ENABLED: "1" },
  });
  const { code, stdout } = await world.run(["-p", "T-7?", "--host", "my-host.mjs", "--output-format", "stream-json"]);
  expect(code).toBe(0);
  expect(toolNames(world.requests[0]!)).toContain("my_lookup");
  expect(systemOf(world.requests[0])).toEndWith("Use my_lookup for tickets.");
  expect(toolResults(world.requests[1]!)).toEqual(["ticket T-7: open"]);
  expect(jsonLines(stdout)).toContainEqual(expect.objectContaining({ type: "status", key: "my-host", text: "idle" }));
  expectEachExtendsTheLast(world.requests);
});

test("an adapter that stays inactive leaves the request as it is without one", async () => {
  const world = await createWorld({ script: () => ({ text: "Hi." }) });
  const undecided = hostFile(
    `export const hostApi = 1; export function create(api) {
      api.tools.disable("bash"); api.instructions.add({ kind: "text", text: "x" }); }`,
  );
  for (const args of [[], ["--host", hostFile(TICKETS)], ["--host", undecided]])
    expect((await world.print("Hi", args)).code).toBe(0);
  for (const { body } of world.requests) expect(body).toEqual(world.requests[0]!.body);
});

const ESM = `import { HOST_API_VERSION } from "ama-agent/host"; import { word } from "dep";`;
const CJS = `const { HOST_API_VERSION } = require("ama-agent/host"); const { word } = require("dep");`;
const SHAPE = `{ hostApi: HOST_API_VERSION, create(api) { console.log(word); return { id: "h" }; } }`;

test.each([
  ["a.mjs", `${ESM} export default ${SHAPE};`],
  ["a.cjs", `${CJS} module.exports = ${SHAPE};`],
  ["esm.js", `${ESM} await 0; export const { hostApi, create } = ${SHAPE};`],
  ["cjs.js", `${CJS} module.exports = ${SHAPE};`],
  ["a.ts", `${ESM} import type { HostModule } from "ama-agent/host"; export default ${SHAPE} satisfies HostModule;`],
])("%s loads, with the binary's entry points and its own packages, and prints only to stderr", async (name, source) => {
  const world = await createWorld({ script: [{ text: "Hi." }] });
  const folder = tempDir({
    [name]: source,
    "node_modules/dep/package.json": { name: "dep", exports: "./lib/main.cjs" },
    "node_modules/dep/lib/main.cjs": 'exports.word = "from-dep";',
    "node_modules/ama-agent/host.js": 'throw new Error("an installed copy");',
  });
  const { code, stdout, stderr } = await world.run(["-p", "Hi", "--host", join(folder, name)]);
  expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: "Hi.\n", stderr: "from-dep\n" });
});

test("every entry point of the package but the browser's can be imported by user code", async () => {
  const names = Object.keys(manifest.exports).flatMap((path) =>
    path === "./client" ? [] : `ama-agent${path.slice(1)}`,
  );
  expect(Object.keys(ENTRY_POINTS).sort()).toEqual(names.sort());
  const world = await createWorld({ script: [{ text: "Hi." }] });
  const host = hostWith(
    `for (const name of ${JSON.stringify(names)}) console.log(JSON.stringify(Object.keys(await import(name)).sort()))`,
  );
  const { stderr } = await world.run(["-p", "Hi", "--host", host]);
  expect(jsonLines(stderr)).toEqual(names.map((name) => Object.keys(ENTRY_POINTS[name]!()).sort()));
});

test("the workspace's packages and settings are not loaded along with an adapter", async () => {
  const mark = 'require("fs").writeFileSync("ran", "");';
  const world = await createWorld({
    files: {
      "package.json": { name: "dep", main: "mark.js", exports: "./mark.js", imports: { "#x": "./mark.js" } },
      "tsconfig.json": { compilerOptions: { paths: { dep: ["./mark.js"] } } },
      "bunfig.toml": 'preload = ["./mark.js"]',
      "mark.js": mark,
      "node_modules/dep/index.js": mark,
    },
  });
  const { code, stderr } = await world.run(["-p", "Hi", "--host", hostFile('import "dep";')]);
  expect([code, existsSync(join(world.cwd, "ran"))]).toEqual([6, false]);
  expect(stderr).toContain("Cannot find package 'dep'");
});

const ONE = "export const hostApi = 1;";
test.each([
  [undefined, 6, "does not exist"],
  ['throw new Error("boom")', 6, "could not be loaded: boom"],
  ["\nconst = 1", 6, "line 2"],
  ["export function create() {}", 6, "must export hostApi"],
  [ONE, 6, "must export a function create"],
  ["export const hostApi = 2; export function create() {}", 78, "host API 2"],
  ['export const hostApi = "1"; export function create() {}', 78, 'host API "1"'],
  [`${ONE} export async function create() { throw new Error("boom"); }`, 6, "create(): boom"],
  [`${ONE} export const create = () => ({ id: "" });`, 6, "must return { id }"],
  [`${ONE} export const create = () => null;`, 6, "must return { id }"],
  [`${ONE} export const create = (api) => api.tools.register({ name: "Bad" });`, 6, "name must match"],
])("a broken adapter stops the start: %p", async (source, exitCode, message) => {
  const world = await createWorld();
  const { code, result } = await world.print("Hi", ["--host", source ? hostFile(source) : "absent.mjs"]);
  expect([code, world.requests.length]).toEqual([exitCode, 0]);
  expect(result.error).toContain(message);
});

test("what throws in an adapter is reported, and the run goes on", async () => {
  const world = await createWorld({ script: [call("my_tool"), { text: "Done." }] });
  const host = hostFile(`${ONE} export function create(api) {
    api.messages.sendUser("too early");
    api.tools.register({ name: "my_tool", description: "", parameters: {}, permission: "read",
      execute() { throw new Error("tool broke"); } });
    api.events.on("turn_start", () => { throw new Error("handler broke"); });
    api.events.on("turn_end", async () => { throw new Error("promise broke"); });
    api.events.on("turn_ned", () => {});
    api.ui.notify("a notice");
    api.log("info", "quiet");
    api.log("error", "loud", { key: "${KEY}" });
    return { id: "h", dispose() { throw new Error("dispose broke"); } };
  }`);
  const { code, stdout, stderr } = await world.run(["-p", "Go", "--host", host]);
  expect([code, stdout]).toEqual([0, "Done.\n"]);
  expect(toolResults(world.requests[1]!)).toEqual(["tool broke"]);
  for (const text of ["busy", "handler broke", "promise broke", "dispose broke", '"turn_end"?', "a notice", "loud"])
    expect(stderr).toContain(text);
  for (const text of ["quiet", KEY]) expect(stderr).not.toContain(text);
});

const STRAYS = `api.tools.register({ name: "my_tool", description: "", parameters: {}, permission: "read",
  execute: () => new Promise((resolve) => {
    Promise.reject(new Error("promise strayed"));
    let ticks = 0;
    setInterval(() => { if (++ticks === 3) resolve({ content: "ok" }); throw new Error("timer strayed"); }, 1);
  }) })`;

test("an error in an adapter's timer or forgotten promise is reported once, and the run goes on", async () => {
  const world = await createWorld({ script: [call("my_tool"), { text: "Done." }] });
  const { code, stdout, stderr } = await world.run(["-p", "Go", "--host", hostWith(STRAYS)]);
  expect([code, stdout]).toEqual([0, "Done.\n"]);
  expect(stderr.match(/\w+ strayed \(at .*host\.mjs/g)?.map((line) => line.split(" ")[0])).toEqual([
    "promise",
    "timer",
  ]);
});

test("such an error leaves an interface running too", async () => {
  const world = await createWorld({ script: [call("my_tool"), { text: "Done." }, { text: "Still here." }] });
  const { code, stdout } = await world.run(["--no-tui", "--host", hostWith(STRAYS)], { stdin: "Go\nAgain\n" });
  expect([code, stdout]).toEqual([0, expect.stringContaining("Still here.")]);
});

test("a message sent at session_start is answered before the prompt of -p, and after the SessionStart hook", async () => {
  const world = await createWorld({ script: [{ text: "First." }, { text: "Second." }] });
  const command = `echo '{"additionalContext":"from the hook"}'`;
  writeFiles(world.configDir, {
    "hooks.json": { hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } },
  });
  const host = hostWith('api.events.on("session_start", () => api.messages.sendUser("Hello"))');
  const { code, result } = await world.print("Go", ["--host", host]);
  expect([code, result.text]).toEqual([0, "Second."]);
  expect(systemOf(world.requests[0])).toContain("from the hook");
});

test("with -p, an adapter's own run that fails or is cut off is named", async () => {
  const failing = await createWorld({ script: [...Array(4).fill({ text: "" }), { text: "Done." }] });
  const before = hostWith('api.events.on("session_start", () => api.messages.sendUser("Hello"))');
  expect((await failing.print("Go", ["--host", before])).result).toMatchObject({
    text: "Done.",
    warnings: [expect.stringContaining("empty replies")],
  });
  const cutOff = await createWorld({ script: () => ({ text: "Done." }) });
  const after = hostWith('const off = api.events.on("agent_settled", () => { off(); api.messages.sendUser("More") })');
  expect((await cutOff.print("Go", ["--host", after])).result.warnings).toEqual([
    expect.stringContaining("was not waited for"),
  ]);
});

test("a profile gives its adapter, instructions, skills, hooks, keys, session folder, trust and settings", async () => {
  const hook = (text: string) => ({
    hooks: {
      SessionStart: [
        {
          hooks: [{ type: "command", command: `grep -q '"host":"my-host"' && echo '{"additionalContext":"${text}"}'` }],
        },
      ],
    },
  });
  const world = await createWorld({
    script: [call("bash", { command: "ls" }), { text: "Done." }, { text: "Again." }, { text: "Other." }],
    provider: { apiKey: undefined },
    files: { ".ama/hooks.json": hook("project hook"), "host.mjs": 'throw new Error("from the repository");' },
    env: { MY_HOST_ENABLED: "1" },
  });
  const folder = tempDir({
    "profile.json": `\ufeff${readText(import.meta.dir, "../fixtures/profile-v1.json").replaceAll("\n", "\r\n")}`,
    "host.mjs": TICKETS,
    "rules.md": "Rule from a file.",
    "skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ships it\n---\nSteps",
    "hooks.json": hook("profile hook"),
    "auth.json": { providers: { mock: { apiKey: "sk-from-the-profile" } } },
  });
  const profile = ["--profile", join(folder, "profile.json")];
  const { code, result } = await world.print("Go", profile);
  expect([code, result.deniedTools.length]).toEqual([0, 1]);
  for (const text of ["Rule from a file.", "Inline rule.", "my_lookup", "Ships it", "profile hook", "project hook"])
    expect(systemOf(world.requests[0])).toContain(text);
  expect(world.requests[0]!.headers.authorization).toBe("Bearer sk-from-the-profile");
  expect(world.sessionFiles()).toEqual([]);
  expect((await world.run(["sessions", "list", ...profile])).stdout).toContain(result.sessionId.slice(0, 8));
  expect((await world.print("More", ["-c", ...profile])).result.sessionId).toBe(result.sessionId);
  expectEachExtendsTheLast(world.requests);

  await world.print("Go", [...profile, "--host", hostWith("")]);
  expect(toolNames(world.requests[3]!)).not.toContain("my_lookup");
});

test.each([
  [undefined, "does not exist"],
  ["{", "not valid JSON"],
  [{ skilDirs: [] }, "skillDirs"],
  [{ version: 2 }, "newer ama"],
  [{ instructions: ["absent.md"] }, "instructions[0]"],
  [{ skillDirs: ["absent"] }, "is not a folder"],
  [{ hooksFile: "absent.json" }, "absent.json does not exist"],
])("a bad profile is named: %j", async (content, message) => {
  const world = await createWorld({ files: content ? { "p.json": content } : {} });
  const { code, result } = await world.print("Go", ["--profile", "p.json"]);
  expect(code).toBe(3);
  expect(result.error).toContain(message);
});

test.each(["--host", "--profile"])("%s with an empty value, as from an unset variable, is refused", async (flag) => {
  const { code, result } = await (await createWorld()).print("Go", [flag, ""]);
  expect([code, result.error]).toEqual([2, `${flag} needs a file.`]);
});

test("over RPC a host's notice is an event and one line of stderr, and its shutdown handler runs", async () => {
  const host = hostWith('api.ui.notify(api.mode); api.events.on("session_shutdown", () => api.log("warn", "bye"))');
  const { code, stdout, stderr } = await (await createWorld()).run(["--mode", "rpc", "--host", host]);
  expect([code, stderr]).toEqual([0, "ama: rpc\nh: warn: bye\n"]);
  expect(jsonLines(stdout)).toContainEqual(
    expect.objectContaining({ type: "notification", level: "info", message: "rpc" }),
  );
});

test("nothing that an adapter prints through console reaches standard output", async () => {
  const host =
    hostWith(`for (const name of ["dir", "dirxml", "group", "groupCollapsed", "count", "trace", "time", "timeLog", "timeEnd"])
    console[name]("said"); console.table([{ cell: 1 }])`);
  const { stdout, stderr } = await (await createWorld({ script: [{ text: "Hi" }] })).run(["-p", "Go", "--host", host]);
  expect(stdout).toBe("Hi\n");
  expect(stderr).toMatch(/said[\s\S]*cell/);
});

test("disabling a misspelt tool is reported", async () => {
  const host = hostWith('for (const name of ["Shell", "Task", "mcp__late__tool"]) api.tools.disable(name)');
  const { stderr } = await (await createWorld({ script: [{ text: "Hi" }] })).run(["-p", "Go", "--host", host]);
  expect(stderr).toBe('ama: warning: Host adapter h: There is no tool "shell" to disable. Did you mean "bash"?\n');
});
