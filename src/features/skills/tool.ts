import * as z from "zod/mini";
import { defineTool } from "../../agent/define-tool.ts";
import { errorResult, type ToolDefinition } from "../../agent/tool.ts";
import { didYouMean } from "../../system/suggest.ts";
import { type SkillRegistry, skillText } from "./skill.ts";

/** The tool with which the model loads a skill's body. */
export function createSkillTool(registry: SkillRegistry): ToolDefinition<{ name: string }> {
  return defineTool({
    name: "skill",
    description: "Load the instructions of one of the available skills.",
    permission: "read",
    schema: z.strictObject({ name: z.string() }),
    async execute({ name }) {
      const skill = registry.get(name);
      if (skill?.disableModelInvocation) return errorResult(`Only the user may start ${skill.name}.`);
      if (skill) return { content: skillText(skill, skill.body) };
      const names = registry.list().flatMap((each) => (each.disableModelInvocation ? [] : [each.name]));
      return errorResult(`There is no skill "${name}".${didYouMean(name, names)}`);
    },
  });
}
