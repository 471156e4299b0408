import type { Plugin, PluginApi } from "../agent/plugin.ts";
import { formatTodos } from "../protocol/todos.ts";
import { statIfExists } from "../system/files.ts";
import type { Shell } from "../system/processes/shell.ts";
import { bashTool } from "./bash.ts";
import { editTool } from "./edit.ts";
import { restoreSeenFiles } from "./file-access.ts";
import { globTool } from "./glob.ts";
import { grepTool } from "./grep.ts";
import { applyPatchTool, prefersPatches } from "./patch/tool.ts";
import { readTool } from "./read.ts";
import type { SearchPolicy } from "./search.ts";
import { TODOS, todoTool } from "./todo.ts";
import { toolCallTool, toolSearchTool } from "./tool-search.ts";
import { writeTool } from "./write.ts";

/** Applies the limits on spill files when the session has written one, and when a conversation ends. */
function keepSpillsBounded(api: PluginApi): void {
  const { session } = api;
  let checkedAt: number | undefined;
  const check = async (regardless: boolean): Promise<undefined> => {
    // Merely asking for the folder of a session with no log would make it.
    const folder = (session.log.file || session.services.scratch.existing) && session.outputDir;
    const changedAt = folder ? statIfExists(folder)?.mtimeMs : undefined;
    if (changedAt === checkedAt && !regardless) return;
    checkedAt = changedAt;
    const { limitSpills } = await import("./spill-limit.ts");
    await limitSpills(session.services.dataDir, folder && changedAt ? [folder] : []);
  };
  api.hook("ToolSettled", () => check(false));
  api.onDetach(() => check(!session.parent));
}

export function builtInTools(shell: Shell | undefined, search: SearchPolicy): Plugin {
  return {
    name: "built-in tools",
    attach(api) {
      const { session } = api;
      api.addTool(readTool);
      api.addTool(writeTool(session));
      const applyPatch = applyPatchTool(session);
      api.addTool(editTool(session, () => prefersPatches(session.model) && !session.tools.isTaken(applyPatch.name)));
      api.addTool(applyPatch);
      const inForeground = new Set<() => void>();
      api.addTool(bashTool(session, shell, inForeground));
      api.addTool(grepTool(session, search));
      api.addTool(globTool(session, search));
      api.addTool(toolSearchTool(session));
      api.addTool(toolCallTool);
      api.addTool(todoTool(session.state));

      keepSpillsBounded(api);
      api.addCommand({
        name: "background",
        yields: true,
        description: "Move the running command to the background",
        duringRun: true,
        async run() {
          if (!inForeground.size) return { text: "No command is running." };
          for (const move of [...inForeground]) move();
          return {};
        },
      });

      restoreSeenFiles(session);
      let hadPatches = prefersPatches(session.model);
      api.on("model_select", () => {
        if (hadPatches !== prefersPatches(session.model)) session.context.refreeze("model");
        hadPatches = prefersPatches(session.model);
      });
      api.hook("SessionCompacting", (payload) => {
        const todos = formatTodos(session.state.get(TODOS) ?? []);
        return todos ? { ...payload, context: [...payload.context, `Your todo list:\n${todos}`] } : undefined;
      });
    },
  };
}
