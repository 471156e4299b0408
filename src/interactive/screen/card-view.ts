import type { Card } from "../../protocol/shapes.ts";
import { printable } from "../../tui/ansi.ts";
import { KeyValue } from "../../tui/components/key-value.ts";
import { renderTable } from "../../tui/components/markdown-table.ts";
import type { Style, Theme } from "../../tui/theme.ts";
import { wrapTextWithAnsi } from "../../tui/wrap.ts";

export function paragraph(text: string | undefined, width: number, style: Style = (row) => row): string[] {
  if (!text) return [];
  return text
    .trimEnd()
    .split("\n")
    .flatMap((line) => wrapTextWithAnsi(style(printable(line)), width));
}

/** The part of a card that takes no keys. */
export function cardRows({ state, text, error, fix, facts, table }: Card, width: number, theme: Theme): string[] {
  const entries = facts.map(({ label, value }) => [printable(label), printable(value)] as const);
  const grid = table?.rows.length ? [table.columns, ...table.rows].map((row) => row.map(printable)) : undefined;
  return [
    ...(state === "loading" ? [theme.muted("Loading…")] : []),
    ...paragraph(text, width),
    ...paragraph(error ?? (state === "failed" ? "It failed." : undefined), width, theme.error),
    ...paragraph(fix, width, theme.warning),
    ...new KeyValue(entries, { theme }).render(width),
    ...(grid ? renderTable(grid, [], width, theme) : []),
  ];
}
