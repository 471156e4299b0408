import type { AgentConfig } from "../../agent/agent-call.ts";
import { didYouMean } from "../../system/suggest.ts";

export type { AgentConfig };

export const EXPLORE: AgentConfig = {
  description: "searches and reads, and changes nothing",
  systemPrompt: "You explore: search and read, and change nothing. Report what you found, with paths and line numbers.",
  tools: ["read", "grep", "glob"],
};

/** Agents by name, in any letter case. A later one replaces an earlier one. */
export class AgentRegistry {
  readonly #agents = new Map<string, AgentConfig & { name: string }>();
  readonly #refusals = new Map<string, string>();

  register(name: string, config: AgentConfig): void {
    this.#agents.set(name.toLowerCase(), { ...config, name });
  }

  /** @internal Takes away the agent of this name, since a definition that could not be read may have been stricter. */
  refuse(name: string, why: string): void {
    this.#agents.delete(name.toLowerCase());
    this.#refusals.set(name.toLowerCase(), why);
  }

  /** @internal */
  refusalOf(name: string): string | undefined {
    return this.#refusals.get(name.toLowerCase());
  }

  get(name: string): (AgentConfig & { name: string }) | undefined {
    return this.#agents.get(name.toLowerCase());
  }

  list(): (AgentConfig & { name: string })[] {
    return [...this.#agents.values()];
  }
}

export function createAgentRegistryFromConfig({
  agents = {},
}: {
  agents?: Record<string, AgentConfig>;
}): AgentRegistry {
  const registry = new AgentRegistry();
  for (const [name, config] of Object.entries(agents)) registry.register(name, config);
  return registry;
}

export function findAgent(registry: AgentRegistry, name: string): AgentConfig {
  const found = registry.get(name);
  if (found) return found;
  const refusal = registry.refusalOf(name);
  if (refusal) throw new Error(`The agent "${name}" cannot be used. ${refusal}`);
  // Claude Code's name for an agent with no definition, which its commands and models use.
  if (name === "general-purpose") return {};
  const names = registry.list().map((agent) => agent.name);
  throw new Error(`There is no agent "${name}".${didYouMean(name, names) || ` There are: ${names.join(", ")}.`}`);
}
