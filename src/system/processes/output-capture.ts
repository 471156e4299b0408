import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { tail, withoutEscapes } from "../text.ts";

export const MAX_SPILL_BYTES = 32 * 1024 * 1024;

export interface CapturedOutput {
  /** The end of the output, after a line that says what was cut, if anything was. */
  text: string;
  truncated: boolean;
  fullOutputPath?: string;
}

const CARRIAGE_RETURN = 13;
const ESCAPE = 27;
const WRITES_OVER = /\r[^\r\n]/;

/** Node's `cursorTo(0)`, by which npm, yarn and their kin redraw a bar. */
const TO_LINE_START = ["\x1b[G", "\x1b[0G", "\x1b[1G"];

const withReturns = (text: string): string => TO_LINE_START.reduce((rest, code) => rest.replaceAll(code, "\r"), text);
const lettersOf = (text: string): string => text.replace(/\P{L}+/gu, "");

/** Each line in its last state, as on a terminal. `lostWords` is false where only the numbers and the bar had changed. */
function lastStates(text: string): { text: string; lostWords: boolean } {
  let lostWords = false;
  const settle = (line: string): string => {
    if (!WRITES_OVER.test(line)) return line;
    const states = line.split("\r").filter((state) => state.trim());
    const last = states.pop() ?? "";
    const letters = lettersOf(last);
    lostWords ||= states.some((state) => !letters.includes(lettersOf(state)));
    return line.endsWith("\r") ? `${last}\r` : last;
  };
  return { text: WRITES_OVER.test(text) ? text.split("\n").map(settle).join("\n") : text, lostWords };
}

/** Keeps the end of a stream in memory. What does not fit goes to a spill file, up to a cap. */
export class OutputCapture {
  readonly #maxChars: number;
  readonly #maxLines: number;
  readonly #spillPath: () => string;
  #chunks: Uint8Array[] = [];
  #heldBytes = 0;
  #totalBytes = 0;
  #isCut = false;
  #lostWords = false;
  #spill: { path: string; fd: number | undefined; bytes: number } | "failed" | undefined;

  constructor(options: { maxChars: number; maxLines: number; spillPath(): string }) {
    this.#maxChars = options.maxChars;
    this.#maxLines = options.maxLines;
    this.#spillPath = options.spillPath;
  }

  add(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
    this.#heldBytes += chunk.length;
    this.#totalBytes += chunk.length;
    if (this.#spill) this.#write(chunk);
    const keptBytes = this.#maxChars * 3;
    if (this.#heldBytes <= keptBytes * 2) return;
    this.#startSpill();
    const held = this.#withoutOldStates(Buffer.concat(this.#chunks));
    this.#isCut ||= held.length > keptBytes;
    this.#chunks = [held.subarray(-keptBytes)];
    this.#heldBytes = Math.min(held.length, keptBytes);
  }

  /** The output so far. */
  read(): CapturedOutput {
    const { text: held, lostWords } = lastStates(withoutEscapes(withReturns(Buffer.concat(this.#chunks).toString())));
    let kept = tail(held, this.#maxChars);
    const lines = kept.split("\n");
    if (lines.length > this.#maxLines + 1) kept = lines.slice(-this.#maxLines - 1).join("\n");
    const isCut = this.#isCut || kept.length < held.length;
    if (!isCut && !lostWords && !this.#lostWords) return { text: kept, truncated: false };
    this.#startSpill();
    const spill = typeof this.#spill === "object" ? this.#spill : undefined;
    const part = spill?.bytes === this.#totalBytes ? "All of it is" : `Its first ${spill?.bytes} bytes are`;
    const where = spill ? `${part} in ${spill.path}` : "The rest could not be saved";
    const what = isCut
      ? `Only the end of ${this.#totalBytes} bytes of output is shown`
      : "Output that a carriage return wrote over is left out";
    return { text: `[${what}. ${where}]\n${kept}`, truncated: true, fullOutputPath: spill?.path };
  }

  finish(): CapturedOutput {
    const output = this.read();
    this.#closeSpill();
    return output;
  }

  /** So that a long progress bar does not push out what came before it. Its latest state may not be whole yet. */
  #withoutOldStates(output: Buffer): Buffer {
    // Latin-1 maps every byte to itself.
    const bytes = output.includes(ESCAPE) ? Buffer.from(withReturns(output.toString("latin1")), "latin1") : output;
    const end = bytes.lastIndexOf(CARRIAGE_RETURN);
    const whole = bytes.toString("utf8", 0, Math.max(0, end));
    if (!WRITES_OVER.test(whole)) return bytes;
    const { text, lostWords } = lastStates(withoutEscapes(whole));
    this.#lostWords ||= lostWords;
    return Buffer.concat([Buffer.from(text), bytes.subarray(end)]);
  }

  #startSpill(): void {
    if (this.#spill) return;
    try {
      const path = this.#spillPath();
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      this.#spill = { path, fd: openSync(path, "w", 0o600), bytes: 0 };
    } catch {
      this.#spill = "failed";
    }
    for (const chunk of this.#chunks) this.#write(chunk);
  }

  #write(chunk: Uint8Array): void {
    const spill = this.#spill;
    if (typeof spill !== "object" || spill.fd === undefined) return;
    const part = chunk.subarray(0, MAX_SPILL_BYTES - spill.bytes);
    try {
      writeFileSync(spill.fd, part);
      spill.bytes += part.length;
      if (spill.bytes === MAX_SPILL_BYTES) this.#closeSpill();
    } catch {
      this.#closeSpill(); // A full disk ends the spill, not the command.
    }
  }

  #closeSpill(): void {
    if (typeof this.#spill !== "object" || this.#spill.fd === undefined) return;
    closeSync(this.#spill.fd);
    this.#spill.fd = undefined;
  }
}
