import { parseFrontMatter, textField } from "../../system/front-matter.ts";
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
const wordsOf = (args: string): string[] =>
  [...args.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map(([word, double, single]) => double ?? single ?? word);

/**
 * Fills `$ARGUMENTS` and, with `positional`, `$@` and `$1` to `$9`. Arguments go in as they are and are never expanded
 * themselves. `used` is false when the text has no place for them.
 */
export function fillArguments(body: string, args: string, positional: boolean): { text: string; used: boolean } {
  const words = wordsOf(args);
  let used = false;
  const placeholder = positional ? /\\?\$(?:ARGUMENTS\b|@|([1-9])(?!\d|[.,]\d))/g : /\\?\$ARGUMENTS\b()/g;
  const text = body.replace(placeholder, (match, position?: string) => {
    if (match.startsWith("\\")) return match.slice(1);
    used = true;
    return position ? (words[Number(position) - 1] ?? "") : args;
  });
  return { text, used };
}
