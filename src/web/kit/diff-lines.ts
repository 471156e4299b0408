export interface DiffLine {
  kind: "added" | "removed" | "same" | "heading";
  text: string;
  /** Its number in the old file, and in the new. */
  old?: number;
  now?: number;
  /** The line that it replaces, or that replaces it. */
  twin?: DiffLine;
}

export type DiffPair = [left: DiffLine | undefined, right: DiffLine | undefined];

/** The lines of a unified diff. All that is no content is a heading, but the name of its only file is left out. */
export function parseDiff(text: string): DiffLine[] {
  const lines: DiffLine[] = [];
  const names: number[] = [];
  let oldName = "";
  let [old, now, oldLeft, nowLeft] = [0, 0, 0, 0];
  for (const line of text.replace(/\n$/, "").split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    const sign = oldLeft > 0 || nowLeft > 0 ? line.charAt(0) : undefined;
    if (hunk)
      [old, oldLeft, now, nowLeft] = [Number(hunk[1]), Number(hunk[2] ?? 1), Number(hunk[3]), Number(hunk[4] ?? 1)];
    if (sign === "+" || sign === "-" || sign === " " || sign === "") {
      const kind = sign === "+" ? "added" : sign === "-" ? "removed" : "same";
      lines.push({
        kind,
        text: line.slice(1),
        old: sign === "+" ? undefined : old++,
        now: sign === "-" ? undefined : now++,
      });
      oldLeft -= Number(sign !== "+");
      nowLeft -= Number(sign !== "-");
    } else if (line.startsWith("--- ")) oldName = line.slice(4);
    else if (line.startsWith("+++ ")) {
      const name = [...new Set([oldName, line.slice(4)])].filter((each) => each && each !== "/dev/null").join(" → ");
      names.push(lines.push({ kind: "heading", text: name }) - 1);
    } else lines.push({ kind: "heading", text: line });
  }
  if (names.length === 1) lines.splice(names[0] ?? 0, 1);
  for (const [left, right] of pairsOf(lines))
    if (left && right && left !== right) [left.twin, right.twin] = [right, left];
  return lines;
}

/** Side by side: what was removed stands beside what was added in its place. */
export function pairsOf(lines: DiffLine[]): DiffPair[] {
  const pairs: DiffPair[] = [];
  let firstUnmatched = 0;
  for (const line of lines) {
    const waiting = pairs[firstUnmatched];
    if (line.kind === "removed") pairs.push([line, undefined]);
    else if (line.kind !== "added") firstUnmatched = pairs.push([line, line]);
    else if (waiting) pairs[firstUnmatched++] = [waiting[0], line];
    else firstUnmatched = pairs.push([undefined, line]);
  }
  return pairs;
}

/** The whole words in which a line differs from its twin, unless that is most of it. */
export function changedPart({ text, twin }: DiffLine): [from: number, to: number] | undefined {
  if (!twin) return undefined;
  const shorter = Math.min(text.length, twin.text.length);
  const isInWord = (at: number): boolean => /^(?:\w\w|.[\udc00-\udfff])$/.test(text.slice(at - 1, at + 1));
  let [start, end] = [0, 0];
  while (start < shorter && text[start] === twin.text[start]) start++;
  while (end < shorter - start && text.at(-1 - end) === twin.text.at(-1 - end)) end++;
  while (start > 0 && isInWord(start)) start--;
  while (end > 0 && isInWord(text.length - end)) end--;
  const indent = text.length - text.trimStart().length;
  return start + end - indent > (text.length - indent) / 4 ? [start, text.length - end] : undefined;
}
