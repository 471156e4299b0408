import { printable } from "../ansi.ts";
import type { Component } from "../component.ts";
import { createHighlighter } from "../highlight.ts";
import { plainTheme, type Theme } from "../theme.ts";
import { codeRows, indented, renderBlocks } from "./markdown.ts";
import { type Block, parseMarkdown } from "./markdown-parse.ts";

/** A block or a line that grows past these is finished where it stands, so that a token's cost has a bound. */
const MAX_OPEN_CHARS = 3000;
const MAX_OPEN_TABLE_CHARS = 12_000;
const MAX_OPEN_LINES = 12;

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
const ITEM = /^(?:[-*+]|\d{1,9}[.)]) /;
const ITEM_WITH_FENCE = /^( *(?:[-*+]|\d{1,9}[.)]) +)((?:`{3,}|~{3,})[^`]*)$/;
const HEADING = /^#{1,6} /;
const TABLE_RULE = /^(?=.*\|)[ |:]*-[ |:-]*$/;

const indentOf = (line: string): number => line.length - line.trimStart().length;

/**
 * Markdown that arrives in pieces. `append` hands over the rows that can no longer change, to be printed once; `render`
 * draws only the block that is still open. Neither looks at what went before.
 */
export class MarkdownStream implements Component {
  readonly #theme: Theme;
  #partial = "";
  #open: string[] = [];
  #fence: { marker: string; indent: number; highlight: ReturnType<typeof createHighlighter> } | undefined;
  /** The indentation of a list item that a fence has interrupted. */
  #itemIndent = 0;
  /** By indentation, the numbered lists that may go on: the number last written, and the next to show. */
  readonly #lists = new Map<number, { written: number; next: number }>();
  #afterBlank = false;
  #gapDue = false;
  #started = false;
  #finished: string[] = [];

  constructor(options: { theme?: Theme } = {}) {
    this.#theme = options.theme ?? plainTheme;
  }

