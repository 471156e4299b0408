import { parseArguments } from "../../model/adapter.ts";
import type { JsonSchema } from "../../model/types.ts";
import { isRecord } from "../../system/records.ts";
import type { PluginSession } from "../plugin.ts";
import type { ToolCall, ToolDefinition } from "../tool.ts";

// Models fall back on the names of the agents that they were trained in. Names are compared in the form that `fold` gives.

const OTHER_TOOL_NAMES: Readonly<Record<string, readonly string[]>> = {
  read: ["readfile", "viewfile", "view", "openfile", "cat"],
  write: ["writefile", "createfile", "writetofile"],
  edit: ["editfile", "strreplace", "replace", "replaceinfile"],
  bash: ["shell", "sh", "runcommand", "runshellcommand", "executecommand", "execcommand", "runterminalcmd"],
  grep: ["grepsearch", "searchfilecontent", "rg"],
  glob: ["findfiles", "filesearch"],
  task: ["agent", "subagent"],
};

const OTHER_KEYS: Readonly<Record<string, readonly string[]>> = {
  path: ["filepath", "file", "filename", "absolutepath", "targetfile", "dir", "directory", "dirpath"],
  oldText: ["oldstring", "oldstr", "old"],
  newText: ["newstring", "newstr", "new"],
  content: ["contents", "filetext", "text"],
  command: ["cmd"],
  background: ["runinbackground", "isbackground"],
  pattern: ["regex", "query"],
  glob: ["include"],
  ignoreCase: ["i", "caseinsensitive"],
  context: ["c"],
  agent: ["subagenttype"],
};

/** What a model says about a call, and not to the tool. */
const REMARKS = ["description", "explanation", "justification"];
/** Other agents' options for a search. `grep` gives numbered lines, up to a limit, which answers them all. */
const SEARCH_FORMATS = ["-n", "output_mode", "head_limit"];
/** Agents count a `timeout` in milliseconds or in seconds, and nobody gives a command less than a second. */
const MIN_TIMEOUT_MS = 1000;
const MAX_DEPTH = 8;

const fold = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, "");

function onlyOne<T>(matches: T[]): T | undefined {
  return matches.length === 1 ? matches[0] : undefined;
}

/** The tool that a name which no tool has can only have meant. */
export function meantTool(name: string, tools: readonly ToolDefinition[]): ToolDefinition | undefined {
  const wanted = fold(name.replace(/^(?:functions|default_api)[.:]/, ""));
  const named = (isIt: (own: string) => boolean | undefined): ToolDefinition | undefined =>
    onlyOne(tools.filter((tool) => isIt(tool.name)));
  return (
    named((own) => fold(own) === wanted) ??
    named((own) => Object.hasOwn(OTHER_TOOL_NAMES, own) && OTHER_TOOL_NAMES[own]?.includes(wanted))
  );
}

const branchesOf = (schema: JsonSchema): JsonSchema[] =>
  [schema.anyOf ?? schema.oneOf ?? schema].flat().map((branch) => (isRecord(branch) ? branch : {}));

function fromText(text: string, types: unknown[]): unknown {
  const trimmed = text.trim();
  if (types.includes("boolean") && /^(?:true|false)$/i.test(trimmed)) return trimmed.toLowerCase() === "true";
  if ((types.includes("integer") || types.includes("number")) && /^-?\d{1,15}(?:\.\d+)?$/.test(trimmed))
    return Number(trimmed);
  if (!types.includes(trimmed.startsWith("[") ? "array" : trimmed.startsWith("{") ? "object" : "")) return text;
  const parsed = parseArguments(trimmed);
  return "value" in parsed ? parsed.value : text;
}

