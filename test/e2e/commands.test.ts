import { describe, expect, test } from "bun:test";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { COMMANDS } from "../../src/cli/command-table.ts";
import { actionsOf } from "../../src/cli/commands/completions.ts";
import { readText, tempDir, writeFiles } from "../support/files.ts";
import { call } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

test("the demo needs no key, says that it is scripted, fixes the test and cleans up", async () => {
  const world = await createWorld({ env: { AMA_CONFIG_DIR: undefined } });
  const { code, stdout } = await world.run(["demo"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/scripted.*Exit code 1.*> edit.*The tests pass.*To start for real/s);
  expect([readdirSync(world.env.TMPDIR), readdirSync(world.cwd), world.requests]).toEqual([[], [], []]);
});

test.each([...COMMANDS])("ama %s --help has an example, and one of each action", async (name, { load }) => {
  const { code, stdout } = await (await createWorld()).run([name, "--help"]);
  expect(code).toBe(0);
  const actions = actionsOf((await load()).command).flatMap(([word]) => (word === "list" ? [] : ` ${word}`));
  for (const action of ["", ...actions]) expect(stdout.split("Examples:")[1]).toContain(`ama ${name}${action}`);
});

test.each(["update 0.2.0", "demo now", "completions bash zsh", "replay a b", "models mock other"])(
  "a word too many is refused: ama %s",
  async (line) => {
    const words = line.split(" ");
    expect(await (await createWorld()).run(words)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`does not take "${words.at(-1)}"`),
    });
  },
);

describe("configuration", () => {
  test("twenty instances that save at once all keep their change, and the file's comments", async () => {
    const world = await createWorld();
    writeFiles(world.configDir, { "config.json": '{\n  // mine\n  "version": 1\n}' });
    const names = Array.from({ length: 20 }, (_, i) => `p${i}`);
    const runs = await Promise.all(
      names.map((name) => world.run(["config", "set", `providers.${name}.baseUrl`, "http://127.0.0.1:1"])),
    );
    expect(runs.map(({ code }) => code)).toEqual(names.map(() => 0));
    const text = readText(world.configDir, "config.json");
    expect(Object.keys((Bun.JSONC.parse(text) as any).providers).sort()).toEqual(names.sort());
    expect(text).toContain("// mine");
  });

  test("a broken file is reported with its place, and left alone", async () => {
    const world = await createWorld();
    const broken = '{\n  "defaultModel": "a/b"\n  "thinking": "low"\n}';
    writeFiles(world.configDir, { "config.json": broken });
    for (const args of [
      ["-p", "Hi"],
      ["config", "set", "thinking", "high"],
    ])
      expect(await world.run(args)).toMatchObject({
        code: 3,
        stderr: expect.stringMatching(/config\.json.*line 3, column 3/),
      });
    expect(readText(world.configDir, "config.json")).toBe(broken);
  });

  test.each([
    '\ufeff{"thinking": "high"}',
    '{\r\n"thinking": "high"\r\n}\r\n',
    '// mine\n{/* too */ "thinking": "high"}',
    '\n\n{"thinking": "HIGH",}',
  ])("%j reads as a clean file does", async (text) => {
    const world = await createWorld();
    writeFiles(world.configDir, { "config.json": text });
    expect(await world.run(["config", "get", "thinking"])).toEqual({ code: 0, stdout: "high\n", stderr: "" });
  });

  test.each([
    [{ defaultModle: "a/b" }, /config\.json.*"defaultModle".*"defaultModel"/],
    [{ providers: { mock: { baseURL: "http://x" } } }, /"providers\.mock\.baseURL".*"baseUrl"/],
    [{ version: "1" }, /Leave out the quotes/],
    [{ providers: { other: "sk-misplaced-0123456789" } }, /"providers\.other" must be an object, not a string\.\n$/],
    [{ version: 2 }, /needs a newer ama/],
  ])("%j is named, with the way out", async (config, message) => {
    expect(await (await createWorld({ config })).run(["-p", "Hi"])).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(message),
    });
  });

  test("the files of format version 1 open whole", async () => {
    const world = await createWorld();
    for (const name of ["config", "auth"])
      cpSync(join(import.meta.dir, `../fixtures/${name}-v1.json`), join(world.configDir, `${name}.json`));
    expect(JSON.parse((await world.run(["config"])).stdout)).toMatchObject(
      Bun.JSONC.parse(readText(world.configDir, "config.json")) as object,
    );
    expect((await world.run(["auth"])).stdout).toMatch(/^anthropic +auth\.json$/m);
  });
});

