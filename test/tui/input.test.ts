import { expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import {
  Keybindings,
  loadKeybindingsFile,
  normalizeKeyId,
  parseKey,
  parseKeybindings,
  StdinBuffer,
  unwrapPaste,
} from "../../src/tui/index.ts";
import { typedText } from "../../src/tui/keys.ts";
import { tempDir } from "../support/files.ts";
import { KEYS } from "../support/terminal.ts";
import { until } from "../support/wait.ts";

function eventsOf(...chunks: (string | Uint8Array)[]): string[] {
  const events: string[] = [];
  const buffer = new StdinBuffer((data) => events.push(data));
  for (const chunk of chunks) buffer.push(chunk);
  buffer.flush();
  return events;
}

test.each([
  ["\r", "enter"],
  ["\n", "ctrl+j"],
  ["\x1b[13;2u", "shift+enter"],
  ["\x1b[27;2;13~", "shift+enter"],
  ["\x1b\r", "alt+enter"],
  ["\x1b[99;5u", "ctrl+c"],
  ["\x1b[99;69u", "ctrl+c"],
  ["\x1b[Z", "shift+tab"],
  ["\x1b[9;2u", "shift+tab"],
  ["\x1bOA", "up"],
  ["\x1b[1;5D", "ctrl+left"],
  ["\x1b\x1b[A", "alt+up"],
  ["\x1b[3~", "delete"],
  ["\x1b\x7f", "alt+backspace"],
  ["\x1f", "ctrl+_"],
  ["\x1b[45;5u", "ctrl+-"],
  ["A", "shift+a"],
  ["\x1b[I", undefined],
  ["word", undefined],
])("%j is the key %s", (data, key) => {
  expect(parseKey(data)).toBe(key);
});

test("keys have one spelling, and shifted letters in an extended encoding are text", () => {
  expect(["Shift+Ctrl+Return", "Meta-B", "ctrl++"].map(normalizeKeyId)).toEqual([
    "ctrl+shift+enter",
    "alt+b",
    "ctrl++",
  ]);
  expect(["\x1b[27;2;65~", "\x1b[97;2u", "\x1b[97;5u", "\x1b[13;2u"].map(typedText)).toEqual([
    "A",
    "A",
    undefined,
    undefined,
  ]);
});

test("input gives the same events wherever its bytes are cut", () => {
  const events = [
    "a",
    "中",
    "😀",
    KEYS.up,
    "\x1b[13;2u",
    KEYS.paste("x\r\x1b[Ay"),
    "\x1b]11;rgb:0/0/0\x1b\\",
    "\x1bb",
    "\r",
  ];
  const bytes = Buffer.from(events.join(""));
  const holds = (cuts: number[]) => {
    const edges = [0, ...cuts.sort((a, b) => a - b), bytes.length];
    expect(eventsOf(...edges.slice(1).map((end, i) => bytes.subarray(edges[i], end)))).toEqual(events);
  };
  fc.assert(fc.property(fc.array(fc.nat(bytes.length)), holds), { seed: 1, numRuns: 300 });
});

test("a lone ESC becomes the Escape key after its timeout", async () => {
  const events: string[] = [];
  new StdinBuffer((data) => events.push(data), { escTimeoutMs: 5 }).push("\x1b");
  expect(events).toEqual([]);
  await until(() => events.length);
  expect(events).toEqual(["\x1b"]);
  expect(eventsOf("\x1b\x1b")).toEqual(["\x1b", "\x1b"]);
});

test("many lines in one read are a paste, although the terminal did not mark them", () => {
  expect(eventsOf("one\rtwo\rthree\r", "four\r").map(unwrapPaste)).toEqual(["one\ntwo\nthree\nfour\n"]);
  expect(eventsOf("hi\r")).toEqual(["h", "i", "\r"]);
});

test("keybindings read the same however the file was saved", async () => {
  const clean = await Bun.file(join(import.meta.dir, "../fixtures/keybindings-v1.json")).text();
  const expected = {
    overrides: { "editor.submit": ["ctrl+s"], "editor.newline": ["enter"], "app.suspend": [] },
    problems: [],
  };
  expect(parseKeybindings(clean)).toEqual(expected);
  const messy =
    '\ufeff// mine\r\n{"Editor.Submit": "Ctrl-S", "editor.newline": ["Return",], "app.suspend": null,} // end';
  expect(parseKeybindings(messy)).toEqual(expected);
  expect(parseKeybindings("// nothing yet\n")).toEqual({ overrides: {}, problems: [] });
});

test("a bad binding is named and the rest holds; a key goes to the action that the user gave it to", () => {
  const file = join(
    tempDir({ "k.json": { "app.expnd": "f2", "app.clear": "ctrl+banana", "editor.newline": "alt+enter" } }),
    "k.json",
  );
  const { keybindings, problems } = loadKeybindingsFile(file);
  expect(problems).toEqual([
    expect.stringMatching(/k\.json.*"app.expnd".*app\.expand/),
    expect.stringContaining("ctrl+banana"),
  ]);
  expect(keybindings.matches(KEYS.altEnter, "editor.newline")).toBe(true);
  expect(keybindings.keysFor("app.followUp")).toEqual(["ctrl+q"]);
  expect(new Keybindings({ "editor.newline": "enter" }).keysFor("select.confirm")).toEqual(["enter"]);
  expect(loadKeybindingsFile(`${file}.missing`).problems).toEqual([]);
  expect(parseKeybindings('{"version": 2}').problems[0]).toContain("newer");
  expect(parseKeybindings("{").problems[0]).toContain("not valid JSON");
});

test.each([
  ["Ctrl+C on a Russian layout", "\x1b[1089::99;5u", "ctrl+c"],
  ["the same with Caps Lock", "\x1b[1089::99;69u", "ctrl+c"],
  ["Ctrl+Shift+O there", "\x1b[1097:1065:111;6u", "ctrl+shift+o"],
  ["Alt+B on a Greek layout", "\x1b[946::98;3u", "alt+b"],
  ["Ctrl+C on Dvorak, where a US keyboard has I", "\x1b[99::105;5u", "ctrl+c"],
  ["a Russian letter with no modifier", "\x1b[1089::99u", "с"],
])("%s is understood", (_, data, key) => {
  expect(parseKey(data)).toBe(key);
});
