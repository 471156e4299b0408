import { MANAGEMENT_TOOLS } from "./management-tools.ts";

/** A session has the last word: it also knows the tools of MCP servers and hosts. */
const BUILT_IN =
  "read write edit bash grep glob task todo skill memory workflow codemode ask_user tool_search tool_call web_fetch history_search long_tasks_list long_tasks_output long_tasks_stop";

export const isReservedTool = (name: string): boolean =>
  BUILT_IN.split(" ").includes(name) || MANAGEMENT_TOOLS.some((tool) => tool.name === name && !tool.yields);

export const describeClash = (tool: string, module: string | undefined): string =>
  `Its tool ${tool} has the name of ${module ? `a tool of the module ${module}` : "another tool"}. Rename it.`;
