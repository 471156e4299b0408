import { fstatSync } from "node:fs";
import { within } from "../system/abort.ts";
import { usageError } from "./arguments.ts";

const MAX_INPUT_BYTES = 32 * 1024 * 1024;

/** Whether standard input is a pipe or a file, and not a terminal or /dev/null. */
export function stdinIsPiped(): boolean {
  try {
    return !fstatSync(0).isCharacterDevice();
  } catch {
    return false; // It is closed.
  }
}

/** All of standard input. With `graceMs`, undefined when nothing at all comes in that time. */
export async function readStdin(graceMs?: number): Promise<string | undefined> {
  const reader = Bun.stdin.stream().getReader();
  let next = await (graceMs === undefined ? reader.read() : within(graceMs, reader.read()));
  if (!next) return undefined;
  const chunks: Uint8Array[] = [];
  for (let bytes = 0; next.value; next = await reader.read()) {
    bytes += next.value.length;
    if (bytes > MAX_INPUT_BYTES)
      throw usageError("The piped input is larger than 32 MiB. Save it to a file, and name that in the prompt.");
    chunks.push(next.value);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
