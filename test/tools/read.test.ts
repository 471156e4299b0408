import { expect, test } from "bun:test";
import { png } from "../support/images.ts";
import { createWorld } from "../support/world.ts";

const numbered = (count: number) => Array.from({ length: count }, (_, i) => `${i + 1}\n`).join("");

async function read(content: string | Uint8Array, input = {}, path = "f") {
  return (await (await createWorld({ files: { [path]: content } })).open()).tool("read", { path, ...input });
}

test("a long file is paged, and says how to read on", async () => {
  expect((await read(numbered(3000))).text).toEndWith("2000\n[Lines 1-2000. There is more: read on with offset 2001.]");
  expect((await read(numbered(3000), { offset: 2999 })).text).toBe("2999\n3000\n");
  expect((await read(numbered(5), { offset: 2, limit: 1 })).text).toStartWith("2\n[Lines 2-2.");
  expect((await read(numbered(5), { offset: 9 })).text).toContain("has 5 lines");
});

test("a file too large to hold is read from the middle", async () => {
  const line = `${"x".repeat(99)}\n`;
  expect((await read(`${line.repeat(200_000)}needle\n${line}`, { offset: 200_001, limit: 1 })).text).toStartWith(
    "needle\n",
  );
});

test.each([
  ["a BOM and CRLF", "\ufeffa\r\nb\r\n", /^a\nb\n$/],
  ["nothing", "", /empty file/],
  ["one huge line", "x".repeat(500_000), /^x{29800}\n\[Line 1 is cut/],
  ["binary data", new Uint8Array([1, 0, 2]), /is binary/],
])("a file of %s", async (_name, content, expected) => {
  expect((await read(content)).text).toMatch(expected);
});

test("an image comes as an image, with its true type", async () => {
  expect((await read(png(3, 3), {}, "wrong.JPG")).content).toEqual([
    { type: "image", mimeType: "image/png", data: png(3, 3).toBase64() },
  ]);
});

test("a folder is listed, a slip gets a suggestion, and a pipe is not opened", async () => {
  const { tool } = await (await createWorld({ files: { "src/main.ts": "", "src/lib/a.ts": "" } })).open();
  expect((await tool("read", { path: "src" })).text).toBe("src is a folder:\nlib/\nmain.ts");
  expect((await tool("read", { path: "src/mian.ts" })).text).toContain('"main.ts"');
  await tool("bash", { command: "mkfifo pipe" });
  expect((await tool("read", { path: "pipe" })).text).toContain("not a regular file");
});

test.each([
  ["Shot 9.41\u202fAM.txt", "Shot 9.41 AM.txt", "U+202F"],
  ["cafe\u0301.txt", "caf\u00e9.txt", "U+0301"],
  ["Ann\u2019s/notes.txt", "Ann's/notes.txt", "U+2019"],
])("%s is read under a name that looks the same, and other tools spell it out", async (name, path, code) => {
  const world = await createWorld({ files: { [name]: "inside" } });
  const { tool } = await world.open();
  expect(await tool("read", { path })).toMatchObject({ isError: false, text: expect.stringMatching(/\ninside$/) });
  expect((await tool("edit", { path, oldText: "in", newText: "out" })).text).toContain(code);
  expect((await tool("write", { path, content: "a twin" })).text).toContain(code);
  const denied = await world.open({ rules: { deny: [`read(${name})`] } });
  expect((await denied.tool("read", { path })).text).not.toContain("inside");
});

test("of two names that look like the one asked for, neither is read", async () => {
  const { tool } = await (await createWorld({ files: { "a\u00a0b": "1", "a\u202fb": "2" } })).open();
  expect(await tool("read", { path: "a b" })).toMatchObject({ isError: true, text: expect.stringContaining("U+00A0") });
});
