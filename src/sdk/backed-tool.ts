import type { ToolDefinition } from "../agent/tool.ts";
import type { SkillRegistry } from "../features/skills/skill.ts";
import { createSkillTool as defineSkillTool } from "../features/skills/tool.ts";
import type { ToolDeclaration } from "../model/types.ts";
import type { ToolPlugin } from "../protocol/program/tools.ts";
import { isRestricted } from "./constants.ts";
import { ToolManager } from "./managers/tool-manager.ts";
import {
  BACKING,
  type Backing,
  backingOf,
  CALL,
  type CallContext,
  callFrom,
  configFor,
  toPluginResult,
} from "./tool-plugin.ts";

/** False for a built-in that runs under another name, or inside another tool: its own rules have not been asked yet. */
function wasJudgedAs(judged: ToolPlugin, backing: Backing): boolean {
  const isSame = backingOf(judged) === backing;
  if (!backing.builtIn) return isSame;
  return judged.name.toLowerCase() === backing.builtIn && (isSame || isRestricted(judged.name));
}

/** One of ama's own tools, in the shape of a program's. */
export function backedTool(declaration: ToolDeclaration, backing: Backing, more: Partial<ToolPlugin> = {}): ToolPlugin {
  const plugin: ToolPlugin & { [BACKING]: Backing } = {
    name: declaration.name,
    config: configFor(declaration),
    ...more,
    [BACKING]: backing,
    async execute(args, context) {
      const running = (context as CallContext | undefined)?.[CALL];
      if (running && wasJudgedAs(running.plugin, backing))
        return toPluginResult(await backing.define(running.session).execute(args, running.ctx));
      if (running) {
        const { permissionGate } = backingOf(running.plugin) === backing ? running.plugin : plugin;
        return callFrom(running, { ...plugin, permissionGate }, args);
      }
      // The program calls it itself, and so has consented to all but a dangerous command.
      const alone = new ToolManager();
      alone.register(plugin);
      return alone.execute(plugin.name, args, context, { permissionMode: "full-auto" });
    },
  };
  return plugin;
}

/** The tool with which the model loads a skill. An agent with a `skillRegistry` has it anyway. */
export function createSkillTool(registry: SkillRegistry): ToolPlugin {
  const tool = defineSkillTool(registry) as ToolDefinition;
  return backedTool(tool, { define: () => tool }, { isConcurrencySafe: true });
}
