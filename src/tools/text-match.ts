import { head } from "../system/text.ts";

export interface Range {
  start: number;
  end: number;
}

const CARRIAGE_RETURNS = /\r(?=\n)/g;
const LINE_EDGES = /^[ \t]+|(?<![ \t\r])[ \t\r]+$/gm;
const MAX_SAMPLED_LINES = 20;

/** Typographic characters as the plain ones that a model tends to write for them. The length stays the same. */
export const plain = (text: string): string =>
  text
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[“”„‟]/g, '"')
    .replace(/[‐‑‒–—−]/g, "-")
    .replace(/[\u00a0\u2002-\u200a\u202f]/g, " ");

/** Where `wanted` stands in `text` when what `ignored` matches is left out of both. Matches do not overlap. */
function findIgnoring(text: string, wanted: string, ignored: RegExp): Range[] {
  const cuts: { at: number; total: number }[] = [];
  let total = 0;
  const view = text.replace(ignored, (cut: string, offset: number) => {
    cuts.push({ at: offset - total, total: total + cut.length });
    total += cut.length;
    return "";
  });
  let passed = 0;
  /** The place in `text` of a place in the view, before anything that was cut there. Places must not go back. */
  const original = (at: number): number => {
    while ((cuts[passed]?.at ?? at) < at) passed++;
    return at + (cuts[passed - 1]?.total ?? 0);
  };
  const needle = wanted.replace(ignored, "");
  const ranges: Range[] = [];
  for (let at = needle ? view.indexOf(needle) : -1; at >= 0; at = view.indexOf(needle, at + needle.length)) {
    ranges.push({ start: original(at), end: original(at + needle.length) });
  }
  return ranges;
}

/** Matches that differ at most in line endings. */
export const findExact = (text: string, wanted: string): Range[] => findIgnoring(text, wanted, CARRIAGE_RETURNS);

/** Matches that may also differ in indentation, trailing space and the style of quotes and dashes. */
export function findLoose(text: string, wanted: string): Range[] {
  if (!wanted.trim()) return [];
  // Space at the edge of `wanted` stood for a boundary, and "  x = 1" must not match within "max = 1".
  const needsLineStart = /^[ \t]+\S/.test(wanted);
  const needsLineEnd = /\S[ \t]+$/.test(wanted);
  return findIgnoring(plain(text), plain(wanted), LINE_EDGES).filter(
    ({ start, end }) =>
      (!needsLineStart || start === 0 || text[start - 1] === "\n") &&
      (!needsLineEnd || /^[ \t\r]*(?:\n|$)/.test(text.slice(end, end + 200))),
  );
}

export function lineNumberAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** The numbered lines of `text` that look most like `wanted`, or undefined when none shares a word with it. */
export function nearestLines(text: string, wanted: string): string | undefined {
  const wordsOf = (line: string): string[] => head(line, 1000).match(/[\p{L}\p{N}_]+/gu) ?? [];
  const wantedLines = wanted.trim().split("\n");
  const placesOf = new Map<string, Set<number>>();
  for (const [place, line] of wantedLines.slice(0, MAX_SAMPLED_LINES).entries()) {
    for (const word of wordsOf(line)) placesOf.set(word, (placesOf.get(word) ?? new Set<number>()).add(place));
  }
  const lines = text.split(/\r?\n/);
  const scores = new Float32Array(lines.length);
  for (const [index, line] of lines.entries()) {
    for (const word of new Set(wordsOf(line))) {
      for (const place of placesOf.get(word) ?? [])
        if (place <= index) scores[index - place] = (scores[index - place] ?? 0) + word.length;
    }
  }
  const best = scores.reduce((top, score, index) => (score > (scores[top] ?? 0) ? index : top), 0);
  if (!scores[best]) return undefined;
  const from = Math.max(0, best - 1);
  const shown = lines.slice(from, best + Math.min(wantedLines.length, MAX_SAMPLED_LINES) + 1);
  return shown.map((line, index) => `${from + index + 1}: ${head(line, 300)}`).join("\n");
}
