import type { TaskState, TaskView } from "../protocol/shapes.ts";
import { isAgentWork } from "../protocol/tasks.ts";
import { within } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import type { Dispose } from "./tool-registry.ts";

const MAX_RUNNING = 256;
const MAX_FINISHED_KEPT = 200;
const STOP_WAIT_MS = 3000;

export interface TaskOutcome {
  state: Exclude<TaskState, "running">;
  text: string;
}

export interface TaskSpec extends Pick<TaskView, "kind" | "label" | "workspace" | "owner"> {
  run(signal: AbortSignal, id: string): Promise<TaskOutcome>;
  /** Its output so far. */
  output?(): string;
  /** It has a time limit of its own, and so is sure to end. */
  bounded?: boolean;
  /** Takes its owner's keys out of what it says. */
  hidden?(text: string): string;
}

export interface Task {
  readonly view: TaskView;
  /** Never rejects. */
  readonly done: Promise<TaskOutcome>;
  output(): string;
  /** `by` is a session's id, or "user". Without it, ama stops the task because its owner has ended. */
  stop(by?: string): void;
  stoppedBy?: string;
  readonly stopping: boolean;
  /** Whether it is sure to end by itself. */
  readonly bounded: boolean;
  /** How many of its owner's calls wait for it. They hand over its result, and no notice has to. */
  awaited: number;
}

export const describeTasks = (tasks: readonly Pick<Task, "view">[]): string =>
  tasks.map(({ view }) => `${view.id} (${view.label})`).join(", ");

export const describeUnfinished = (tasks: readonly Pick<Task, "view">[]): string =>
  `Stopped before they had ended: ${describeTasks(tasks)}.`;

export const whoStopped = ({ stoppedBy }: Task): string =>
  stoppedBy === undefined ? "" : stoppedBy === "user" ? " by the user" : " by another agent";

/** Everything that goes on after the call that started it has returned. */
export class TaskRegistry {
  readonly #tasks = new Map<string, Task>();
  readonly #listeners = new Set<(view: TaskView) => void>();

  start({ run, output, bounded = false, hidden = (text) => text, ...about }: TaskSpec): Task {
    if (this.live().length >= MAX_RUNNING)
      throw new Error(`${MAX_RUNNING} tasks are running already. Stop one, or wait.`);
    // Not a counter: a resumed conversation still names the tasks of an earlier process.
    const id = `${about.kind}-${crypto.randomUUID().slice(0, 6)}`;
    const view: TaskView = { id, ...about, state: "running", startedAt: Date.now() };
    const controller = new AbortController();
    let result: string | undefined;
    const done = run(controller.signal, id)
      .catch((error: unknown): TaskOutcome => ({ state: "failed", text: messageOf(error) }))
      .then((outcome): TaskOutcome => {
        const state = controller.signal.aborted ? "stopped" : outcome.state;
        result = hidden(outcome.text);
        Object.assign(view, { state, endedAt: Date.now() });
        this.#changed(view);
        return { state, text: result };
      });
    const stop = (by?: string): void => {
      if (view.state === "running" && !controller.signal.aborted) task.stoppedBy = by;
      controller.abort();
    };
    const task: Task = {
      view,
      done,
      stop,
      awaited: 0,
      bounded: bounded || isAgentWork(view),
      get stopping() {
        return controller.signal.aborted;
      },
      output: () => result ?? hidden(output?.() ?? ""),
    };
    this.#tasks.set(id, task);
    this.#changed(view);
    return task;
  }

  get(id: string): Task | undefined {
    return this.#tasks.get(id);
  }

  list(): Task[] {
    return [...this.#tasks.values()];
  }

  live(): Task[] {
    return this.list().filter(({ view }) => view.state === "running");
  }

  subscribe(listener: (view: TaskView) => void): Dispose {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Stops the running tasks that `which` picks, and gives them a moment to end. */
  async stopAll(which: (view: TaskView) => boolean = () => true): Promise<void> {
    const tasks = this.live().filter(({ view }) => which(view));
    for (const task of tasks) task.stop();
    if (tasks.length) await within(STOP_WAIT_MS, Promise.all(tasks.map(({ done }) => done)));
  }

  #changed(view: TaskView): void {
    const finished = this.list().filter((task) => task.view.state !== "running");
    for (const old of finished.slice(0, -MAX_FINISHED_KEPT)) this.#tasks.delete(old.view.id);
    for (const listener of this.#listeners) listener({ ...view });
  }
}
