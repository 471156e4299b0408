import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readTextFile, writeFileSafely } from "../system/files.ts";

const FORMAT_VERSION = 1;

const nameFile = (sessionFolder: string): string => join(sessionFolder, "name.json");

/** A name lies beside its log, not in it: it belongs to no branch, and a listing must not read the log to find it. */
export function readName(sessionFolder: string): string | undefined {
  try {
    const { name } = JSON.parse(readTextFile(nameFile(sessionFolder)) ?? "{}");
    return typeof name === "string" ? name : undefined;
  } catch {
    return undefined;
  }
}

export function writeName(sessionFolder: string, name: string | undefined): void {
  if (name === undefined) rmSync(nameFile(sessionFolder), { force: true });
  else {
    mkdirSync(sessionFolder, { recursive: true, mode: 0o700 });
    writeFileSafely(nameFile(sessionFolder), `${JSON.stringify({ version: FORMAT_VERSION, name })}\n`, 0o600);
  }
}
