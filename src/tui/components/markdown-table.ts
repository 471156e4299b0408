import { visibleWidth } from "../ansi.ts";
import type { Theme } from "../theme.ts";
import { wrapTextWithAnsi } from "../wrap.ts";
import { KeyValue } from "./key-value.ts";
import type { Alignment } from "./markdown-parse.ts";

const MIN_COLUMN_WIDTH = 8;

/** Narrow columns keep their width, and the wide ones share what is left. */
function fitted(natural: number[], room: number): number[] {
  const widths = [...natural];
  const narrowestFirst = [...natural.entries()].sort(([, a], [, b]) => a - b);
  let left = room;
  for (const [done, [column, wanted]] of narrowestFirst.entries()) {
    widths[column] = Math.min(wanted, Math.floor(left / (natural.length - done)));
    left -= widths[column];
  }
  return widths;
}

function aligned(text: string, width: number, alignment: Alignment | undefined): string {
  const spare = Math.max(0, width - visibleWidth(text));
  const before = alignment === "right" ? spare : alignment === "center" ? spare >> 1 : 0;
  return " ".repeat(before) + text + " ".repeat(spare - before);
}

/** A grid whose cells wrap or, where that would leave too little of them, a list of records. */
export function renderTable(rows: string[][], align: Alignment[], width: number, theme: Theme): string[] {
  const [head = [], ...body] = rows;
  const natural = head.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, visibleWidth(row[column] ?? "")), 1),
  );
  const widths = fitted(natural, width - 3 * head.length - 1);
  if (widths.some((given, column) => given < Math.min(natural[column] ?? 0, MIN_COLUMN_WIDTH))) {
    return (body.length ? body : [[]]).flatMap((row, i) => {
      const entries = head.map((name, column) => [name, row[column] ?? ""] as const);
      return [...(i ? [""] : []), ...new KeyValue(entries, { theme }).render(width)];
    });
  }
  const rule = ([left, middle, right]: string): string =>
    theme.border(left + widths.map((each) => "─".repeat(each + 2)).join(middle) + right);
  const bar = theme.border("│");
  const drawn = (row: string[]): string[] => {
    const cells = widths.map((each, column) => wrapTextWithAnsi(row[column] ?? "", each));
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, line) => {
      const texts = cells.map((cell, column) => aligned(cell[line] ?? "", widths[column] ?? 0, align[column]));
      return `${bar} ${texts.join(` ${bar} `)} ${bar}`;
    });
  };
  const records = body.map(drawn);
  const wraps = records.some((record) => record.length > 1);
  const ruled = records.flatMap((record, i) => (wraps || i === 0 ? [rule("├┼┤"), ...record] : record));
  return [rule("╭┬╮"), ...drawn(head.map(theme.bold)), ...ruled, rule("╰┴╯")];
}
