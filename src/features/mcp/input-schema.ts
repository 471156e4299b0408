import type { JsonSchema } from "../../model/types.ts";
import { valueAt } from "../../system/formats/schema.ts";
import { isRecord } from "../../system/records.ts";

const MAX_DEPTH = 8;

interface Fields {
  /** Each property's schemas, one for each branch that has it. */
  properties: Map<string, unknown[]>;
  required: Set<string>;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function referredTo(root: JsonSchema, reference: unknown): unknown[] {
  if (typeof reference !== "string" || !reference.startsWith("#/")) return [];
  const keys = reference.slice(2).split("/");
  return [
    valueAt(
      root,
      keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~")),
    ),
  ];
}

/** Every property that some branch takes. Those are required that all alternatives require. */
function fieldsOf(root: JsonSchema, schema: unknown, seen: Set<unknown>, depth = 0): Fields {
  const fields: Fields = { properties: new Map(), required: new Set() };
  if (!isRecord(schema) || depth > MAX_DEPTH || seen.has(schema)) return fields;
  seen.add(schema);
  const within = (branches: unknown[]): Fields[] => branches.map((each) => fieldsOf(root, each, seen, depth + 1));
  const own: Fields = {
    properties: new Map(Object.entries(isRecord(schema.properties) ? schema.properties : {}).map(([k, v]) => [k, [v]])),
    required: new Set(listOf(schema.required).map(String)),
  };
  const parts = [own, ...within([...referredTo(root, schema.$ref), ...listOf(schema.allOf)])];
  const alternatives = within([...listOf(schema.anyOf), ...listOf(schema.oneOf)]);
  for (const { properties } of [...parts, ...alternatives]) {
    for (const [name, found] of properties)
      fields.properties.set(name, [...(fields.properties.get(name) ?? []), ...found]);
  }
  const common = [...(alternatives[0]?.required ?? [])].filter((name) =>
    alternatives.every(({ required }) => required.has(name)),
  );
  fields.required = new Set([...parts.flatMap(({ required }) => [...required]), ...common]);
  return fields;
}

function flattened(schema: JsonSchema): JsonSchema {
  const { anyOf, oneOf, allOf, $ref, not, enum: values, ...rest } = schema;
  if (!(anyOf || oneOf || allOf || $ref || not || values)) return schema;
  const { properties, required } = fieldsOf(schema, schema, new Set());
  const merged = [...properties].map(([name, found]) => {
    const distinct = [...new Map(found.map((each) => [JSON.stringify(each), each])).values()];
    return [name, distinct.length === 1 ? distinct[0] : { anyOf: distinct }];
  });
  return { ...rest, properties: Object.fromEntries(merged), required: [...required] };
}

const HOLDS_DATA = ["const", "default", "enum", "examples"];
const HOLDS_NAMED_SCHEMAS = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];

/** What older drafts say in a way that 2020-12 refuses: a tuple, a bound that is a flag, a property's own `required`. */
function inCurrentDraft(schema: JsonSchema): JsonSchema {
  const current = { ...schema };
  if (Array.isArray(schema.items)) {
    Object.assign(current, { prefixItems: schema.items, items: schema.additionalItems ?? {} });
    delete current.additionalItems;
  }
  for (const key of ["exclusiveMinimum", "exclusiveMaximum", "required"])
    if (typeof schema[key] === "boolean") delete current[key];
  return current;
}

function withItems(given: unknown): unknown {
  if (Array.isArray(given)) return given.map(withItems);
  if (!isRecord(given)) return given;
  const schema = inCurrentDraft(given);
  const entries = Object.entries(schema).map(([key, value]) => {
    if (HOLDS_DATA.includes(key)) return [key, value];
    if (!HOLDS_NAMED_SCHEMAS.includes(key) || !isRecord(value)) return [key, withItems(value)];
    return [key, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, withItems(each)]))];
  });
  const lacksItems = [schema.type].flat().includes("array") && (schema.items ?? true) === true;
  return { ...Object.fromEntries(entries), ...(lacksItems && { items: {} }) };
}

/** Whether Claude would refuse the name of one of its properties, such as `$filter` or `ids[]`. */
export function hasOddKey(schema: unknown): boolean {
  if (typeof schema !== "object" || !schema) return false;
  const names = Object.keys(isRecord(schema) && isRecord(schema.properties) ? schema.properties : {});
  return names.some((name) => !/^[\w.-]{1,64}$/.test(name)) || Object.values(schema).some(hasOddKey);
}

/**
 * A server's input schema as providers take it: an object at the top, with no alternatives there, and no array without
 * `items`. It may accept more than the original, which the server still enforces. Undefined when it is no object's.
 */
export function adaptInputSchema(given: unknown): JsonSchema | undefined {
  const schema = given ?? {};
  if (!isRecord(schema) || ![schema.type ?? "object"].flat().includes("object")) return undefined;
  const { required, ...flat } = flattened(schema);
  const whole = {
    ...flat,
    type: "object",
    properties: flat.properties ?? {},
    ...(listOf(required).length > 0 && { required }),
  };
  return withItems(whole) as JsonSchema;
}
