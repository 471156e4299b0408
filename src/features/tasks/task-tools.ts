import type { PluginSession } from "../../agent/plugin.ts";
import type { Task } from "../../agent/tasks.ts";
import type { ToolResult } from "../../agent/tool.ts";
import type { Effects } from "../../permissions/needs.ts";
import type { CommandResult, TaskView } from "../../protocol/shapes.ts";
import { secondsOf } from "../../protocol/tasks.ts";
import { workspaceOf } from "../../settings/worktree.ts";
import { untilAborted, within } from "../../system/abort.ts";
import { didYouMean } from "../../system/suggest.ts";

const STOP_WAIT_MS = 5000;

/** In a worktree, that takes in the tasks of the main checkout's modules. */
const isNear = (workspace: string, session: PluginSession): boolean =>
  workspace === session.root.cwd || workspace === workspaceOf(session);

const tasksHere = (session: PluginSession): Task[] =>
  session.services.tasks.list().filter(({ view }) => isNear(view.workspace, session));

function ownerOf({ owner }: TaskView, session: PluginSession): string {
  return owner === session.id ? "you" : owner === undefined ? "the user" : "another agent";
}

const describe = (view: TaskView, session: PluginSession): string =>
  `${view.id}: ${view.state}, ${secondsOf(view)} s, started by ${ownerOf(view, session)}: ${view.label}`;

function find(session: PluginSession, id: string): Task {
  const task = tasksHere(session).find(({ view }) => view.id === id);
  if (task) return task;
  if (session.services.tasks.get(id)) throw new Error(`${id} belongs to another workspace.`);
  const hint = didYouMean(
    id,
    tasksHere(session).map(({ view }) => view.id),
  );
  throw new Error(`There is no task "${id}".${hint}`);
}

export function listTasks(session: PluginSession): ToolResult {
  return {
    content:
      tasksHere(session)
        .map(({ view }) => describe(view, session))
        .join("\n") || "There are no tasks.",
  };
}

/** With `waitSignal`, waits for the task to end. */
export async function taskOutput(
  session: PluginSession,
  id: string,
  waitSignal: AbortSignal | undefined,
): Promise<ToolResult> {
  const task = find(session, id);
  if (waitSignal) {
    const isOwner = task.view.owner === session.id;
    if (isOwner) task.awaited++;
    await untilAborted(task.done, waitSignal);
    if (isOwner) task.awaited--;
  }
  return { content: `${describe(task.view, session)}\n${task.output() || "(no output)"}` };
}

export function stopNeeds(session: PluginSession, id: string): Effects | undefined {
  const view = session.services.tasks.get(id)?.view;
  if (view && !isNear(view.workspace, session)) return { blocked: `${id} belongs to another workspace` };
  if (view?.state !== "running" || view.owner === session.id) return undefined;
  return { permission: "execute", reason: `stops ${id} (${view.label}), which ${ownerOf(view, session)} started` };
}

export async function stopTask(session: PluginSession, id: string, signal: AbortSignal): Promise<ToolResult> {
  const task = find(session, id);
  if (task.view.state !== "running") return { content: `${id} had already ended: ${task.view.state}.` };
  task.stop(session.id);
  const ended = await within(STOP_WAIT_MS, untilAborted(task.done, signal));
  return { content: ended ? `Stopped ${id}.\n${ended.text}`.trimEnd() : `${id} was told to stop, and has not yet.` };
}

/** `/tasks`, `/tasks ID` and `/tasks stop ID`. */
export function tasksCommand(session: PluginSession, args: string): CommandResult {
  const [first, second] = args.trim().split(/\s+/);
  const row = ({ view }: Task): string => `${view.id}  ${view.state}  ${secondsOf(view)} s  ${view.label}`;
  if (!first) return { text: tasksHere(session).map(row).join("\n") || "There are no background tasks." };
  if (first === "stop" && !second) throw new Error("Name the task, as in: /tasks stop ID");
  const task = find(session, first === "stop" ? (second ?? "") : first);
  if (first !== "stop") return { text: `${row(task)}\n${task.output()}`.trimEnd() };
  if (task.view.state !== "running") return { text: `${task.view.id} had already ended: ${task.view.state}.` };
  task.stop("user");
  return { text: `Stopping ${task.view.id}.` };
}
