import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { compactSession } from "../../src/features/compaction/compact.ts";
import { memory } from "../../src/features/memory/plugin.ts";
import { FileMemoryStore } from "../../src/features/memory/store.ts";
import { commitAll, readText, tempDir } from "../support/files.ts";
import { call, expectEachExtendsTheLast } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const ids = (records: { id: string }[]) => records.map(({ id }) => id);
const done = () => ({ text: "Done." });

test("any record comes back as it was saved, and its id chooses no path", async () => {
  const root = tempDir();
  const store = new FileMemoryStore(join(root, "memory"));
  const text = fc.oneof(
    fc.string({ unit: "grapheme", minLength: 1, maxLength: 12 }),
    fc.constantFrom("../../x", ".env", "a%41", "---\nversion: 9\n---\nx"),
  );
  const metadata = fc.option(
    fc.dictionary(
      fc.string().filter((key) => key !== "__proto__"),
      fc.oneof(fc.string({ unit: "grapheme" }), fc.integer(), fc.boolean()),
    ),
    { nil: undefined },
  );
  const property = fc.asyncProperty(
    text,
    text.filter((each) => each.trim() !== ""),
    metadata,
    async (id, content, metadata) => {
      await store.save({ id, content, metadata });
      expect(await store.list()).toEqual([{ id, content: content.trim(), metadata: metadata && { ...metadata } }]);
      await store.delete(id);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 60 });
  expect(readdirSync(root, { recursive: true })).toEqual(["memory"]);
});

test("files that people write are read, a released one too, and a broken one is named and skipped", async () => {
  const folder = tempDir({
    "Plain note.MD": "\ufeffUse pnpm.\r\n",
    "pinned.md": "---\nAlways: yes\n---\nBe terse.",
    "released.md": readText(import.meta.dir, "../fixtures/memory-v1.md"),
    "newer.md": "---\nversion: 2\n---\nx",
    "pinned.md~": "A backup.",
  });
  const warnings: string[] = [];
  const store = new FileMemoryStore(folder, { onWarning: (message) => warnings.push(message) });
  expect(await store.list()).toEqual([
    { id: "Plain note", content: "Use pnpm." },
    { id: "pinned", content: "Be terse.", metadata: { always: "yes" } },
    { id: "released", content: "Integration tests need Redis on port 6380.", metadata: { tags: ["testing"] } },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/newer\.md.*newer ama/)]);
  expect(ids(await store.recall("Is pnpm installed?"))).toEqual(["pinned", "Plain note"]);
});

test("recall ranks Chinese and English, and common words alone recall nothing", async () => {
  const folder = tempDir({
    "1.md": "数据库迁移必须先在测试环境运行",
    "2.md": "前端的重构使用新的组件库",
    "3.md": "生产数据每天备份",
    "4.md": "The deploys go through the staging cluster",
  });
  const store = new FileMemoryStore(folder);
  expect(ids(await store.recall("帮我写一个数据库迁移"))).toEqual(["1", "3"]);
  expect(ids(await store.recall("继续之前的重构工作"))).toEqual(["2"]);
  expect(ids(await store.recall("How do I deploy?"))).toEqual(["4"]);
  expect(await store.recall("What is the time? 今天的天气")).toEqual([]);
});

test("a recall goes into the first system prompt, later ones are appended once, and an empty store adds nothing", async () => {
  const world = await createWorld({ script: done });
  commitAll(world.cwd);
  await world.print("Start redis");
  expect(JSON.stringify(world.requests.pop()!.body)).not.toMatch(/recalled|memories/);
  mkdirSync(join(world.cwd, "sub"));
  await world.run(["memory", "add", "Redis listens on 6380"], { cwd: join(world.cwd, "sub") });
  await world.run(["memory", "add", "-"], { stdin: "Deploys need a ticket\n" });
  await world.print("Start redis");
  await world.print("Deploy it, with redis", ["-c"]);
  await world.print("Deploy again", ["-c"]);
  expectEachExtendsTheLast(world.requests);
  const { messages } = world.requests.at(-1)!.body;
  const placesOf = (text: string) =>
    messages.filter((each: object) => JSON.stringify(each).includes(text)).map((each: any) => each.role);
  expect([placesOf("6380"), placesOf("ticket")]).toEqual([["system"], ["user"]]);
  expect((await world.run(["memory", "list"], { cwd: world.home })).stdout).toContain("no memories");
});

test("the model saves with the tool, which needs consent; ama memory lists, searches and deletes", async () => {
  const save = call("tool_call", { name: "memory", input: { action: "save", content: "Lint with biome" } });
  const search = call("tool_call", { name: "memory", input: { action: "search", query: "lint" } });
  const world = await createWorld({ script: [save, search, done, save, done] });
  expect((await world.print("Remember", ["--permission-mode", "default"])).result.deniedTools).toHaveLength(1);
  await world.print("Remember");
  const [{ id }] = JSON.parse((await world.run(["memory", "search", "linting", "--json"])).stdout);
  expect((await world.run(["memory"])).stdout).toBe(`${id}  Lint with biome\n`);
  expect(statSync(join((await world.run(["memory", "path"])).stdout.trim(), `${id}.md`)).mode & 0o777).toBe(0o600);
  expect(await world.run(["memory", "delete", id.slice(0, -1)])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(id),
  });
  expect((await world.run(["memory", "add", " "])).code).toBe(2);
  await world.run(["memory", "delete", id]);
  expect((await world.run(["memory", "--json"])).stdout).toBe("[]\n");
});

test("a program's own store, query and format are used, and a record comes again after compaction", async () => {
  const world = await createWorld({ script: done });
  const store = {
    recall: async (query: string) => (query === "SECOND" ? [{ id: "1", content: "a fact" }] : []),
  } as any;
  const recallQuery = (messages: any) => messages.at(-1).content[0].text.toUpperCase();
  const plugin = memory({ store, recallQuery, format: (hits) => `Known: ${hits[0]!.content}`, tool: false });
  const { session } = await world.open({}, { plugins: [plugin] });
  for (const prompt of ["first", "second", "x".repeat(400)]) await session.prompt(prompt);
  await compactSession(session);
  expect(JSON.stringify(session.messages)).not.toContain("Known");
  await session.prompt("second");
  expect(JSON.stringify(world.requests.at(-1)!.body)).toContain("Known: a fact");
});
