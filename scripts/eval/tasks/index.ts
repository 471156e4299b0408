import type { Task } from "../task.ts";
import { go } from "./go.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import { shell } from "./shell.ts";

export const TASKS: Task[] = Object.entries({ shell, javascript, python, go, rust }).flatMap(([language, tasks]) =>
  tasks.map((task) => ({ ...task, language }) as Task),
);
