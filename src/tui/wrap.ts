import { graphemeWidth, isEscape, piecesOf, StyleState, TAB, visibleWidth } from "./ansi.ts";

/** Punctuation that does not begin a row in Chinese or Japanese. */
const CLOSING = "，。、；：！？）】》」』";

/**
 * Where to break a row: the index of the first piece of each row after the first. By words, a space may hang over the
 * edge, and there may be a break on either side of a wide character.
 */
export function breaksOf(pieces: readonly string[], width: number, byWords: boolean): number[] {
  const breaks: number[] = [];
  let used = 0;
  let chance: { index: number; used: number } | undefined;
  let afterGap = false;
  let inIndent = true;
  for (const [index, piece] of pieces.entries()) {
    if (isEscape(piece)) continue;
    const cells = graphemeWidth(piece);
    const isSpace = byWords && piece === " ";
    if (byWords && !isSpace && !inIndent && used && (afterGap || cells === 2) && !CLOSING.includes(piece))
      chance = { index, used };
    while (used && used + cells > width + (isSpace ? 1 : 0)) {
      breaks.push(chance?.index ?? index);
      used = chance ? used - chance.used : 0;
      chance = undefined;
    }
    used += cells;
    afterGap = isSpace || cells === 2;
    inIndent &&= isSpace;
  }
  return breaks;
}

/**
 * Rows of at most `width` cells, each of which opens and closes its own styles. Indentation is kept. Bun's `wrapAnsi`
 * is not used because it drops 256 and true colours at a break.
 */
export function wrapTextWithAnsi(text: string, width: number, options: { words?: boolean } = {}): string[] {
  const { words = true } = options;
  const style = new StyleState();
  const rows: string[] = [];
  for (const line of text.replaceAll("\t", TAB).split(/\r?\n/)) {
    if (!line.includes("\x1b") && visibleWidth(line) <= width) {
      rows.push(line && style.opening + line + style.closing);
      continue;
    }
    const pieces = piecesOf(line);
    let start = 0;
    for (const end of [...breaksOf(pieces, Math.max(1, width), words), pieces.length]) {
      const own = pieces.slice(start, end);
      const lastVisible = own.findLastIndex((piece) => !isEscape(piece));
      if (words && own[lastVisible] === " " && (end < pieces.length || visibleWidth(own.join("")) > width))
        own.splice(lastVisible, 1);
      const { opening } = style;
      for (const piece of own) if (isEscape(piece)) style.apply(piece);
      rows.push(opening + own.join("") + style.closing);
      start = end;
    }
  }
  return rows;
}

/** Puts `first` before the first row and `rest`, by default as many spaces, before the others. */
export function hang(rows: readonly string[], first: string, rest = " ".repeat(visibleWidth(first))): string[] {
  return rows.map((row, i) => (i === 0 ? first + row : row ? rest + row : rest.trimEnd()));
}
