import { type Language, languageOf } from "./languages.ts";
import type { Style, Theme } from "./theme.ts";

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
 * A function that colours the lines of one piece of code, given in order. It works a line at a time, so that code can
 * be printed as it streams in; `peek` colours a line that is not finished, and remembers nothing of it.
 */
export function createHighlighter(nameOrPath: string, theme: Theme): (line: string, peek?: boolean) => string {
  if (/^(?:diff|patch)$/i.test(nameOrPath)) {
    const styles: Record<string, Style> = { "+": theme.success, "-": theme.error, "@": theme.accent };
    return (line) => styles[line.charAt(0)]?.(line) ?? line;
  }
  const language = theme.depth ? languageOf(nameOrPath) : undefined;
  if (!language) return (line) => line;
  const tokens = tokenPattern(language);
  const keywords = new Set(language.keywords.split(/\s+/));
  let carried: NonNullable<Language["spans"]>[number] | undefined;

  const wordStyle = (word: string, next: string): Style | undefined => {
    if (keywords.has(language.ignoreCase ? word.toLowerCase() : word)) return theme.keyword;
    if (language.types && /^[A-Z].*[a-z]/.test(word)) return theme.type;
    return next === "(" ? theme.function : undefined;
  };

  return (line, peek = false) => {
    if (line.length > MAX_LINE_LENGTH) return line;
    let span = carried;
    let coloured = "";
    let at = 0;
    const take = (end: number, style?: Style): void => {
      coloured += style ? style(line.slice(at, end)) : line.slice(at, end);
      at = end;
    };
    for (let from = 0; at < line.length; ) {
      if (span) {
        const [, close, role] = span;
        const end = line.indexOf(close, from);
        take(end < 0 ? line.length : end + close.length, theme[role]);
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
      else if (word) take(from, wordStyle(word, line.charAt(from)));
      else take(from, comment ? theme.comment : special ? theme.function : string ? theme.string : theme.number);
    }
    if (!peek) carried = span;
    return coloured;
  };
}
