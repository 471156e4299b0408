import type { JsonSchema } from "../model/types.ts";
import { isRecord } from "../system/records.ts";
import { misspelt } from "../system/suggest.ts";
import { schemaProblem, TYPES } from "./schema-problem.ts";

const ONE_SCHEMA =
  "items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames not if then else".split(
    " ",
  );
const LIST_OF_SCHEMAS = ["allOf", "anyOf", "oneOf", "prefixItems"];
const NAMED_SCHEMAS = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
const CHECKS = [
  ...ONE_SCHEMA,
  ...LIST_OF_SCHEMAS,
  ...NAMED_SCHEMAS.slice(0, 3),
  ..."type enum const $ref required dependentRequired dependencies pattern format multipleOf uniqueItems".split(" "),
  ..."minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems".split(" "),
  ..."minContains maxContains minProperties maxProperties".split(" "),
];
const REMARKS = "title description default examples example deprecated readOnly writeOnly definitions id".split(" ");
const EXAMPLE = '{"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}';

/** OpenAI's `response_format`, at either of its two levels, as the schema inside it. */
function unwrapped(given: JsonSchema): JsonSchema {
  const inner = given.json_schema ?? given.schema ?? given.input_schema;
  return isRecord(inner) && (given.type === "json_schema" || !CHECKS.some((key) => key in given))
    ? unwrapped(inner)
    : given;
}

function keywordProblem(key: string, value: unknown): string | undefined {
  if (key === "type" && isRecord(value))
    return '"type" must name a type. A field of that name goes under "properties".';
  if ((key === "required" || key === "enum") && !Array.isArray(value))
    return `"${key}" must be a list${key === "enum" ? "" : " of names"}.`;
  if (CHECKS.includes(key) || REMARKS.includes(key) || /^(?:\$|x-)/.test(key)) return undefined;
  const meant = misspelt(key, CHECKS);
  if (meant) return `There is no keyword "${key}". Did you mean "${meant}"?`;
  const isField = TYPES.includes(String(value).toLowerCase()) || (isRecord(value) && "type" in value);
  return isField
    ? `"${key}" is no keyword, and so checks nothing. A field goes under "properties", as in ${EXAMPLE}`
    : undefined;
}

function understood(part: unknown, place: string): unknown {
  if (typeof part === "boolean") return part;
  if (!isRecord(part))
    throw new Error(`${place} is ${JSON.stringify(part)}, and must be a schema, such as {"type": "string"}.`);
  const entries = Object.entries(part).map(([key, value]): [string, unknown] => {
    const problem = keywordProblem(key, value);
    if (problem) throw new Error(place === "#" ? problem : `${place}: ${problem}`);
    const inside = (each: unknown, name: string | number): unknown => understood(each, `${place}/${key}/${name}`);
    if (Array.isArray(value) && (key === "items" || LIST_OF_SCHEMAS.includes(key))) return [key, value.map(inside)];
    if (ONE_SCHEMA.includes(key)) return [key, understood(value, `${place}/${key}`)];
    if (!NAMED_SCHEMAS.includes(key)) return [key, value];
    if (!isRecord(value)) throw new Error(`${place}/${key} must be an object of schemas.`);
    return [key, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, inside(each, name)]))];
  });
  // To the letter, `properties` with no type lets any number or text through. Only in a branch is that meant.
  const isBranch = /\/(?:(?:all|any|one)Of\/\d+|if|then|else|not)$/.test(place);
  const implied = "properties" in part || "required" in part ? "object" : "items" in part && "array";
  const isOpen = !["type", "$ref", "enum", "const", ...LIST_OF_SCHEMAS].some((key) => key in part);
  return { ...(implied && isOpen && !isBranch && { type: implied }), ...Object.fromEntries(entries) };
}

/** A schema as its author meant it. One that could check nothing, or nothing could fit, is refused before a model is paid. */
export function usableSchema(given: JsonSchema): JsonSchema {
  const schema = understood(unwrapped(given), "#") as JsonSchema;
  if (Object.keys(schema).length && !CHECKS.some((key) => key in schema))
    throw new Error(`It has no keyword that checks anything, so it may be an example. A schema looks like ${EXAMPLE}`);
  const problem = schemaProblem(schema);
  if (problem) throw new Error(problem);
  return schema;
}
