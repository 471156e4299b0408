import type { JsonSchema } from "../../model/types.ts";
import { messageOf } from "../../system/errors.ts";
import { type Checked, check } from "../../system/formats/schema.ts";
import { isRecord } from "../../system/records.ts";
import type { ToolDefinition } from "../tool.ts";

const MAX_PROBLEMS = 10;
/** Errors that only say that something beneath them failed. */
const SUMMARIES = new Set(["properties", "items", "$ref", "allOf", "false"]);

/** Validates against someone else's JSON Schema. Throws when the schema itself cannot be used. */
export async function checkJsonSchema(schema: JsonSchema, value: unknown): Promise<Checked<unknown>> {
  const { Validator } = await import("@cfworker/json-schema");
  const draft = /draft-0?4/.test(String(schema.$schema)) ? "4" : "2020-12";
  // The validator writes into the schema, and cannot take `undefined` in a value.
  const { valid, errors } = new Validator(structuredClone(schema), draft, false).validate(
    JSON.parse(JSON.stringify(value) ?? "null"),
  );
  if (valid) return { ok: true, value };
  const specific = errors.filter(({ keyword }) => !SUMMARIES.has(keyword));
  const problems = (specific.length ? specific : errors).map(
    ({ instanceLocation, error }) => `${instanceLocation}: ${error}`,
  );
  return { ok: false, problems: problems.slice(0, MAX_PROBLEMS) };
}

export async function checkToolInput(tool: ToolDefinition, input: unknown): Promise<Checked<unknown>> {
  // Many models write null for an argument that they mean to leave out.
  const withoutNulls = isRecord(input)
    ? Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null))
    : input;
  if (tool.schema) {
    const lenient = check(tool.schema, withoutNulls);
    const asGiven = lenient.ok ? undefined : check(tool.schema, input);
    return asGiven?.ok ? asGiven : lenient;
  }
  try {
    const asGiven = await checkJsonSchema(tool.parameters, input);
    const lenient = asGiven.ok ? undefined : await checkJsonSchema(tool.parameters, withoutNulls);
    return lenient?.ok ? lenient : asGiven;
  } catch (error) {
    return { ok: false, problems: [`The tool's own schema cannot be used: ${messageOf(error)}`] };
  }
}
