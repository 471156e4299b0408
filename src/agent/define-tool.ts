import * as z from "zod/mini";
import type { JsonSchema } from "../model/types.ts";
import type { ToolDefinition } from "./tool.ts";

/** Keywords that cost tokens in every request and tell a model nothing. The schema still enforces them. */
const UNDECLARED = new Set(["$schema", "additionalProperties", "minimum", "maximum", "exclusiveMinimum", "minLength"]);

export function declaredSchema(schema: z.core.$ZodType): JsonSchema {
  const json = JSON.stringify(z.toJSONSchema(schema, { io: "input" }), (key, value: unknown) =>
    UNDECLARED.has(key) && typeof value !== "object" ? undefined : value,
  );
  return JSON.parse(json);
}

/** A tool whose input is described once, in zod. Its JSON Schema is made when it is first declared. */
export function defineTool<I>(
  tool: Omit<ToolDefinition<NoInfer<I>>, "parameters" | "schema"> & { schema: z.core.$ZodType<I> },
): ToolDefinition<I> {
  let parameters: JsonSchema | undefined;
  const get = (): JsonSchema => {
    parameters ??= declaredSchema(tool.schema);
    return parameters;
  };
  return Object.defineProperty(tool, "parameters", { get, enumerable: true }) as ToolDefinition<I>;
}

/** A schema with a description for the model. */
export const described = <S extends z.ZodMiniType>(schema: S, description: string): S =>
  schema.check(z.describe(description));
