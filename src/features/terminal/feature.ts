import * as z from "zod/mini";
import { defineTool, described } from "../../agent/define-tool.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import { always, type Feature } from "../feature.ts";
import { effectsOfCall, type OpenTerminal } from "./effects.ts";

const terminalSchema = () =>
  z.strictObject({
    name: described(z.string().check(z.minLength(1), z.maxLength(64)), "Your name for this terminal"),
    command: z.optional(described(z.string(), "Starts it")),
    input: z.optional(
      described(z.string(), "Typed as it is. End a line with \\n. Ctrl+C is \\u0003, Ctrl+D \\u0004, Esc \\u001b"),
    ),
    waitFor: z.optional(
      described(z.string(), "Text or regex to wait for in new output. By default, until it is quiet"),
    ),
    timeoutMs: z.optional(z.int().check(z.minimum(1))),
    close: z.optional(z.boolean()),
  });

export type TerminalInput = z.infer<ReturnType<typeof terminalSchema>>;

function terminalTool(session: PluginSession): ToolDefinition<TerminalInput> {
  const open = new Map<string, OpenTerminal>();
  /** The command that each call was judged by. What reads the terminal may have changed by the time that it runs. */
  const judged = new WeakMap<TerminalInput, string | undefined>();
  return defineTool({
    name: "terminal",
    yields: true,
    category: "command",
    description:
      "Run an interactive program in a real terminal (PTY, TTY), type into it and read its screen: for prompts, REPLs, debuggers, editors and git rebase -i. It stays open between calls. Use bash for all else.",
    permission: "execute",
    executionMode: "sequential",
    deferred: true,
    schema: terminalSchema,
    effects(input) {
      const effects = effectsOfCall(input, open.get(input.name), session);
      judged.set(input, effects.command);
      return effects;
    },
    async needs(input) {
      const command = judged.get(input);
      if (command === undefined || command === input.command) return undefined;
      return (await import("./call.ts")).needsAtShell(command, session);
    },
    async execute(input, ctx) {
      const { useTerminal } = await import("./call.ts");
      return useTerminal(input, judged.get(input), { open, session, ctx });
    },
  });
}

export const terminalFeature: Feature = always({
  name: "terminal",
  attach: (api) => void api.addTool(terminalTool(api.session)),
});
