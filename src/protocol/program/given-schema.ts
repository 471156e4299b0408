import * as z from "zod/mini";

/** A schema of zod 4, classic or mini, of whichever copy the program has. */
export interface ZodSchema<T = unknown> {
  _zod: { output: T };
}

/** How a program may describe a tool's input or a run's answer: as JSON Schema, or with zod. */
export type GivenSchema<T = unknown> = Record<string, unknown> | ZodSchema<T>;

const isZod = (given: GivenSchema): given is z.core.$ZodType => "_zod" in given;

/** What the model is told of it and, for a schema of zod, what checks the value. */
export function readSchema(given: GivenSchema): { json: Record<string, unknown>; schema?: z.core.$ZodType } {
  if (isZod(given)) {
    const { $schema: _dialect, ...json } = z.toJSONSchema(given, { io: "input" });
    return { json, schema: given };
  }
  // What zod has turned into JSON Schema carries this key too, though not among its own data.
  if ("~standard" in given && !("$schema" in given))
    throw new TypeError("It must be a JSON Schema or a schema of zod 4.");
  return { json: { ...given } };
}

/** The same for a tool's input, which is an object. */
export function inputOf(given: GivenSchema = {}): { parameters: Record<string, unknown>; schema?: z.core.$ZodType } {
  const { json, schema } = readSchema(given);
  return { parameters: { type: "object", ...json }, ...(schema && { schema }) };
}
