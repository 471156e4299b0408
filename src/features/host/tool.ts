import type { PluginSession } from "../../agent/plugin.ts";
import type * as core from "../../agent/tool.ts";
import { PERMISSION_CLASSES } from "../../permissions/needs.ts";
import { textOf } from "../../protocol/content.ts";
import { inputOf } from "../../protocol/program/given-schema.ts";
import { resultProblem } from "../../protocol/program/tools.ts";
import { isRecord } from "../../system/records.ts";
import { effectsOfNamesake } from "../../tools/effects.ts";
import { givenSchemaProblem } from "../../tools/given-schema.ts";
import type { ToolContext, ToolDefinition } from "./types.ts";

const TOOL_NAME = /^[a-z][a-z0-9_]{1,63}$/;

function problemWith(tool: ToolDefinition): string | undefined {
  if (typeof tool.name !== "string" || !TOOL_NAME.test(tool.name)) return `Its name must match ${TOOL_NAME.source}.`;
  if (typeof tool.description !== "string") return "It needs a description.";
  if (!PERMISSION_CLASSES.includes(tool.permission)) return 'Its permission must be "read", "write" or "execute".';
  if (typeof tool.execute !== "function") return "It needs an execute function.";
  if (tool.promptGuidelines && !Array.isArray(tool.promptGuidelines)) return "Its promptGuidelines must be a list.";
  return isRecord(tool.parameters) ? givenSchemaProblem(tool.parameters) : "Its parameters must be a JSON Schema.";
}

/** Throws for a definition that would otherwise fail only when the model uses it. */
export function checkTool(tool: ToolDefinition): void {
  const problem = isRecord(tool) ? problemWith(tool) : "A tool is an object.";
  if (problem) throw new TypeError(`The tool ${JSON.stringify(tool?.name)} cannot be registered. ${problem}`);
}

/** A host's tool as one session's. It takes only the public fields, so that none can widen its own rights. */
export function sessionTool(tool: ToolDefinition, session: PluginSession): core.ToolDefinition {
  const { name, label, description, permission, executionMode, annotations, deferred } = tool;
  const { promptSnippet, promptGuidelines } = tool;
  return {
    name,
    label,
    description,
    permission,
    executionMode,
    annotations,
    deferred,
    promptSnippet,
    promptGuidelines,
    effects: effectsOfNamesake(name),
    ...inputOf(tool.parameters),
    strict: tool.strict,
    renderCall: tool.renderCall?.bind(tool),
    renderResult: tool.renderResult?.bind(tool),
    async execute(input, ctx) {
      const spawnSubagent: ToolContext["spawnSubagent"] = async ({ prompt, agent }) => {
        const { content, isError } = await ctx.tools.executeTool("task", { prompt, agent });
        return { text: textOf(content), isError };
      };
      const returned = await tool.execute(
        input,
        "tool" in session.tools.resolve("task", true) ? Object.assign(ctx, { spawnSubagent }) : ctx,
      );
      const problem = resultProblem(name, returned);
      if (problem) session.warnOnce(problem);
      return returned;
    },
  };
}
