import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const FORMAT_VERSION = 1;
const MAX_ENTRIES = 1000;
const MAX_STORED_ENTRY_CHARS = 100_000;
const MAX_FILE_BYTES = 4 * 1024 * 1024;

const lineFor = (text: string): string => `${JSON.stringify({ version: FORMAT_VERSION, text })}\n`;

/** The last thousand entries, oldest first and each once. A missing file has none, and a damaged line is skipped. */
export function loadHistoryFile(path: string): string[] {
  const newestFirst = new Set<string>();
  let source = "";
  try {
    source = new TextDecoder().decode(readFileSync(path));
  } catch {}
  for (const line of source.split("\n").reverse()) {
    if (newestFirst.size === MAX_ENTRIES) break;
    const [entry] = Bun.JSONL.parseChunk(`${line}\n`).values as ({ text?: unknown } | null)[];
    if (typeof entry?.text === "string") newestFirst.add(entry.text);
  }
  return [...newestFirst].reverse();
}

/** Adds an entry, and drops the older half of a file that has grown too large. Throws when it cannot write. */
export function appendHistoryFile(path: string, text: string): void {
  if (text.length > MAX_STORED_ENTRY_CHARS) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendFileSync(path, lineFor(text), { mode: 0o600 });
  if (statSync(path).size <= MAX_FILE_BYTES) return;
  const entries = loadHistoryFile(path);
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(
    temporary,
    entries
      .slice(entries.length >> 1)
      .map(lineFor)
      .join(""),
    { mode: 0o600 },
  );
  renameSync(temporary, path);
}

/** What was sent before. It is read when it is first needed. */
export class History {
  readonly #load: () => readonly string[];
  #entries: string[] | undefined;
  #added: string[] = [];

  constructor(source: readonly string[] | (() => readonly string[])) {
    this.#load = typeof source === "function" ? source : () => source;
  }

  /** Newest first. */
  get entries(): readonly string[] {
    this.#entries ??= [...this.#load()].reverse();
    if (this.#added.length)
      this.#entries = [...new Set([...this.#added.splice(0).reverse(), ...this.#entries])].slice(0, MAX_ENTRIES);
    return this.#entries;
  }

  add(text: string): void {
    if (text.trim()) this.#added = [...this.#added.slice(-MAX_ENTRIES), text];
  }
}
