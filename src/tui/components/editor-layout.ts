import { graphemes, graphemeWidth, revealControls, visibleWidth } from "../ansi.ts";
import { breaksOf } from "../wrap.ts";

/** One row on the screen: the part of the text from `start` to `end`. */
export interface EditorRow {
  start: number;
  end: number;
  /** Whether its line goes on in the next row. */
  wrapped: boolean;
}

/** A control is kept in the text, and drawn as one cell. */
export const drawable = (text: string): string =>
  revealControls(text) === text
    ? text
    : text.replace(/[^\t]/gu, (each) => (revealControls(each) === each ? each : "␛"));

export function layOutRows(text: string, width: number): EditorRow[] {
  const rows: EditorRow[] = [];
  let start = 0;
  for (const line of drawable(text).split("\n")) {
    const pieces = visibleWidth(line) <= width ? [line] : graphemes(line);
    const breaks = pieces.length > 1 ? breaksOf(pieces, width, true) : [];
    for (const [i, next] of [...breaks, pieces.length].entries()) {
      const end = start + pieces.slice(breaks[i - 1] ?? 0, next).join("").length;
      rows.push({ start, end, wrapped: i < breaks.length });
      start = end;
    }
    start++;
  }
  return rows;
}

export const rowOfOffset = (rows: readonly EditorRow[], offset: number): number =>
  rows.findLastIndex(({ start }) => start <= offset);

/** The offset in a row that is nearest to a column, and not past it. */
export function offsetAtColumn(text: string, row: EditorRow, column: number): number {
  let [offset, used] = [row.start, 0];
  for (const piece of graphemes(drawable(text.slice(row.start, row.end)))) {
    used += graphemeWidth(piece);
    if (used > column || (row.wrapped && offset + piece.length === row.end)) break;
    offset += piece.length;
  }
  return offset;
}
