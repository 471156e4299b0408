/** Turns chunks of UTF-8 into whole lines, in time that is linear however long a line is. */
export class LineSplitter {
  readonly #decoder = new TextDecoder();
  readonly #separator: string;
  /** What has come since the last separator. */
  rest = "";

  constructor(separator = "\n") {
    this.#separator = separator;
  }

  push(chunk: Uint8Array): string[] {
    const lines = this.#decoder.decode(chunk, { stream: true }).split(this.#separator);
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop() ?? "";
    return lines;
  }
}

/** Stands for a line that was too long to keep. */
export interface OverlongLine {
  start: string;
}

const KEPT_START_CHARS = 1000;

/** The lines of a stream. One that passes `maxChars` is reported at once, and the rest of it is skipped. */
export async function* boundedLines(
  stream: AsyncIterable<Uint8Array>,
  maxChars: number,
): AsyncGenerator<string | OverlongLine> {
  const splitter = new LineSplitter();
  const overlong = (line: string): OverlongLine => ({ start: line.slice(0, KEPT_START_CHARS) });
  let skipping = false;
  for await (const chunk of stream) {
    for (const line of splitter.push(chunk)) {
      if (!skipping) yield line.length > maxChars ? overlong(line) : line;
      skipping = false;
    }
    if (!skipping && splitter.rest.length > maxChars) {
      skipping = true;
      yield overlong(splitter.rest);
    }
    if (skipping) splitter.rest = "";
  }
  if (splitter.rest) yield splitter.rest;
}
