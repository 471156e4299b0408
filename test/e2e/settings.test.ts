import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../support/files.ts";
import { createWorld } from "../support/world.ts";

async function config(text: string, ...args: string[]) {
  const world = await createWorld();
  writeFiles(world.configDir, { "config.json": text });
  const ran = await world.run(["config", ...args]);
  return { ...ran, after: readFileSync(join(world.configDir, "config.json"), "utf8") };
}

const COMMENTED = '{\n  "version": 1, // one\n  // two\n  "thinking": "low",\n  // three\n  "sandbox": true\n}\n';

test.each([
  ["thinking", '{\n  "version": 1, // one\n  // two\n  // three\n  "sandbox": true\n}\n'],
  ["sandbox", '{\n  "version": 1, // one\n  // two\n  "thinking": "low"\n  // three\n}\n'],
  ["ui.theme", COMMENTED],
])("unsetting %s keeps every comment", async (key, after) => {
  expect(await config(COMMENTED, "unset", key)).toMatchObject({ code: 0, after });
});

test("setting a key keeps the BOM, the line endings, the tabs and each comment's place", async () => {
  const { after } = await config('\ufeff{\r\n\t"version": 1 // why\r\n}\r\n', "set", "thinking", "low");
  expect(after).toBe('\ufeff{\r\n\t"thinking": "low",\r\n\t"version": 1 // why\r\n}\r\n');
});

test("a key can be set beneath the short form of sandbox", async () => {
  const { after } = await config('{"sandbox": true}', "set", "sandbox.network", "true");
  expect(JSON.parse(after)).toEqual({ sandbox: { enabled: true, network: true } });
});

test.each([
  ["permission.deny", '["bash(ls"]', "is not a rule"],
  ["thinking.level", "low", '"thinking" is not an object'],
])("a change to %s that would break the file is not saved", async (key, value, why) => {
  const ran = await config(COMMENTED, "set", key, value);
  expect(ran).toMatchObject({ code: 3, after: COMMENTED, stderr: expect.stringContaining(why) });
});

test.each([
  ["config.json", '{"permission": {"deny": ["bash"]}, /* a: "b" */\n"permission": {}}', "permission"],
  ["hooks.json", '{"hooks": {"PreToolUse": [],\n"PreToolUse": []}}', "PreToolUse"],
])("a key that %s has twice stops the start", async (name, text, key) => {
  const world = await createWorld();
  writeFiles(world.configDir, { [name]: text });
  const { code, stderr } = await world.print("Hi", ["--model", "mock/m"]);
  expect([code, stderr]).toEqual([3, expect.stringContaining(`"${key}" twice, again at line 2`)]);
});

test("two swapped letters suggest the flag that has them", async () => {
  expect((await (await createWorld()).run(["-p", "Hi", "--modle", "x"])).stderr).toContain('"--model"');
});

test.each(['"sk-0123456789"', "GROQ_API_KEY=sk-0123456789"])("%s is not stored as a key", async (stdin) => {
  const { code, stderr } = await (await createWorld()).run(["auth", "set", "groq"], { stdin });
  expect([code, stderr]).toEqual([2, expect.stringContaining("Give the key alone")]);
});

test("doctor names a rule and a matcher whose tool is misspelt", async () => {
  const world = await createWorld({ config: { permission: { deny: ["wirte"] } } });
  const guard = { matcher: "bsh", hooks: [{ type: "command", command: "true" }] };
  writeFiles(world.configDir, { "hooks.json": { hooks: { PreToolUse: [guard] } } });
  const { stdout } = await world.run(["doctor"]);
  expect(stdout.match(/Did you mean "\w+"/g)).toEqual(['Did you mean "write"', 'Did you mean "bash"']);
});

test("--tools says how to turn codemode on", async () => {
  const { code, stderr } = await (await createWorld()).print("Hi", ["--tools", "read,codemode"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--codemode on")]);
});

test("doctor says that a misspelt deny rule stops the start, and exits as that would", async () => {
  const world = await createWorld();
  const [denied, allowed] = await Promise.all(["--deny", "--allow"].map((flag) => world.run(["doctor", flag, "raed"])));
  expect([denied!.code, allowed!.code]).toEqual([3, 0]);
  expect(denied!.stdout).toMatch(/raed names no tool\. Did you mean "read"\? ama does not start/);
  expect(denied!.stdout).not.toContain("has no effect");
});
