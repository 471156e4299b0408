import * as z from "zod/mini";
import { defineTool, fixedInput } from "../agent/define-tool.ts";
import type { PluginSession } from "../agent/plugin.ts";
import { errorResult, type ToolDefinition } from "../agent/tool.ts";
import { declarationOf } from "../agent/tool-registry.ts";

const MAX_RESULTS = 5;
const MAX_NAME_LIST_CHARS = 600;
const TASK_TOOLS = "long_tasks_list, long_tasks_output, long_tasks_stop";

/** Every name while they are few. Past that, families such as one server's tools are counted instead. */
export function nameList(names: string[]): string {
  if (names.join(", ").length <= MAX_NAME_LIST_CHARS) return names.join(", ");
  const families = Map.groupBy(names, (name) => /^.+__/.exec(name)?.[0] ?? name);
  const entries = [...families].map(([family, members]) =>
    members.length > 1 ? `${family}* (${members.length})` : (members[0] ?? ""),
  );
  let length = 0;
  const fitting = entries.filter((entry) => {
    length += entry.length + 2;
    return length <= MAX_NAME_LIST_CHARS;
  });
  return fitting.join(", ") + (fitting.length < entries.length ? " and more" : "");
}

/** The tools that fit a query, best first. One that the query names comes before any that it only describes. */
export async function searchTools<T extends { name: string; description: string }>(
  query: string,
  tools: readonly T[],
): Promise<T[]> {
  const { rank } = await import("../system/ranking.ts");
  const words = new Set(query.toLowerCase().split(/[\s,:]+/));
  const named = tools.filter(({ name }) => words.has(name.toLowerCase()));
  const ranked = rank(query, tools, ({ name, description }) => `${name} ${name} ${name} ${description}`);
  return [...new Set([...named, ...ranked])].slice(0, Math.max(MAX_RESULTS, named.length));
}

const searchSchema = fixedInput("tool_search", () => z.strictObject({ query: z.string() }));

export function toolSearchTool(session: PluginSession): ToolDefinition<{ query: string }> {
  return defineTool({
    name: "tool_search",
    category: "lookup",
    instructs: true,
    get description() {
      const names = session.tools.callable().flatMap((tool) => (tool.deferred && !tool.unlisted ? [tool.name] : []));
      return `Find more tools, by name or purpose.${names.length ? ` There are: ${nameList(names).replace(TASK_TOOLS, "long_tasks_*")}.` : ""}`;
    },
    permission: "read",
    schema: searchSchema,
    async execute({ query }) {
      const declared = new Set(session.log.state.prefix?.tools.map(({ name }) => name));
      const undeclared = session.tools.callable().filter(({ name }) => !declared.has(name));
      const found = await searchTools(query, undeclared);
      if (!found.length)
        return {
          content: `Nothing matches. There are: ${nameList(undeclared.map(({ name }) => name)) || "no more tools"}.`,
        };
      return {
        content: `Run these with tool_call:\n${found.map((tool) => JSON.stringify(declarationOf(tool))).join("\n")}`,
      };
    },
  });
}

/** Only a declaration: the pipeline replaces a well-formed call with the one that it names. */
export const toolCallTool = defineTool({
  name: "tool_call",
  description: "Run a tool that tool_search found.",
  permission: "read",
  schema: fixedInput("tool_call", () => z.strictObject({ name: z.string(), input: z.looseObject({}) })),
  execute: async () => errorResult("tool_call cannot run itself. Give the name of the tool that you want."),
});
