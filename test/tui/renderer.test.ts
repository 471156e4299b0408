import { expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import {
  Box,
  CURSOR_MARKER,
  compositeOverlays,
  filterItems,
  formatElapsed,
  KeyValue,
  Loader,
  MemoryTerminal,
  Meter,
  SelectList,
  Spacer,
  SYNC_BEGIN,
  SYNC_END,
  Text,
  TruncatedText,
  TUI,
  VirtualScreen,
  WRITE_CHUNK_SIZE,
} from "../../src/tui/index.ts";
import { afterTest } from "../support/cleanup.ts";
import { KEYS, startInTerminal } from "../support/terminal.ts";

function drawing(columns = 20, rows = 6) {
  const [terminal, screen] = [new MemoryTerminal(columns, rows), new VirtualScreen(columns, rows)];
  terminal.onWrite = (data) => screen.write(data);
  const tui = new TUI(terminal);
  let frame: string[] = [];
  tui.addChild({ render: () => frame });
  tui.start();
  afterTest(() => tui.stop());
  /** Gives what was written. */
  const show = (rows: string[]) => {
    [frame, terminal.output] = [rows, ""];
    tui.renderNow();
    return terminal.output;
  };
  return { tui, terminal, screen, show };
}

test("only changed rows are written, in one synchronized frame", () => {
  const { show } = drawing();
  show(["one", "two"]);
  const output = show(["one", "three"]);
  expect(output).toStartWith(SYNC_BEGIN);
  expect(output).toEndWith(SYNC_END);
  expect(output).toContain("three");
  expect(output).not.toContain("one");
  expect(show(["one", "three"])).toBe("");
});

test("after any prints and frames, the terminal holds what was printed and then the last frame", () => {
  const row = fc.constantFrom("", "a", "中文", "exactly twenty cells", "\x1b[1mbold", `caret${CURSOR_MARKER}`);
  const step = fc.record({ printed: fc.nat(3), frame: fc.array(row, { maxLength: 6 }) });
  const holds = (steps: { printed: number; frame: string[] }[]) => {
    const { tui, screen, show } = drawing();
    const history: string[] = [];
    for (const { printed, frame } of steps) {
      const rows = Array.from({ length: printed }, (_, i) => `line ${history.length + i}`);
      history.push(...rows);
      tui.print(rows);
      show(frame);
      expect(screen.text()).toBe(Bun.stripANSI([...history, ...frame].join("\n")).trimEnd());
    }
  };
  fc.assert(fc.property(fc.array(step), holds), { seed: 1, numRuns: 100 });
});

test("a row that is too wide, too many rows and foreign sequences do no harm", () => {
  const { screen, show } = drawing(10, 3);
  const output = show(["gone", "a\x1b[2J\x1b]0;t\x07b", "中".repeat(9), `c${CURSOR_MARKER}d`]);
  expect(screen.text()).toBe("ab\n中中中中中\ncd");
  expect(screen.cursor).toEqual({ row: 2, column: 1 });
  expect(output).not.toContain("\x1b]");
});

test("a frame is found again after the terminal has wrapped it", () => {
  const { tui, terminal, screen, show } = drawing(20, 10);
  tui.print(["kept"]);
  show(["a row above caret", `>${CURSOR_MARKER}`, "and one below it"]);
  screen.resize(8, 10);
  terminal.resize(8, 10);
  expect(screen.text()).toBe("kept\na row ab\n>\nand one");
});

test("long output is written in chunks that split no character", () => {
  const { tui, terminal, show } = drawing(200);
  const writes: string[] = [];
  terminal.onWrite = (data) => writes.push(data);
  tui.print(Array(900).fill(`x${"😀".repeat(50)}`));
  show([]);
  expect(writes.length).toBeGreaterThan(4);
  expect(writes.every((data) => data.isWellFormed() && data.length <= WRITE_CHUNK_SIZE)).toBe(true);
});

test("an overlay takes the focus and gives it back", () => {
  const { tui, terminal, screen, show } = drawing();
  const under = { focused: false, render: () => [] };
  const list = new SelectList([{ value: "red" }, { value: "green" }]);
  const picked: string[] = [];
  list.onSelect = ({ value }) => picked.push(value);
  tui.setFocus(under);
  const close = tui.showOverlay(list, { width: 8, row: 0, column: 2 });
  terminal.send("gr\r");
  show(["............"]);
  expect([screen.text(), picked, under.focused]).toEqual(["..❯ green ..", ["green"], false]);
  close();
  expect(under.focused).toBe(true);
  expect(compositeOverlays(["中文中文"], [{ component: new Text("ab"), width: 2, column: 1 }], 8)).toEqual([
    " ab 中文",
  ]);
});

test("the small components draw what they are given", () => {
  const box = new Box([new Text("one two three"), new Spacer(), new TruncatedText("four five six\nseven")], {
    title: "T",
  });
  expect(box.render(12)).toEqual([
    "╭─ T ──────╮",
    "│ one two  │",
    "│ three    │",
    "│          │",
    "│ four fi… │",
    "╰──────────╯",
  ]);
  expect(
    new KeyValue([
      ["a", "1"],
      ["名字", "2"],
    ]).render(40),
  ).toEqual(["a     1", "名字  2"]);
  expect([0.5, 7, Number.NaN].flatMap((value) => new Meter(value, { cells: 2 }).render(20))).toEqual([
    "▰▱ 50%",
    "▰▰ 100%",
    "▱▱ 0%",
  ]);
  expect([8000, 125_000, 3_720_000].map(formatElapsed)).toEqual(["8s", "2m 05s", "1h 02m"]);
  const loader = new Loader({ requestRender() {} }, "Busy");
  loader.start(Date.now() - 3_720_000);
  expect(loader.render(20)[0]).toEndWith(" Busy 1h 02m");
  loader.stop();
  expect(loader.render(20)).toEqual([]);
});

test("filtering puts the closest match first", () => {
  const items = ["m-o-d-e", "remodel", "src/mode.ts", "model", "Mode", "other"].map((value) => ({ value }));
  expect(filterItems(items, "mode").map(({ value }) => value)).toEqual([
    "Mode",
    "model",
    "src/mode.ts",
    "remodel",
    "m-o-d-e",
  ]);
});

test("the example runs", async () => {
  const root = join(import.meta.dir, "../..");
  const app = startInTerminal([process.execPath, "examples/tui.ts"], { cwd: root, env: {} });
  await app.see("Write a note");
  app.press(KEYS.ctrl("o"), "quo", KEYS.enter);
  await app.see("❯ >");
  app.enter("**wise** words");
  await app.see("│ │ wise words");
  app.press(KEYS.ctrl("c"));
  expect(await app.child.exited).toBe(0);
});
