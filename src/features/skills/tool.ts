import * as z from "zod/mini";
import { defineTool } from "../../agent/define-tool.ts";
import { errorResult, type ToolDefinition } from "../../agent/tool.ts";
import { rank } from "../../system/ranking.ts";
import { didYouMean } from "../../system/suggest.ts";
import { listingLine, type SkillRegistry, skillText } from "./skill.ts";

const MAX_FOUND = 10;

/** The tool with which the model finds a skill, and loads its body. */
export function createSkillTool(registry: SkillRegistry): ToolDefinition<{ name?: string; query?: string }> {
  return defineTool({
    name: "skill",
    category: "read",
    instructs: true,
    description: "Load a skill's instructions by name, or find skills with a query.",
    permission: "read",
    schema: () => z.strictObject({ name: z.optional(z.string()), query: z.optional(z.string()) }),
    async execute({ name, query }) {
      if (!name && !query) return errorResult("Give the name of a skill, or a query.");
      const skill = name ? registry.get(name) : undefined;
      if (skill?.disableModelInvocation) return errorResult(`Only the user may start ${skill.name}.`);
      if (skill) return { content: skillText(skill, skill.body) };
      const offered = registry.list().filter((each) => !each.disableModelInvocation);
      const found = rank(query || name || "", offered, (each) => `${each.name} ${each.description}`);
      const lines = found.slice(0, MAX_FOUND).map((each) => listingLine(each));
      const listing = lines.length ? ["These fit best. Load one by its name:", ...lines].join("\n") : "";
      if (query || !name) return { content: listing || "No skill fits that." };
      const names = offered.map((each) => each.name);
      return errorResult(`There is no skill "${name}".${didYouMean(name, names)}\n${listing}`.trimEnd());
    },
  });
}
