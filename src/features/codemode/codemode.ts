import * as z from "zod/mini";
import { defineTool, described } from "../../agent/define-tool.ts";
import type { Plugin } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import { accessor } from "./declarations.ts";
import { describeCodemode } from "./description.ts";

const DEFAULT_INLINE_BUDGET = 3000;
/** These end a run, or are themselves ways to call other tools. */
const DIRECT_ONLY = ["codemode", "StructuredOutput"];

const WHEN_ALONE = {
  promptSnippet: "your only tool. Every other one is called from inside its script",
  promptGuidelines: [
    "read, edit, bash and the rest cannot be called directly. Call them in a codemode script, as tools.<name>(args).",
  ],
};

/** Lets the model make many calls in one script. With `only`, that is its one way to the tools. */
export function codemode(mode: "on" | "only", inlineBudget = DEFAULT_INLINE_BUDGET): Plugin {
  const alone = mode === "only";
  return {
    name: "codemode",
    attach(api) {
      const { session } = api;
      const isForScripts = (name: string): boolean => !DIRECT_ONLY.includes(name) && name !== "tool_call";
      const scriptTools = (): ToolDefinition[] => session.tools.callable(true).filter(({ name }) => isForScripts(name));
      let description: string | undefined;

      api.addTool(
        defineTool({
          name: "codemode",
          category: "script",
          get description() {
            const listed = scriptTools().filter(({ name }) => name !== "tool_search");
            description ??= describeCodemode(listed, alone, inlineBudget);
            return description;
          },
          // The script can do nothing itself, and each of its calls is judged.
          permission: "read",
          executionMode: "sequential",
          ...(alone && WHEN_ALONE),
          schema: () => z.strictObject({ code: described(z.string().check(z.minLength(1)), "Plain JavaScript") }),
          execute: async ({ code }, ctx) => (await import("./run.ts")).runCodemode(code, ctx, session, scriptTools),
        }),
      );

      if (alone) {
        api.addGate(({ name }) => {
          if (DIRECT_ONLY.includes(name)) return undefined;
          const reason = `Tool ${name} is only callable inside a codemode script: ${accessor(name)}({...})`;
          return { reason, nestedAllowed: true };
        });
        return;
      }
      api.hook("DeclareTools", ({ tools }) => ({
        tools: tools.map((tool) =>
          isForScripts(tool.name)
            ? { ...tool, description: `${tool.description}\nIn codemode: ${accessor(tool.name)}(args)` }
            : tool,
        ),
      }));
    },
  };
}
