import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Diff } from "../../src/tui/components/diff.ts";
import { MarkdownStream } from "../../src/tui/components/markdown-stream.ts";
import { createHighlighter } from "../../src/tui/highlight.ts";
import {
  createTheme,
  Markdown,
  parseMarkdown,
  renderBlock,
  renderInline,
  stripAnsi,
  visibleWidth,
} from "../../src/tui/index.ts";

const theme = createTheme("dark", 4);
const SAMPLE = `# Title

Some **bold** text with \`code\`, a [link](https://example.com) and <b>HTML</b>.

| Name | Size |
|---|--:|
| 中文 | 1 |

1. one
   - nested
2. two

\`\`\`py
def f():

    return 1
\`\`\`

> quoted
`;

function streamed(chunks: string[], width: number, options = {}) {
  const stream = new MarkdownStream(options);
  let tallest = 0;
  const rows = chunks.flatMap((chunk) => {
    const finished = stream.append(chunk, width);
    tallest = Math.max(tallest, stream.render(width).length);
    return finished;
  });
  return { rows: [...rows, ...stream.end(width)], tallest };
}

const chunksOf = (text: string, size: number) => text.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [];

test("Markdown is laid out for a terminal", () => {
  expect(new Markdown(SAMPLE).render(40).join("\n")).toBe(`# Title

Some bold text with \`code\`, a link
(https://example.com) and <b>HTML</b>.

╭──────┬──────╮
│ Name │ Size │
├──────┼──────┤
│ 中文 │    1 │
╰──────┴──────╯

1. one
   • nested
2. two

  def f():

      return 1

│ quoted`);
  expect(renderInline("a **b**", theme)).toBe("a \x1b[1mb\x1b[22m");
});

test("a table that cannot fit becomes records", () => {
  const [table] = parseMarkdown("| First name | Last name |\n|-|-|\n| Augustina | Kingsleigh |");
  expect(renderBlock(table!, 20)).toEqual(["First name", "  Augustina", "Last name", "  Kingsleigh"]);
});

test("streaming gives the rows of the whole text, however it is cut", () => {
  for (const size of [1, 3, 17, 1000])
    expect(streamed(chunksOf(SAMPLE, size), 40, { theme }).rows).toEqual(new Markdown(SAMPLE, { theme }).render(40));
});

test("a fence that opens on an item's own line ends where it should", () => {
  const { rows } = streamed(["1. ```sh\n   make\n   ```\n\n**Then** rest."], 40);
  expect(rows.map((row) => row.trim()).filter(Boolean)).toEqual(["1.", "make", "Then rest."]);
});

test.each([
  ["1. a\n1. b\n1. c", "1. 2. 3."],
  ["0. a\n\n0. b\n   - x\n\n0. c", "0. 1. 2."],
  ["1. a\n   ```\n   x\n   ```\n   more\n1. b\n   1. c\n   1. d\n1. e", "1. 2. 1. 2. 3."],
  ["1. a\n1. b\n\nText\n\n1. c\n# Next\n1. d\n```\nx\n```\n1. e", "1. 2. 1. 1. 1."],
  ["3. a\n7. b", "3. 7."],
])("a streamed list counts up where its number repeats: %j", (text, numbers) => {
  for (const size of [1, 1000])
    expect(streamed(chunksOf(text, size), 40).rows.join("\n").match(/\d+\./g)?.join(" ")).toBe(numbers);
});

test("any mix of Markdown fits its width, keeps its words, and holds no control", () => {
  const marks = [
    "\n",
    "\n\n",
    "  ",
    "- ",
    "> ",
    "# ",
    "\n```\n",
    "**",
    "`",
    "\n|a|b|\n|-|-|\n",
    " word ",
    "中",
    "&#27;",
    "\x1b[2J",
    "\r",
  ];
  const holds = (parts: string[], width: number) => {
    const { rows } = streamed(parts, width, { theme });
    for (const row of rows) expect(visibleWidth(row)).toBeLessThanOrEqual(width);
    expect(rows.join("").replace(/\p{Cc}\[[\d;]*m/gu, "")).not.toMatch(/\p{Cc}/u);
    expect(rows.join("").split("中").length).toBe(parts.join("").split("中").length);
  };
  const text = fc.array(fc.constantFrom(...marks), { maxLength: 40, size: "max" });
  fc.assert(fc.property(text, fc.integer({ min: 16, max: 60 }), holds), { seed: 1, numRuns: 400 });
});

test.each([
  ["a code block", `\`\`\`\n${"x\n".repeat(3000)}`, 3000],
  ["a list", "- x\n".repeat(3000), 3000],
  ["lines with no gap", "x\n".repeat(3000), 3000],
  ["one line", "x".repeat(100_000), 100_000],
  ["deep quotes", `${"> ".repeat(1400)}x`, 1],
])("of %s, only a bounded part stays open", (_name, text, letters) => {
  const { rows, tallest } = streamed(chunksOf(text, 500), 80);
  expect(tallest).toBeLessThan(45);
  expect(rows.join("").split("x").length - 1).toBe(letters);
});

test.each([
  ["ts", "const a = 1", "const"],
  ["python", "def f(): pass", "def"],
  ["src/main.rs", "fn main() {}", "fn"],
  ["go", "func main() {}", "func"],
  ["SQL", "SELECT 1", "SELECT"],
  ["bash", "for x in a", "for"],
  ["c++", "int main()", "int"],
])("%s is highlighted", (language, line, keyword) => {
  const coloured = createHighlighter(language, theme)(line);
  expect(coloured).toStartWith(theme.keyword(keyword));
  expect(stripAnsi(coloured)).toBe(line);
});

test("a comment goes on over lines, and a comment's mark inside a string starts none", () => {
  const highlight = createHighlighter("js", theme);
  expect(["/* if", "if */ if", '"//" if'].map((line) => highlight(line))).toEqual([
    theme.comment("/* if"),
    `${theme.comment("if */")} ${theme.keyword("if")}`,
    `${theme.string('"//"')} ${theme.keyword("if")}`,
  ]);
});

test("a diff has line numbers, and a removed line of dashes is no header", () => {
  const diff = "--- a/q.sql\n+++ b/q.sql\n@@ -9,2 +9,2 @@\n--- old\n+++ new\n same\n@@ -20 +20 @@\n-a\n+b\x1b[2J";
  expect(new Diff(diff).render(40)).toEqual([
    "q.sql",
    " 9 - -- old",
    " 9 + ++ new",
    "10   same",
    " ⋮",
    "20 - a",
    "20 + b\\u{1b}[2J",
  ]);
  expect(new Diff(diff, { theme }).render(40)[5]).toContain(theme.error("a"));
});
