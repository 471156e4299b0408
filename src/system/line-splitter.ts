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
