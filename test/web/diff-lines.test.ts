import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fileDiff } from "../../src/tools/file-diff.ts";
import { changedPart, pairsOf, parseDiff } from "../../src/web/kit/diff-lines.ts";

test("every line of a diff has the number that it has in its file, in both layouts", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "", "-- x", "++ y", "@@ -1 +1 @@", "\\ z"), { maxLength: 30 });
  const textOf = (all: string[]) => all.map((line) => `${line}\n`).join("");
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const parsed = parseDiff(fileDiff("f", textOf(before), textOf(after)));
      const content = parsed.filter(({ kind }) => kind !== "heading");
      for (const { old, now, text } of content)
        expect([old && before[old - 1], now && after[now - 1]]).toEqual([old && text, now && text]);
      expect(content.filter(({ now }) => now).length - content.filter(({ old }) => old).length).toBe(
        after.length - before.length,
      );
      expect(pairsOf(content).flatMap(([left]) => left ?? [])).toEqual(content.filter(({ old }) => old));
      expect(pairsOf(content).flatMap(([, right]) => right ?? [])).toEqual(content.filter(({ now }) => now));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a diff of several files names each, and a changed word is marked whole", () => {
  const lines = parseDiff(
    [fileDiff("a.ts", "let total = 10;\n", "let total = 12;\n"), fileDiff("b.ts", "", "x\n")].join("\n"),
  );
  expect(
    lines.filter(({ kind, text }) => kind === "heading" && !text.startsWith("@@")).map(({ text }) => text),
  ).toEqual(["a.ts", "b.ts"]);
  expect(lines[3]!.text.slice(...changedPart(lines[3]!)!)).toBe("12");
});
