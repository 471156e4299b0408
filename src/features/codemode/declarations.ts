import type { JsonSchema, ToolDeclaration } from "../../model/types.ts";
import type { ToolCategory } from "../../protocol/vocabulary.ts";
import { valueAt } from "../../system/formats/schema.ts";
import { isRecord } from "../../system/records.ts";

/** Schemas may refer to themselves, or to one part a great many times. */
const MAX_DEPTH = 8;
const MAX_NODES = 2000;

const BASH_RESULT =
  "{ output: string; truncated: boolean; fullOutputPath?: string; exitCode: number | null; wallTimeMs: number }";
const PRIMITIVES: Readonly<Record<string, string>> = {
  string: "string",
  number: "number",
  integer: "number",
  boolean: "boolean",
  null: "null",
};

const key = (name: string): string => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));

const comment = (text: unknown, after: string): string =>
  typeof text === "string" && text.trim()
    ? `/** ${text.trim().replace(/\s+/g, " ").replaceAll("*/", "* /")} */${after}`
    : "";

const grouped = (type: string): string => (/ [|&] /.test(type) ? `(${type})` : type);

/** A JSON Schema as a TypeScript type. What TypeScript cannot say is left to the validator. */
export function typeOf(root: JsonSchema, withComments = true): string {
  let nodes = 0;

  function objectType(schema: JsonSchema, inner: (schema: unknown) => string): string {
    const required = Array.isArray(schema.required) ? schema.required : [];
    const fields = Object.entries(isRecord(schema.properties) ? schema.properties : {}).map(([name, property]) => {
      const about = withComments && isRecord(property) ? comment(property.description, " ") : "";
      return `${about}${key(name)}${required.includes(name) ? "" : "?"}: ${inner(property)}`;
    });
    if (fields.length) return `{ ${fields.join("; ")} }`;
    return schema.properties && !schema.additionalProperties
      ? "{}"
      : `Record<string, ${inner(schema.additionalProperties)}>`;
  }

  function render(schema: unknown, depth: number, followed: string[]): string {
    if (!isRecord(schema) || depth > MAX_DEPTH || ++nodes > MAX_NODES) return "unknown";
    const inner = (part: unknown): string => render(part, depth + 1, followed);
    const union = (types: string[]): string => [...new Set(types)].join(" | ") || "never";
    const { $ref, type, items, prefixItems, allOf } = schema;
    if (typeof $ref === "string") {
      if (!$ref.startsWith("#") || followed.includes($ref)) return "unknown";
      return render(valueAt(root, $ref.split("/").slice(1)), depth, [...followed, $ref]);
    }
    if ("const" in schema) return JSON.stringify(schema.const);
    if (Array.isArray(schema.enum)) return union(schema.enum.map((value) => JSON.stringify(value)));
    if (schema.properties && !Array.isArray(type)) return objectType(schema, inner);
    const options = schema.anyOf ?? schema.oneOf;
    if (Array.isArray(options)) return union(options.map(inner));
    if (Array.isArray(allOf)) return allOf.map(inner).map(grouped).join(" & ") || "unknown";
    if (Array.isArray(type))
      return union(
        type.map((each) => inner({ ...schema, type: each, ...(each !== "object" && { properties: undefined }) })),
      );
    if (type === "object") return objectType(schema, inner);
    if (type !== "array")
      return (typeof type === "string" && Object.hasOwn(PRIMITIVES, type) && PRIMITIVES[type]) || "unknown";
    const tuple = prefixItems ?? items;
    return Array.isArray(tuple) ? `[${tuple.map(inner).join(", ")}]` : `${grouped(inner(items))}[]`;
  }

  return render(root, 0, ["#"]);
}

const GIVES_TEXT = new Set<ToolCategory | undefined>(["read", "edit", "search", "lookup", "plan", "agent"]);

/** A tool as a member of `tools`. */
export function declare(
  { name, description, parameters, category }: ToolDeclaration & { category?: ToolCategory },
  withComments = true,
): string {
  const result = category === "command" ? BASH_RESULT : GIVES_TEXT.has(category) ? "string" : "unknown";
  const about = withComments ? comment(description, "\n") : "";
  return `${about}${key(name)}(args: ${typeOf(parameters, withComments)}): Promise<${result}>;`;
}

/** How a script names a tool. */
export const accessor = (name: string): string => (key(name) === name ? `tools.${name}` : `tools[${key(name)}]`);
