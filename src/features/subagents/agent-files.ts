import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { THINKING_LEVELS } from "../../model/types.ts";
import { messageOf } from "../../system/errors.ts";
import { readTextFile } from "../../system/files.ts";
import { flagField, listField, parseFrontMatter, textField } from "../../system/front-matter.ts";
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

export function parseAgentFile(source: string): AgentConfig & { name?: string } {
  if (!source.trim()) throw new Error("It is empty.");
  const parsed = parseFrontMatter(source);
  const fields = Object.fromEntries(
    Object.entries(parsed.fields).map(([key, value]) => [key.replace(/[-_]/g, ""), value]),
  );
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
  const model = textField(fields.model);
  const tools = listField(fields.tools);
  if ("tools" in fields && !tools) throw new Error('"tools" is blank. Write [] for none, or leave it out for all.');
  if (tools?.some((name) => !/^[\w*-]+$/.test(name)))
    throw new Error('"tools" takes a list of names, such as: read, grep');
  return {
    name: field("name", "one word", (text) => (/^\S{1,64}$/.test(text) ? text : undefined)),
    description: textField(fields.description),
    systemPrompt: parsed.body || undefined,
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
      field("worktree", "true or false", flagField) ??
      field("isolation", "worktree", (text) => text.toLowerCase() === "worktree" || undefined),
  };
}

/** Registers each `*.md` in a folder. A broken one is skipped, with a warning. */
export function loadAgentFiles(registry: AgentRegistry, folder: string, warn: (message: string) => void): void {
  const attempt = (path: string, action: () => void): void => {
    try {
      action();
    } catch (error) {
      warn(`${path} is skipped: ${messageOf(error)}`);
    }
  };
  attempt(folder, () => {
    for (const file of readdirSync(folder)
      .sort()
      .filter((name) => /^(?!readme\.md$)[^.].*\.md$/i.test(name))) {
      attempt(join(folder, file), () => {
        const { name = basename(file).slice(0, -3), ...config } = parseAgentFile(
          readTextFile(join(folder, file)) ?? "",
        );
        registry.register(name, config);
      });
    }
  });
}
