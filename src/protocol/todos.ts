const MARKS = { pending: "[ ]", in_progress: "[>]", completed: "[x]" } as const;

/** A list of these is the `todos` in the details of a result that changes the plan. */
export interface TodoItem {
  content: string;
  status: keyof typeof MARKS;
}

export const formatTodos = (todos: readonly TodoItem[]): string =>
  todos.map(({ content, status }) => `${MARKS[status]} ${content}`).join("\n");
