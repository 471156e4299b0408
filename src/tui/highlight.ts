import type { Style, Theme } from "./theme.ts";
import { createTokenizer } from "./tokens.ts";

/** A function that colours the lines of one piece of code, given in order, as `createTokenizer` splits them. */
export function createHighlighter(nameOrPath: string, theme: Theme): (line: string, peek?: boolean) => string {
  if (/^(?:diff|patch)$/i.test(nameOrPath)) {
    const styles: Record<string, Style> = { "+": theme.success, "-": theme.error, "@": theme.accent };
    return (line) => styles[line.charAt(0)]?.(line) ?? line;
  }
  const tokensOf = theme.depth ? createTokenizer(nameOrPath) : undefined;
  if (!tokensOf) return (line) => line;
  return (line, peek) =>
    tokensOf(line, peek)
      .map(({ text, role }) => (role ? theme[role](text) : text))
      .join("");
}
