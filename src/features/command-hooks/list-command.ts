import type { SlashCommand } from "../../agent/plugin.ts";

const NONE =
  "No command hooks are loaded. They go in hooks.json, in your configuration folder or a trusted project's .ama/.";

export const listCommand = (lines: string[]): SlashCommand => ({
  name: "hooks",
  description: "List the command hooks",
  duringRun: true,
  run: async () => ({ text: lines.join("\n") || NONE }),
});
