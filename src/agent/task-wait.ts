import { pause, untilAborted } from "../system/abort.ts";
import { duration } from "../system/text.ts";
import type { PluginSession } from "./plugin.ts";
import { describeTasks, type Task } from "./tasks.ts";

const DEFAULT_IDLE_WAIT_MS = 120_000;
/** How far output stretches the wait: a server may log for ever. */
const OUTPUT_STRETCH = 5;
const LOOKS_PER_IDLE_WAIT = 10;

export interface TaskWait {
  /** The live tasks to wait for. */
  tasks(): Task[];
  /** How long a task that may never end is waited for while it prints nothing. */
  idleWaitMs?: number;
  signal: AbortSignal;
}

/**
 * For a session that is about to end: waits until its tasks have, or until there is something for the model to read.
 * Those that are given up on are left running, for whoever ends the session to stop and name.
 */
export async function waitForTasks(session: PluginSession, options: TaskWait): Promise<void> {
  const { signal, idleWaitMs = DEFAULT_IDLE_WAIT_MS } = options;
  // A terminal waits for the model, so the two would wait for each other.
  const tasks = (): Task[] => options.tasks().filter(({ view }) => view.kind !== "terminal");
  const startedAt = performance.now();
  const heard = new Map<Task, { output: string; at: number }>();
  const isWorthWaitingFor = (task: Task): boolean => {
    if (task.bounded) return true;
    const [now, output, last] = [performance.now(), task.output(), heard.get(task)];
    const at = last?.output === output ? last.at : now;
    heard.set(task, { output, at });
    return now - at < idleWaitMs && now - startedAt < idleWaitMs * OUTPUT_STRETCH;
  };

  const commands = tasks().filter(({ bounded }) => !bounded);
  if (commands.length && idleWaitMs) {
    const bound = `up to ${duration(idleWaitMs * OUTPUT_STRETCH)}, or ${duration(idleWaitMs)} without output`;
    session.notify("info", `Waiting for ${describeTasks(commands)}: ${bound}.`);
  }
  const watched = new WeakSet<Task>();
  let wake = (): void => {};
  const stopListening = session.subscribe(({ type }) => void (type === "queue_update" && wake()));
  const { run } = session;
  while (!session.inbox.hasWork && session.run === run && !signal.aborted && tasks().filter(isWorthWaitingFor).length) {
    const woken = new AbortController();
    wake = () => woken.abort();
    for (const task of tasks().filter((each) => !watched.has(each))) {
      watched.add(task);
      void task.done.then(() => wake());
    }
    const look = Math.max(10, idleWaitMs / LOOKS_PER_IDLE_WAIT);
    await untilAborted(pause(look, woken.signal), signal);
    wake();
  }
  stopListening();
}
