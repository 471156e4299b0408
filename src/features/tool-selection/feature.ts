import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import { declarationOf } from "../../agent/tool-registry.ts";
import { namesTool } from "../../permissions/tool-names.ts";
import type { ToolPreset } from "../../settings/setup.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { didYouMean } from "../../system/suggest.ts";
import type { Feature } from "../feature.ts";

const BEYOND_MINIMAL = ["grep", "glob", "task", "tool_search", "tool_call", "skill", "history_search"];
/** Asked for by flags of their own. */
const ALWAYS_KEPT = ["StructuredOutput", "codemode"];

/** Narrows a session's tools to a preset, or to a list of names. */
export function toolSelection(preset: ToolPreset, only: readonly string[] | undefined): Plugin {
  const isNamed = (name: string): boolean => only?.some((each) => namesTool(each, name)) ?? false;
  return {
    name: "tool selection",
    attach(api) {
      if (!only && preset !== "minimal") return;
      api.addGate(({ name, deferred, chosen }) => {
        const isMinimal = !deferred && !BEYOND_MINIMAL.includes(name) && !name.startsWith("mcp__");
        const kept = chosen || ALWAYS_KEPT.includes(name) || (only ? isNamed(name) : isMinimal);
        return kept ? undefined : { reason: `Tool ${name} is not enabled in this session.` };
      });
      // A tool that the user has named is declared, since tool_search may not be among them.
      api.hook("DeclareTools", ({ tools }) => ({
        tools: [
          ...tools,
          ...api.session.tools
            .callable()
            .filter(({ name, deferred, chosen }) => deferred && (isNamed(name) || (chosen && !isNamed("tool_search"))))
            .map(declarationOf),
        ],
      }));
    },
  };
}

export const toolSelectionFeature: Feature = {
  perSession: ({ settings }, setup) =>
    toolSelection(setup.preset ?? settings.config.tools?.preset ?? "default", setup.tools),
};

/** Refuses a name that no tool has. MCP tools arrive later, and are let through. */
export function checkToolNames(session: PluginSession, names: readonly string[], source: string): void {
  const known = session.tools.all().map(({ name }) => name);
  const unknown = names.find((name) => !name.startsWith("mcp__") && !known.some((each) => namesTool(name, each)));
  if (unknown === undefined) return;
  if (namesTool(unknown, "codemode"))
    throw new AmaError(EXIT.usage, `${source}: codemode is off. Add --codemode on, or --codemode only.`);
  throw new AmaError(
    EXIT.usage,
    `${source}: there is no tool "${unknown}".${didYouMean(unknown, known) || ` There are: ${known.join(", ")}.`}`,
  );
}
