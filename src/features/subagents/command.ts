import { oneLine } from "../../system/text.ts";
import type { AgentRegistry } from "./named-agents.ts";

export function describeAgents(registry: AgentRegistry): string {
  const rows = registry.list().flatMap(({ name, description, model, tools, worktree }) => {
    const facts = [
      model ?? "your model",
      tools ? tools.join(", ") || "no tools" : "all tools",
      worktree && "in a worktree",
    ];
    return [`${name}${description ? `: ${oneLine(description, 200)}` : ""}`, `  ${facts.filter(Boolean).join(" · ")}`];
  });
  return [...rows, "", "To add one, write .ama/agents/NAME.md, and start ama again."].join("\n");
}
