import { diffArrays } from "diff";
import { REDACTED } from "../system/text.ts";
import { findExact, findLoose, lineNumberAt, nearestLines, type Range } from "./text-match.ts";

const MAX_DIFFED_LINES = 2000;

export interface Edit {
  oldText: string;
  newText: string;
  replaceAll?: boolean;
}

/** A match in the old content, and the text that takes its place. */
export interface Splice extends Range {
  text: string;
}

export interface Replacement {
  text: string;
  splices: Splice[];
  /** Where the first place starts. */
  line: number;
  /** Whether the match needed more latitude than line endings. */
  loose: boolean;
}

interface Line {
  body: string;
  ending: string;
}

/** For each line of newText, the line of oldText that it keeps or takes the place of. */
type Lineage = { body: string; from?: number; unchanged?: boolean }[];

export const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";

function splitLines(text: string): Line[] {
  const parts = text.split(/(\r?\n)/);
  return parts.flatMap((body, index) => (index % 2 ? [] : [{ body, ending: parts[index + 1] ?? "" }]));
}

function lineageOf(oldLines: string[], newLines: string[]): Lineage {
  const changes = diffArrays(oldLines, newLines, { maxEditLength: MAX_DIFFED_LINES });
  if (!changes) return newLines.map((body) => ({ body }));
  const lineage: Lineage = [];
  let oldIndex = 0;
  let replaced: number[] = [];
  for (const { added, removed, value } of changes) {
    if (removed) replaced = value.map(() => oldIndex++);
    else
      for (const body of value)
        lineage.push(added ? { body, from: replaced.shift() } : { body, from: oldIndex++, unchanged: true });
    if (!removed) replaced = [];
  }
  return lineage;
}

/**
 * Turns indentation as the model wrote it into the file's, going by the lines that matched: a scale (four spaces to a
 * tab) and a shift. Undefined when no such rule fits them all, for then the structure is not the one the model meant.
 */
export function indentRule(pairs: { written: string; actual: string }[]): ((indent: string) => string) | undefined {
  if (pairs.every(({ written, actual }) => written === actual)) return (indent) => indent;
  const byDepth = pairs.toSorted((a, b) => a.written.length - b.written.length);
  const [low, high] = [byDepth[0], byDepth.at(-1)];
  if (!low || !high) return undefined;
  const unit = pairs.find(({ actual }) => actual)?.actual[0] ?? high.written[0] ?? " ";
  const spread = high.written.length - low.written.length;
  const otherStyle = high.written !== "" && high.written[0] !== unit;
  const scale = spread
    ? (high.actual.length - low.actual.length) / spread
    : otherStyle
      ? high.actual.length / high.written.length
      : 1;
  const widthFor = (indent: string): number => low.actual.length + (indent.length - low.written.length) * scale;
  if (scale <= 0 || pairs.some(({ written, actual }) => Math.abs(widthFor(written) - actual.length) > 0.01))
    return undefined;
  return (indent) => {
    // Where the model showed no indentation at all, its spaces say nothing of how many make one of the file's tabs.
    const width =
      unit === "\t" && !high.written && indent.startsWith(" ")
        ? low.actual.length + Math.ceil(indent.length / 4)
        : widthFor(indent);
    return pairs.find(({ written }) => written === indent)?.actual ?? unit.repeat(Math.max(0, Math.round(width)));
  };
}

/** `next`, except that what it shares with `previous` at either end is taken from the file's own line. */
function keepUntouchedEnds(actual: string, previous: string, next: string): string {
  const shortest = Math.min(previous.length, next.length);
  let start = 0;
  while (start < shortest && previous[start] === next[start]) start++;
  let end = 0;
  while (end < shortest - start && previous.at(-1 - end) === next.at(-1 - end)) end++;
  return actual.slice(0, start) + next.slice(start, next.length - end) + actual.slice(actual.length - end);
}

