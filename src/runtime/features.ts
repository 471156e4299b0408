import { join } from "node:path";
import type { Plugin } from "../agent/plugin.ts";
import { promptCache } from "../features/cache/plugin.ts";
import { checkpoints } from "../features/checkpoints/plugin.ts";
import { compaction } from "../features/compaction/plugin.ts";
import { projectInstructions } from "../features/instructions/project-instructions.ts";
import { systemPrompt } from "../features/instructions/system-prompt.ts";
import { sessionTreeCommands } from "../features/session-tree/plugin.ts";
import { subagents } from "../features/subagents/subagents.ts";
import { tasks } from "../features/tasks/tasks.ts";
import { webFetch } from "../features/web-fetch/tool.ts";
import { workflows } from "../features/workflow/workflow.ts";
import { findShell } from "../system/shell.ts";
import { askUser } from "../tools/ask-user.ts";
import { builtInTools } from "../tools/built-in.ts";
import { hostFor, profileInstructions, telemetryFor } from "./embedding.ts";
import { canBeRewound, discoveredSkills, projectMemory } from "./long-sessions.ts";
import { mcpFor } from "./mcp.ts";
import { modulesFor } from "./modules.ts";
import { commandHooksFor, policyCommands, sandboxFor } from "./policy-features.ts";
import type { Runtime } from "./runtime.ts";
import { sessionCommands } from "./session-commands.ts";
import type { Setup } from "./setup.ts";
import { type CodemodeMode, type ToolPreset, toolSelection } from "./tool-selection.ts";

type Loaded = Plugin | undefined | false;

export interface Feature {
  /** Called once for a runtime: the plugin serves all its sessions, and is disposed of with it. */
  shared?(runtime: Runtime): Loaded | Promise<Loaded>;
  /** Called for each session, subagents' included. */
  perSession?(runtime: Runtime, setup: Setup): Loaded | Promise<Loaded>;
}

/**
 * Every built-in plugin, in the order in which it is attached. This runs before the first request: a feature that is
 * off imports nothing, and one that is on imports its heavy parts when they are first used.
 */
export const FEATURES: readonly Feature[] = [
  { shared: ({ settings }) => builtInTools(findShell(settings.env)) },
  {
    perSession: ({ settings }, setup) =>
      toolSelection(setup.preset ?? settings.config.tools?.preset ?? "default", setup.tools),
  },
  { perSession: (_runtime, setup) => systemPrompt(setup.systemPrompt, setup.appendedPrompt) },
  { shared: ({ settings }) => projectInstructions(settings.dirs.config) },
  { shared: sessionCommands },
  { shared: ({ services }) => services.attendant.present && askUser },
  {
    shared: async ({ frontEnd }) =>
      (frontEnd === "interactive" || frontEnd === "line") &&
      (await import("../features/plan/approval.ts")).planApproval,
  },

  // Policy
  { shared: ({ settings }) => commandHooksFor(settings) },
  { shared: ({ settings }) => sandboxFor(settings) },
  { shared: ({ settings }) => policyCommands(settings) },

  {
    shared: async ({ settings: { overrides } }) =>
      overrides.verify !== undefined && (await import("../features/verify/verify.ts")).verify(overrides.verify),
  },

  // Scripts
  {
    async perSession({ settings: { config } }, setup) {
      const impliedBy = (preset?: ToolPreset): CodemodeMode | undefined => (preset === "codemode" ? "only" : undefined);
      const configured = config.codemode?.mode ?? impliedBy(setup.preset ?? config.tools?.preset);
      const mode = setup.codemode ?? impliedBy(setup.preset) ?? configured ?? "off";
      if (mode === "off") return undefined;
      return (await import("../features/codemode/codemode.ts")).codemode(mode, config.codemode?.inlineBudget);
    },
  },

  // Long sessions
  { shared: ({ settings }) => promptCache(settings.config.cache?.warming) },
  { shared: ({ settings }) => compaction(settings.config.compaction) },
  {
    shared: (runtime) =>
      canBeRewound(runtime) &&
      checkpoints((run, files) => {
        run.changedFiles = files;
      }),
  },
  { shared: sessionTreeCommands },
  { shared: projectMemory },
  { perSession: discoveredSkills },

  // Many agents
  {
    shared: ({ frontEnd, settings }) =>
      tasks(frontEnd === "print" || frontEnd === "sdk", settings.config.tasks?.idleWaitMs),
  },
  {
    shared({ settings }) {
      const { config, dirs, cwd, trusted } = settings;
      const folders = [dirs.config, trusted && join(cwd, ".ama")].flatMap((base) => (base ? join(base, "agents") : []));
      return subagents({ configured: config.agents, folders, isTrusted: () => settings.trusted });
    },
  },
  { shared: () => workflows },

  // Embedding
  { shared: () => webFetch },
  { shared: mcpFor },
  { shared: profileInstructions },
  { shared: telemetryFor },
  { shared: hostFor },

  // Modules
  { shared: modulesFor },
];