describe("keys", () => {
  const secret = "sk-stored-0123456789";

  test("a stored key is private, is used, is never shown, and can be removed", async () => {
    const world = await createWorld({ provider: { apiKey: undefined }, script: [{ text: "Hi" }] });
    await world.run(["auth", "set", "mock"], { stdin: `${secret}\r\n` });
    expect(statSync(join(world.configDir, "auth.json")).mode & 0o777).toBe(0o600);
    await world.print("Go");
    expect(world.requests[0]!.headers.authorization).toBe(`Bearer ${secret}`);
    expect((await world.run(["auth"])).stdout).toMatch(/^mock +auth\.json$/m);
    await world.run(["auth", "remove", "mock"]);
    expect(readText(world.configDir, "auth.json")).not.toContain(secret);
  });

  test.each(["$MINE", "${MINE}", "!echo $MINE", secret])(
    "apiKey %j gives the key, which `ama config` hides",
    async (apiKey) => {
      const world = await createWorld({ provider: { apiKey }, env: { MINE: secret }, script: [{ text: "Hi" }] });
      await world.print("Go");
      expect(world.requests[0]!.headers.authorization).toBe(`Bearer ${secret}`);
      expect((await world.run(["config"])).stdout).not.toContain(secret);
    },
  );
});

test("models are listed from the table and from the provider, and one can be saved", async () => {
  const world = await createWorld({ server: { models: ["served"] } });
  expect((await world.run(["models"])).stdout).toMatch(
    /^anthropic\/claude-opus-5-5 +1M +128k +4 \/ 20 \/ 0.2 +no key$/m,
  );
  expect((await world.run(["models", "mock", "--remote"])).stdout).toContain("mock/served");
  await world.run(["models", "--save", "mock/served"]);
  expect((await world.run(["models", "mock"])).stdout).toMatch(/mock\/m .*mock\/served/s);
});

test("sessions are listed, shown, resumed by the start of an id, and deleted", async () => {
  const world = await createWorld({ script: ({ index }) => ({ text: `Answer ${index}` }) });
  const first = (await world.print("First task")).result.sessionId;
  const second = (await world.print("Second task")).result.sessionId;
  expect(statSync(world.sessionFiles()[0]!).mode & 0o777).toBe(0o600);
  expect((await world.run(["sessions"])).stdout).toMatch(/Second task\n.*First task\n$/);
  expect((await world.print("More", ["-r", first.slice(0, 8)])).result.sessionId).toBe(first);
  expect((await world.run(["sessions", "show", first])).stdout).toMatch(/First task.*Answer 0.*More.*Answer 2/s);
  await world.run(["sessions", "delete", first]);
  expect(JSON.parse((await world.run(["sessions", "--json"])).stdout)).toMatchObject([{ id: second }]);
});

test("replay runs the calls again in another folder, and names the first result that differs", async () => {
  const files = { a: "one\ntwo\n" };
  const script = [
    call("edit", { path: "a", oldText: "one", newText: "1" }),
    call("bash", { command: "pwd; cat a" }),
    { text: "Done." },
  ];
  const world = await createWorld({ files, script });
  const { sessionId } = (await world.print("Go")).result;
  const replay = (cwd: string, mode = "full-auto") =>
    world.run(["replay", sessionId, "--permission-mode", mode], { cwd });
  const same = tempDir(files);
  expect(await replay(same)).toMatchObject({ code: 0, stdout: expect.stringContaining("2 calls") });
  expect(readText(same, "a")).toBe("1\ntwo\n");
  expect(await replay(tempDir({ a: "one\nother\n" }))).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/bash.*two.*other/s),
  });
  expect(await replay(tempDir(files), "plan")).toMatchObject({ code: 1, stdout: expect.stringContaining("Denied") });
  expect(world.requests).toHaveLength(3);
});

test("replay gives each prompt its own schema, also one that came through tool_call", async () => {
  const answer = (input: object) => call("tool_call", { name: "StructuredOutput", input });
  const script = [
    { text: "Hi." },
    answer({ b: 1 }),
    answer({ a: 1 }),
    answer({ b: 1 }),
    answer({ b: 1 }),
    { text: "No." },
  ];
  const world = await createWorld({ script });
  const needing = (name: string) => ["--json-schema", JSON.stringify({ type: "object", required: [name] })];
  const { sessionId } = (await world.print("Go")).result;
  for (const flags of [needing("a"), needing("b"), []]) await world.print("More", ["-c", ...flags]);
  expect((await world.run(["replay", sessionId])).stdout).toStartWith("Replayed 4 calls");
});
