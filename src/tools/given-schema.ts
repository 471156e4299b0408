import * as z from "zod/mini";
import type { JsonSchema } from "../model/types.ts";
import { messageOf } from "../system/errors.ts";
import { schemaProblem } from "./schema-problem.ts";

/** How a program may describe its tool's input. */
export type GivenSchema<I = unknown> = JsonSchema | z.core.$ZodType<I>;

const isZod = (given: GivenSchema): given is z.core.$ZodType => "_zod" in given;

/** What the model is told of it and, for a schema of zod, what checks the input. */
export function inputOf(given: GivenSchema = {}): { parameters: JsonSchema; schema?: z.core.$ZodType } {
  if (!isZod(given)) return { parameters: { type: "object", ...given } };
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(given, { io: "input" });
  return { parameters: { type: "object", ...parameters }, schema: given };
}

export function givenSchemaProblem(given: GivenSchema): string | undefined {
  // What zod has turned into JSON Schema carries this key too, though not among its own data.
  if (!isZod(given) && "~standard" in given && !("$schema" in given))
    return "Its parameters must be a JSON Schema or a schema of zod 4.";
  try {
    return schemaProblem(inputOf(given).parameters);
  } catch (error) {
    return messageOf(error);
  }
}
