import { expect, test } from "bun:test";
import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { appendHistoryFile } from "../../src/tui/components/editor-history.ts";
import {
  CURSOR_MARKER,
  Editor,
  type EditorOptions,
  loadHistoryFile,
  StdinBuffer,
  visibleWidth,
} from "../../src/tui/index.ts";
import { tempDir } from "../support/files.ts";
import { KEYS } from "../support/terminal.ts";

const { ctrl, left, up, down, backspace, enter, paste, tab, escape: esc } = KEYS;

function editing(options?: EditorOptions) {
  const editor = Object.assign(new Editor(options), { focused: true });
  const sent: string[] = [];
  editor.onSubmit = (text) => sent.push(text);
  const input = new StdinBuffer((data) => editor.handleInput(data));
  /** Gives the text, with a bar at the cursor. */
  const press = (...keys: string[]) => {
    for (const key of keys) input.push(key);
    const { text, cursor } = editor.buffer;
    return `${text.slice(0, cursor)}|${text.slice(cursor)}`;
  };
  const rows = (width: number) => editor.render(width).map((row) => row.replace(CURSOR_MARKER, "|"));
  return { editor, sent, press, rows };
}

test.each([
  [["one two", ctrl("a"), "\x1bf"], "one| two"],
  [["one two", "\x1bb", ctrl("k"), ctrl("a"), ctrl("y")], "two|one "],
  [["a src/b.ts", ctrl("w")], "a |"],
  [["a src/b.ts", "\x1b\x7f"], "a src/b.|"],
  [["a b c", ctrl("w"), ctrl("w"), ctrl("y")], "a b c|"],
  [["one\ntwo", ctrl("u"), ctrl("u")], "one|"],
  [["\n", left, ctrl("a"), "x"], "x|\n"],
  [["ab", ctrl("t")], "ba|"],
  [["one two", "\x1f"], "one|"],
  [["one two", "\x1f", "\x1f", "\x1b/"], "one|"],
  [["a👨‍👩‍👧e\u0301🇨🇳", backspace, backspace, left], "a|👨‍👩‍👧"],
  [["abcd\n中\nabcd", left, up, up], "abc|d\n中\nabcd"],
  [["a\\", enter, "b", "\x1b[13;2u", "c", "\x1b[27;2;13~"], "a\nb\nc\n|"],
])("%j gives %j", (keys, expected) => {
  const { press, sent } = editing();
  expect(press(...keys)).toBe(expected);
  expect(sent).toEqual([]);
});

test("a long paste is one marker, which is deleted whole and sent in full", () => {
  const { press, sent } = editing();
  const text = "a\t$& [paste #1: 20 lines]\r".repeat(20);
  expect(press("see ", paste(text), "!")).toBe("see [paste #1: 20 lines]!|");
  expect(press(left, backspace)).toBe("see |!");
  press("\x1f", enter);
  expect(sent).toEqual([`see ${text.replaceAll("\r", "\n")}!`]);
});

test("history is browsed and searched, and the draft comes back", () => {
  const { press, rows } = editing({ history: ["fix the test", "two\nlines", "explain it"] });
  expect(press("draft", up)).toBe("explain it|");
  expect(press(up, up, up)).toBe("fix the test|");
  expect(press(down, down, down, down)).toBe("draft|");
  press(ctrl("r"), "TEST");
  expect(rows(40)).toEqual(["❯ draft", "Search history: TEST|", "❯ fix the test"]);
  expect(press(esc)).toBe("draft|");
  expect(press(ctrl("r"), ctrl("r"), enter)).toBe("two\nlines|");
});

test("Tab inserts a completion, and Enter sends only one that asks for it", () => {
  const items = [{ value: "/new ", submits: true }, { value: "/name " }];
  const { press, sent, editor } = editing({
    complete: (before) => (/^\/\w*$/.test(before) ? { start: 0, items } : undefined),
  });
  expect(press("/n", tab)).toBe("/new |");
  expect(press(ctrl("u"), "/", down, enter)).toBe("/name |");
  press(ctrl("u"), "/", enter, "/", esc);
  expect([sent, editor.menuOpen]).toEqual([["/new "], false]);
});

test("a wide character that would reach the edge goes to the next row, with the caret", () => {
  const { press, rows } = editing();
  press("a中文字");
  expect(rows(9)).toEqual(["❯ a中文", "  字|"]);
});

test("after any keys, the rows fit, the caret is shown once, and no character is split", () => {
  const keys = [
    "a",
    "word ",
    "中",
    "😀",
    "\n",
    paste("\t\x07"),
    paste("x\n".repeat(30)),
    left,
    KEYS.right,
    up,
    down,
    backspace,
  ];
  const key = fc.constantFrom(...keys, ...[..."aekuwydt_"].map(ctrl));
  const holds = (pressed: string[], width: number) => {
    const { editor, press } = editing();
    editor.maxRows = 3;
    for (const each of pressed) {
      press(each);
      const rows = editor.render(width);
      expect(Math.max(...rows.map(visibleWidth))).toBeLessThanOrEqual(width);
      expect(rows.join("").split(CURSOR_MARKER)).toHaveLength(2);
    }
    expect(editor.getText().isWellFormed()).toBe(true);
    expect(editor.getText()).not.toContain("paste");
  };
  const presses = fc.array(key, { maxLength: 50, size: "max" });
  fc.assert(fc.property(presses, fc.integer({ min: 8, max: 30 }), holds), { seed: 1, numRuns: 200 });
});

test("a history file is private, survives damage, and stays bounded", () => {
  expect(loadHistoryFile(join(import.meta.dir, "../fixtures/history-v1.jsonl"))).toEqual([
    "Fix the test",
    "two\nlines 中文",
  ]);
  const file = join(tempDir(), "new/history.jsonl");
  expect(loadHistoryFile(file)).toEqual([]);
  for (const text of ["a", "b"]) appendHistoryFile(file, text);
  appendFileSync(file, '{"version":1,"te\nnull\n');
  appendHistoryFile(file, "a");
  expect(loadHistoryFile(file)).toEqual(["b", "a"]);
  for (let i = 0; i < 60; i++) appendHistoryFile(file, `${i}`.padEnd(90_000));
  expect(statSync(file).size).toBeLessThan(4 * 1024 * 1024);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(loadHistoryFile(file).at(-1)).toStartWith("59");
});
