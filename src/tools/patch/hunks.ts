import { REDACTED } from "../../system/text.ts";
import { BOM } from "../encoding.ts";
import { indentOf, indentRule, type Replacement, type Splice } from "../replace-text.ts";
import { nearestLines, plain } from "../text-match.ts";
import type { Hunk, HunkLine } from "./parse.ts";

/** From the strictest way to compare two lines to the loosest. */
const FORMS: ((line: string) => string)[] = [(line) => line, (line) => line.trimEnd(), (line) => plain(line).trim()];

/** The first place, from `from` on, where `wanted` stands in `lines`. Knuth-Morris-Pratt, since lines repeat. */
function indexOfRun(lines: string[], wanted: string[], from: number): number {
  const fallback = [0];
  const advance = (matched: number, line: string | undefined): number => {
    let length = matched;
    while (length && line !== wanted[length]) length = fallback[length - 1] ?? 0;
    return line === wanted[length] ? length + 1 : 0;
  };
  for (let at = 1; at < wanted.length; at++) fallback.push(advance(fallback[at - 1] ?? 0, wanted[at]));
  for (let at = from, matched = 0; at < lines.length; at++) {
    matched = advance(matched, lines[at]);
    if (matched === wanted.length) return at + 1 - matched;
  }
  return -1;
}

class FileLines {
  readonly bodies: string[] = [];
  readonly endings: string[] = [];
  /** Where each line starts in the content, and lastly where that ends. */
  readonly starts: number[];
  readonly #forms: string[][] = [];

  constructor(content: string) {
    let offset = content.startsWith(BOM) ? 1 : 0;
    this.starts = [offset];
    for (const line of content.slice(offset).match(/[^\n]*\n|[^\n]+/g) ?? []) {
      const ending = line.endsWith("\r\n") ? "\r\n" : line.endsWith("\n") ? "\n" : "";
      this.bodies.push(line.slice(0, line.length - ending.length));
      this.endings.push(ending);
      offset += line.length;
      this.starts.push(offset);
    }
  }

  find(wanted: string[], from: number): number | undefined {
    for (const [level, form] of FORMS.entries()) {
      this.#forms[level] ??= this.bodies.map(form);
      const at = indexOfRun(this.#forms[level], wanted.map(form), from);
      if (at >= 0) return at;
    }
    return undefined;
  }
}

const oldSide = (lines: HunkLine[]): string[] => lines.flatMap(({ mark, text }) => (mark === "+" ? [] : text));

/** Where a hunk starts, with its lines as far as they count. Otherwise, the lines that are not there. */
function locate(file: FileLines, hunk: Hunk, cursor: number): { at: number; lines: HunkLine[] } | string[] {
  let from = cursor;
  for (const anchor of hunk.anchors) {
    // Hunks in one function each name it, though the first has passed it.
    const at = file.find([anchor], from) ?? file.find([anchor], 0);
    const partly = at ?? file.bodies.findIndex((line, index) => index >= from && line.includes(anchor.trim()));
    if (partly < 0) return [anchor];
    from = Math.max(from, partly + 1);
  }
  const total = file.bodies.length;
  // A blank line before the next @@ may be only a gap.
  const trimmed = hunk.lines.slice(0, hunk.lines.findLastIndex(({ mark, text }) => mark !== " " || text) + 1);
  for (const lines of [hunk.lines, trimmed]) {
    const wanted = oldSide(lines);
    if (!wanted.length) return { at: hunk.anchors.length && !hunk.atEnd ? from : total, lines };
    const last = hunk.atEnd ? file.find(wanted, Math.max(from, total - wanted.length)) : undefined;
    // The anchor may be given again, as the first line.
    const at = last ?? file.find(wanted, from) ?? file.find(wanted, Math.max(cursor, from - 1));
    if (at !== undefined) return { at, lines };
  }
  return oldSide(hunk.lines);
}

function notFound(content: string, number: number, missing: string[], file: FileLines, mayQuote: boolean): Error {
  const start = `Hunk ${number} does not fit.`;
  const wanted = missing.join("\n");
  if (wanted.includes(REDACTED) && !content.includes(REDACTED))
    return new Error(`${start} ${REDACTED} stands for a secret, so use other lines as context.`);
  if (!mayQuote) return new Error(start);
  const near = nearestLines(content, wanted);
  const order = number > 1 && file.find(missing, 0) !== undefined ? " Hunks must be in the file's order." : "";
  return new Error(`${start}${order} ${near ? `The nearest lines are:\n${near}` : "Read the file again."}`);
}

/** A file's content after its hunks. Lines that they only pass keep their bytes, and new ones take their neighbours' end. */
export function applyHunks(content: string, hunks: Hunk[], mayQuote: boolean): Replacement {
  const file = new FileLines(content);
  const { bodies, endings, starts } = file;
  const splices: Splice[] = [];
  const endingNear = (line: number): string => endings[line] || endings[line - 1] || endings[line - 2] || "\n";
  const splice = (from: number, to: number, text: string): void => {
    const [start, end, last] = [starts[from] ?? 0, starts[to] ?? 0, splices.at(-1)];
    if (last?.end === start) Object.assign(last, { end, text: last.text + text });
    else splices.push({ start, end, text });
  };
  const wasUnended = endings.at(-1) === "";
  let unended = wasUnended;
  let [cursor, loose] = [0, false];
  for (const [index, hunk] of hunks.entries()) {
    const place = locate(file, hunk, cursor);
    if (Array.isArray(place)) throw notFound(content, index + 1, place, file, mayQuote);
    const pairs = oldSide(place.lines).flatMap((text, offset) => {
      const actual = bodies[place.at + offset] ?? "";
      loose ||= actual !== text;
      return text.trim() ? [{ written: indentOf(text), actual: indentOf(actual) }] : [];
    });
    const reindent = indentRule(pairs);
    if (!reindent) throw notFound(content, index + 1, oldSide(place.lines), file, mayQuote);
    cursor = place.at;
    for (const { mark, text } of place.lines) {
      const written = text.trim() ? reindent(indentOf(text)) + text.slice(indentOf(text).length) : text;
      if (mark === "+") splice(cursor, cursor, written + endingNear(Math.max(0, cursor - 1)));
      else if (mark === "-") splice(cursor, ++cursor, "");
      else cursor++;
    }
    const marked = place.lines.filter((line) => line.unended);
    if (marked.length && cursor === bodies.length) unended = marked.some(({ mark }) => mark !== "-");
  }

  const total = bodies.length;
  const final = splices.at(-1);
  if (wasUnended && (final?.end !== content.length || final.start === final.end)) {
    if (final?.end === content.length) final.text = endingNear(total) + final.text;
    else splice(total, total, endingNear(total));
  }
  if (unended) {
    if (splices.at(-1)?.end !== content.length) splice(total, total, "");
    const last = splices.at(-1) as Splice;
    if (last.text) last.text = last.text.replace(/\r?\n$/, "");
    else last.start -= endings[starts.indexOf(last.start) - 1]?.length ?? 0;
  }
  let copied = 0;
  const parts = splices.flatMap(({ start, end, text }) => {
    const kept = content.slice(copied, start);
    copied = end;
    return [kept, text];
  });
  return { text: parts.join("") + content.slice(copied), splices, line: 1, loose };
}
