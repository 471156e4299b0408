import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { AmaError, codeOf, EXIT } from "../system/errors.ts";
import { readTextFile } from "../system/files.ts";

/** The token in this file, which is made when it is first wanted. */
export function tokenIn(file: string): string {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, `${crypto.getRandomValues(new Uint8Array(32)).toHex()}\n`, { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  const token = readTextFile(file)?.trim() ?? "";
  if (/^[\w.~-]{32,}$/.test(token)) return token;
  throw new AmaError(
    EXIT.config,
    `${file} must hold 32 or more letters and digits. Delete it, and a new token is made.`,
  );
}
