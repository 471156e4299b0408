import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const bytes = (hex: string) => Buffer.from(hex.replaceAll(" ", ""), "hex");
const utf16 = (text: string) => Buffer.from(text, "utf16le");

async function withFile(content: Buffer) {
  const world = await createWorld({ files: { f: content } });
  const { tool } = await world.open();
  const onDisk = (name = "f") => readFileSync(join(world.cwd, name));
  return { onDisk, use: (name: string, input: object) => tool(name, { path: "f", ...input }) };
}

test("the binary reads and edits a GBK file by its encoding", async () => {
  const script = [
    call("read", { path: "f", encoding: "gbk" }),
    call("edit", { path: "f", oldText: "你好", newText: "再见", encoding: "GB2312" }),
    { text: "Done." },
  ];
  const world = await createWorld({ files: { f: bytes("c4e3 bac3") }, script });
  await world.print("Go");
  expect(toolResults(world.requests.at(-1)!)).toEqual(["你好", "Edited f at line 1."]);
  expect(readFileSync(join(world.cwd, "f"))).toEqual(bytes("d4d9 bcfb"));
});

test.each([
  ["shift_jis", "955c 20 61 5c 62", "\\", "/", "955c 20 61 2f 62"],
  ["shift_jis", "8790 61 ed40 0a 8790 61", "a", "表", "8790 955c ed40 0a 8790 955c"],
  ["shift_jis", "8790 61 ed40", "≒a纊", "≒b纊", "8790 62 ed40"],
  ["big5", "b35c 5c", "\\", "/", "b35c 2f"],
  ["gb18030", "9439fc36 36", "6", "😁", "9439fc36 9439fc37"],
  ["euc-kr", "c7d1", "한", "글", "b1db"],
  ["latin1", "80 e9 0d0a", "é\n", "ü\né\n", "80 fc 0d0a e9 0d0a"],
  ["x-mac-cyrillic", "80", "А", "Б", "81"],
  ["utf-16be", "0061 d83dde00", "😀", "😁", "0061 d83dde01"],
])("in %s, an edit of %s changes only what it names", async (encoding, before, oldText, newText, after) => {
  const { use, onDisk } = await withFile(bytes(before));
  expect((await use("edit", { oldText, newText, encoding, replaceAll: true })).text).toStartWith("Edited");
  expect(onDisk()).toEqual(bytes(after));
});

test.each([
  ["a character that the encoding lacks", "c4e3 bac3", { oldText: "好", newText: "😀", encoding: "gbk" }, "no 😀"],
  ["other than ASCII, with no encoding", "c4e3 bac3", { oldText: "你好", newText: "再见" }, "Give its encoding"],
  ["a backslash that may be half a character", "955c 20 61 5c 62", { oldText: "\\", replaceAll: true }, "half"],
  ["the same, said to be UTF-8", "955c", { oldText: "\\", encoding: "utf-8" }, "half"],
  ["a letter that may be", "8341", { oldText: "A" }, "half"],
  ["a space that matches half a character", "61 20 62 a0 63 ff", { oldText: "b c" }, "half"],
  ["an encoding that does not fit", "61 81", { oldText: "a", encoding: "shift_jis" }, "not valid shift_jis"],
  ["an unknown label", "61", { oldText: "a", encoding: "ansi" }, "WHATWG"],
  ["an encoding with no encoder", "61", { oldText: "a", encoding: "iso-2022-jp" }, "not written"],
  ["UTF-32", "fffe0000 61000000", { oldText: "a" }, "binary"],
])("an edit is refused for %s", async (_, before, input, why) => {
  const { use, onDisk } = await withFile(bytes(before));
  expect((await use("edit", { newText: "/", ...input })).text).toContain(why);
  expect(onDisk()).toEqual(bytes(before));
});

test.each([
  ["its BOM", (text: string) => utf16(`\ufeff${text}`), undefined],
  ["its BOM and its label", (text: string) => utf16(`\ufeff${text}`), "utf-16le"],
  ["a big-endian BOM", (text: string) => utf16(`\ufeff${text}`).swap16(), "utf-16"],
  ["its label alone", utf16, "utf-16le"],
])("UTF-16 is read, edited and written by %s, and keeps its form", async (_, saved, encoding) => {
  const { use, onDisk } = await withFile(saved("café one\r\n上\r\n"));
  expect((await use("read", { encoding })).text).toBe("café one\n上\n");
  expect((await use("read", { encoding, offset: 2 })).text).toBe("上\n");
  await use("edit", { oldText: "one", newText: "two", encoding });
  expect(onDisk()).toEqual(saved("café two\r\n上\r\n"));
  await use("write", { content: "é\n", encoding });
  expect(onDisk()).toEqual(saved("é\r\n"));
});

test("a file is replaced only once it has been understood, and in its own encoding", async () => {
  const { use, onDisk } = await withFile(bytes("c4e3 bac3"));
  expect((await use("read", {})).text).toContain("Give its encoding");
  expect((await use("write", { content: "hello", encoding: "gbk" })).text).toContain("have not read it");
  await use("read", { encoding: "gbk" });
  expect((await use("write", { content: "再见" })).text).toContain("not UTF-8");
  expect((await use("write", { content: "😀", encoding: "gbk" })).text).toContain("has no 😀");
  expect(onDisk()).toEqual(bytes("c4e3 bac3"));
  await use("write", { content: "再见", encoding: "gbk" });
  await use("write", { path: "new", content: "é", encoding: "utf-16le" });
  expect([onDisk(), onDisk("new")]).toEqual([bytes("d4d9 bcfb"), bytes("fffe e900")]);
});

test("a UTF-16 file too large to hold is read from the middle", async () => {
  const { use } = await withFile(utf16(`\ufeff${`${"x".repeat(99)}\n`.repeat(100_000)}café\n`));
  expect((await use("read", { offset: 100_001 })).text).toBe("café\n");
});
