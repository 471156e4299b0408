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