function withMeantKeys(given: Record<string, unknown>, schema: JsonSchema, isClosed: boolean): [string, unknown][] {
  const declared = Object.keys(isRecord(schema.properties) ? schema.properties : {});
  const closed = isClosed || schema.additionalProperties === false;
  // Where other keys are welcome, one may mean just what it says, unless the call would fail without its new name.
  const lacking = declared.filter((key) => !(key in given) && (closed || [schema.required].flat().includes(key)));
  const meanings = (key: string): string[] =>
    lacking.filter(
      (own) => fold(own) === fold(key) || (Object.hasOwn(OTHER_KEYS, own) && OTHER_KEYS[own]?.includes(fold(key))),
    );
  const strangers = declared.length ? Object.keys(given).filter((key) => !declared.includes(key)) : [];
  return Object.entries(given).flatMap(([key, value]): [string, unknown][] => {
    if (!strangers.includes(key)) return [[key, value]];
    const meant = onlyOne(meanings(key));
    if (meant && onlyOne(strangers.filter((other) => meanings(other).includes(meant)))) return [[meant, value]];
    return closed && REMARKS.includes(key) ? [] : [[key, value]];
  });
}

function conformed(given: unknown, schema: unknown, isClosed: boolean, depth: number): unknown {
  if (!isRecord(schema) || depth > MAX_DEPTH) return given;
  const branches = branchesOf(schema);
  const types = branches.flatMap(({ type }) => type);
  const value =
    typeof given === "string" && !types.includes("string") && !types.includes(undefined)
      ? fromText(given, types)
      : given;
  const only = (type: string): JsonSchema | undefined =>
    onlyOne(branches.filter((branch) => [branch.type].flat().includes(type)));
  if (Array.isArray(value)) {
    const items = only("array")?.items;
    return value.map((item) => conformed(item, items, isClosed, depth + 1));
  }
  const object = only("object");
  if (!isRecord(value) || !object || !isRecord(object.properties)) return value;
  const { properties } = object;
  return Object.fromEntries(
    withMeantKeys(value, object, isClosed).map(([key, each]) => [
      key,
      conformed(each, properties[key], isClosed, depth + 1),
    ]),
  );
}

/** Mends what takes more than another name for a key. */
function inOwnTerms({ name, schema, parameters: { properties } }: ToolDefinition, input: unknown): unknown {
  if (!isRecord(input) || !schema || !isRecord(properties)) return input;
  const isWanted = (key: string): boolean => key in properties || !SEARCH_FORMATS.includes(key);
  if (name === "grep") return Object.fromEntries(Object.entries(input).filter(([key]) => isWanted(key)));
  if (!("timeoutMs" in properties) || "timeout" in properties) return input;
  const { timeout, ...rest } = input;
  const amount = typeof timeout === "string" ? fromText(timeout, ["number"]) : timeout;
  if (name !== "bash" || typeof amount !== "number" || "timeoutMs" in rest) return input;
  return { ...rest, timeoutMs: Math.round(amount < MIN_TIMEOUT_MS ? amount * 1000 : amount) };
}

/** An input with its near misses mended: another agent's keys, and values written as text. Valid input stays as it is. */
export const meantInput = (tool: ToolDefinition, input: unknown): unknown =>
  conformed(inOwnTerms(tool, input), tool.parameters, tool.schema !== undefined, 0);

function asMeant({ tools }: PluginSession, call: ToolCall): ToolCall {
  const tool = tools.get(call.name) ?? meantTool(call.name, tools.all());
  return tool ? { ...call, name: tool.name, input: meantInput(tool, call.input) } : call;
}

/** A `tool_call`, or a near miss, as the call that it stands for, so that hooks and rules see the real name and input. */
export function unwrapped(session: PluginSession, given: ToolCall): ToolCall {
  const call = asMeant(session, given);
  const { input } = call;
  if (call.name !== "tool_call" || !isRecord(input) || typeof input.name !== "string") return call;
  if ("refusal" in session.tools.resolve("tool_call", false)) return call;
  // Some models write a nested object as JSON text.
  const inner = typeof input.input === "string" ? parseArguments(input.input) : { value: input.input ?? {} };
  if ("problem" in inner) return { ...call, name: input.name, invalid: `"input" must be an object. ${inner.problem}` };
  return asMeant(session, { ...call, name: input.name, input: inner.value });
}
