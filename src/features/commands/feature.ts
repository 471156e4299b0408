import type { PluginApi, SlashCommand } from "../../agent/plugin.ts";
import type { ConversationContext, Feature } from "../feature.ts";
import { keepChangedLimits } from "./changed-limits.ts";
import type { ConversationCommand } from "./command.ts";

const COMMANDS: (Omit<SlashCommand, "run"> & { load(): Promise<ConversationCommand> })[] = [
  {
    name: "model",
    argumentHint: "[provider/id]",
    description: "Switch the model",
    load: async () => (await import("./choices.ts")).chooseModel,
  },
  {
    name: "thinking",
    argumentHint: "[level]",
    description: "Set how hard the model thinks",
    load: async () => (await import("./choices.ts")).chooseThinking,
  },
  {
    name: "mode",
    argumentHint: "[mode]",
    description: "Set what may be done without asking",
    duringRun: true,
    load: async () => (await import("./choices.ts")).chooseMode,
  },
  {
    name: "login",
    argumentHint: "[provider]",
    description: "Add a provider's key, or a server of your own",
    load: async () => (await import("./login.ts")).login,
  },
  {
    name: "new",
    description: "Start a new session",
    load: async () => (await import("./sessions.ts")).newSession,
  },
  {
    name: "resume",
    argumentHint: "[id]",
    description: "Go on with a saved session",
    load: async () => (await import("./sessions.ts")).resumeSession,
  },
  {
    name: "session",
    description: "Show this session's id, file, tokens and cost",
    duringRun: true,
    load: async () => (await import("./reports.ts")).sessionReport,
  },
  {
    name: "context",
    description: "Show what fills the context window",
    duringRun: true,
    load: async () => (await import("./reports.ts")).contextReport,
  },
  {
    name: "init",
    argumentHint: "[notes]",
    description: "Have the agent write AGENTS.md for this project",
    load: async () => (await import("./init.ts")).init,
  },
  {
    name: "export",
    argumentHint: "[file]",
    description: "Save the conversation as Markdown",
    duringRun: true,
    load: async () => (await import("./sessions.ts")).exportSession,
  },
  {
    name: "status",
    description: "Show the folder, model, mode and limits",
    duringRun: true,
    yields: true,
    load: async () => (await import("./reports.ts")).statusReport,
  },
  {
    name: "cost",
    description: "Show what has been spent, by model and purpose",
    duringRun: true,
    yields: true,
    load: async () => (await import("./reports.ts")).costReport,
  },
  {
    name: "limits",
    argumentHint: "[KIND AMOUNT|off]",
    description: "Show, raise or lift a limit",
    duringRun: true,
    yields: true,
    load: async () => (await import("./limits.ts")).limitsCommand,
  },
  {
    name: "plan",
    argumentHint: "[task]",
    description: "Plan before changing anything",
    yields: true,
    load: async () => (await import("./workspace.ts")).planCommand,
  },
  {
    name: "add-dir",
    argumentHint: "[folder]",
    description: "Add a folder to the workspace",
    yields: true,
    load: async () => (await import("./workspace.ts")).addDirCommand,
  },
  {
    name: "doctor",
    description: "Check the setup",
    duringRun: true,
    yields: true,
    load: async () => (await import("./workspace.ts")).doctorCommand,
  },
];

function askAtLimits(api: PluginApi, conversation: ConversationContext): void {
  let asking = new AbortController();
  let isAtLimit = false;
  api.onDetach(() => asking.abort());
  api.on("agent_start", () => asking.abort());
  api.on("agent_end", ({ stopReason }) => {
    isAtLimit = stopReason === "budget" || stopReason === "max-turns";
  });
  api.on("agent_settled", async () => {
    if (!isAtLimit || !api.session.services.attendant.present) return;
    asking = new AbortController();
    const { signal } = asking;
    await (await import("./limits.ts")).offerToRaise(conversation, signal);
  });
}

/** The `/name` commands that are about the conversation itself, and need no terminal. */
export const commandsFeature: Feature = {
  perConversation: (conversation) => ({
    name: "session commands",
    attach(api) {
      if (api.session.depth) return;
      const { mode, isJob } = conversation.purpose;
      if (mode === "interactive" || mode === "line") askAtLimits(api, conversation);
      if (isJob) keepChangedLimits(api, conversation);
      for (const { load, ...command } of COMMANDS)
        api.addCommand({ ...command, run: async (args, signal) => (await load())(conversation, args.trim(), signal) });
    },
  }),
};