  append(text: string, width: number): string[] {
    const lines = (this.#partial + text).split("\n");
    this.#partial = lines.pop() ?? "";
    for (const line of lines) this.#addLine(printable(line), width);
    while (this.#partial.length > MAX_OPEN_CHARS) {
      const space = this.#partial.lastIndexOf(" ", MAX_OPEN_CHARS) + 1;
      const splitsPair = (this.#partial.codePointAt(MAX_OPEN_CHARS - 1) ?? 0) > 0xffff;
      const cut = space > MAX_OPEN_CHARS / 2 ? space : MAX_OPEN_CHARS - Number(splitsPair);
      this.#addLine(printable(this.#partial.slice(0, cut)), width);
      this.#closeBlock(width);
      this.#partial = this.#partial.slice(cut);
    }
    return this.#finished.splice(0);
  }

  /** The rest, once the text has ended. */
  end(width: number): string[] {
    if (this.#partial) this.#addLine(printable(this.#partial), width);
    this.#partial = "";
    this.#closeBlock(width);
    return this.#finished.splice(0);
  }

  render(width: number): string[] {
    const partial = printable(this.#partial);
    // Marks alone may yet turn out to be a fence, a list or the underline of a heading.
    const shown = /^[\s`~=*#|-]*$/.test(partial) || FENCE.test(partial) ? [] : [partial];
    const rows = this.#fence
      ? shown.flatMap((line) => this.#codeRows(line, width, true))
      : this.#blockRows([...this.#open, ...(this.#afterBlank ? [""] : []), ...shown], width);
    const gap = this.#gapDue || (this.#afterBlank && !this.#open.length);
    return rows.length && gap && this.#started ? ["", ...rows] : rows;
  }

  #addLine(line: string, width: number): void {
    const [, bullet, rest] = (!this.#fence && ITEM_WITH_FENCE.exec(line)) || [];
    if (bullet && rest) {
      this.#addLine(bullet, width);
      this.#addLine(" ".repeat(bullet.length) + rest, width);
      return;
    }
    const [, spaces = "", marker, language = ""] = FENCE.exec(line) ?? [];
    if (this.#fence) {
      const closes = marker?.startsWith(this.#fence.marker) && !language && spaces.length < this.#fence.indent + 4;
      if (closes) [this.#fence, this.#gapDue] = [undefined, true];
      else this.#emit(this.#codeRows(line, width, false));
    } else if (marker) {
      this.#closeBlock(width);
      this.#endLists(spaces.length);
      this.#fence = { marker, indent: spaces.length, highlight: createHighlighter(language, this.#theme) };
      [this.#itemIndent, this.#gapDue, this.#afterBlank] = [spaces.length, true, false];
    } else if (line.trim()) this.#addText(line, width);
    else {
      // An indented line may still continue a list item.
      if (!/^\s/.test(this.#open[0] ?? "") && !ITEM.test(this.#open[0] ?? "")) this.#closeBlock(width);
      this.#afterBlank = true;
    }
  }

  #addText(line: string, width: number): void {
    const open = this.#open;
    const isTable = open.some((each) => TABLE_RULE.test(each));
    const size = open.reduce((sum, each) => sum + each.length, 0);
    const atMargin = indentOf(line) === 0;
    const tooLong = isTable
      ? size > MAX_OPEN_TABLE_CHARS
      : size > MAX_OPEN_CHARS || (atMargin && open.length >= MAX_OPEN_LINES && !line.includes("|"));
    if (tooLong || (atMargin && (this.#afterBlank || ITEM.test(line) || HEADING.test(line)))) {
      const rule = open.findIndex((each) => TABLE_RULE.test(each));
      const tableHead = tooLong && line.includes("|") && rule > 0 ? open.slice(rule - 1, rule + 1) : [];
      this.#closeBlock(width);
      this.#open = tableHead;
      if (tooLong && !atMargin) this.#itemIndent = indentOf(line);
    }
    if (!this.#open.length) this.#itemIndent = Math.min(this.#itemIndent, indentOf(line));
    if (this.#afterBlank && this.#open.length) this.#open.push("");
    else this.#gapDue ||= this.#afterBlank || HEADING.test(line);
    this.#afterBlank = false;
    this.#open.push(line);
    if (HEADING.test(line)) this.#closeBlock(width);
  }

  #closeBlock(width: number): void {
    this.#emit(this.#blockRows(this.#open, width, true));
    this.#open = [];
  }

  #emit(rows: string[]): void {
    if (!rows.length) return;
    if (this.#gapDue && this.#started) this.#finished.push("");
    for (const row of rows) this.#finished.push(row);
    [this.#started, this.#gapDue] = [true, false];
  }

  #endLists(indent: number): void {
    for (const each of this.#lists.keys()) if (each >= indent) this.#lists.delete(each);
  }

  /** Items are parsed one at a time, so a list that is written "1. 1. 1." has to be counted here. */
  #countUp(blocks: Block[], indent: number, closing: boolean): void {
    const [first, last, before] = [blocks[0], blocks.at(-1), this.#lists.get(indent)];
    const written = last?.type === "list" ? last.start : undefined;
    if (before && first?.type === "list" && first.start === before.written) first.start = before.next;
    if (!closing) return;
    this.#endLists(indent);
    if (written !== undefined && last?.type === "list")
      this.#lists.set(indent, { written, next: (last.start ?? written) + last.items.length });
  }

  #blockRows(lines: string[], width: number, closing = false): string[] {
    const indent = Math.min(this.#itemIndent, indentOf(lines.find(Boolean) ?? ""));
    const source = lines.map((line) => line.slice(Math.min(indent, indentOf(line)))).join("\n");
    if (!source.trim()) return [];
    const blocks = parseMarkdown(source);
    // The definition of a link draws nothing, and the text that used it has been printed without it.
    if (!blocks.length) blocks.push({ type: "paragraph", children: [{ type: "text", text: source.trim() }] });
    this.#countUp(blocks, indent, closing);
    return indented(" ".repeat(indent), indent, width, (room) => renderBlocks(blocks, room, this.#theme));
  }

  #codeRows(line: string, width: number, peek: boolean): string[] {
    const { indent = 0, highlight } = this.#fence ?? {};
    const code = highlight?.(line.slice(Math.min(indent, indentOf(line))), peek) ?? line;
    return code ? indented(" ".repeat(indent), indent, width, (room) => codeRows(code, room)) : [""];
  }
}
