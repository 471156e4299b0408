import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;

const decoder = new TextDecoder();
const decode = (parts: Buffer[]): string => decoder.decode(parts.length === 1 ? parts[0] : Buffer.concat(parts));

function readAt(fd: number, position: number, length: number): Buffer {
  const chunk = Buffer.allocUnsafe(length);
  return chunk.subarray(0, readSync(fd, chunk, 0, length, position));
}

/** A file's lines, read only as far as they are asked for. */
export function* linesForward(file: string, chunkBytes = CHUNK_BYTES): Generator<string> {
  const fd = openSync(file, "r");
  try {
    let parts: Buffer[] = [];
    for (let position = 0; ; ) {
      const chunk = readAt(fd, position, chunkBytes);
      if (!chunk.length) break;
      position += chunk.length;
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        yield decode([...parts, chunk.subarray(start, end)]);
        parts = [];
        start = end + 1;
      }
      parts.push(chunk.subarray(start));
    }
    yield decode(parts);
  } finally {
    closeSync(fd);
  }
}

/** A file's lines from the last to the first. The first one given is empty when the file ends with a newline. */
export function* linesBackward(file: string): Generator<string> {
  const fd = openSync(file, "r");
  try {
    let parts: Buffer[] = [];
    for (let position = fstatSync(fd).size; position > 0; ) {
      const length = Math.min(CHUNK_BYTES, position);
      position -= length;
      let chunk = readAt(fd, position, length);
      for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.lastIndexOf(NEWLINE)) {
        yield decode([chunk.subarray(at + 1), ...parts]);
        parts = [];
        chunk = chunk.subarray(0, at);
      }
      parts.unshift(chunk);
    }
    yield decode(parts);
  } finally {
    closeSync(fd);
  }
}
