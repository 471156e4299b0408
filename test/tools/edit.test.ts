import { describe, expect, test } from "bun:test";
import { chmodSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { replaceText } from "../../src/tools/replace-text.ts";
import { writeFiles } from "../support/files.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

async function edit(before: string | Buffer, oldText: string, newText: string, replaceAll?: boolean) {
  const world = await createWorld({ files: { f: before } });
  const result = await (await world.open()).tool("edit", { path: "f", oldText, newText, replaceAll });
  const bytes = readFileSync(join(world.cwd, "f"));
  return { ...result, bytes, after: bytes.toString() };
}

test.each([
  ["a BOM and CRLF", "\ufeffa\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", "\ufeffa\r\nx\r\nb\r\nc\r\n"],
  ["mixed endings", "a\nb\r\nc\r\nd\n", "a\nb\nc", "a\nb\nx\nc", "a\nb\r\nx\r\nc\r\nd\n"],
  ["no final newline", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["dollar patterns", "a X b", "X", "$$ $& $' $` $1", "a $$ $& $' $` $1 b"],
  ["curly quotes", "say(“hi”, 1);\n“kept”\n", 'say("hi", 1);', 'say("hi", 2);', "say(“hi”, 2);\n“kept”\n"],
  [
    "tabs",
    "if (a) {\n\tb();\n}\n",
    "if (a) {\n    b();\n}",
    "if (a) {\n    b();\n    if (c)\n        d();\n}",
    "if (a) {\n\tb();\n\tif (c)\n\t\td();\n}\n",
  ],
  ["trailing spaces", "a  \nb\nc  \n", "a\nb", "a\nB", "a  \nB\nc  \n"],
])("with %s, only what was meant changes", async (_name, before, oldText, newText, after) => {
  expect(await edit(before, oldText, newText)).toMatchObject({ isError: false, after });
});

test("an exact, unique edit is a plain replacement in any line endings", async () => {
  const lines = fc.array(fc.constantFrom("a", "  b", "\tc", "", "“d” $&"), { maxLength: 5 });
  const property = fc.property(
    lines,
    lines,
    lines,
    lines,
    fc.constantFrom("\n", "\r\n"),
    (before, old, next, after, ending) => {
      const oldText = ["<", ...old, ">"].join("\n");
      const newText = ["[", ...next, "]"].join("\n");
      const file = (middle: string) => [...before, middle, ...after].join("\n").replaceAll("\n", ending);
      expect(replaceText(file(oldText), { oldText, newText }).text).toBe(file(newText));
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 500 });
});

describe("when it cannot be sure, it changes nothing", () => {
  test.each([
    ["several exact matches", "x\ny\nx\n", "x", "matches 2 places (lines 1, 3)"],
    ["several loose matches", "“a”\n“a”\n", '"a"', "matches 2 places"],
    ["no match", "one\nconst total = price * 2;\nthree\n", "const total = price * 3;", "const total = price * 2;"],
    ["another structure", "if a:\n    b\nc\n", "if a:\n    b\n    c", "not found"],
  ])("%s", async (_name, before, oldText, message) => {
    expect(await edit(before, oldText, "new")).toMatchObject({
      isError: true,
      after: before,
      text: expect.stringContaining(message),
    });
  });
});

test("replaceAll replaces each place", async () => {
  expect((await edit("x y x", "x", "xx", true)).after).toBe("xx y xx");
});

test("a Windows-1252 byte survives an edit, and a write that would destroy it is refused", async () => {
  const file = (first: string) => Buffer.from(`${first}\n${"\n".repeat(88)}caf\xe9\n`, "latin1");
  expect((await edit(file("one"), "one", "two")).bytes).toEqual(file("two"));
  expect(await edit(file("one"), "one", "é")).toMatchObject({ isError: true, bytes: file("one") });
  const { tool } = await (await createWorld({ files: { f: file("one") } })).open();
  const { text } = await tool("read", { path: "f" });
  expect((await tool("write", { path: "f", content: text })).text).toContain("not UTF-8");
});

test("a link and a mode survive, and a new file follows the umask", async () => {
  const toolCalls = [
    { name: "edit", args: { path: "link", oldText: "a", newText: "b" } },
    { name: "write", args: { path: "deep/new", content: "" } },
  ];
  const world = await createWorld({ files: { script: "a" }, script: [{ toolCalls }, { text: "Done." }] });
  chmodSync(join(world.cwd, "script"), 0o755);
  symlinkSync("script", join(world.cwd, "link"));
  await world.print("Go", [], { wrapper: ["sh", "-c", 'umask 022; exec "$@"', "sh"] });
  expect(world.read("script")).toBe("b");
  expect(lstatSync(join(world.cwd, "link")).isSymbolicLink()).toBe(true);
  expect(["script", "deep/new"].map((name) => statSync(join(world.cwd, name)).mode & 0o777)).toEqual([0o755, 0o644]);
});

test("two edits at once and the user's own save all survive, and a stale overwrite is refused", async () => {
  const world = await createWorld({ files: { f: "a\nb\nc\n" } });
  const { tool } = await world.open();
  expect((await tool("write", { path: "f", content: "" })).text).toContain("have not read it");
  await tool("read", { path: "f" });
  writeFiles(world.cwd, { f: "a\nb\nC\n" });
  await Promise.all([..."ab"].map((oldText) => tool("edit", { path: "f", oldText, newText: oldText.toUpperCase() })));
  expect((await tool("write", { path: "f", content: "" })).text).toContain("has changed since you read it");
  expect(world.read("f")).toBe("A\nB\nC\n");
});

test("what was read stays known across a resume, and a rewrite keeps the BOM and CRLF", async () => {
  const script = [
    call("read", { path: "f" }),
    { text: "Read." },
    call("write", { path: "f", content: "x\ny\n" }),
    { text: "Done." },
  ];
  const world = await createWorld({ files: { f: "\ufeffa\r\n" }, script });
  await world.print("1");
  await world.print("2", ["-c"]);
  expect(world.read("f")).toBe("\ufeffx\r\ny\r\n");
});

test("when the disk refuses a write halfway, the original is intact and the model is told", async () => {
  const script = [call("edit", { path: "f", oldText: "old", newText: "x".repeat(100_000) }), { text: "Done." }];
  const world = await createWorld({ files: { f: "old" }, script });
  // A limit on file size fails a write as a full disk does, and needs no privilege.
  await world.print("Go", ["--no-session"], { wrapper: ["sh", "-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh"] });
  expect(toolResults(world.requests[1]!)).toEqual([expect.stringContaining("EFBIG")]);
  expect(world.read("f")).toBe("old");
  expect(readdirSync(world.cwd)).toEqual(["f"]);
});

test("an edit that quotes a hidden key is told why it cannot match", async () => {
  const { tool } = await (await createWorld({ files: { f: `key: ${KEY}\n` } })).open();
  const { text } = await tool("edit", { path: "f", oldText: "key: [redacted]", newText: "" });
  expect(text).toContain("stands for a secret");
});

test("a failed edit quotes no line of a file that may not be read", async () => {
  const text = "DATABASE_URL=postgres://app:hunter2@db/app\n";
  const world = await createWorld({ files: { ".env": text, open: text } });
  const { tool } = await world.open({ rules: { deny: ["read(.env)"] } });
  const guess = { oldText: "DATABASE_URL=postgres://app:x@db/app", newText: "" };
  expect((await tool("edit", { path: "open", ...guess })).text).toContain("hunter2");
  expect((await tool("edit", { path: ".env", ...guess })).text).toBe("oldText was not found.");
});

test.each([
  ["one page of many", "line\n".repeat(3000), "would be lost"],
  ["the start of a long line", "x".repeat(40_000), "would be lost"],
  ["a hidden key", `KEY=${KEY}\n`, "would destroy it"],
  ["an error", Buffer.from("text", "utf16le"), "you have not read it"],
])("what read gave is not written back when it was %s", async (_, content, why) => {
  const world = await createWorld({ files: { f: content } });
  const { tool } = await world.open();
  const { text } = await tool("read", { path: "f" });
  expect((await tool("write", { path: "f", content: `${text}\nmore\n` })).text).toContain(why);
  expect(readFileSync(join(world.cwd, "f"))).toEqual(Buffer.from(content));
});

test("write names a path that cannot be a file's", async () => {
  const world = await createWorld({ files: { f: "" } });
  const { tool } = await world.open();
  expect((await tool("write", { path: "d/", content: "" })).text).toContain("names a folder");
  for (const path of ["f/a", "f/a/b"])
    expect((await tool("write", { path, content: "" })).text).toContain("is a file and not a folder");
  expect(readdirSync(world.cwd)).toEqual(["f"]);
});

describe("a file with several names", () => {
  async function linked(other: string, options = {}) {
    const world = await createWorld({ files: { "a.txt": "old text\n", "deep/keep": "" }, ...options });
    linkSync(join(world.cwd, "a.txt"), join(world.cwd, other));
    return world;
  }
  const change = { path: "a.txt", oldText: "old text", newText: "new" };

  test("stays one file through edit and write", async () => {
    const world = await linked("deep/b.txt");
    const { tool } = await world.open();
    expect((await tool("edit", change)).text).toContain("deep/b.txt");
    expect(world.read("deep/b.txt")).toBe("new\n");
    await tool("read", { path: "a.txt" });
    await tool("write", { path: "a.txt", content: "a longer text\n" });
    expect([world.read("deep/b.txt"), statSync(join(world.cwd, "a.txt")).nlink]).toEqual(["a longer text\n", 2]);
  });

  test("is split from a name outside the workspace, and the result says so", async () => {
    const world = await linked("../store");
    expect((await (await world.open()).tool("edit", change)).text).toContain("hard link");
    expect([world.read("a.txt"), world.read("../store")]).toEqual(["new\n", "old text\n"]);
  });

  test("is no way round a rule for its other name", async () => {
    const world = await linked("b.txt");
    const { tool } = await world.open({ rules: { deny: ["write(b.txt)"] } });
    expect([(await tool("edit", change)).isError, world.read("b.txt")]).toEqual([true, "old text\n"]);
  });

  test("is intact when the disk is full", async () => {
    const script = [call("edit", { ...change, newText: "x".repeat(100_000) }), { text: "Done." }];
    const world = await linked("b.txt", { script });
    const wrapper = ["sh", "-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh"];
    await world.print("Go", ["--no-session"], { wrapper });
    expect(toolResults(world.requests[1]!)).toEqual([expect.stringContaining("EFBIG")]);
    expect([world.read("a.txt"), world.read("b.txt")]).toEqual(["old text\n", "old text\n"]);
  });
});

const python = (code: string, path: string) => Bun.spawnSync(["python3", "-c", `import os, sys; ${code}`, path]);

test.if(process.platform === "linux" && Boolean(Bun.which("python3")))("extended attributes survive", async () => {
  const world = await createWorld({ files: { f: "a" } });
  const file = join(world.cwd, "f");
  expect(python('os.setxattr(sys.argv[1], "user.note", b"kept")', file).stderr.toString()).toBe("");
  await (await world.open()).tool("edit", { path: "f", oldText: "a", newText: "b" });
  const note = python('print(os.getxattr(sys.argv[1], "user.note").decode())', file).stdout.toString();
  expect([world.read("f"), note]).toEqual(["b", "kept\n"]);
});
