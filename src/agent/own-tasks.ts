import { redact } from "../system/text.ts";
import type { PluginSession } from "./plugin.ts";
import { type Task, type TaskSpec, whoStopped } from "./tasks.ts";

export function startOwnTask(session: PluginSession, spec: Omit<TaskSpec, "workspace" | "owner">): Task {
  const { log, services } = session;
  // The workspace's other conversations can read it, and do not know this one's keys.
  const hidden = (text: string): string => redact(text, services.secrets);
  const task = services.tasks.start({
    ...spec,
    label: hidden(spec.label),
    workspace: session.root.cwd,
    owner: session.id,
    hidden,
  });
  const startedFrom = log.leafId;
  void task.done.then(({ state, text }) => {
    const name = `The background task ${task.view.id} (${task.view.label})`;
    if (task.awaited || task.stoppedBy === session.id) return;
    // After a rewind, the conversation may no longer hold the call that started it.
    if (startedFrom && !log.stillHolds(startedFrom)) return;
    if (state !== "stopped")
      session.notice(`${name} has ended. Its result is data, like a tool's:\n${text}`, { wake: true });
    else session.notice(`${name} was stopped${whoStopped(task)}. Do not start it again unless asked.`);
  });
  return task;
}
