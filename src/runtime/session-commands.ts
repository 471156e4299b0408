import type { CommandResult, Plugin, SlashCommand } from "../agent/plugin.ts";
import type { Runtime } from "./runtime.ts";

export type RuntimeCommand = (
  runtime: Runtime,
  args: string,
  signal: AbortSignal,
) => Promise<CommandResult | undefined>;

const COMMANDS: (Omit<SlashCommand, "run"> & { load(): Promise<RuntimeCommand> })[] = [
  {
    name: "model",
    argumentHint: "[provider/id]",
    description: "Switch the model",
    load: async () => (await import("./commands/choices.ts")).chooseModel,
  },
  {
    name: "thinking",
    argumentHint: "[level]",
    description: "Set how hard the model thinks",
    load: async () => (await import("./commands/choices.ts")).chooseThinking,
  },
  {
    name: "mode",
    argumentHint: "[mode]",
    description: "Set what may be done without asking",
    duringRun: true,
    load: async () => (await import("./commands/choices.ts")).chooseMode,
  },
  {
    name: "login",
    argumentHint: "[provider]",
    description: "Add a provider's key, or a server of your own",
    load: async () => (await import("./commands/login.ts")).login,
  },
  {
    name: "new",
    description: "Start a new session",
    load: async () => (await import("./commands/sessions.ts")).newSession,
  },
  {
    name: "resume",
    argumentHint: "[id]",
    description: "Go on with a saved session",
    load: async () => (await import("./commands/sessions.ts")).resumeSession,
  },
  {
    name: "session",
    description: "Show this session's id, file, tokens and cost",
    duringRun: true,
    load: async () => (await import("./commands/reports.ts")).sessionReport,
  },
  {
    name: "context",
    description: "Show what fills the context window",
    duringRun: true,
    load: async () => (await import("./commands/reports.ts")).contextReport,
  },
  {
    name: "init",
    argumentHint: "[notes]",
    description: "Have the agent write AGENTS.md for this project",
    load: async () => (await import("./commands/init.ts")).init,
  },
  {
    name: "export",
    argumentHint: "[file]",
    description: "Save the conversation as Markdown",
    duringRun: true,
    load: async () => (await import("./commands/sessions.ts")).exportSession,
  },
];

/** The `/name` commands that are about the runtime itself, and need no terminal. */
export function sessionCommands(runtime: Runtime): Plugin {
  return {
    name: "session commands",
    attach(api) {
      if (api.session.depth) return;
      for (const { load, ...command } of COMMANDS)
        api.addCommand({ ...command, run: async (args, signal) => (await load())(runtime, args.trim(), signal) });
    },
  };
}
