import fs, { closeSync, fstatSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { AmaError, EXIT } from "../system/errors.ts";
import { isLocked, type Lock, tryLock } from "../system/lock.ts";
import { linesBackward } from "./lines.ts";

const LOCK_TRIES = 10;
const LOCK_PAUSE_MS = 5;

export const hasWriter = (file: string): boolean => isLocked(`${file}.lock`);

/** Takes the lock that makes this process the only writer of a session. */
export function lockSession(file: string): Lock {
  let lock = tryLock(`${file}.lock`);
  // A listing holds it for a moment, to see whether anyone does.
  for (let tries = 0; !lock && tries < LOCK_TRIES; tries++) {
    Bun.sleepSync(LOCK_PAUSE_MS);
    lock = tryLock(`${file}.lock`);
  }
  if (lock) return lock;
  throw new AmaError(EXIT.session, `${file} is in use by another ama. Close that one, or start a new session.`);
}

async function syncPath(path: string, flags: "r" | "r+"): Promise<void> {
  await using handle = await fs.promises.open(path, flags);
  await handle.sync();
}

/** A log on disk, open for appending and locked against other writers. */
export class LogFile {
  readonly #lock: Lock;
  readonly #fd: number;
  readonly #path: string;
  #endsMidLine: boolean;
  /** Windows cannot open a folder, and needs no such step. */
  #nameIsSynced = process.platform === "win32";

  constructor(path: string) {
    this.#path = path;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.#lock = lockSession(path);
    try {
      this.#fd = openSync(path, "a+", 0o600);
      const [lastLine] = linesBackward(path);
      this.#endsMidLine = Boolean(lastLine);
    } catch (error) {
      this.#lock.release();
      throw error;
    }
  }

  /** When this returns, the kernel has the line, and it survives the death of this process. */
  append(line: string): void {
    const bytes = Buffer.from(`${this.#endsMidLine ? "\n" : ""}${line}\n`);
    for (let at = 0; at < bytes.length; ) {
      at += writeSync(this.#fd, bytes, at);
      this.#endsMidLine = at < bytes.length;
    }
  }

  /** Resolves when the disk has every line so far, and the file's name. */
  async sync(): Promise<void> {
    await syncPath(this.#path, "r+");
    const folder = dirname(this.#path);
    if (!this.#nameIsSynced) for (const each of [folder, dirname(folder)]) await syncPath(each, "r");
    this.#nameIsSynced = true;
  }

  /** All that a log held, once someone has deleted it. Undefined while it is there. */
  contentIfDeleted(): string | undefined {
    const { nlink, size } = fstatSync(this.#fd);
    if (nlink) return undefined;
    const bytes = Buffer.allocUnsafe(size);
    return bytes.toString("utf8", 0, readSync(this.#fd, bytes, 0, size, 0));
  }

  close(): void {
    closeSync(this.#fd);
    this.#lock.release();
  }
}
