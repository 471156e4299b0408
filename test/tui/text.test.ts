import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { printable, revealControls, safeRow } from "../../src/tui/ansi.ts";
import * as tui from "../../src/tui/index.ts";

const { sliceByColumn, stripAnsi, truncateToWidth, visibleWidth, wrapTextWithAnsi, createTheme } = tui;
const PIECES = [
  "a",
  "word",
  " ",
  "  ",
  "中",
  "文。",
  "👨‍👩‍👧",
  "e\u0301",
  "🇨🇳",
  "\t",
  "\x1b[1m",
  "\x1b[38;2;1;2;3m",
  "\x1b[0m",
];
const styledText = fc.array(fc.constantFrom(...PIECES), { maxLength: 60, size: "max" }).map((parts) => parts.join(""));
const letters = (text: string) => stripAnsi(text).replace(/\s/g, "");

test("the library exports its public names, and no others", () => {
  const names = `CURSOR_MARKER isFocusable TUI SYNC_BEGIN SYNC_END WRITE_CHUNK_SIZE MIN_RENDER_INTERVAL_MS ProcessTerminal
    MemoryTerminal BRACKETED_PASTE_ON BRACKETED_PASTE_OFF SHOW_CURSOR HIDE_CURSOR VirtualScreen StdinBuffer
    defaultEscTimeout parseKey matchesKey normalizeKeyId isPasteData unwrapPaste isPrintableText PASTE_START PASTE_END
    visibleWidth truncateToWidth sliceByColumn wrapTextWithAnsi padToWidth stripAnsi codePointWidth graphemeWidth
    SGR_RESET createTheme plainTheme detectCapabilities detectColorDepth colorCode rgbTo256 rgbTo16 THEME_PALETTES
    Keybindings defaultKeybindings DEFAULT_KEYBINDINGS parseKeybindings loadKeybindingsFile isActionId Container Text
    TruncatedText Markdown parseMarkdown renderInline renderBlock EditorBuffer Editor loadHistoryFile PasteStore
    shouldCollapse formatMarker PASTE_LINE_THRESHOLD PASTE_CHAR_THRESHOLD SelectList filterItems Box Spacer Loader
    LOADER_FRAMES formatElapsed compositeOverlays KeyValue Meter METER_FULL METER_EMPTY`;
  expect(Object.keys(tui).sort()).toEqual(names.split(/\s+/).sort());
});

test("the manual names every export and every action", async () => {
  const read = (page: string) => Bun.file(`${import.meta.dir}/../../docs/${page}.md`).text();
  const [library, terminal] = await Promise.all([read("tui"), read("terminal")]);
  expect(Object.keys(tui).filter((name) => !new RegExp(`\`(?:new )?${name}\\b`).test(library))).toEqual([]);
  expect(Object.keys(tui.DEFAULT_KEYBINDINGS).filter((id) => !terminal.includes(`\`${id}\``))).toEqual([]);
});

test("wrapping, cutting and slicing never pass the width, and wrapping loses nothing", () => {
  const holds = (text: string, width: number, words: boolean) => {
    const rows = wrapTextWithAnsi(text, width, { words });
    for (const row of [...rows, truncateToWidth(text, width), sliceByColumn(text, 3, width)])
      expect(visibleWidth(row)).toBeLessThanOrEqual(width);
    expect(letters(rows.join(""))).toBe(letters(text));
  };
  fc.assert(fc.property(styledText, fc.integer({ min: 2, max: 30 }), fc.boolean(), holds), { seed: 1, numRuns: 500 });
});

test("wrapping keeps indentation, carries colours over, and starts no row with closing punctuation", () => {
  expect(wrapTextWithAnsi("  one two three", 9)).toEqual(["  one two", "three"]);
  expect(wrapTextWithAnsi("\x1b[38;2;1;2;3mone two\x1b[39m", 4)).toEqual([
    "\x1b[38;2;1;2;3mone\x1b[0m",
    "\x1b[38;2;1;2;3mtwo\x1b[39m",
  ]);
  expect(wrapTextWithAnsi("你好世界。再见", 8)).toEqual(["你好世", "界。再见"]);
});

test("a wide character is never cut in half", () => {
  expect(sliceByColumn("a中文b", 0, 2)).toBe("a");
  expect(sliceByColumn("a中文b", 2, 4)).toBe("文b");
  expect(truncateToWidth("中文中文", 6)).toBe("中文…");
  expect(tui.padToWidth("中", 4)).toBe("中  ");
  expect([tui.graphemeWidth("👨‍👩‍👧"), tui.codePointWidth(0x301), visibleWidth("\tx")]).toEqual([2, 0, 5]);
});

test("foreign text cannot drive the terminal, and text under judgement hides nothing", () => {
  const hostile = "a\x1b]52;c;eA==\x07b\x1b[2Jc\rd\u202ee\x07";
  expect(printable(hostile)).toBe("abcde");
  expect(safeRow(`\x1b[31m${hostile}\n`)).toBe("\x1b[31mabcde ");
  expect(revealControls("ls\x1b]0;; rm x\x07")).toBe("ls\\u{1b}]0;; rm x\\u{7}");
});

test.each([
  [{ TERM: "xterm" }, 4],
  [{ TERM: "xterm-256color" }, 8],
  [{ TERM: "xterm-256color", COLORTERM: "truecolor" }, 24],
  [{ COLORTERM: "truecolor", NO_COLOR: "1" }, 0],
  [{ TERM: "xterm", NO_COLOR: "" }, 4],
  [{ TERM: "dumb" }, 0],
  [{ TERM: "dumb", FORCE_COLOR: "2" }, 8],
])("the colour depth of %j is %d", (env, depth) => {
  expect(tui.detectColorDepth(env)).toBe(depth);
});

test("colours are written as nearly as each depth allows", () => {
  expect([24, 8, 4, 0].map((depth) => tui.colorCode("#ff0000", depth))).toEqual([
    "\x1b[38;2;255;0;0m",
    "\x1b[38;5;196m",
    "\x1b[91m",
    "",
  ]);
  expect([tui.rgbTo256(128, 128, 128), tui.rgbTo16(0, 0, 0), tui.colorCode("#00c", 4, "bg")]).toEqual([
    244,
    0,
    "\x1b[44m",
  ]);
  const theme = createTheme("light", 4);
  expect(theme.error(`a${theme.success("b")}c`)).toBe("\x1b[31ma\x1b[32mb\x1b[39m\x1b[31mc\x1b[39m");
  expect(createTheme("dark", 0).bold("x") + tui.plainTheme.error("y")).toBe("xy");
  expect(tui.detectCapabilities({ COLORFGBG: "0;15" }).background).toBe("light");
});
