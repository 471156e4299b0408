import { cutMiddle } from "../../agent/calls/tool-output.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import type { TaskOutcome } from "../../agent/tasks.ts";
import type { ToolContext, ToolResult } from "../../agent/tool.ts";
import { readTextFile } from "../../system/files.ts";
import { resolvePath } from "../../system/paths.ts";
import type { WorkflowInput } from "./input.ts";
import { describePhase } from "./phases.ts";
import { beginRun, openJournal, runJournalled, sourceOf } from "./saved-runs.ts";

const LOG_LINES_KEPT = 50;
const UPDATE_INTERVAL_MS = 200;

export async function runWorkflowCall(
  session: PluginSession,
  input: WorkflowInput,
  ctx: ToolContext,
): Promise<ToolResult> {
  const { budget, processes, dataDir } = session.services;
  const file = input.script || !input.path ? undefined : resolvePath(ctx.cwd, input.path, ctx.env);
  const given = file ? readTextFile(file) : input.script;
  if (file && given === undefined) throw new Error(`${input.path} does not exist.`);
  const log = openJournal(session.log.path && dataDir, session.cwd, input.resume || undefined);
  log.onWarning = (message) => session.warn(message);
  const earlier = sourceOf(log);
  const script = given || earlier?.script;
  const runId = log.header.id;
  const phases = new Map<string, string>();
  const logged: string[] = [];
  const progress = (): string => [...phases.values(), ...logged].join("\n");

  async function run(signal: AbortSignal): Promise<TaskOutcome> {
    const updates = input.background ? undefined : setInterval(() => ctx.onUpdate(progress()), UPDATE_INTERVAL_MS);
    try {
      const { stopReason, error, result } = await runJournalled(log, {
        budget,
        processes,
        signal,
        runAgent: (call, callSignal) => session.runAgent({ ...call, background: input.background }, callSignal),
        onProgress: (event) =>
          void (event.type === "phase" && phases.set(event.phase.title, describePhase(event.phase))),
        onLog: (line) => void (logged.push(line) > LOG_LINES_KEPT && logged.shift()),
      });
      const finished = stopReason === "completed";
      const heading = finished
        ? `Workflow ${runId} completed.`
        : `Workflow ${runId} did not finish (${stopReason}). ${error ?? ""}\nIts finished calls are saved: pass this id as resume.`;
      const answer = result === null ? "" : `Result:\n${typeof result === "string" ? result : JSON.stringify(result)}`;
      return { state: finished ? "ok" : "failed", text: [heading, progress(), answer].filter(Boolean).join("\n") };
    } finally {
      clearInterval(updates);
      log.close();
    }
  }

  try {
    if (!script) throw new Error("Give a script, a path, or the id of a run to resume.");
    beginRun(log, { script, file: given ? file : earlier?.file, args: input.args ?? earlier?.args });
    if (!input.background) {
      const { state, text } = await run(ctx.signal);
      return { content: text, isError: state !== "ok", details: { runId } };
    }
    const { view } = session.startTask({
      kind: "workflow",
      label: log.header.title,
      output: progress,
      run: (signal) =>
        run(signal).then(({ state, text }) => ({ state, text: cutMiddle(text, ctx.maxResultChars, ctx) })),
    });
    return {
      content: `Started in the background as ${view.id} (run ${runId}). You will be told when it ends.`,
      details: { runId, taskId: view.id },
    };
  } catch (error) {
    log.close();
    throw error;
  }
}
