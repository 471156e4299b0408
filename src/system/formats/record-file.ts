import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type * as z from "zod/mini";
import { messageOf } from "../errors.ts";
import { readTextFile, writeFileSafely } from "../files.ts";
import { isRecord } from "../records.ts";
import { check } from "./schema.ts";

const VERSION = 1;

/** A small JSON file that only ama writes. Undefined when there is none; one that is damaged is named in the error. */
export function readRecord<T>(file: string, schema: z.core.$ZodType<T>): T | undefined {
  try {
    const text = readTextFile(file);
    if (text === undefined) return undefined;
    const value: unknown = JSON.parse(text);
    if (isRecord(value) && Number(value.version) > VERSION) throw new Error("it needs a newer ama");
    const checked = check(schema, value);
    if (!checked.ok) throw new Error(checked.problems[0]);
    return checked.value;
  } catch (error) {
    throw new Error(`${file} cannot be read: ${messageOf(error)}`);
  }
}

/** For its owner only, and whole or not at all. */
export function writeRecord(file: string, record: object): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSafely(file, `${JSON.stringify({ ...record, version: VERSION })}\n`, 0o600);
}
