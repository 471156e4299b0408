import * as z from "zod/mini";
import { defineTool } from "../agent/define-tool.ts";
import { type StoredState, stateSlot } from "../agent/stored-state.ts";
import type { ToolDefinition } from "../agent/tool.ts";
import { formatTodos, type TodoItem } from "../protocol/todos.ts";

const item = () =>
  z.strictObject({
    content: z.string().check(z.minLength(1), z.maxLength(500)),
    status: z.enum(["pending", "in_progress", "completed"]),
  });

export const TODOS = stateSlot("ama.todo", () => z.array(item()));

export const todoTool = (state: StoredState): ToolDefinition<{ todos?: TodoItem[] }> =>
  defineTool({
    name: "todo",
    category: "plan",
    description:
      "Keep a checklist of the steps of a long task, as a plan that the user sees. Send the whole list each time; send none to read it.",
    permission: "read",
    executionMode: "sequential",
    deferred: true,
    schema: () => z.strictObject({ todos: z.optional(z.array(item()).check(z.maxLength(100))) }),
    async execute(input) {
      if (input.todos) state.set(TODOS, input.todos);
      const todos = state.get(TODOS) ?? [];
      return { content: formatTodos(todos) || "The list is empty.", details: { todos } };
    },
  });
