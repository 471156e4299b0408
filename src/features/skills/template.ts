import { parseFrontMatter, textField } from "../../system/formats/front-matter.ts";
import { oneLine } from "../../system/text.ts";
import { commandName, field } from "./skill.ts";

export interface PromptTemplate {
  name: string;
  description: string;
  argumentHint?: string;
  body: string;
}

export function parseTemplate(fileStem: string, text: string): PromptTemplate {
  const { fields, body } = parseFrontMatter(text);
  const name = commandName(fileStem);
  if (!name) throw new Error("Its file name has no letter or digit to be called by.");
  if (!body) throw new Error("It is empty.");
  const description = oneLine(textField(fields.description) ?? body.replace(/^#+ /, "").split("\n", 1).join(""), 100);
  return { name, description, argumentHint: textField(field(fields, "argument-hint")), body };
}

/** Quotes group words. An apostrophe inside a word, as in "don't", is no quote. */
export const wordsOf = (args: string): string[] =>
  [...args.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map(([word, double, single]) => double ?? single ?? word);

const PLACEHOLDER = /\\?\$(?:ARGUMENTS\b|@|([1-9])(?!\d|[.,]\d))/g;
const FENCE = /^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;
/** An awk program, wherever it stands. */
const QUOTED_BRACES = /(\{[^{}]*\}')/;

/** A text in pieces, each marked where it is a script, in which `$1` and `$@` are the script's own. */
function piecesOf(body: string): { text: string; isScript: boolean }[] {
  let open: string | undefined;
  return body.split(/(?<=\n)/).flatMap((line) => {
    const [, fence, info] = FENCE.exec(line) ?? [];
    if (!open) open = fence;
    else if (fence?.startsWith(open) && !info?.trim()) open = undefined;
    if (open) return { text: line, isScript: true };
    return line.split(QUOTED_BRACES).map((text, index) => ({ text, isScript: index % 2 === 1 }));
  });
}

/**
 * Fills `$ARGUMENTS` and, with `positional`, `$@` and `$1` to `$9`. Arguments go in as they are and are never expanded
 * themselves. `used` is false when the text has no place for them.
 */
export function fillArguments(body: string, args: string, positional: boolean): { text: string; used: boolean } {
  const pieces = piecesOf(body);
  const prose = pieces.flatMap(({ text, isScript }) => (isScript ? [] : text)).join("\n");
  const written = new Set(prose.match(PLACEHOLDER));
  // Numbers count up from $1 with no gap, so the $5 of "costs $5 a day" is a price.
  const firstUnwritten = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].findIndex((number) => !written.has(`$${number}`));
  const words = wordsOf(args).slice(0, firstUnwritten);
  let used = false;
  const fill = ({ text, isScript }: (typeof pieces)[number]): string =>
    text.replace(PLACEHOLDER, (match, position?: string) => {
      const isAll = match.endsWith("ARGUMENTS");
      if (!isAll && !positional) return match;
      if (match.startsWith("\\")) return match.slice(1);
      const value = isScript && !isAll ? undefined : position ? words[Number(position) - 1] : args;
      used ||= value !== undefined;
      return value ?? match;
    });
  return { text: pieces.map(fill).join(""), used };
}
