import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { namesIn, readTextFile, statIfExists, writeFileSafely } from "../../system/files.ts";
import { tryLock } from "../../system/lock.ts";
import { isRecord } from "../../system/records.ts";
import { linesBackward } from "../lines.ts";

const MAX_RECENT_BYTES = 1024 * 1024;
const KEPT_WHEN_REBUILT = 2000;

/** A run that has begun and not ended. */
export interface OpenRun {
  file: string;
  /** Those that it was started with, for whoever takes it up. */
  flags?: string[];
  retry?: { at: string; error: string };
}

export const idOfLog = (file: string): string => basename(file, ".jsonl");

/** Where to look for jobs without reading every log. The logs have the truth, and can rebuild it. */
export class JobIndex {
  readonly #open: string;
  /** Any process may add to it at any moment, so it is never written over. What came before it is in `#earlier`. */
  readonly #recent: string;
  readonly #earlier: string;
  readonly #stamp: string;

  constructor(dataDir: string) {
    const folder = join(dataDir, "jobs");
    this.#open = join(folder, "open");
    this.#recent = join(folder, "recent");
    this.#earlier = join(folder, "earlier");
    this.#stamp = join(folder, "index.json");
  }

  /** Whether it has taken in the logs that are older than itself. */
  get isWhole(): boolean {
    return existsSync(this.#stamp) && existsSync(this.#open) && existsSync(this.#recent);
  }

  begin(run: OpenRun): void {
    mkdirSync(this.#open, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#open, idOfLog(run.file)), JSON.stringify({ version: 1, ...run }), { mode: 0o600 });
  }

  end(file: string): void {
    mkdirSync(this.#open, { recursive: true, mode: 0o700 });
    appendFileSync(this.#recent, `${JSON.stringify(file)}\n`, { mode: 0o600 });
    this.forget(file);
    const isFull = (): boolean => (statIfExists(this.#recent)?.size ?? 0) > MAX_RECENT_BYTES;
    const lock = isFull() ? tryLock(`${this.#recent}.lock`) : undefined;
    try {
      if (!lock || !isFull()) return;
      renameSync(this.#recent, this.#earlier);
      appendFileSync(this.#recent, "", { mode: 0o600 });
    } finally {
      lock?.release();
    }
  }

  forget(file: string): void {
    rmSync(join(this.#open, idOfLog(file)), { force: true });
  }

  openRun(id: string): OpenRun | undefined {
    try {
      const run: unknown = JSON.parse(readTextFile(join(this.#open, id)) ?? "");
      return isRecord(run) && typeof run.file === "string" ? (run as unknown as OpenRun) : undefined;
    } catch {
      return undefined;
    }
  }

  openIds(): string[] {
    return namesIn(this.#open);
  }

  /** The logs whose runs ended last, the latest first. */
  *recent(): Generator<string> {
    const seen = new Set<string>();
    for (const line of [this.#recent, this.#earlier]
      .values()
      .filter(existsSync)
      .flatMap((file) => linesBackward(file))) {
      if (!/^"(?:[^"\\]|\\["\\nrtbf]|\\u[\da-f]{4})+"$/.test(line) || seen.has(line)) continue;
      seen.add(line);
      yield JSON.parse(line);
    }
  }

  rebuild(unfinished: string[], latestFirst: string[]): void {
    mkdirSync(this.#open, { recursive: true, mode: 0o700 });
    for (const file of unfinished) if (!this.openRun(idOfLog(file))) this.begin({ file });
    const lines = latestFirst.slice(0, KEPT_WHEN_REBUILT).map((file) => `${JSON.stringify(file)}\n`);
    writeFileSafely(this.#earlier, lines.reverse().join(""), 0o600);
    appendFileSync(this.#recent, "", { mode: 0o600 });
    writeFileSafely(this.#stamp, '{"version":1}\n', 0o600);
  }
}
