import type { Plugin } from "../agent/plugin.ts";
import { checkTool, sessionTool } from "../features/host/tool.ts";
import type { ToolDefinition } from "../features/host/types.ts";
import { isPlugin, type ToolPlugin } from "../protocol/program/tools.ts";
import { lentTools } from "../runtime/program/lending.ts";
import { checkPlugin, definitionOf } from "./tool-plugin.ts";

/** A tool in either shape. */
export type ProgramTool = (ToolDefinition<Record<string, unknown>> & { config?: undefined }) | ToolPlugin;

/** Gives the tool as it is, with `execute`'s input typed by its `parameters`. */
export const defineTool = <I extends Record<string, unknown>>(tool: ToolDefinition<I>): ToolDefinition<I> => tool;

export function toolsInEitherShape(tools: readonly ProgramTool[]): Plugin {
  for (const tool of tools) isPlugin(tool) ? checkPlugin(tool) : checkTool(tool);
  return lentTools((session) =>
    tools.map((tool) =>
      isPlugin(tool)
        ? Object.assign(definitionOf(tool, session), { deferred: tool.deferred })
        : sessionTool(tool, session),
    ),
  );
}
