import * as z from "zod/mini";
import { isRecord } from "../records.ts";
import { didYouMean } from "../suggest.ts";

export type Checked<T> = { ok: true; value: T } | { ok: false; problems: string[] };

type Schema = z.core.$ZodType;
type Path = readonly PropertyKey[];

const MAX_PROBLEMS = 10;
const MAX_SHOWN_CHARS = 20;

/** Validates a value, and words each problem for the person or model that wrote it. */
export function check<T>(schema: z.core.$ZodType<T>, value: unknown): Checked<T> {
  const result = z.safeParse(schema, value);
  if (result.success) return { ok: true, value: result.data };
  const problems = result.error.issues.flatMap((issue) => describe(issue, schema, value));
  return { ok: false, problems: problems.slice(0, MAX_PROBLEMS) };
}

/** A program's value, or a TypeError that names what is wrong with it. */
export function checked<T>(schema: z.core.$ZodType<T>, value: unknown, what?: string): T {
  const result = check(schema, value);
  if (result.ok) return result.value;
  throw new TypeError(`${what ? `${what}: ` : ""}${result.problems.join(" ")}`);
}

function pathText(path: Path): string {
  return path.map((key, i) => (typeof key === "number" ? `[${key}]` : `${i ? "." : ""}${String(key)}`)).join("");
}

function unwrap(schema: Schema | undefined): z.core.$ZodTypes["_zod"]["def"] | undefined {
  const def = (schema as z.core.$ZodTypes | undefined)?._zod.def;
  if (def && "innerType" in def) return unwrap(def.innerType);
  if (def?.type === "union") return def.options.map(unwrap).find((option) => option?.type === "object");
  return def?.type === "pipe" ? (unwrap(def.in)?.type === "transform" ? unwrap(def.out) : unwrap(def.in)) : def;
}

/** The keys that the object at `path` may have. */
export function keysAt(root: Schema, path: Path): string[] {
  let def = unwrap(root);
  for (const key of path) {
    if (def?.type === "object") def = unwrap(def.shape[String(key)]);
    else if (def?.type === "array") def = unwrap(def.element);
    else if (def?.type === "record") def = unwrap(def.valueType);
    else return [];
  }
  return def?.type === "object" ? Object.keys(def.shape) : [];
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      (isRecord(value) || Array.isArray(value)) && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined,
    root,
  );
}

/** A short value as it is, and any other by its kind: it may be a key in the wrong place. */
function shown(value: unknown): string {
  const json = JSON.stringify(value) ?? "";
  if (json.length <= MAX_SHOWN_CHARS) return json;
  return Array.isArray(value) ? "a list" : isRecord(value) ? "an object" : `a ${typeof value}`;
}

function describe(issue: z.core.$ZodIssue, schema: Schema, root: unknown): string[] {
  const place = issue.path.length ? `"${pathText(issue.path)}"` : "The value";
  const value = valueAt(root, issue.path);
  const actual = shown(value);
  if (value === undefined && issue.code !== "custom") return [`${place} is missing.`];
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = keysAt(schema, issue.path);
      const hint = (key: string): string => didYouMean(key, known) || ` The keys here are: ${known.join(", ")}.`;
      return issue.keys.map((key) => `Unknown key "${pathText([...issue.path, key])}".${hint(key)}`);
    }
    case "invalid_type": {
      const kind = { int: "whole number", record: "object" }[issue.expected as string] ?? issue.expected;
      return [`${place} must be ${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind}, not ${actual}.`];
    }
    case "invalid_value": {
      const allowed = issue.values.map(String);
      const choice = allowed.length > 1 ? `one of ${allowed.join(", ")}` : allowed[0];
      return [
        `${place} must be ${choice}, not ${actual}.${typeof value !== "string" ? "" : allowed.includes(value) ? " Leave out the quotes." : didYouMean(value, allowed)}`,
      ];
    }
    case "too_small":
      if (issue.origin !== "number" && issue.minimum === 1) return [`${place} must not be empty.`];
      return [`${place} must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}, not ${actual}.`];
    case "too_big":
      return [`${place} must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}, not ${actual}.`];
    case "invalid_union": {
      // The branch that got past the type check is the one that was meant.
      const meant = issue.errors.find((branch) =>
        branch.some((each) => each.path.length || each.code !== "invalid_type"),
      );
      if (!meant) return [`${place} cannot be ${actual}.`];
      return meant.flatMap((each) => describe({ ...each, path: [...issue.path, ...each.path] }, schema, root));
    }
    default:
      return [issue.message === "Invalid input" ? `${place} cannot be ${actual}.` : `${place} ${issue.message}.`];
  }
}
