import { join } from "node:path";
import type { Feature } from "../feature.ts";
import { subagents } from "./subagents.ts";

export const subagentsFeature: Feature = {
  perConversation({ settings: { config, dirs, cwd, adopted }, isTrusted }) {
    const bases = [dirs.config, isTrusted() && join(cwd, ".ama")];
    return subagents({
      configured: config.agents,
      adopted: adopted?.agents,
      folders: bases.flatMap((base) => (base ? join(base, "agents") : [])),
      isTrusted,
    });
  },
};
