import { dereference } from "@cfworker/json-schema";
import type { JsonSchema } from "../model/types.ts";
import { messageOf } from "../system/errors.ts";
import { didYouMean } from "../system/suggest.ts";

export const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];

/** Why no answer could ever be checked against a schema, so that it is refused before a model is paid to try. */
export function schemaProblem(schema: JsonSchema): string | undefined {
  try {
    const parts = dereference(structuredClone(schema));
    for (const part of Object.values(parts)) {
      if (typeof part === "boolean") continue;
      const { $ref, __absolute_ref__: target, type, pattern, required } = part;
      if ($ref && !(target && target in parts)) return `Nothing in it answers to the $ref "${$ref}".`;
      const unknown = [type].flat().find((name) => typeof name === "string" && !TYPES.includes(name));
      if (unknown) return `There is no type "${unknown}".${didYouMean(unknown, TYPES)}`;
      if (typeof required === "string") return '"required" must be a list of names.';
      if (typeof pattern === "string") new RegExp(pattern, "u");
    }
  } catch (error) {
    return messageOf(error);
  }
  return undefined;
}
