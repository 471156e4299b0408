import { Database } from "bun:sqlite";
import { rmSync, statSync } from "node:fs";
import { codeOf } from "./errors.ts";

export interface Lock {
  release(): void;
}

const inodeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino;

/**
 * An exclusive lock on `path`, or undefined while another holds it. SQLite is used as the portable way to a kernel
 * lock: that ends with its process, so there is no stale lock to guess about, even across containers.
 */
export function tryLock(path: string): Lock | undefined {
  const before = inodeOf(path);
  const database = new Database(path);
  const opened = before ?? inodeOf(path);
  try {
    database.run("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    // Besides BUSY, an I/O error means that the last holder has just removed the file.
    if (/^SQLITE_(BUSY|IOERR_FSTAT|READONLY_DBMOVED)/.test(codeOf(error) ?? "")) return undefined;
    throw error;
  }
  if (opened === undefined || inodeOf(path) !== opened) {
    database.close();
    return undefined;
  }
  return {
    release() {
      // Windows cannot remove an open file; there the empty file stays.
      if (process.platform !== "win32") rmSync(path, { force: true });
      database.close();
    },
  };
}

export async function withLock<T>(path: string, action: () => T | Promise<T>, timeoutMs = 15_000): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const lock = tryLock(path);
    if (lock) {
      try {
        return await action();
      } finally {
        lock.release();
      }
    }
    if (Date.now() > deadline) throw new Error(`Another process has held ${path} for too long. Try again.`);
    await Bun.sleep(5 + Math.random() * 20);
  }
}
