import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import type * as z from "zod/mini";
import { AmaError, EXIT, messageOf } from "../errors.ts";
import { overwriteFile, readTextFile, statIfExists, writeFileSafely } from "../files.ts";
import { isRecord } from "../records.ts";
import { check } from "./schema.ts";
import type { SettingsChange } from "./settings-edit.ts";

const FORMAT_VERSION = 1;

/** A schema, or a function that builds it: whole, or as much of it as a given value needs. */
type SchemaSource<T> = z.core.$ZodType<T> | ((value?: unknown) => z.core.$ZodType<T>);

function readSource(file: string): string | undefined {
  try {
    return readTextFile(file);
  } catch (error) {
    const why = messageOf(error);
    throw new AmaError(EXIT.config, why.startsWith(file) ? why : `Cannot read ${file}: ${why}`);
  }
}

/** Bun's parser stops after the first value, and would drop all that follows a surplus `}`. In a list it cannot. */
export function parseQuickly(source: string): { value: unknown } | undefined {
  try {
    const [value, end] = Bun.JSONC.parse(`[${source}\n,"end"]`) as unknown[];
    return end === "end" ? { value } : undefined;
  } catch {
    return undefined;
  }
}

/** JSON with comments and trailing commas. A text with no value in it reads as `{}`. */
async function parseSource(file: string, source: string): Promise<unknown> {
  const parsed = parseQuickly(source);
  if (parsed) return parsed.value;
  // Bun's error has no position, and quotes the text, which may be a key.
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: import("jsonc-parser").ParseError[] = [];
  const value: unknown = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first && value === undefined && /[\u0085\u2028]/.test(source))
    throw new AmaError(EXIT.config, `${file} reads as one long comment. Save it with LF or CRLF line ends.`);
  if (!first) return value ?? {};
  const lines = source.slice(0, first.offset).split("\n");
  const cause = printParseErrorCode(first.error)
    .replace(/(?<=.)[A-Z]/g, " $&")
    .toLowerCase();
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  throw new AmaError(EXIT.config, `${file} is not valid JSON: ${cause} at ${place}. Correct it and try again.`);
}

const STRING_OR_COMMENT = /"[^"\\]*(?:\\.[^"\\]*)*"|\/\/.*|\/\*[\s\S]*?\*\//g;
const countKeys = (json: string): number => json.replace(STRING_OR_COMMENT, "").split(":").length;

/** A parser keeps only the last of two equal keys, and the first may hold a deny rule or a hook. */
async function refuseRepeatedKeys(file: string, source: string, value: unknown): Promise<void> {
  if (countKeys(source) === countKeys(JSON.stringify(value) ?? "")) return;
  const { visit } = await import("jsonc-parser");
  const open: Set<string>[] = [];
  visit(source, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, _offset, _length, line) {
      // "//" is a common way to write a comment.
      if (open.at(-1)?.has(key) && key !== "//")
        throw new AmaError(EXIT.config, `${file} has the key "${key}" twice, again at line ${line + 1}. Join the two.`);
      open.at(-1)?.add(key);
    },
  });
}

/** A hand-written JSON file of any shape, or undefined when it does not exist. */
export async function readJsonFile(file: string): Promise<unknown> {
  const source = readSource(file);
  if (source === undefined) return undefined;
  const value = await parseSource(file, source);
  await refuseRepeatedKeys(file, source, value);
  return value;
}

/** Checks the content of a settings file against its schema. A problem stops the start with exit 3. */
export function checkSettings<T>(file: string, value: unknown, schema: SchemaSource<T>, newest = FORMAT_VERSION): T {
  if (isRecord(value) && typeof value.version === "number" && value.version > newest) {
    throw new AmaError(EXIT.config, `${file} has version ${value.version}, which needs a newer ama. Update ama.`);
  }
  const quickly = typeof schema === "function" ? check(schema(value), value) : undefined;
  // Only the whole schema can tell which key was meant.
  const checked = quickly?.ok ? quickly : check(typeof schema === "function" ? schema() : schema, value);
  if (checked.ok) return checked.value;
  throw new AmaError(EXIT.config, `${file}: ${checked.problems.join("\n  ")}`);
}

export async function readSettings<T>(file: string, schema: SchemaSource<T>): Promise<T | undefined> {
  const value = await readJsonFile(file);
  return value === undefined ? undefined : checkSettings(file, value, schema);
}

/**
 * Changes keys under a lock, against what the file holds at that moment, and keeps its comments and layout.
 * A file that is broken, or would be afterwards, is reported and left alone.
 */
export async function updateSettings<T>(
  file: string,
  schema: z.core.$ZodType<T>,
  changesFor: (current: Record<string, unknown>) => SettingsChange[],
  mode?: number,
): Promise<void> {
  const [{ changed }, { withLock }] = await Promise.all([import("./settings-edit.ts"), import("../lock.ts")]);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await withLock(`${file}.lock`, async () => {
    const old = readSource(file);
    let source = old?.trim() ? old : `{\n  "version": ${FORMAT_VERSION}\n}\n`;
    const current = await parseSource(file, source);
    if (!isRecord(current)) throw new AmaError(EXIT.config, `${file} must hold a JSON object.`);
    await refuseRepeatedKeys(file, source, current);
    for (const change of changesFor(current)) {
      try {
        source = changed(source, change);
      } catch (error) {
        throw new AmaError(EXIT.config, `${file}: cannot set ${change.path.join(".")}: ${messageOf(error)}`);
      }
    }
    checkSettings(file, await parseSource(file, source), schema);
    const saved = old === undefined ? "" : readFileSync(file, "utf8");
    if (saved.includes("\r\n")) source = source.replaceAll("\n", "\r\n");
    if (saved.startsWith("\ufeff")) source = `\ufeff${source}`;
    // Dotfiles are often hard links.
    if (mode === undefined && (statIfExists(file)?.nlink ?? 0) > 1) overwriteFile(file, Buffer.from(source));
    else writeFileSafely(file, source, mode ?? (old === undefined ? 0o600 : undefined));
  });
}
