import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { diffArrays } from "diff";
import * as fc from "fast-check";
import { binaryWorld, fingerprint } from "../features/checkpoints/support.ts";
import { writeFiles } from "../support/files.ts";
import { APIS, call, expectEachExtendsTheLast, toolNames, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const patchOf = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const update = (...lines: string[]) => patchOf("*** Update File: f", ...lines);
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

async function patched(before: string | Buffer, input: string) {
  const world = await createWorld({ files: { f: before } });
  const result = await (await world.open()).tool("apply_patch", { input });
  return { ...result, bytes: readFileSync(join(world.cwd, "f")) };
}

test.each([
  ["a BOM and CRLF", "\ufeffa\r\nb\r\n", update("-a", "+x", "+y", " b"), "\ufeffx\r\ny\r\nb\r\n"],
  ["mixed endings", "a\nb\r\nc\n", update(" b", "+x", " c"), "a\nb\r\nx\r\nc\n"],
  ["no last line end, added to", "a\r\nb", update(" b", "+c"), "a\r\nb\r\nc"],
  ["no last line end, cut short", "a\nb", update(" a", "-b"), "a"],
  ["UTF-16", utf16("é\r\nb\r\n"), update(" é", "-b", "+ü"), utf16("é\r\nü\r\n")],
  ["an unknown encoding", Buffer.from("\xe9\nb\n", "latin1"), update("-b", "+c"), Buffer.from("\xe9\nc\n", "latin1")],
  [
    "anchors",
    "def a():\n  x\ndef b():\n  x\n",
    update("@@ def b():", "-  x", "+  y"),
    "def a():\n  x\ndef b():\n  y\n",
  ],
  ["the end of the file", "x\ny\nx\n", update("-x", "+z", "*** End of File"), "x\ny\nz\n"],
  ["spaces for tabs", "if a:\n\tb\n", update(" if a:", "-    b", "+    c", "+    d"), "if a:\n\tc\n\td\n"],
  ["a blank context line", "a\n\nb\n", update(" a", "", "-b", "+c", ""), "a\n\nc\n"],
  [
    "a fenced patch in CRLF",
    "a\n",
    `\`\`\`\n${update("@@ -1 +1 @@", "-a", "+b")}\n\`\`\`\n`.replaceAll("\n", "\r\n"),
    "b\n",
  ],
])("a patch copes with %s", async (_, before, input, after) => {
  const { text, bytes } = await patched(before, input);
  expect(text).toBe("Updated f.");
  expect(bytes).toEqual(Buffer.from(after));
});

test.each([
  [update("-let total = 3;", "+x"), "Hunk 1 does not fit. The nearest lines are:\n1: let total = 2;"],
  ["*** Begin Patch\n*** Update File: f\n-let total = 2;", "last line"],
  [update("let total = 2;"), "Line 3"],
  [patchOf("*** Add File: f", "+x"), "you have not read it"],
  [patchOf("*** Delete File: f", "*** Delete File: g"), "g does not exist"],
  [patchOf("*** Update File: f", "-let total = 2;", "*** Add File: n/a", "+x", "*** Add File: f/b", "+x"), "is a file"],
])("a bad patch changes nothing, and says why", async (input, why) => {
  const world = await createWorld({ files: { f: "let total = 2;\n" } });
  const before = fingerprint(world.cwd);
  expect((await (await world.open()).tool("apply_patch", { input })).text).toContain(why);
  expect(fingerprint(world.cwd)).toEqual(before);
});

test("a move keeps the mode, and a link is not taken for its file", async () => {
  const world = await createWorld({ files: { run: "a\n" } });
  chmodSync(join(world.cwd, "run"), 0o755);
  symlinkSync("run", join(world.cwd, "link"));
  const { tool } = await world.open();
  expect((await tool("apply_patch", { input: patchOf("*** Delete File: link") })).text).toContain("symbolic link");
  const input = patchOf("*** Update File: run", "*** Move to: bin/run", "-a", "+b");
  expect((await tool("apply_patch", { input })).text).toBe("Moved run to bin/run.");
  expect([world.read("bin/run"), statSync(join(world.cwd, "bin/run")).mode & 0o777]).toEqual(["b\n", 0o755]);
});

type Tree = Record<string, string[]>;
const line = fc.constantFrom("a", "b", " a", "", "é 漢", "-x", "+x", "@@", "*** End Patch", "*** Add File: z", "\t}");
const fileLines = fc
  .tuple(fc.array(line, { maxLength: 12 }), fc.option(fc.constantFrom("a", "end"), { freq: 2 }))
  .map(([lines, last]) => [...lines.map((each) => `${each}\n`), ...(last ? [last] : [])]);
const tree = fc
  .dictionary(fc.constantFrom("a", "a/b", "a/c/d", "e f", "g/é"), fileLines)
  .map((files): Tree => (files.a ? { ...files, "a/b": undefined!, "a/c/d": undefined! } : files))
  .map((files): Tree => Object.fromEntries(Object.entries(files).filter(([, lines]) => lines)));
const contents = (files: Tree) =>
  Object.fromEntries(Object.entries(files).map(([path, lines]) => [path, lines.join("")]));
const marked = (mark: string, lines: string[]) =>
  lines.flatMap((each) =>
    each.endsWith("\n") ? mark + each.slice(0, -1) : [mark + each, "\\ No newline at end of file"],
  );

/** The context is whole, since lines repeat, and is cut into hunks where `cuts` say. */
function sectionsBetween(from: Tree, to: Tree, cuts: boolean): string[][] {
  return Object.keys({ ...from, ...to }).flatMap((path) => {
    const [old, next] = [from[path], to[path]];
    if (!next) return [[`*** Delete File: ${path}`]];
    if (!old) return [[`*** Add File: ${path}`, ...marked("+", next)]];
    if (Bun.deepEquals(old, next)) return [];
    const body = diffArrays(old, next).flatMap(({ added, removed, value }, index) => [
      ...(cuts && index && !added && !removed ? ["@@"] : []),
      ...marked(added ? "+" : removed ? "-" : " ", value),
    ]);
    const startsWithOwnHunk = body[body.findIndex((each) => !each.startsWith("+"))] === "@@";
    return [[`*** Update File: ${path}`, ...(startsWithOwnHunk ? body.toSpliced(body.indexOf("@@"), 1) : body)]];
  });
}

test("a patch made from two trees turns one into the other, and with a failing hunk leaves every byte", async () => {
  const world = await createWorld({ config: { checkpoints: { enabled: false } } });
  const { tool } = await world.open();
  const files = () =>
    Object.fromEntries(
      [...new Bun.Glob("**").scanSync({ cwd: world.cwd, dot: true })].map((path) => [path, world.read(path)]),
    );
  await fc.assert(
    fc.asyncProperty(tree, tree, fc.boolean(), fc.nat(), async (from, to, cuts, place) => {
      const sections = sectionsBetween(from, to, cuts);
      fc.pre(sections.length > 0);
      rmSync(world.cwd, { recursive: true });
      mkdirSync(world.cwd);
      writeFiles(world.cwd, { ...contents(from), kept: "kept\n" });
      const before = fingerprint(world.cwd);
      const spoiled = sections.toSpliced(place % (sections.length + 1), 0, ["*** Update File: kept", "-absent", "+x"]);
      expect((await tool("apply_patch", { input: patchOf(...spoiled.flat()) })).text).toContain("Hunk 1 does not fit");
      expect(fingerprint(world.cwd)).toEqual(before);
      expect(await tool("apply_patch", { input: patchOf(...sections.flat()) })).toMatchObject({ isError: false });
      expect(files()).toEqual({ ...contents(to), kept: "kept\n" });
    }),
    { seed: 20, numRuns: Number(process.env.RUNS ?? 150) },
  );
});

test("several edits apply in order, or not at all", async () => {
  const world = await createWorld({ files: { f: "a\r\nb\r\nb\r\n" } });
  const { tool } = await world.open();
  const edits = [
    { oldText: "a", newText: "x\ny" },
    { oldText: "b", newText: "c", replaceAll: true },
  ];
  const failed = await tool("edit", { path: "f", edits: [...edits, { oldText: "a", newText: "z" }] });
  expect([failed.text, world.read("f")]).toEqual([expect.stringContaining("Edit 3 of 3 failed"), "a\r\nb\r\nb\r\n"]);
  expect((await tool("edit", { path: "f", oldText: "a" })).text).toContain("Give oldText and newText, or else edits");
  expect((await tool("edit", { path: "f", edits })).text).toBe("Edited f in 3 places.");
  expect(world.read("f")).toBe("x\r\ny\r\nc\r\nc\r\n");
});

const GPT = { api: "openai-responses", model: { id: "gpt-6" }, config: { defaultModel: "mock/gpt-6" } } as const;

test("OpenAI's models get it as a custom tool in place of edit, and another model gets edit back", async () => {
  const input = update("-a", "+b");
  const script = [call("apply_patch", { input }), { text: "Done." }, { text: "Again." }];
  const world = await createWorld({ ...GPT, files: { f: "a\n" }, script });
  const { session, conversation } = await world.open();
  await session.prompt("Go");
  const { tools, input: items } = world.requests[1]!.body;
  expect(tools.find(({ name }: any) => name === "apply_patch")).toMatchObject({
    type: "custom",
    format: { syntax: "lark" },
  });
  expect(toolNames(world.requests[0]!)).not.toContain("edit");
  expect(items.slice(-2)).toMatchObject([{ type: "custom_tool_call", input }, { output: "Updated f." }]);
  expectEachExtendsTheLast(world.requests);
  await conversation.setModel("mock/other");
  await session.prompt("More");
  expect(toolNames(world.requests[2]!).filter((name) => /edit|patch/.test(name))).toEqual(["edit"]);
});

test.each([...APIS.map((api) => ({ api })), GPT])(
  "the first request has at most 1,000 tokens (%#)",
  async (options) => {
    const world = await createWorld({ ...options, script: [{ text: "Hello." }] });
    await world.print("Hello");
    expect(world.requests[0]!.promptTokens).toBeLessThanOrEqual(1000);
  },
);

const WIDE = patchOf(
  ...["*** Update File: a", "-a", "+x", "*** Update File: b", "*** Move to: new/b", "*** Delete File: c"],
  ...["*** Add File: c/d", "+d", "*** Delete File: e/f", "*** Add File: e", "+e"],
);
const FILES = { a: "a\n", b: "b\n", c: "c\n", "e/f": "f\n" };

test("rules and hooks for edit hold against each file of a patch", async () => {
  const world = await createWorld({
    files: FILES,
    script: (request) => (toolResults(request).length ? { text: "." } : call("apply_patch", { input: WIDE })),
  });
  const before = fingerprint(world.cwd);
  for (const rule of ["apply_patch", "edit", "edit(new/**)", "write(c)", "read(b)"])
    expect((await world.print("Go", ["--deny", rule])).result.deniedTools).toHaveLength(1);
  const guarded = (matcher: string) => {
    const guard = { matcher, hooks: [{ type: "command", command: '{ echo "not $AMA_FILE"; cat; } >&2; exit 2' }] };
    writeFiles(world.configDir, { "hooks.json": { version: 1, hooks: { PreToolUse: [guard] } } });
    return world.open();
  };
  expect((await (await guarded("edit(new/*)")).tool("apply_patch", { input: WIDE })).text).toContain(
    `not ${world.cwd}/new/b`,
  );
  expect((await (await guarded("write(c/*)")).tool("apply_patch", { input: WIDE })).text).toContain('"content":"d\\n"');
  const edits = ["x", "y"].map((newText) => ({ oldText: "a", newText }));
  expect((await (await guarded("edit")).tool("edit", { path: "a", edits })).text).toContain('"newText":"x\\ny"');
  expect(fingerprint(world.cwd)).toEqual(before);
});

test("rewind undoes a patch", async () => {
  const world = await binaryWorld({ files: FILES });
  const before = fingerprint(world.cwd);
  const id = await world.turn([{ name: "apply_patch", args: { input: WIDE } }]);
  expect([world.read("new/b"), world.read("c/d"), world.read("e")]).toEqual(["b\n", "d\n", "e\n"]);
  expect((await world.rewind(id)).code).toBe(0);
  expect(fingerprint(world.cwd)).toEqual(before);
});
