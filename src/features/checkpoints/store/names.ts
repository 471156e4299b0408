import { isUtf8 } from "node:buffer";
import { readdirSync } from "node:fs";

/** In a name that is not UTF-8, each byte above ASCII is kept as a private-use character, which JSON can hold. */
const BYTE_BASE = 0x10fe00;
const STANDS_FOR_BYTE = /([\u{10FE80}-\u{10FEFF}])/u;

const byteOf = (character: string): number => (character.codePointAt(0) ?? 0) - BYTE_BASE;

export const nameFrom = (bytes: Buffer): string =>
  isUtf8(bytes) ? bytes.toString() : String.fromCodePoint(...[...bytes].map((b) => (b < 0x80 ? b : BYTE_BASE + b)));

/** A path as the file system knows it. */
export function onDisk(path: string): string | Buffer {
  if (!STANDS_FOR_BYTE.test(path)) return path;
  const parts = path.split(STANDS_FOR_BYTE);
  return Buffer.concat(parts.map((part, index) => (index % 2 ? Buffer.of(byteOf(part)) : Buffer.from(part))));
}

/** A path for people, with such bytes as `\xe9`. */
export const spelledOut = (path: string): string =>
  path
    .split(STANDS_FOR_BYTE)
    .map((part, index) => (index % 2 ? `\\x${byteOf(part).toString(16)}` : part))
    .join("");

export function listFolder(folder: string): string[] {
  const names = readdirSync(onDisk(folder));
  return names.some((name) => name.includes("\ufffd")) ? readdirSync(onDisk(folder), "buffer").map(nameFrom) : names;
}
