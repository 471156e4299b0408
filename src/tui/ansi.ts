// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are the subject here
import { CURSOR_MARKER } from "./component.ts";

export const SGR_RESET = "\x1b[0m";
export const TAB = "    ";

/** A CSI sequence, or a string sequence such as OSC with its terminator. */
const ESCAPE = /(\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]_P^X][^\x07\x1b\n]*(?:\x07|\x1b\\))/;
const ESCAPES = new RegExp(`${ESCAPE.source}|\\x1b[()][0AB]`, "g");
const SGR = /^\x1b\[[\d;:]*m$/;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
/** Text in which every UTF-16 unit is a grapheme, so that the segmenter, which is slow to load, is not needed. */
const SIMPLE = /^[\t -~\u00a0-\u02ff\u2010-\u2027\u2030-\u205e\u2190-\u2bff\u4e00-\u9fff]*$/;

export function graphemes(text: string): string[] {
  if (SIMPLE.test(text)) return text.split("");
  return Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
}

export function graphemeWidth(grapheme: string): number {
  if (grapheme.length === 1 && grapheme >= " " && grapheme <= "~") return 1;
  return grapheme === "\t" ? TAB.length : Bun.stringWidth(grapheme);
}

export const codePointWidth = (codePoint: number): number => graphemeWidth(String.fromCodePoint(codePoint));

/** The cells that one row takes. Escape sequences take none, and a tab takes four. */
export const visibleWidth = (text: string): number => Bun.stringWidth(text.replaceAll("\t", TAB));

/** Only whole sequences go: `Bun.stripANSI` would drop all that follows one that never ends. */
export const stripAnsi = (text: string): string => text.replace(ESCAPES, "");

/** Someone else's text, made fit to draw: no escape sequences or controls, and spaces for tabs. Line breaks stay. */
export const printable = (text: string): string => stripAnsi(text).replace(CONTROLS, "").replaceAll("\t", TAB);

/** The same for text that is being judged, of which nothing may be hidden: each control is spelt out. */
export function revealControls(text: string): string {
  const spelt = (control: string): string => `\\u{${control.charCodeAt(0).toString(16)}}`;
  return text.replace(CONTROLS, spelt).replaceAll("\t", TAB);
}

/** A row with its styles and cursor marker, and nothing else that a terminal would act on. */
export function safeRow(row: string): string {
  return row
    .split(ESCAPE)
    .map((part, i) => {
      if (i % 2) return SGR.test(part) || part === CURSOR_MARKER ? part : "";
      return part.replace(CONTROLS, "").replaceAll("\t", TAB).replaceAll("\n", " ");
    })
    .join("");
}

/** A row as its graphemes and its escape sequences, in order. */
export function piecesOf(row: string): string[] {
  return row.split(ESCAPE).flatMap((part, i) => (i % 2 ? [part] : graphemes(part)));
}

export const isEscape = (piece: string): boolean => piece.charCodeAt(0) === 0x1b;

const ENDED_BY: Readonly<Record<number, number[]>> = {
  22: [1, 2],
  23: [3],
  24: [4],
  25: [5],
  27: [7],
  28: [8],
  29: [9],
};

/** Follows the styles that are in force along a text, so that a part of it can be drawn alone. */
export class StyleState {
  readonly #active = new Map<number | "fg" | "bg", string>();

  /** The sequence that puts them in force. */
  get opening(): string {
    return this.#active.size ? `\x1b[${[...this.#active.values()].join(";")}m` : "";
  }

  get closing(): string {
    return this.#active.size ? SGR_RESET : "";
  }

  apply(sequence: string): void {
    if (!SGR.test(sequence)) return;
    const parameters = sequence.slice(2, -1).split(";");
    for (let parameter = parameters.shift(); parameter !== undefined; parameter = parameters.shift()) {
      const code = Number.parseInt(parameter || "0", 10);
      if (parameter === "38" || parameter === "48")
        parameter = [parameter, ...parameters.splice(0, parameters[0] === "5" ? 2 : 4)].join(";");
      const layer = /^(?:3|9)\d$/.test(`${code}`) ? "fg" : /^(?:4|10)\d$/.test(`${code}`) ? "bg" : undefined;
      if (code === 0) this.#active.clear();
      else if (layer && (code === 39 || code === 49)) this.#active.delete(layer);
      else if (ENDED_BY[code]) for (const ended of ENDED_BY[code]) this.#active.delete(ended);
      else this.#active.set(layer ?? code, parameter);
    }
  }
}

/** The `length` cells from column `start`, with their styles. A wide character that either edge would cut is left out. */
export function sliceByColumn(text: string, start: number, length = Number.POSITIVE_INFINITY): string {
  const style = new StyleState();
  let column = 0;
  let slice: string | undefined;
  for (const piece of piecesOf(text)) {
    if (column >= start) slice ??= style.opening;
    const width = isEscape(piece) ? 0 : graphemeWidth(piece);
    if (column + width > start + length) break;
    if (isEscape(piece)) style.apply(piece);
    if (slice !== undefined) slice += piece;
    column += width;
  }
  return slice === undefined ? "" : slice + style.closing;
}

/** At most `width` cells. A text that had to be cut ends in `ellipsis`. */
export function truncateToWidth(text: string, width: number, ellipsis = "…"): string {
  if (visibleWidth(text) <= width) return text;
  const mark = visibleWidth(ellipsis) <= width ? ellipsis : "";
  // Bun's slice is quick on a very long text, but may give a cell too many.
  const kept = sliceByColumn(Bun.sliceAnsi(text, 0, Math.max(0, width)), 0, width - visibleWidth(mark));
  return kept.endsWith(SGR_RESET) ? kept.slice(0, -SGR_RESET.length) + mark + SGR_RESET : kept + mark;
}

/** Spaces up to `width` cells. A wider text is left as it is. */
export const padToWidth = (text: string, width: number): string =>
  text + " ".repeat(Math.max(0, width - visibleWidth(text)));
