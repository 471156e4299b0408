const MAX_WORD_LENGTH = 200;

/** Edit distance, in which swapping two neighbours is one edit. */
function distance(a: string, b: string): number {
  let twoAbove: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (above[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (above[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (twoAbove[j - 2] ?? 0) + 1 : Number.POSITIVE_INFINITY,
      );
    }
    [twoAbove, above] = [above, row];
  }
  return above[b.length] ?? 0;
}

/** The candidate that `word` is most likely a misspelling of. */
export const misspelt = (word: string, candidates: Iterable<string>): string | undefined =>
  nearest(word, candidates, false);

/** The candidate that `word` is most likely a misspelling or a part of. */
export function nearest(word: string, candidates: Iterable<string>, orPart = true): string | undefined {
  if (word.length > MAX_WORD_LENGTH) return undefined;
  const fold = (text: string): string => text.toLowerCase().replace(/[-_]/g, "");
  const wanted = fold(word);
  const allowed = Math.max(1, Math.floor(wanted.length / (orPart ? 3 : 5)));
  let best: { candidate: string; score: number } | undefined;
  for (const candidate of candidates) {
    const folded = fold(candidate);
    const edits = distance(wanted, folded);
    const overlaps =
      orPart && Math.min(wanted.length, folded.length) >= 3 && (folded.includes(wanted) || wanted.includes(folded));
    // Of two that are as near, one of the same length wins: "modle" is "model", and not "mode".
    const tie = folded.length === wanted.length ? 0 : 0.5;
    const score = edits <= allowed ? edits + tie : overlaps ? MAX_WORD_LENGTH + edits : undefined;
    if (score !== undefined && (!best || score < best.score)) best = { candidate, score };
  }
  return best?.candidate;
}

/** A sentence to append to an error, with its leading space, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);
  return match === undefined ? "" : ` Did you mean "${match}"?`;
}