/** For a loose match, how a changed line is written. Undefined when the indentation cannot be carried over. */
function looseWriter(
  actual: Line[],
  oldLines: string[],
  startsLine: boolean,
): ((line: Lineage[number], first: boolean) => string) | undefined {
  const pairs = oldLines.flatMap((written, index) =>
    written.trim() && (index || startsLine)
      ? [{ written: indentOf(written), actual: indentOf(actual[index]?.body ?? "") }]
      : [],
  );
  const reindent = indentRule(pairs);
  if (!reindent) return undefined;
  return ({ body, from }, first) => {
    if (!body.trim()) return "";
    const indent = first && !startsLine ? indentOf(body) : reindent(indentOf(body));
    const [own, previous] = [actual[from ?? -1]?.body.trim(), oldLines[from ?? -1]?.trim()];
    const comparable = own !== undefined && previous !== undefined && own.length === previous.length;
    return indent + (comparable ? keepUntouchedEnds(own, previous, body.trimStart()) : body.trimStart());
  };
}

/** The line ending in force at a place: that of its line or, on the last line, of the one before. */
function endingAt(text: string, offset: number): string {
  const after = text.indexOf("\n", offset);
  return text[(after < 0 ? text.lastIndexOf("\n") : after) - 1] === "\r" ? "\r\n" : "\n";
}

function notFound(text: string, oldText: string, mayQuote: boolean): Error {
  if (oldText.includes(REDACTED) && !text.includes(REDACTED))
    return new Error(`oldText was not found: ${REDACTED} stands for a secret. Match only the text before or after it.`);
  if (!mayQuote) return new Error("oldText was not found.");
  const near = nearestLines(text, oldText);
  return new Error(`oldText was not found. ${near ? `The nearest lines are:\n${near}` : "Read the file again."}`);
}

function ambiguous(text: string, ranges: Range[], loose: boolean): Error {
  const lines = ranges.slice(0, 10).map(({ start }) => lineNumberAt(text, start));
  const advice = loose
    ? "none of them exactly. Copy it from the file, with more around it"
    : "so add more around it, or set replaceAll";
  return new Error(`oldText matches ${ranges.length} places (lines ${lines.join(", ")}), ${advice}.`);
}

/** Replaces text in a file's content. Every byte that the edit does not concern stays as it was. */
export function replaceText(content: string, edit: Edit, mayQuote = true): Replacement {
  const bom = content.startsWith("\ufeff") ? "\ufeff" : "";
  const text = content.slice(bom.length);
  const [oldLines = [], newLines = []] = [edit.oldText, edit.newText].map((each) => each.split(/\r?\n/));
  if (Bun.deepEquals(oldLines, newLines)) throw new Error("oldText and newText are the same.");
  const exact = findExact(text, edit.oldText);
  const loose = !exact.length;
  const ranges = loose ? findLoose(text, edit.oldText) : exact;
  const [first] = ranges;
  if (!first) throw notFound(text, edit.oldText, mayQuote);
  if (ranges.length > 1 && (loose || !edit.replaceAll)) throw ambiguous(text, ranges, loose);

  const lineage = lineageOf(oldLines, newLines);
  const parts = [bom];
  const splices: Splice[] = [];
  let copied = 0;
  for (const { start, end } of ranges) {
    const actual = splitLines(text.slice(start, end));
    const write = loose
      ? looseWriter(actual, oldLines, start === 0 || text[start - 1] === "\n")
      : ({ body }: Lineage[number]) => body;
    if (!write) throw notFound(text, edit.oldText, mayQuote);
    let ending = lineage.length > 1 ? endingAt(text, start) : "";
    const written: string[] = [];
    for (const [index, line] of lineage.entries()) {
      const source = actual[line.from ?? -1];
      ending = source?.ending || ending;
      written.push(
        line.unchanged && source ? source.body : write(line, index === 0),
        index < lineage.length - 1 ? ending : "",
      );
    }
    const replacement = written.join("");
    splices.push({ start: bom.length + start, end: bom.length + end, text: replacement });
    parts.push(text.slice(copied, start), replacement);
    copied = end;
  }
  parts.push(text.slice(copied));
  return { text: parts.join(""), splices, line: lineNumberAt(text, first.start), loose };
}
