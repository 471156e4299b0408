import { Database } from "bun:sqlite";
import { rmSync, statSync } from "node:fs";
import { codeOf } from "./errors.ts";

export interface Lock {
  release(): void;
}

/** The inode alone will not do: a removed file's is soon given to the next. */
function identityOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
  return stats && `${stats.ino} ${stats.birthtimeNs}`;
}

/**
 * An exclusive lock on `path`, or undefined while another holds it. SQLite is used as the portable way to a kernel
 * lock: that ends with its process, so there is no stale lock to guess about, even across containers.
 */
export function tryLock(path: string): Lock | undefined {
  // Only a file that is there both before it is opened and after it is locked is known to be the one that was locked.
  if (identityOf(path) === undefined) new Database(path).close();
  const opened = identityOf(path);
  const database = new Database(path);
  try {
    database.run("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    // Besides BUSY, an I/O error means that the last holder has just removed the file.
    if (/^SQLITE_(BUSY|IOERR_FSTAT|READONLY_DBMOVED)/.test(codeOf(error) ?? "")) return undefined;
    throw error;
  }
  if (opened === undefined || identityOf(path) !== opened) {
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

/** It looks twice, since another that is only looking holds the lock for a moment too. */
export function isLocked(path: string): boolean {
  const isFree = (): boolean => {
    if (identityOf(path) === undefined) return true;
    const lock = tryLock(path);
    lock?.release();
    return lock !== undefined;
  };
  if (isFree()) return false;
  Bun.sleepSync(Math.random() * 2);
  return !isFree();
}
