import { type Language, languageOf } from "./languages.ts";

export type TokenRole = "keyword" | "type" | "function" | "comment" | "string" | "number";

export interface Token {
  text: string;
  role?: TokenRole;
}

/** A longer line is data rather than code, and is left plain. */
const MAX_LINE_LENGTH = 2000;

function tokenPattern({ comment, spans = [], quotes = "", special }: Language): RegExp {
  const alternatives = {
    span: spans.map(([open]) => RegExp.escape(open)).join("|"),
    // In a script, a # inside a word starts nothing.
    comment: comment && `${comment === "#" ? "(?<!\\S)" : ""}${RegExp.escape(comment)}.*`,
    special,
    string: [...quotes].map((quote) => `${quote}(?:\\\\.|[^${quote}\\\\])*${quote}`).join("|"),
    number: "\\b\\d\\w*(?:\\.\\d+)?",
    word: "[A-Za-z_$][\\w$]*",
  };
  const present = Object.entries(alternatives).filter(([, source]) => source);
  return new RegExp(present.map(([name, source]) => `(?<${name}>${source})`).join("|"), "g");
}

/**
 * A function that splits the lines of one piece of code, given in order, or undefined for an unknown language. It works
 * a line at a time, so that code can be shown as it streams in; `peek` takes a line that is not finished, and remembers
 * nothing of it.
 */
export function createTokenizer(nameOrPath: string): ((line: string, peek?: boolean) => Token[]) | undefined {
  const language = languageOf(nameOrPath);
  if (!language) return undefined;
  const tokens = tokenPattern(language);
  const keywords = new Set(language.keywords.split(/\s+/));
  let carried: NonNullable<Language["spans"]>[number] | undefined;

  const wordRole = (word: string, next: string): TokenRole | undefined => {
    if (keywords.has(language.ignoreCase ? word.toLowerCase() : word)) return "keyword";
    if (language.types && /^[A-Z].*[a-z]/.test(word)) return "type";
    return next === "(" ? "function" : undefined;
  };

  return (line, peek = false) => {
    if (line.length > MAX_LINE_LENGTH) return [{ text: line }];
    let span = carried;
    const found: Token[] = [];
    let at = 0;
    const take = (end: number, role?: TokenRole): void => {
      if (end > at) found.push({ text: line.slice(at, end), role });
      at = end;
    };
    for (let from = 0; at < line.length; ) {
      if (span) {
        const [, close, role] = span;
        const end = line.indexOf(close, from);
        take(end < 0 ? line.length : end + close.length, role);
        if (end >= 0) span = undefined;
        continue;
      }
      tokens.lastIndex = at;
      const match = tokens.exec(line);
      take(match?.index ?? line.length);
      if (!match) break;
      const { span: opener, comment, special, string, word } = match.groups ?? {};
      from = tokens.lastIndex;
      if (opener) span = language.spans?.find(([open]) => open === opener);
      else if (word) take(from, wordRole(word, line.charAt(from)));
      else take(from, comment ? "comment" : special ? "function" : string ? "string" : "number");
    }
    if (!peek) carried = span;
    return found;
  };
}
