import { existsSync } from "node:fs";
import * as z from "zod/mini";
import type { AgentCall, AgentOutcome, AgentWatch } from "../../agent/agent-call.ts";
import { defineTool, fixedInput } from "../../agent/define-tool.ts";
import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { Adopted } from "../../settings/other-agents/adopted.ts";
import { oneLine } from "../../system/text.ts";
import type { LocalAgents } from "./local-agents.ts";
import {
  type AgentConfig,
  type AgentRegistry,
  createAgentRegistryFromConfig,
  EXPLORE,
  findAgent,
} from "./named-agents.ts";
import type { TaskCounts } from "./task-call.ts";

const MAX_DESCRIPTION_CHARS = 300;

const schema = fixedInput("task", () =>
  z.strictObject({
    prompt: z.string().check(z.minLength(1)),
    agent: z.optional(z.string()),
    background: z.optional(z.boolean()),
  }),
);

export interface AgentSources {
  configured?: Record<string, AgentConfig>;
  /** Other agents' own, from the highest in rank. Any of ama's replaces one. */
  adopted?: Readonly<Adopted>["agents"];
  /** Folders of `*.md`, from the lowest in rank. */
  folders: string[];
  /** False leaves out the `task` tool. */
  tool?: boolean;
  /** Whether the repository is trusted, so that its git filters may run in worktrees. */
  isTrusted?(): boolean;
}

/** The `task` tool, and the means to run an agent call. */
export async function subagents({
  configured = {},
  adopted = [],
  folders,
  tool = true,
  isTrusted,
}: AgentSources): Promise<Plugin> {
  const registry: AgentRegistry = createAgentRegistryFromConfig({ agents: { explore: EXPLORE } });
  for (const agent of adopted.toReversed()) {
    if (!("refusal" in agent)) registry.register(agent.name, agent);
    else
      for (const { name } of [agent, ...registry.list()]) if (agent.isNamed(name)) registry.refuse(name, agent.refusal);
  }
  for (const [name, config] of Object.entries(configured)) registry.register(name, config);
  const warnings: string[] = [];
  for (const folder of folders.filter((each) => existsSync(each))) {
    (await import("./agent-files.ts")).loadAgentFiles(registry, folder, (message) => warnings.push(message));
  }
  const listing = registry
    .list()
    .map(({ name, description }) => (description ? `${name} (${oneLine(description, MAX_DESCRIPTION_CHARS)})` : name));
  const counts: TaskCounts = { running: 0, started: 0 };
  let local: Promise<LocalAgents> | undefined;

  async function run(parent: PluginSession, call: AgentCall, watch: AgentWatch): Promise<AgentOutcome> {
    local ??= import("./local-agents.ts").then(({ LocalAgents }) => new LocalAgents(registry, isTrusted));
    return (await local).run(parent, call, watch);
  }

  return {
    name: "subagents",
    attach(api) {
      const { session } = api;
      for (const warning of warnings.splice(0)) session.warn(warning);
      api.addAgentRunner((call, watch) => run(session, call, watch));
      if (!session.parent) {
        session.services.agentNamed = (name) => findAgent(registry, name);
        api.on("before_agent_start", () => {
          counts.started = 0;
        });
      }
      api.addCommand({
        name: "agents",
        description: "List the subagents that the model can use",
        duringRun: true,
        yields: true,
        run: async () => ({ text: (await import("./command.ts")).describeAgents(registry) }),
      });
      if (!tool) return;
      api.addTool(
        defineTool({
          name: "task",
          category: "agent",
          description: `Give a subagent an independent job, or much reading. It sees only the prompt, you only its answer. Several can run at once. Optional agent: ${listing.join("; ")}.`,
          // Each call that the subagent makes is judged.
          permission: "read",
          schema,
          execute: async (input, ctx) => (await import("./task-call.ts")).runTask(session, input, ctx, counts),
        }),
      );
    },
  };
}
