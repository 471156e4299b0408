import { structuredPatch } from "diff";
import { head } from "../system/text.ts";

const MAX_DIFF_CHARS = 100_000;
const MAX_CHANGED_LINES = 2000;

/** A unified diff for people to read. One that is very large says so instead. */
export function fileDiff(name: string, before: string, after: string): string {
  const options = { context: 3, stripTrailingCr: true, maxEditLength: MAX_CHANGED_LINES };
  const patch = structuredPatch(name, name, before, after, undefined, undefined, options);
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]) ?? [`@@ more than ${MAX_CHANGED_LINES} lines change @@`];
  const diff = [`--- ${name}`, `+++ ${name}`, ...hunks].join("\n");
  return diff.length > MAX_DIFF_CHARS ? `${head(diff, MAX_DIFF_CHARS)}\n@@ the rest is not shown @@` : diff;
}
