import { write, writeSync } from "node:fs";
import { codeOf } from "./errors.ts";

/**
 * Ordered writes to a descriptor, without the ten milliseconds that loading `process.stdout` takes. A slow reader
 * never blocks the event loop, and one that has left is no error.
 */
export class OutputStream {
  readonly #fd: number;
  #queue: string[] = [];
  #queuedChars = 0;
  #draining: Promise<void> | undefined;
  #closed = false;
  /** Why the output was lost, unless that was the reader's own choice. */
  failure: unknown;
  /** Called once, when nothing more can be written. */
  onClosed: (() => void) | undefined;

  constructor(fd: number) {
    this.#fd = fd;
  }

  /** Characters that the reader has not taken yet. */
  get backlog(): number {
    return this.#queuedChars;
  }

  write(text: string): void {
    if (this.#closed || !text) return;
    this.#queue.push(text);
    this.#queuedChars += text.length;
    this.#draining ??= this.#drain();
  }

  /** Resolves when everything written so far has been taken. */
  async flush(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#queue.length && !this.#closed) {
      const text = this.#queue.splice(0).join("");
      const bytes = Buffer.from(text);
      for (let at = 0; at < bytes.length && !this.#closed; ) at += await this.#writeSome(bytes, at);
      this.#queuedChars -= text.length;
    }
    this.#draining = undefined;
  }

  #writeSome(bytes: Buffer, at: number): Promise<number> {
    return new Promise((resolve) => {
      write(this.#fd, bytes, at, bytes.length - at, null, (error, written) => {
        if (!error) return resolve(written);
        if (codeOf(error) === "EAGAIN") return void setTimeout(resolve, 5, 0);
        this.#closed = true;
        if (!["EPIPE", "ECONNRESET"].includes(codeOf(error) ?? "")) this.failure = error;
        this.onClosed?.();
        resolve(0);
      });
    });
  }
}

/** Writes a diagnostic at once. One that cannot be written is dropped. */
export function writeStderr(text: string): void {
  const bytes = Buffer.from(text);
  try {
    for (let at = 0; at < bytes.length; ) at += writeSync(2, bytes, at);
  } catch {}
}
