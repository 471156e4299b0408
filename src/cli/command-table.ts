import type { CommandEntry } from "./command.ts";

/** Every subcommand, in the order of `ama --help`. */
export const COMMANDS: ReadonlyMap<string, CommandEntry> = new Map<string, CommandEntry>([
  ["demo", { summary: "Watch ama fix a failing test, with no key", load: () => import("./commands/demo.ts") }],

  ["auth", { summary: "List, store and remove providers' keys", load: () => import("./commands/auth.ts") }],
  ["models", { summary: "List models, with their limits and prices", load: () => import("./commands/models.ts") }],
  ["config", { summary: "Show and change settings", load: () => import("./commands/config.ts") }],
  [
    "permissions",
    { summary: "Show the rules, and check a call against them", load: () => import("./commands/permissions.ts") },
  ],

  ["sessions", { summary: "List, show and delete saved sessions", load: () => import("./commands/sessions.ts") }],

  [
    "replay",
    { summary: "Run a session's tool calls again, with no model", load: () => import("./commands/replay.ts") },
  ],
]);
