import { fstatSync } from "node:fs";
import { within } from "../system/abort.ts";
import { usageError } from "./arguments.ts";

const MAX_INPUT_BYTES = 32 * 1024 * 1024;
export const SILENCE_MS = 2000;

/** Whether standard input is a pipe or a file, and not a terminal or /dev/null. */
export function stdinIsPiped(): boolean {
  try {
    return !fstatSync(0).isCharacterDevice();
  } catch {
    return false; // It is closed.
  }
}

/** All of standard input. If it stays silent for a while, `isWorthWaiting` is asked, and a no gives undefined. */
export async function readStdin(isWorthWaiting?: () => Promise<boolean>): Promise<string | undefined> {
  const reader = Bun.stdin.stream().getReader();
  const first = reader.read();
  let next = await within(SILENCE_MS, first);
  if (!next && (await isWorthWaiting?.()) !== false) next = await first;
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
