import type { Task, TaskOutcome, TaskRegistry } from "../../agent/tasks.ts";
import type { CardTask } from "../../protocol/shapes.ts";
import { untilAborted } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import { canonicalJson } from "../../system/records.ts";
import { head, oneLine } from "../../system/text.ts";
import type { Locale, LongTaskDefinition, LongTaskRegistry, LongTaskRun, LongTaskStep } from "./contract.ts";
import { inLocale } from "./locale.ts";
import { describeValue } from "./mount.ts";

/** How long a stopped run has to wind up, before it is marked as stopped without it. */
const STOP_GRACE_MS = 2000;
const MAX_STEPS_KEPT = 200;
const MAX_STEP_CHARS = 2000;
const MAX_OUTCOME_CHARS = 100_000;
const MAX_FINISHED_KEPT = 20;
const MAX_FINISHED_SHOWN = 3;
const MAX_LABEL_CHARS = 200;
const OUTCOMES = ["ok", "failed", "needs-login"];

type LiveRun = { -readonly [K in keyof LongTaskRun]: LongTaskRun[K] } & { steps: string[] };

interface Entry {
  run: LiveRun;
  task: Task;
  definition: LongTaskDefinition;
}

export interface LongTasksOptions {
  tasks: TaskRegistry;
  workspace: string;
  locale: Locale;
  /** A run has started, taken a step or ended. */
  onChange(task: Task): void;
  onError(error: unknown): void;
}

/** One module's long tasks in one workspace. It outlasts the module's builds, and so do they. */
export class LongTasks {
  readonly #options: LongTasksOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #listeners = new Set<{ key: string; registry: object; listener(run: LongTaskRun): void }>();

  constructor(options: LongTasksOptions) {
    this.#options = options;
  }

  /** `onStart` is told of each run that this registry starts. */
  create(definition: LongTaskDefinition, onStart: (run: LongTaskRun) => void): LongTaskRegistry {
    const lacking = Object.entries({ key: "string", run: "function", view: "function" })
      .filter(([name, type]) => typeof Reflect.get(definition ?? {}, name) !== type)
      .map(([name]) => name);
    if (lacking.length) throw new TypeError(`longTasks.create needs ${lacking.join(", ")}.`);
    const { key } = definition;
    const list = (): LiveRun[] =>
      [...this.#entries.values()].flatMap((each) => (each.definition.key === key ? each.run : []));
    const registry: LongTaskRegistry = {
      list,
      live: () => list().filter(({ state }) => state === "running"),
      get: (id) => list().find((run) => run.id === id),
      start: ({ payload, session, target = canonicalJson(payload) } = { payload: undefined }) => {
        const joined = registry.live().find((run) => run.target === target);
        const run = joined ?? this.#start(definition, { payload, session: session ?? undefined, target });
        if (!joined) onStart(run);
        return run;
      },
      stop: (id, by) => {
        const run = registry.get(id);
        if (run) this.#entries.get(id)?.task.stop(by?.session ?? "user");
        return { ok: run !== undefined, stopped: run?.state === "running" };
      },
      subscribe: (listener) => {
        const subscription = { key, registry, listener };
        this.#listeners.add(subscription);
        return () => void this.#listeners.delete(subscription);
      },
      dispose: () => {
        for (const each of this.#listeners) if (each.registry === registry) this.#listeners.delete(each);
      },
    };
    return registry;
  }

  /** The live runs and the last few that have ended, newest first. */
  rows(): CardTask[] {
    const newest = [...this.#entries.values()].reverse();
    const finished = newest.filter(({ run }) => run.state !== "running").slice(0, MAX_FINISHED_SHOWN);
    return newest
      .filter((entry) => entry.run.state === "running" || finished.includes(entry))
      .map(({ run, task, definition }) => ({ ...task.view, ...this.#view(definition, run) }));
  }

  #view(definition: LongTaskDefinition, run: LiveRun): Pick<CardTask, "label" | "detail" | "stoppable"> {
    const line = (text: unknown): string => oneLine(inLocale(text, this.#options.locale), MAX_LABEL_CHARS);
    const { label, detail, stoppable } = this.#safely(() => definition.view(run)) ?? {};
    return {
      label: line(label) || definition.key,
      detail: line(detail ?? run.text?.trim().split("\n")[0] ?? run.steps.at(-1)) || undefined,
      stoppable: stoppable !== false,
    };
  }

  #start(definition: LongTaskDefinition, given: Pick<LiveRun, "payload" | "session" | "target">): LiveRun {
    const { tasks, workspace } = this.#options;
    const { promise: done, resolve } = Promise.withResolvers<void>();
    const run: LiveRun = { ...given, id: "", state: "running", steps: [], done };
    const task = tasks.start({
      kind: "module",
      label: this.#view(definition, run).label,
      workspace,
      owner: run.session,
      output: () => run.steps.join("\n"),
      // The module's code starts once the run can be found.
      run: (signal) => Promise.resolve().then(() => this.#work(entry, signal)),
    });
    const entry: Entry = { run, task, definition };
    run.id = task.view.id;
    this.#entries.set(run.id, entry);
    void task.done.then(({ state, text }) => {
      Object.assign(run, { state, text });
      const finished = [...this.#entries.values()].filter((each) => each.run.state !== "running");
      for (const old of finished.slice(0, -MAX_FINISHED_KEPT)) this.#entries.delete(old.run.id);
      this.#changed(entry);
      resolve();
    });
    this.#changed(entry);
    return run;
  }

  async #work(entry: Entry, signal: AbortSignal): Promise<TaskOutcome> {
    const { run, definition } = entry;
    const say = (text: unknown, length: number): string => head(inLocale(text, this.#options.locale), length);
    const onStep = (step: LongTaskStep): void => {
      if (run.state !== "running") return;
      const text = this.#safely(() => definition.step?.(step)) ?? step?.text;
      if (run.steps.push(say(text, MAX_STEP_CHARS)) > MAX_STEPS_KEPT) run.steps.shift();
      this.#changed(entry);
    };
    try {
      const working = Promise.try(() => definition.run({ payload: run.payload, onStep, signal }));
      run.result = await untilAborted(working, signal, STOP_GRACE_MS);
    } catch (error) {
      if (!signal.aborted) return { state: "failed", text: messageOf(error) };
    }
    if (signal.aborted)
      return {
        state: "stopped",
        text: say(
          this.#safely(() => definition.stopped?.(run)),
          MAX_OUTCOME_CHARS,
        ),
      };
    const { state = "ok", text = describeValue(run.result).content } = definition.outcome?.(run.result) ?? {};
    return { state: OUTCOMES.includes(state) ? state : "failed", text: say(text, MAX_OUTCOME_CHARS) };
  }

  #changed({ run, task, definition }: Entry): void {
    for (const { key, listener } of this.#listeners) if (key === definition.key) this.#safely(() => listener(run));
    this.#options.onChange(task);
  }

  #safely<T>(work: () => T): T | undefined {
    try {
      const value = work();
      if (value instanceof Promise) value.catch(this.#options.onError);
      return value;
    } catch (error) {
      this.#options.onError(error);
      return undefined;
    }
  }
}
