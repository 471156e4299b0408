import type { Question } from "../../protocol/shapes.ts";
import { AGENT_TITLES, type FoundSetup } from "../../settings/other-agents/finding.ts";

/** Like trust, it is settled before there is a conversation. A dismissal is a no. */
export const setupAsker =
  (ask: (question: Question) => Promise<string | undefined>) =>
  async (found: FoundSetup[]): Promise<boolean> => {
    const agent = found[0]?.agent ?? "claude";
    const parts =
      agent === "claude" ? "rules, hooks, agents, commands, instructions" : "rules, instructions, providers";
    const answer = await ask({
      title: `Use your ${AGENT_TITLES[agent]} setup?`,
      body: `ama can read its ${parts} and MCP servers where they are, and changes none of them:\n\n\`\`\`\n${found.map(({ folder }) => folder).join("\n")}\n\`\`\``,
      options: [
        { value: "yes", label: "Yes, in every folder" },
        { value: "no", label: "No", description: `--use-setup ${agent} reads it for one run` },
      ],
      current: "no",
    });
    return answer === "yes";
  };
