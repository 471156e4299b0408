import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { tail } from "./text.ts";

export const MAX_SPILL_BYTES = 32 * 1024 * 1024;

export interface CapturedOutput {
  /** The end of the output, after a line that says what was cut, if anything was. */
  text: string;
  truncated: boolean;
  fullOutputPath?: string;
}

/** Keeps the end of a stream in memory. What does not fit goes to a spill file, up to a cap. */
export class OutputCapture {
  readonly #maxChars: number;
  readonly #maxLines: number;
  readonly #spillPath: () => string;
  #chunks: Uint8Array[] = [];
  #heldBytes = 0;
  #totalBytes = 0;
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
    const last = chunk.length >= keptBytes ? chunk : Buffer.concat(this.#chunks);
    this.#chunks = [last.subarray(-keptBytes)];
    this.#heldBytes = keptBytes;
  }

  /** The output so far. */
  read(): CapturedOutput {
    const held = Bun.stripANSI(Buffer.concat(this.#chunks).toString());
    let kept = tail(held, this.#maxChars);
    const lines = kept.split("\n");
    if (lines.length > this.#maxLines + 1) kept = lines.slice(-this.#maxLines - 1).join("\n");
    if (kept.length === held.length && this.#heldBytes === this.#totalBytes) return { text: kept, truncated: false };
    this.#startSpill();
    const spill = typeof this.#spill === "object" ? this.#spill : undefined;
    const part = spill?.bytes === this.#totalBytes ? "All of it is" : `Its first ${spill?.bytes} bytes are`;
    const where = spill ? `${part} in ${spill.path}` : "The rest could not be saved";
    const text = `[Only the end of ${this.#totalBytes} bytes of output is shown. ${where}]\n${kept}`;
    return { text, truncated: true, fullOutputPath: spill?.path };
  }

  finish(): CapturedOutput {
    const output = this.read();
    this.#closeSpill();
    return output;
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
