import * as z from "zod/mini";
import { defineTool, described } from "../../agent/define-tool.ts";
import type { Plugin, PluginApi } from "../../agent/plugin.ts";
import { stateSlot } from "../../agent/stored-state.ts";
import { describeTasks, describeUnfinished, type Task } from "../../agent/tasks.ts";
import type { TaskView } from "../../protocol/shapes.ts";
import { isAgentWork } from "../../protocol/tasks.ts";
import { oneLine } from "../../system/text.ts";

import type { Purpose } from "../feature.ts";

const LIVE_TASKS = stateSlot("ama.live-tasks", () => z.array(z.object({ id: z.string(), label: z.string() })));

const loadTools = () => import("./task-tools.ts");

function addTools(api: PluginApi): void {
  const { session } = api;
  const common = { permission: "read", deferred: true } as const;
  api.addTool(
    defineTool({
      ...common,
      name: "long_tasks_list",
      description:
        "List this workspace's background commands, subagents, workflows and other long tasks, with their states.",
      schema: () => z.strictObject({}),
      execute: async () => (await loadTools()).listTasks(session),
    }),
  );
  api.addTool(
    defineTool({
      ...common,
      name: "long_tasks_output",
      description:
        "Get a background task's output so far, or wait for it to end. Do not poll: you are told when your own tasks end.",
      schema: () =>
        z.strictObject({
          id: z.string(),
          wait: z.optional(described(z.boolean(), "Return only when it has ended")),
        }),
      execute: async ({ id, wait }, ctx) => (await loadTools()).taskOutput(session, id, wait ? ctx.signal : undefined),
    }),
  );
  api.addTool(
    defineTool({
      ...common,
      name: "long_tasks_stop",
      description: "Stop (kill, cancel) a background task.",
      executionMode: "sequential",
      schema: () => z.strictObject({ id: z.string() }),
      needs: async ({ id }) => (await loadTools()).stopNeeds(session, id),
      execute: async ({ id }, ctx) => (await loadTools()).stopTask(session, id, ctx.signal),
    }),
  );
}

/** Tells the model of tasks that it still waits for in vain: after a crash, a fork or a move to another branch. */
function rememberLiveTasks(api: PluginApi, own: () => Task[]): void {
  const { session } = api;
  const { tasks } = session.services;
  const record = (): void =>
    session.state.set(
      LIVE_TASKS,
      own().map(({ view }) => ({ id: view.id, label: view.label })),
    );
  api.onDetach(tasks.subscribe(({ owner }) => void (owner === session.id && record())));
  api.on("agent_start", () => {
    const live = new Set(own().map(({ view }) => view.id));
    const lost = (session.state.get(LIVE_TASKS) ?? []).filter(({ id }) => !live.has(id));
    if (!lost.length) return;
    const named = lost.map(({ id, label }) => `${id} (${label})`).join(", ");
    // A run that is picked up may have been waiting only for them, and would otherwise end as if they had succeeded.
    const { running, queue } = session.log.state.standing;
    const isPickedUp = Boolean(running && !queue);
    if (isPickedUp) session.warn(`Stopped before they had ended: ${named}.`);
    session.notice(`These background tasks are no longer running, and no result will come: ${named}.`, {
      wake: isPickedUp,
    });
    record();
  });
}

export function tasks(
  { endsWithRun: waits, isJob, isWatched }: Pick<Purpose, "endsWithRun" | "isJob"> & { isWatched?(): boolean },
  idleWaitMs?: number,
): Plugin {
  return {
    name: "tasks",
    attach(api) {
      const { session } = api;
      const registry = session.services.tasks;
      const isOwn = ({ owner, kind }: TaskView): boolean => owner === session.id && kind !== "module";
      const own = (): Task[] => registry.live().filter(({ view }) => isOwn(view));
      const isOnlyRun = waits || session.depth > 0;
      addTools(api);
      api.addCommand({
        name: "tasks",
        description: "List background tasks, show one's output, or stop one",
        argumentHint: "[ID|stop ID]",
        duringRun: true,
        run: async (args) => (await loadTools()).tasksCommand(session, args),
      });
      if (!session.parent) rememberLiveTasks(api, own);

      // A module's tasks belong to the workspace, and nobody is told when they end. The server keeps them without the job.
      const ofModules = (): Task[] =>
        session.parent || isJob ? [] : registry.live().filter(({ view }) => view.kind === "module");
      api.hook("Answered", async () => {
        const { run } = session;
        const modules = ofModules();
        if (!isOnlyRun || !run || !(own().length + modules.length)) return;
        const { waitForTasks } = await import("../../agent/task-wait.ts");
        await waitForTasks(session, { tasks: () => [...own(), ...ofModules()], idleWaitMs, signal: run.signal });
        for (const task of modules.filter(({ view }) => view.state === "failed" || view.state === "needs-login"))
          session.warn(`${describeTasks([task])} ended as ${task.view.state}: ${oneLine(task.output(), 300)}`);
      });
      api.hook("SessionStop", async ({ status }) => {
        const keepsTerminals = !session.depth && isWatched?.();
        const ends = (view: TaskView): boolean => isOwn(view) && !(keepsTerminals && view.kind === "terminal");
        const unfinished = isOnlyRun ? own().filter(({ view, stopping }) => ends(view) && !stopping) : [];
        if (unfinished.length) session.warn(describeUnfinished(unfinished));
        const left = session.parent ? [] : await session.services.processes.takeLeftRunning();
        for (const command of waits ? left : [])
          session.warn(
            `A command left a process running, which is not waited for and ends with the session: ${command}`,
          );
        if (isOnlyRun) await registry.stopAll(ends);
        else if (status === "aborted" || status === "budget")
          await registry.stopAll((view) => isOwn(view) && isAgentWork(view));
      });
    },
  };
}
