/** One row of the benchmark's table. */
export interface Figure {
  name: string;
  value: number;
  /** Such as "×", "ms" or "MiB". */
  unit: string;
  atMost?: number;
  atLeast?: number;
  /** The raw measurements behind a ratio. */
  detail?: string;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}
