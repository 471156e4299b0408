import type { ToolDefinition } from "../agent/tool.ts";
import type { SkillRegistry } from "../features/skills/skill.ts";
import { createSkillTool as defineSkillTool } from "../features/skills/tool.ts";
import type { ToolDeclaration } from "../model/types.ts";
import { ToolManager } from "./tool-manager.ts";
import {
  BACKING,
  type Backing,
  CALL,
  type CallContext,
  configFor,
  type ToolPlugin,
  toPluginResult,
} from "./tool-plugin.ts";

/** One of ama's own tools, in the shape of a program's. */
export function backedTool(declaration: ToolDeclaration, backing: Backing, more: Partial<ToolPlugin> = {}): ToolPlugin {
  const plugin: ToolPlugin & { [BACKING]: Backing } = {
    name: declaration.name,
    config: configFor(declaration),
    ...more,
    [BACKING]: backing,
    async execute(args, context) {
      const running = (context as CallContext | undefined)?.[CALL];
      if (running) return toPluginResult(await backing.define(running.session).execute(args, running.ctx));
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
