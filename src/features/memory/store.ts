import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { MemoryRecord, MemoryStore } from "../../protocol/program/memory.ts";
import { messageOf } from "../../system/errors.ts";
import { readTextFile, writeFileSafely } from "../../system/files.ts";
import { fileNameFor, formatRecord, idOfFile, parseRecord } from "./format.ts";
import { recallFrom, searchIn } from "./relevance.ts";

const MAX_MEMORY_CHARS = 100_000;

/** A folder of Markdown files, one for each record. People may add, edit and delete them; nothing is cached. */
export class FileMemoryStore implements MemoryStore {
  readonly folder: string;
  readonly #onWarning: (message: string) => void;

  constructor(folder: string, options: { onWarning?(message: string): void } = {}) {
    this.folder = folder;
    this.#onWarning = options.onWarning ?? (() => {});
  }

  /** By id. A file that cannot be read is reported and skipped. */
  async list(): Promise<MemoryRecord[]> {
    return this.#files().flatMap(({ id, path }) => {
      try {
        const record = parseRecord(id, readTextFile(path) ?? "");
        if (record.content.length > MAX_MEMORY_CHARS)
          throw new Error(`It is longer than ${MAX_MEMORY_CHARS} characters.`);
        return record.content ? [record] : [];
      } catch (error) {
        this.#onWarning(`The memory ${path} is skipped. ${messageOf(error)}`);
        return [];
      }
    });
  }

  /** Best first. A blank query gives every record. */
  async search(query: string): Promise<MemoryRecord[]> {
    return query.trim() ? searchIn(await this.list(), query) : this.list();
  }

  async recall(query: string): Promise<MemoryRecord[]> {
    return recallFrom(await this.list(), query);
  }

  /** Replaces the record with the same id, if there is one. */
  async save(record: MemoryRecord): Promise<void> {
    if (!record.content.trim()) throw new Error("A memory needs some text.");
    if (record.content.length > MAX_MEMORY_CHARS)
      throw new Error(`A memory may have at most ${MAX_MEMORY_CHARS} characters.`);
    if (record.content.includes("\0")) throw new Error("A memory must be text, and this holds a NUL.");
    const path = this.#files().find(({ id }) => id === record.id)?.path ?? join(this.folder, fileNameFor(record.id));
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSafely(path, formatRecord(record), existsSync(path) ? undefined : 0o600);
  }

  async delete(id: string): Promise<void> {
    for (const file of this.#files()) if (file.id === id) rmSync(file.path, { force: true });
  }

  #files(): { id: string; path: string }[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder).sort() : [];
    return names.flatMap((name) => {
      const id = idOfFile(name);
      return id === undefined ? [] : [{ id, path: join(this.folder, name) }];
    });
  }
}
