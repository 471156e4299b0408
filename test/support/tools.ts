import type { Plugin } from "../../src/agent/plugin.ts";
import type { ToolDefinition } from "../../src/agent/tool.ts";

/** A plugin with one tool that takes any object. */
export const withTool = (
  name: string,
  execute: (input: any, ctx: any) => any,
  more: Partial<ToolDefinition> = {},
): Plugin => ({
  name,
  attach: (api) =>
    void api.addTool({
      name,
      description: `The ${name} tool.`,
      parameters: { type: "object" },
      permission: "read",
      execute,
      ...more,
    }),
});

export const aborted = (signal: AbortSignal) =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener("abort", resolve)));
