import { readFileSync } from "node:fs";
import { statIfExists } from "../files.ts";
import { nearest } from "../suggest.ts";
import { head, oneLine, tail } from "../text.ts";
import { type FrontMatter, linesOf, parseFrontMatter } from "./front-matter.ts";

const EXAMINED_CHARS = 500;
const MAX_NAMING_BYTES = 1024 * 1024;
const MAX_NAMING_LINES = 100;
/** A shorter key is near to too many others. */
const MIN_MISSPELT_CHARS = 9;

const ODD_LINE_ENDS = /[\u0085\u2028]/g;
const DELIMITER = /^\s*--/;
const KEY = /^["']?([\w-]+)["']?\s*[:：]/;
/** What a field that restricts is set to: a flag, a number or a list of names. */
const SETTING = /^\s*(?:\[\s*)?(?:["']?[\w*-]+["']?\s*(?:,\s*|(?=[\]#]|$)))*(?:\]\s*)?(?:#.*)?$/s;
/** A blank line, a comment, an item of a list or its end, or an indented word. */
const CONTINUES_A_VALUE = /^\s*(?:$|#|<!--|\]|-\s+["'\w*])|^\s+["'[\w*]/;
const STRAY_PUNCTUATION = /^[:=;—']|"|(?:---|[=;—])$/;

/** A key however its words are joined: `maxTurns`, `max-turns` and `max_turns` are one. */
export const joined = (key: string): string => key.toLowerCase().replace(/[-_]/g, "");

const isLong = (key: string): boolean => joined(key).length >= MIN_MISSPELT_CHARS;

function checkedFields(written: FrontMatter["fields"], names: readonly string[]): FrontMatter["fields"] {
  const fields = Object.fromEntries(Object.entries(written).map(([key, value]) => [joined(key), value]));
  for (const [key, value] of Object.entries(written)) {
    if (!Object.is(fields[joined(key)], value)) throw new Error(`Its front matter gives "${key}" twice.`);
    const restricts = names.some((name) => joined(name) === joined(key));
    if (restricts && (value ?? "") === "") throw new Error(`"${key}" is blank. Give it a value, or leave it out.`);
    const meant = !restricts && isLong(key) && nearest(key, names.filter(isLong));
    if (meant) throw new Error(`Unknown field "${key}". Did you mean "${meant}"?`);
  }
  if (STRAY_PUNCTUATION.test(String(fields.name))) throw new Error(`Its name, ${fields.name}, has stray punctuation.`);
  return fields;
}

/** Tells whether a line that was not read as the field `name` seems meant as it. */
function slipFinder(name: string, hasDelimiter: boolean): (line: string, isInside: boolean) => boolean {
  const word = [...joined(name)].join("[\\p{Pd}_ ]?");
  const misplaced = new RegExp(`^[^\\p{L}\\p{N}#]*${word}["'*\`]*\\s*[:：=]`, "iu");
  const withoutColon = new RegExp(`^${word}(?:$|\\W[\\w\\s*,"'[\\]-]*(?:#.*)?$)`, hasDelimiter ? "iu" : "u");
  const lastKey = new RegExp(`${word}:([^:]*)$`, "iu");
  const joinedToTheLineAbove = (line: string): boolean =>
    !/^\s*#|^[\w-]+:\s*["'].*["']$/.test(line.trimEnd()) &&
    SETTING.test(lastKey.exec(tail(line, EXAMINED_CHARS))?.[1] ?? "\0");
  return (line, isInside) => {
    const start = head(line, EXAMINED_CHARS).replace(/\p{Cf}/gu, "");
    if (misplaced.test(start) || withoutColon.test(start)) return true;
    return (isInside || DELIMITER.test(start) || KEY.test(start)) && joinedToTheLineAbove(line);
  };
}

/** How far down fields may have been meant: anywhere if no front matter was found, and past a `---` that came early. */
function fieldRegion(lines: string[], end: number): string[] {
  if (!end) return lines;
  const next = lines.findIndex((line, index) => index >= end && !KEY.test(line) && !/^(?:\s|- |$)/.test(line));
  return lines.slice(0, DELIMITER.test(lines[next] ?? "") ? next : end);
}

/**
 * Front matter in which the fields `names` restrict. A lenient reading would take a slip near one of them for prose, and
 * drop the restriction, so here it throws. Keys come `joined`.
 */
export function parseRestrictions(text: string, names: readonly string[]): Pick<FrontMatter, "fields" | "body"> {
  const source = text.replace(ODD_LINE_ENDS, "\n");
  const { fields: written, body, end } = parseFrontMatter(source);
  const fields = checkedFields(written, names);
  const lines = fieldRegion(linesOf(source), end);
  const hasDelimiter = lines.some((line) => DELIMITER.test(line));
  const missing = names.filter((name) => !(joined(name) in fields) && (hasDelimiter || name !== "name"));
  const finders = missing.map((name) => ({ name, finds: slipFinder(name, hasDelimiter) }));
  const exact = new Set(["name", ...names.map(joined)]);
  let above = "";
  for (const [index, line] of lines.entries()) {
    const refusal = (why: string): Error => new Error(`Line ${index + 1}, "${oneLine(line, 40)}", ${why}`);
    const isInside = index < end - 1;
    const meant = finders.find(({ finds }) => finds(line, isInside))?.name;
    if (meant) {
      throw refusal(
        `is not read as a field. Write "${meant}: …" on a line of its own, with no indent, between two lines of "---" at the top. If it is prose, reword it.`,
      );
    }
    const key = KEY.exec(line)?.[1];
    if (key) above = joined(key);
    else if (isInside && exact.has(above) && !CONTINUES_A_VALUE.test(line))
      throw refusal('is no field, and would become a part of the one above. Write it as "key: value".');
  }
  return { fields, body };
}

function leniently(file: string): string {
  try {
    const stats = statIfExists(file);
    return stats?.isFile() && stats.size <= MAX_NAMING_BYTES ? readFileSync(file, "utf8").replaceAll("\0", "") : "";
  } catch {
    return "";
  }
}

/** Whether a file that could not be loaded may have had a name, whatever its encoding and its slip. `stem` is its default. */
export function mayBeNamed(file: string, stem: string): (name: string) => boolean {
  const fold = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const lines = linesOf(leniently(file).replace(ODD_LINE_ENDS, "\n")).slice(0, MAX_NAMING_LINES);
  const claims = lines.flatMap((whole) => {
    const line = head(whole, EXAMINED_CHARS);
    const [start = "", key = ""] = /^\W*(\w+)/.exec(line) ?? [];
    return [nearest(key, ["name"]) && line.slice(start.length), /name\s*[:：](.*)/i.exec(line)?.[1]];
  });
  const folded = claims.flatMap((claim) => (claim ? fold(claim) : []));
  return (name) => fold(name) === fold(stem) || folded.some((claim) => claim.startsWith(fold(name)));
}
