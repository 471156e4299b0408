import { stripAnsi } from "../ansi.ts";
import { createHighlighter } from "../highlight.ts";
import { plainTheme, type Theme } from "../theme.ts";
import { hang, wrapTextWithAnsi } from "../wrap.ts";
import { type Block, type Inline, parseMarkdown } from "./markdown-parse.ts";
import { renderTable } from "./markdown-table.ts";
import { Text } from "./text.ts";

/** Narrower than this, nested blocks are no longer indented. */
const MIN_CONTENT_WIDTH = 8;

/** Spans, or the source of one paragraph, as styled text. A link shows its address, so that none is disguised. */
export function renderInline(content: string | readonly Inline[], theme: Theme = plainTheme): string {
  if (typeof content === "string") {
    const [only, more] = parseMarkdown(content);
    return only?.type === "paragraph" && !more ? renderInline(only.children, theme) : stripAnsi(content);
  }
  const styles = { strong: theme.bold, emphasis: theme.italic, strike: theme.depth ? theme.strike : "~~" };
  const rendered = content.map((span) => {
    if (!("children" in span)) {
      return span.type === "text" ? span.text : theme.depth ? theme.code(span.text) : `\`${span.text}\``;
    }
    const inner = renderInline(span.children, theme);
    if (span.type === "link")
      return theme.underline(inner) + (stripAnsi(inner) === span.href ? "" : theme.muted(` (${span.href})`));
    const style = styles[span.type];
    return typeof style === "string" ? style + inner + style : style(inner);
  });
  return rendered.join("");
}

/** Indents what `draw` gives for the width that is left. */
export function indented(
  first: string,
  cells: number,
  width: number,
  draw: (width: number) => string[],
  rest?: string,
) {
  return width - cells < MIN_CONTENT_WIDTH ? draw(width) : hang(draw(width - cells), first, rest);
}

/** One line of code. It has no gutter, so that it can be copied from the screen. */
export const codeRows = (line: string, width: number): string[] =>
  line ? indented("  ", 2, width, (room) => wrapTextWithAnsi(line, room, { words: false })) : [""];

export function renderBlocks(blocks: readonly Block[], width: number, theme: Theme, tight = false): string[] {
  return blocks.flatMap((block, i) => {
    const rows = renderBlock(block, width, theme);
    return i === 0 || (tight && block.type === "list") ? rows : ["", ...rows];
  });
}

export function renderBlock(block: Block, width: number, theme: Theme = plainTheme): string[] {
  switch (block.type) {
    case "paragraph":
      return wrapTextWithAnsi(renderInline(block.children, theme), width);
    case "heading": {
      const text = theme.bold(renderInline(block.children, theme));
      if (!theme.depth) return wrapTextWithAnsi(`${"#".repeat(block.level)} ${text}`, width);
      return wrapTextWithAnsi(block.level <= 2 ? theme.accent(text) : text, width);
    }
    case "code": {
      const highlight = createHighlighter(block.language, theme);
      return block.text.split("\n").flatMap((line) => codeRows(highlight(line), width));
    }
    case "quote": {
      const bar = `${theme.border("│")} `;
      return indented(bar, 2, width, (room) => renderBlocks(block.blocks, room, theme).map(theme.italic), bar);
    }
    case "list":
      return block.items.flatMap(({ checked, blocks }, i) => {
        const bullet = block.start === undefined ? "•" : `${block.start + i}.`;
        const marker = checked === undefined ? `${bullet} ` : `${bullet} [${checked ? "x" : " "}] `;
        const draw = (room: number): string[] => (blocks.length ? renderBlocks(blocks, room, theme, true) : [""]);
        return indented(theme.muted(marker), marker.length, width, draw);
      });
    case "table": {
      const rows = block.rows.map((row) => row.map((cell) => renderInline(cell, theme).replace(/<br ?\/?>/gi, "\n")));
      return renderTable(rows, block.align, width, theme);
    }
    case "rule":
      return [theme.border("─".repeat(Math.min(width, 40)))];
  }
}

/** A whole Markdown text. For one that is still arriving, see `MarkdownStream`. */
export class Markdown extends Text {
  readonly #theme: Theme;

  constructor(source = "", options: { theme?: Theme } = {}) {
    super(source);
    this.#theme = options.theme ?? plainTheme;
  }

  protected override layOut(source: string, width: number): string[] {
    return renderBlocks(parseMarkdown(source), width, this.#theme);
  }
}
