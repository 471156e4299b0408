import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { THINKING_LEVELS } from "../../protocol/vocabulary.ts";
import { messageOf } from "../../system/errors.ts";
import { readTextFile } from "../../system/files.ts";
import { flagField, listField, textField } from "../../system/formats/front-matter.ts";
import { mayBeNamed, parseRestrictions } from "../../system/formats/restrictions.ts";
import { realPath } from "../../system/paths.ts";
import { didYouMean } from "../../system/suggest.ts";
import type { AgentConfig, AgentRegistry } from "./named-agents.ts";

const FIELDS = [
  "name",
  "description",
  "model",
  "thinking",
  "temperature",
  "tools",
  "maxturns",
  "worktree",
  "isolation",
];
/** Other programs' fields that change nothing an agent may do. */
const COSMETIC = ["color", "colour", "version", "mode"];
/** Without its name, a file would leave the agent that it replaces in force. */
const RESTRICTING = ["tools", "maxTurns", "worktree", "isolation", "name"];

export function parseAgentFile(source: string): AgentConfig & { name?: string } {
  if (!source.trim()) throw new Error("It is empty.");
  const { fields, body } = parseRestrictions(source, RESTRICTING);
  // An unknown field may be a restriction, such as a misspelt "tools", that the agent would run without.
  const unknown = Object.keys(fields).find((key) => !FIELDS.includes(key) && !COSMETIC.includes(key));
  if (unknown)
    throw new Error(
      `Unknown field "${unknown}".${didYouMean(unknown, FIELDS) || ` The fields are: ${FIELDS.join(", ")}.`}`,
    );

  const field = <T>(key: string, expected: string, read: (text: string) => T | undefined): T | undefined => {
    const text = textField(fields[key]);
    const value = text === undefined ? undefined : read(text);
    if (text !== undefined && value === undefined) throw new Error(`"${key}" must be ${expected}, not "${text}".`);
    return value;
  };
  const number = (fits: (value: number) => boolean) => (text: string) =>
    fits(Number(text)) ? Number(text) : undefined;
  // As a permission mode it would be a restriction, and go unkept.
  field("mode", "subagent, primary or all", (text) => /^(?:subagent|primary|all)$/i.test(text) || undefined);
  const model = textField(fields.model);
  const tools = listField(fields.tools);
  if ("tools" in fields && !tools) throw new Error('"tools" is blank. Write [] for none, or leave it out for all.');
  if (tools?.some((name) => !/^[\w*-]+$/.test(name)))
    throw new Error('"tools" takes a list of names, such as: read, grep');
  return {
    name: field("name", "one word", (text) => (/^\S{1,64}$/.test(text) ? text : undefined)),
    description: textField(fields.description),
    systemPrompt: body || undefined,
    model: model?.toLowerCase() === "inherit" ? undefined : model,
    thinking: field("thinking", THINKING_LEVELS.join(", "), (text) =>
      THINKING_LEVELS.find((level) => level === text.toLowerCase()),
    ),
    temperature: field(
      "temperature",
      "a number from 0 to 2",
      number((value) => value >= 0 && value <= 2),
    ),
    tools,
    maxTurns: field(
      "maxturns",
      "a whole number above zero",
      number((value) => Number.isInteger(value) && value > 0),
    ),
    worktree:
      field("isolation", "worktree", (text) => text.toLowerCase() === "worktree" || undefined) ??
      field("worktree", "true or false", flagField),
  };
}

/** Registers each `*.md` in a folder. A broken one is skipped with a warning, and no other agent takes its place. */
export function loadAgentFiles(registry: AgentRegistry, folder: string, warn: (message: string) => void): void {
  let files: string[] = [];
  try {
    files = readdirSync(folder).filter((name) => /^(?!readme\.md$)[^.].*\.md$/i.test(name));
  } catch (error) {
    warn(`${folder} is skipped: ${messageOf(error)}`);
  }
  const fileOf = new Map<string, string>();
  const refusals: { isNamed(name: string): boolean; why: string }[] = [];
  for (const file of files.sort().map((name) => join(folder, name))) {
    const stem = basename(file).slice(0, -3);
    try {
      const { name = stem, ...config } = parseAgentFile(readTextFile(file) ?? "");
      const twin = fileOf.get(name.toLowerCase());
      if (twin && realPath(twin) !== realPath(file)) throw new Error(`${twin} has the same name, so neither is used.`);
      fileOf.set(name.toLowerCase(), file);
      registry.register(name, config);
    } catch (error) {
      refusals.push({ isNamed: mayBeNamed(file, stem), why: `${file} is skipped: ${messageOf(error)}` });
    }
  }
  for (const { isNamed, why } of refusals) {
    warn(why);
    for (const { name } of registry.list()) if (isNamed(name)) registry.refuse(name, why);
  }
}
