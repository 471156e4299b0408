import { isRecord } from "../../../system/records.ts";
import { misspelt } from "../../../system/suggest.ts";

/** Claude Code's tools, retired ones too, each with its counterpart. */
const COUNTERPARTS: Readonly<Record<string, string>> = {
  Bash: "bash",
  Read: "read",
  Write: "write",
  Edit: "edit",
  Grep: "grep",
  Glob: "glob",
  Agent: "task",
  WebFetch: "web_fetch",
  WebSearch: "web_search",
  Skill: "skill",
  TodoWrite: "todo",
  AskUserQuestion: "ask_user",
  ToolSearch: "tool_search",
  Workflow: "workflow",
  Task: "task",
};
const RETIRED: Readonly<Record<string, string>> = { MultiEdit: "edit", LS: "glob", SlashCommand: "skill" };

/** ama's keys that have another name there. */
const KEYS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  bash: { timeoutMs: "timeout", background: "run_in_background" },
  read: { path: "file_path" },
  write: { path: "file_path" },
  edit: { path: "file_path", oldText: "old_string", newText: "new_string", replaceAll: "replace_all" },
  grep: { ignoreCase: "-i", context: "-C" },
  task: { agent: "subagent_type", background: "run_in_background" },
  skill: { name: "skill" },
};

export const toolCalled = (name: string): string | undefined =>
  Object.hasOwn(COUNTERPARTS, name) ? COUNTERPARTS[name] : undefined;

/** What a name that Claude Code would pass over was meant to be: one that is retired, or in other letters. */
export const toolMeantBy = (name: string): string | undefined =>
  Object.entries({ ...COUNTERPARTS, ...RETIRED }).find(([each]) => each.toLowerCase() === name.toLowerCase())?.[1];

/** For a restriction, a slip of the keyboard counts too. */
export const toolRestrictedBy = (name: string): string | undefined =>
  toolMeantBy(name) ?? toolCalled(misspelt(name, Object.keys(COUNTERPARTS)) ?? "");

export const claudeName = (tool: string): string =>
  Object.entries(COUNTERPARTS).find(([, ours]) => ours === tool)?.[0] ?? tool;

const renamed = (input: unknown, names: Readonly<Record<string, string>>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(isRecord(input) ? input : {}).map(([key, value]) => [names[key] ?? key, value]));

export const claudeInput = (tool: string, input: unknown): Record<string, unknown> => ({
  ...(tool === "task" && { subagent_type: "general-purpose" }),
  ...renamed(input, KEYS[tool] ?? {}),
});

export const ownInput = (tool: string, input: unknown): Record<string, unknown> =>
  renamed(input, Object.fromEntries(Object.entries(KEYS[tool] ?? {}).map(([ours, theirs]) => [theirs, ours])));

/** `mcp__server__tool` as ama spells it, where runs of underscores in a server's name are one. */
export const mcpName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/^mcp__(.+?)(?=__|$)/, (_all, server: string) => `mcp__${server.replace(/[^a-z\d*-]+/g, "_")}`);
