import type { CommandEntry } from "./command.ts";

/** Every subcommand, in the order of `ama --help`. */
export const COMMANDS: ReadonlyMap<string, CommandEntry> = new Map<string, CommandEntry>([
  ["demo", { summary: "Watch ama fix a failing test, with no key", load: () => import("./commands/demo.ts") }],
  [
    "doctor",
    { summary: "Check the setup, and say how to fix each problem", load: () => import("./commands/doctor.ts") },
  ],

  [
    "review",
    { summary: "Have an agent review your changes", mayBePrompt: true, load: () => import("./commands/review.ts") },
  ],

  [
    "jobs",
    { summary: "See what is done, what failed and what waits for you", load: () => import("./commands/jobs.ts") },
  ],
  ["attach", { summary: "Watch and steer a job in the terminal", load: () => import("./commands/attach.ts") }],
  ["web", { summary: "Watch, steer and review jobs in a browser", load: () => import("./commands/web.ts") }],
  ["schedule", { summary: "Run a prompt at set times", load: () => import("./commands/schedule.ts") }],
  [
    "serve",
    { summary: "Run, stop and install the server that jobs live in", load: () => import("./commands/serve.ts") },
  ],

  ["auth", { summary: "List, store and remove providers' keys", load: () => import("./commands/auth.ts") }],
  ["models", { summary: "List models, with their limits and prices", load: () => import("./commands/models.ts") }],
  ["config", { summary: "Show and change settings", load: () => import("./commands/config.ts") }],
  [
    "permissions",
    { summary: "Show the rules, and check a call against them", load: () => import("./commands/permissions.ts") },
  ],

  ["sessions", { summary: "List, search and export saved sessions", load: () => import("./commands/sessions.ts") }],
  ["import", { summary: "Go on with a session of Claude Code or Codex", load: () => import("./commands/import.ts") }],
  ["rewind", { summary: "Undo a session's turns, in files too", load: () => import("./commands/rewind.ts") }],
  ["memory", { summary: "Keep notes that last across sessions", load: () => import("./commands/memory.ts") }],
  ["mcp", { summary: "Add MCP servers, list them and log in to them", load: () => import("./commands/mcp.ts") }],
  [
    "workflow",
    { summary: "Run a script that hands work to many agents", load: () => import("./commands/workflow.ts") },
  ],
  [
    "worker",
    { summary: "Do a workflow's calls on this machine, from a queue", load: () => import("./commands/worker.ts") },
  ],
  [
    "module",
    { summary: "Make, check and install modules: tools of your own", load: () => import("./commands/module.ts") },
  ],

  [
    "replay",
    { summary: "Run a session's tool calls again, with no model", load: () => import("./commands/replay.ts") },
  ],

  [
    "completions",
    { summary: "Print completions for bash, zsh or fish", load: () => import("./commands/completions.ts") },
  ],
  ["update", { summary: "Install the latest release", load: () => import("./commands/update.ts") }],
]);
