import type { Task, TaskOutcome, TaskRegistry } from "../../../agent/tasks.ts";
import type { CardTask } from "../../../protocol/shapes.ts";
import { untilAborted } from "../../../system/abort.ts";
import { messageOf } from "../../../system/errors.ts";
import { canonicalJson } from "../../../system/records.ts";
import { head, oneLine } from "../../../system/text.ts";
import type { Locale, LongTaskDefinition, LongTaskRegistry, LongTaskRun, LongTaskStep } from "../contract.ts";
import { inLocale, Wording } from "../locale.ts";
import { describeValue } from "../mount.ts";
import { MAX_FINISHED_SHOWN, type RunRow } from "./run-history.ts";

/** How long a stopped run has to wind up, before it is marked as stopped without it. */
const STOP_GRACE_MS = 2000;
const MAX_STEPS_KEPT = 200;
const MAX_STEP_CHARS = 2000;
const MAX_OUTCOME_CHARS = 100_000;
const MAX_FINISHED_KEPT = 20;
const MAX_LABEL_CHARS = 200;
const OUTCOMES = ["ok", "failed", "needs-login"];

type LiveRun = { -readonly [K in keyof LongTaskRun]: LongTaskRun[K] } & { steps: string[] };

interface Entry {
  run: LiveRun;
  task: Task;
  definition: LongTaskDefinition;
  /** Its latest step or its outcome, in as many languages as the module gave. */
  latest?: unknown;
}

export interface LongTasksOptions {
  tasks: TaskRegistry;
  workspace: string;
  locale: Locale;
  /** A run has started, taken a step or ended. */
  onChange(task: Task, row: () => RunRow): void;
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

  /** The live runs and the last few that have ended, newest first. `stored` are those that any process has recorded. */
  rows(stored: RunRow[]): RunRow[] {
    const others = stored.filter(({ row }) => !this.#entries.has(row.id));
    const all = [...[...this.#entries.values()].reverse().map((entry) => this.#row(entry)), ...others];
    const newest = all.sort((a, b) => b.row.startedAt - a.row.startedAt);
    const finished = newest.filter(({ row }) => row.state !== "running").slice(0, MAX_FINISHED_SHOWN);
    return newest.filter((each) => each.row.state === "running" || finished.includes(each));
  }

  #row(entry: Entry): RunRow {
    const wording = new Wording(this.#options.locale);
    return { row: { ...entry.task.view, ...this.#view(entry, wording) }, translations: wording.translations };
  }

  #view(
    { definition, run, latest }: Omit<Entry, "task">,
    wording: Wording,
  ): Pick<CardTask, "label" | "detail" | "stoppable"> {
    const line = (text: unknown): string => wording.say(text, (whole) => oneLine(whole, MAX_LABEL_CHARS));
    const firstLine = (whole: string): string => oneLine(whole.trim().split("\n", 1)[0] ?? "", MAX_LABEL_CHARS);
    const { label, detail, stoppable } = this.#safely(() => definition.view(run)) ?? {};
    const shown = detail ?? (run.state === "running" ? latest : undefined);
    return {
      label: line(label) || definition.key,
      detail: (shown === undefined ? wording.say(latest, firstLine) : line(shown)) || undefined,
      stoppable: stoppable !== false,
    };
  }

  #start(definition: LongTaskDefinition, given: Pick<LiveRun, "payload" | "session" | "target">): LiveRun {
    const { tasks, workspace } = this.#options;
    const { promise: done, resolve } = Promise.withResolvers<void>();
    const run: LiveRun = { ...given, id: "", state: "running", steps: [], done };
    const task = tasks.start({
      kind: "module",
      label: this.#view({ definition, run }, new Wording(this.#options.locale)).label,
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
      if (!inLocale(entry.latest, this.#options.locale).startsWith(text) || !text) entry.latest = text;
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
    const say = (text: unknown, length: number): string => {
      entry.latest = text;
      return head(inLocale(text, this.#options.locale), length);
    };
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

  #changed(entry: Entry): void {
    const { run, task, definition } = entry;
    for (const { key, listener } of this.#listeners) if (key === definition.key) this.#safely(() => listener(run));
    this.#safely(() => this.#options.onChange(task, () => this.#row(entry)));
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
