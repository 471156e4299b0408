import type { Plugin } from "../agent/plugin.ts";
import type { Shell } from "../system/shell.ts";
import { bashTool } from "./bash.ts";
import { editTool } from "./edit.ts";
import { isSeenFile } from "./file-access.ts";
import { globTool } from "./glob.ts";
import { grepTool } from "./grep.ts";
import { readTool } from "./read.ts";
import { formatTodos, TODO_STATE, type TodoItem, todoTool } from "./todo.ts";
import { toolCallTool, toolSearchTool } from "./tool-search.ts";
import { writeTool } from "./write.ts";

export function builtInTools(shell: Shell | undefined): Plugin {
  return {
    name: "built-in tools",
    attach(api) {
      const { session } = api;
      api.addTool(readTool);
      api.addTool(writeTool(session));
      api.addTool(editTool(session));
      api.addTool(bashTool(session, shell));
      api.addTool(grepTool(session));
      api.addTool(globTool(session));
      api.addTool(toolSearchTool(session));
      api.addTool(toolCallTool);
      api.addTool(todoTool);

      for (const message of session.messages) {
        if (message.role === "tool" && isSeenFile(message.details))
          session.readFiles.set(message.details.path, message.details.hash);
      }
      api.hook("SessionCompacting", (payload) => {
        const todos = formatTodos((session.lastCustom(TODO_STATE) ?? []) as TodoItem[]);
        return todos ? { ...payload, context: [...payload.context, `Your todo list:\n${todos}`] } : undefined;
      });
    },
  };
}
