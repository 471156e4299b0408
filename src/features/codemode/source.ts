import * as z from "zod/mini";
import { messageOf } from "../../system/errors.ts";
import { check } from "../../system/formats/schema.ts";

const DEFAULT_OUTPUT_TOKENS = 10_000;
const DEFAULT_TIMEOUT_MS = 300_000;
const MAX_TIMEOUT_MS = 3_600_000;

const positive = z.optional(z.int().check(z.minimum(1)));
const optionsSchema = z.strictObject({ max_output_tokens: positive, timeout_ms: positive });

export interface Script {
  /** With every line where the model wrote it. */
  code: string;
  maxOutputTokens: number;
  timeoutMs: number;
}

function withoutFence(source: string): string {
  const lines = source.split("\n");
  const isFilled = (line: string): boolean => line.trim() !== "" && !/^\s*\/\/\s*@options/.test(line);
  const [first, last] = [lines.findIndex(isFilled), lines.findLastIndex(isFilled)];
  if (!/^(?:`{3,}|~{3,}) ?\w*$/.test(lines[first]?.trim() ?? "")) return source;
  lines[first] = "";
  if (/^(?:`{3,}|~{3,})$/.test(lines[last]?.trim() ?? "")) lines[last] = "";
  return lines.join("\n");
}

function optionsIn(code: string): z.infer<typeof optionsSchema> {
  const text = /^\/\/\s*@options\b:?(.*)/.exec(code.trimStart())?.[1];
  if (text === undefined) return {};
  try {
    const checked = check(optionsSchema, Bun.JSON5.parse(text));
    if (checked.ok) return checked.value;
    throw new Error(checked.problems.join(" "));
  } catch (error) {
    throw new Error(`The script was not run: its @options line is wrong. ${messageOf(error)}`);
  }
}

export function parseScript(source: string): Script {
  const code = withoutFence(source);
  const { max_output_tokens = DEFAULT_OUTPUT_TOKENS, timeout_ms = DEFAULT_TIMEOUT_MS } = optionsIn(code);
  return { code, maxOutputTokens: max_output_tokens, timeoutMs: Math.min(timeout_ms, MAX_TIMEOUT_MS) };
}
