import * as z from "zod/mini";
import type { JsonSchema } from "../model/types.ts";
import { once } from "../system/once.ts";
import { PREBUILT_PARAMETERS } from "./prebuilt-parameters.ts";
import type { ToolDefinition } from "./tool.ts";

/** Keywords that cost tokens in every request and tell a model nothing. The schema still enforces them. */
const UNDECLARED = new Set(["$schema", "additionalProperties", "minimum", "maximum", "exclusiveMinimum", "minLength"]);

export function declaredSchema(schema: z.core.$ZodType): JsonSchema {
  const json = JSON.stringify(z.toJSONSchema(schema, { io: "input" }), (key, value: unknown) =>
    UNDECLARED.has(key) && typeof value !== "object" ? undefined : value,
  );
  return JSON.parse(json);
}

/** The name of each schema that depends on nothing. The build works out their JSON Schemas, so that no start has to. */
export const FIXED_INPUTS = new Map<() => z.core.$ZodType, string>();

/** Marks a schema that the first request declares. It must stand at a module's top level, where the build finds it. */
export function fixedInput<S extends z.core.$ZodType>(name: string, build: () => S): () => S {
  FIXED_INPUTS.set(build, name);
  return build;
}

/** A tool whose input is described once, in zod. That schema, and its JSON Schema, are made when they are first used. */
export function defineTool<I>(
  tool: Omit<ToolDefinition<NoInfer<I>>, "parameters" | "schema"> & { schema(): z.core.$ZodType<I> },
): ToolDefinition<I> {
  const build = tool.schema;
  const schema = once(build);
  const parameters = once(() => PREBUILT_PARAMETERS[FIXED_INPUTS.get(build) ?? ""] ?? declaredSchema(schema()));
  return Object.defineProperties<object>(tool, {
    schema: { get: schema, enumerable: true },
    parameters: { get: parameters, enumerable: true },
  }) as ToolDefinition<I>;
}

/** A schema with a description for the model. */
export const described = <S extends z.ZodMiniType>(schema: S, description: string): S =>
  schema.check(z.describe(description));
