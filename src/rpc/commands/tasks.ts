import * as z from "zod/mini";
import type { Task } from "../../agent/tasks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { within } from "../../system/abort.ts";
import { redact } from "../../system/text.ts";
import { defineCommand } from "../command.ts";
import { filled, task, text } from "../shapes.ts";

const STOP_WAIT_MS = 3000;

function find({ services }: Runtime, taskId: string): Task {
  const found = services.tasks.get(taskId);
  if (!found) throw new Error(`There is no task "${taskId}". See get_tasks.`);
  return found;
}

export const taskCommands = {
  get_tasks: defineCommand({
    about: "The background tasks, running and ended.",
    input: {},
    output: z.object({ tasks: z.array(task) }),
    run: (_input, { runtime }) => ({ tasks: runtime.services.tasks.list().map(({ view }) => view) }),
  }),

  get_task_output: defineCommand({
    about: "A task's output so far.",
    input: { taskId: filled },
    output: z.object({ task, output: text }),
    run({ taskId }, { runtime }) {
      const { view, output } = find(runtime, taskId);
      return { task: view, output: redact(output(), runtime.services.secrets) };
    },
  }),

  stop_task: defineCommand({
    about: "Stops a task. The model is told that the user did.",
    input: { taskId: filled },
    output: z.object({ task }),
    async run({ taskId }, { runtime, release }) {
      const found = find(runtime, taskId);
      found.stop("user");
      release();
      await within(STOP_WAIT_MS, found.done);
      return { task: found.view };
    },
  }),
};
