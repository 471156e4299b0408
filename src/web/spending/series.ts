import type { Data } from "../../protocol/responses.ts";

const COLOURS = 6;

export type Row = Data<"get_spending">["rows"][number];

export interface Totals {
  cost: number;
  requests: number;
  tokens: number;
  /** The share of the input that came from the cache. */
  cached: number;
  /** The requests whose model has no known price. */
  unpriced: number;
}

export interface Series extends Totals {
  name: string;
  colour: string;
  rows: Row[];
}

export function totalsOf(rows: Row[]): Totals {
  const sum = (of: (row: Row) => number): number => rows.reduce((total, row) => total + of(row), 0);
  return {
    cost: sum((row) => row.costUsd ?? 0),
    requests: sum((row) => row.requests),
    tokens: sum((row) => row.inputTokens + row.outputTokens),
    cached: sum((row) => row.cacheReadTokens) / (sum((row) => row.inputTokens) || 1),
    unpriced: sum((row) => (row.costUsd === undefined ? row.requests : 0)),
  };
}

/** The dearest first. The last colour is for all the rest. */
export const seriesOf = (rows: Row[], by: "model" | "cwd"): Series[] =>
  [...Map.groupBy(rows, (row) => row[by])]
    .map(([name, own]) => ({ name, rows: own, ...totalsOf(own) }))
    .sort((a, b) => b.cost - a.cost || b.tokens - a.tokens)
    .map((series, place) => ({ ...series, colour: `var(--ama-series-${Math.min(place + 1, COLOURS)})` }));

/** A round step, four of which reach `highest`. */
export function stepFor(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(highest / 4 || 1));
  return power * ([1, 2, 2.5, 5].find((each) => each * power * 4 >= highest) ?? 10);
}
