import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "./errors.ts";
import { realPath } from "./paths.ts";

const MAX_TEXT_FILE_BYTES = 16 * 1024 * 1024;

/** Undefined when nothing is there, also when a part of the path is a file. */
export function statIfExists(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** The names in a folder, and none when it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/**
 * A file that a person wrote, without its BOM and with LF endings. Undefined when it does not exist. One that is not
 * UTF-8 is refused: a rule with a garbled name would hold for nothing.
 */
export function readTextFile(path: string): string | undefined {
  const stats = statIfExists(path);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error(`${path} is not a regular file.`);
  if (stats.size > MAX_TEXT_FILE_BYTES) throw new Error(`${path} is larger than 16 MiB.`);
  const bytes = readFileSync(path);
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw new Error(`${path} is not UTF-8 text (UTF-16, perhaps). Save it as UTF-8.`);
  if (!text.includes("\ufffd") || process.getBuiltinModule("node:buffer").isUtf8(bytes)) return text;
  const line = text.slice(0, text.indexOf("\ufffd")).split("\n").length;
  throw new Error(`${path} is not UTF-8 text, at line ${line}. Save it as UTF-8.`);
}

/**
 * Replaces a file's content so that a failure leaves the old content. Symbolic links, mode and owner survive.
 * `mode`, when given, is set whatever the file had.
 */
export function writeFileSafely(path: string, content: string | Uint8Array, mode?: number): void {
  const target = realPath(path);
  const old = statIfExists(target);
  if (old && !old.isFile()) throw new Error(`${path} is not a regular file.`);
  // A rename would replace a read-only file without complaint.
  if (old) accessSync(target, constants.W_OK);
  else makeParents(target);
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  try {
    replaceByRename(target, bytes, old, mode);
  } catch (error) {
    // A file that is mounted into a container, is someone else's, or lies in a read-only folder cannot be swapped.
    if (!old || !["EBUSY", "EACCES", "EPERM", "EROFS", "EXDEV"].includes(codeOf(error) ?? "")) throw error;
    overwriteFile(target, bytes);
  }
}

function makeParents(file: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
  } catch (error) {
    if (!["EEXIST", "ENOTDIR"].includes(codeOf(error) ?? "")) throw error;
    throw new Error(`${file} cannot be created, because a part of its path is a file and not a folder.`);
  }
}

function replaceByRename(target: string, bytes: Uint8Array, old: Stats | undefined, mode: number | undefined): void {
  const temporary = join(dirname(target), `.ama-${crypto.randomUUID()}.tmp`);
  const finalMode = mode ?? (old && old.mode & 0o7777);
  const fd = openSync(temporary, "wx", finalMode ?? 0o666);
  try {
    try {
      writeFileSync(fd, bytes);
      if (old && process.platform !== "win32") fchownSync(fd, old.uid, old.gid);
      if (finalMode !== undefined) fchmodSync(fd, finalMode);
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/**
 * Changes the content of the very same file, so that its hard links and attributes stay. The part that makes it longer
 * is written first, to meet a full disk before any old byte changes, and a later failure puts the old bytes back.
 */
export function overwriteFile(path: string, bytes: Uint8Array): void {
  const fd = openSync(path, "r+");
  try {
    const old = readFileSync(fd);
    let at = 0;
    const writeRange = (source: Uint8Array, start: number, end: number): void => {
      for (at = start; at < end; ) at += writeSync(fd, source, at, end - at, at);
    };
    try {
      writeRange(bytes, old.length, bytes.length);
      writeRange(bytes, 0, Math.min(old.length, bytes.length));
    } catch (error) {
      ftruncateSync(fd, old.length);
      if (at < old.length) writeRange(old, 0, at);
      throw error;
    }
    ftruncateSync(fd, bytes.length);
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
