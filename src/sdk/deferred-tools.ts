import type { ToolPlugin } from "../protocol/program/tools.ts";
import { searchTools } from "../tools/tool-search.ts";

/** Splits tools into those that are declared and those left to `tool_search`. Up to `threshold` tools, all are declared. */
export function decideDeferredTools<T extends Pick<ToolPlugin, "deferred">>(
  tools: readonly T[],
  { threshold = 0 }: { threshold?: number } = {},
): { active: T[]; deferred: T[] } {
  const defers = (tool: T): boolean => tools.length > threshold && tool.deferred === true;
  return { active: tools.filter((tool) => !defers(tool)), deferred: tools.filter(defers) };
}

/** What `tool_search` would find among these tools, best first. */
export async function searchDeferredTools<T extends Pick<ToolPlugin, "name" | "config">>(
  tools: readonly T[],
  query: string,
): Promise<T[]> {
  const described = tools.map((tool) => ({
    name: tool.name,
    description: tool.config.function.description ?? "",
    tool,
  }));
  return (await searchTools(query, described)).map(({ tool }) => tool);
}
