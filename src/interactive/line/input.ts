import { MAX_LINE_CHARS } from "../../protocol/vocabulary.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { boundedLines } from "../../system/line-splitter.ts";

/** Lines that follow each other more quickly than this were pasted, and are one entry. */
const PASTE_GAP_MS = 20;

export interface LineListener {
  onEntry(text: string): void;
  onInterrupt(): void;
  onEnd(): void;
}

/** Reads entries from a terminal that does its own line editing. A backslash at the end of a line continues it. */
export class TerminalLines {
  #lines: string[] = [];
  #timer: Timer | undefined;
  /** What has been typed unseen, while a secret is being read. */
  #secret: string | undefined;
  #unfinished = "";
  readonly #listener: LineListener;

  constructor(listener: LineListener) {
    this.#listener = listener;
    const end = (): void => {
      this.#hand();
      listener.onEnd();
    };
    process.stdin
      .setEncoding("utf8")
      .on("data", (text: string) => this.#take(text))
      .on("end", end)
      .on("error", end);
    process.on("exit", () => this.hide(false));
  }

  /** Turns the echo off, or on again. */
  hide(hidden: boolean): void {
    if (hidden === (this.#secret !== undefined)) return;
    this.#secret = hidden ? "" : undefined;
    process.stdin.setRawMode(hidden);
  }

  #take(text: string): void {
    if (this.#secret !== undefined) {
      for (const character of text) this.#takeUnseen(character);
      return;
    }
    const lines = (this.#unfinished + text).split("\n");
    this.#unfinished = lines.pop() ?? "";
    for (const line of lines) this.#lines.push(line);
    clearTimeout(this.#timer);
    if (!this.#lines.at(-1)?.endsWith("\\")) this.#timer = setTimeout(() => this.#hand(), PASTE_GAP_MS);
    else this.#lines.push(this.#lines.pop()?.slice(0, -1) ?? "");
  }

  #takeUnseen(character: string): void {
    const secret = this.#secret;
    if (secret === undefined) return;
    if (character === "\x7f" || character === "\b") this.#secret = secret.slice(0, -1);
    else if (character === "\x15") this.#secret = "";
    else if (character >= " ") this.#secret = secret + character;
    else if ("\r\n\x03\x04".includes(character)) {
      this.hide(false);
      if (character === "\x03") this.#listener.onInterrupt();
      else this.#listener.onEntry(secret);
    }
  }

  #hand(): void {
    if (this.#lines.length) this.#listener.onEntry(this.#lines.splice(0).join("\n"));
  }
}

/** The lines of a pipe or a file, read no faster than they are used. */
export async function* pipedLines(): AsyncGenerator<string> {
  for await (const line of boundedLines(Bun.stdin.stream(), MAX_LINE_CHARS)) {
    const refuse = (why: string): AmaError => new AmaError(EXIT.usage, `A piped line is ${why}.`);
    if (typeof line !== "string") throw refuse("longer than 32 MiB. Save it to a file, and name that in the prompt");
    if (line.includes("\0")) throw refuse("binary or UTF-16. Pipe UTF-8 text");
    yield line;
  }
}
