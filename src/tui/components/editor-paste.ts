/** A paste with more lines or more characters than these is shown as a marker. */
export const PASTE_LINE_THRESHOLD = 10;
export const PASTE_CHAR_THRESHOLD = 1000;

const MARKER = /\[paste #\d+: \d+ (?:lines|characters)\]/g;

const lineCount = (text: string): number => text.replace(/\n$/, "").split("\n").length;

export const shouldCollapse = (text: string): boolean =>
  text.length > PASTE_CHAR_THRESHOLD || lineCount(text) > PASTE_LINE_THRESHOLD;

/** As in `[paste #1: 240 lines]`. */
export function formatMarker(id: number, text: string): string {
  const lines = lineCount(text);
  return `[paste #${id}: ${lines > 1 ? `${lines} lines` : `${text.length} characters`}]`;
}

/** Holds the text behind each marker. */
export class PasteStore {
  readonly #texts = new Map<string, string>();

  /** Keeps a text, and gives the marker that stands for it. */
  add(text: string): string {
    for (const [marker, held] of this.#texts) if (held === text) return marker;
    const marker = formatMarker(this.#texts.size + 1, text);
    this.#texts.set(marker, text);
    return marker;
  }

  /** Puts each text in its marker's place. What only looks like a marker, in a paste too, stays. */
  expand(text: string): string {
    return text.replace(MARKER, (marker) => this.#texts.get(marker) ?? marker);
  }

  /** Where the markers stand in a text, as offsets. */
  rangesIn(text: string): [start: number, end: number][] {
    if (!this.#texts.size) return [];
    const known = [...text.matchAll(MARKER)].filter(([marker]) => this.#texts.has(marker));
    return known.map(({ index, 0: marker }) => [index, index + marker.length]);
  }
}
