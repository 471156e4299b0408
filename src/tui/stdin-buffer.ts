// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are the subject here
import { PASTE_END, PASTE_START } from "./keys.ts";

const SEQUENCE =
  /\x1b?\x1b(?:\[[0-?]*[ -/]*[@-~]|O[@-~])|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b(?=\x1b[^[O])|\x1b[^[\]OP_\x1b]/uy;
const UNFINISHED = /^\x1b?\x1b(?:\[[0-?]*[ -/]*|O|[\]P_][^\x07\x1b]*\x1b?)?$/;
const TEXT_RUN = /[^\x00-\x1f\x7f]{32,}|[^\x1b]/uy;
/** Three lines in one read were not typed. */
const UNMARKED_PASTE = /^[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f]*$/;
const UNMARKED_PASTE_GAP_MS = 50;
/** How long the rest of a sequence, or of a paste, may be in coming. */
const SEQUENCE_TIMEOUT_MS = 500;
const PASTE_TIMEOUT_MS = 5000;

/** How long an ESC waits for what would make it a sequence: `AMA_ESC_TIMEOUT_MS`, or longer over SSH than locally. */
export function defaultEscTimeout(env: Readonly<Record<string, string | undefined>> = process.env): number {
  const set = Number(env.AMA_ESC_TIMEOUT_MS);
  return set > 0 ? set : env.SSH_CONNECTION || env.SSH_TTY ? 100 : 25;
}

/** Turns what a terminal sends, cut anywhere, into whole keys, runs of text and pastes. */
export class StdinBuffer {
  readonly #emit: (data: string) => void;
  readonly #escTimeoutMs: number;
  readonly #decoder = new TextDecoder();
  #pending = "";
  #paste: { parts: string[]; marked: boolean } | undefined;
  #timer: Timer | undefined;

  constructor(onData: (data: string) => void, options: { escTimeoutMs?: number } = {}) {
    this.#emit = onData;
    this.#escTimeoutMs = options.escTimeoutMs ?? defaultEscTimeout();
  }

  push(chunk: string | Uint8Array): void {
    clearTimeout(this.#timer);
    const text = this.#pending + (typeof chunk === "string" ? chunk : this.#decoder.decode(chunk, { stream: true }));
    this.#pending = "";
    if (this.#paste?.marked === false && !UNMARKED_PASTE.test(text)) this.#endPaste();
    if (!this.#paste && UNMARKED_PASTE.test(text) && text.trim().split(/[\r\n]+/, 3).length === 3)
      this.#paste = { parts: [], marked: false };
    for (let at = 0; at < text.length; ) at = this.#paste ? this.#readPaste(text, at) : this.#readKey(text, at);
    if (!this.#paste && !this.#pending) return;
    const pasteWait = this.#paste && (this.#paste.marked ? PASTE_TIMEOUT_MS : UNMARKED_PASTE_GAP_MS);
    const keyWait = this.#pending.length > 2 ? SEQUENCE_TIMEOUT_MS : this.#escTimeoutMs;
    this.#timer = setTimeout(() => this.flush(), pasteWait ?? keyWait);
  }

  /** Stops waiting, and hands over what has come. The start of a longer sequence is dropped. */
  flush(): void {
    clearTimeout(this.#timer);
    const pending = this.#pending;
    this.#pending = "";
    if (this.#paste) this.#endPaste(pending);
    else if (pending === "\x1b\x1b") for (const key of pending) this.#emit(key);
    else if (pending && pending.length <= 2) this.#emit(pending);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#pending = "";
    this.#paste = undefined;
  }

  #readKey(text: string, at: number): number {
    const pattern = text[at] === "\x1b" ? SEQUENCE : TEXT_RUN;
    pattern.lastIndex = at;
    const [match] = pattern.exec(text) ?? [];
    if (!match && UNFINISHED.test(text.slice(at))) {
      this.#pending = text.slice(at);
      return text.length;
    }
    const data = match === `\x1b${PASTE_START}` ? "\x1b" : (match ?? "\x1b");
    if (data === PASTE_START) this.#paste = { parts: [], marked: true };
    else this.#emit(data);
    return at + data.length;
  }

  #readPaste(text: string, at: number): number {
    const end = text.indexOf(PASTE_END, at);
    if (end >= 0) {
      this.#endPaste(text.slice(at, end));
      return end + PASTE_END.length;
    }
    const lastEscape = text.lastIndexOf("\x1b");
    if (lastEscape >= at && PASTE_END.startsWith(text.slice(lastEscape))) this.#pending = text.slice(lastEscape);
    this.#paste?.parts.push(text.slice(at, text.length - this.#pending.length));
    return text.length;
  }

  #endPaste(last = ""): void {
    const text = (this.#paste?.parts.join("") ?? "") + last;
    this.#paste = undefined;
    this.#emit(PASTE_START + text + PASTE_END);
  }
}
