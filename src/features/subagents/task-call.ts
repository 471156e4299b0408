import type { AgentCall, AgentOutcome } from "../../agent/agent-call.ts";
import { labelOf } from "../../agent/agent-call.ts";
import { cutMiddle } from "../../agent/calls/tool-output.ts";
import type { Listener } from "../../agent/events.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import { errorResult, type ToolContext, type ToolResult } from "../../agent/tool.ts";
import { mainArgument } from "../../protocol/call-text.ts";
import { oneLine } from "../../system/text.ts";

const MAX_DEPTH = 3;
const MAX_RUNNING = 32;
const MAX_PER_PROMPT = 200;
const STEPS_SHOWN = 20;

/** For the whole tree of agents. */
export interface TaskCounts {
  running: number;
  /** Since the user's last prompt. */
  started: number;
}

function answerOf({ result, diagnostics }: AgentOutcome): ToolResult & { content: string } {
  const { stopReason, error, branch, deniedTools, sessionId, usage, costUsd, turnCount, toolCallCount } = diagnostics;
  const finished = stopReason === "completed";
  const denied = [...new Set(deniedTools.map(({ toolName }) => toolName))];
  const lines = [
    !finished &&
      `The subagent did not finish (${stopReason})${error ? `: ${error}` : "."}${result ? "\nIts last words:" : ""}`,
    result || (finished && "(The subagent gave no answer.)"),
    denied.length && `[Some of its calls were denied: ${denied.join(", ")}.]`,
    branch && `[Its changes are on the branch ${branch}, and not in your working directory.]`,
  ];
  const details = { sessionId, stopReason, turnCount, toolCallCount, usage, costUsd, branch };
  return { content: lines.filter(Boolean).join("\n"), isError: !finished, details };
}

/** Keeps a subagent's latest calls, a line each. */
function stepsInto(steps: string[], changed: () => void): Listener {
  return (event) => {
    if (event.type !== "tool_execution_start") return;
    if (steps.push(`${event.toolName} ${oneLine(mainArgument(event.input) ?? "", 100)}`) > STEPS_SHOWN) steps.shift();
    changed();
  };
}

export async function runTask(
  session: PluginSession,
  { background, ...call }: AgentCall,
  ctx: ToolContext,
  counts: TaskCounts,
): Promise<ToolResult> {
  if (session.depth >= MAX_DEPTH) return errorResult(`Subagents go only ${MAX_DEPTH} deep. Do this yourself.`);
  if (counts.running >= MAX_RUNNING)
    return errorResult(`${MAX_RUNNING} subagents are running already. Wait for them, or do this yourself.`);
  if (counts.started >= MAX_PER_PROMPT)
    return errorResult(`${MAX_PER_PROMPT} subagents have been started for this prompt. Do this yourself.`);

  const steps: string[] = [];
  const run = async (signal: AbortSignal) => {
    counts.started++;
    counts.running++;
    // Models send "" for an argument that they mean to leave out.
    const outcome = await session.runAgent(
      { ...call, background, agent: call.agent || undefined, taskCallId: ctx.toolCallId },
      signal,
      stepsInto(steps, () => ctx.onUpdate(steps.join("\n"))),
    );
    counts.running--;
    return answerOf(outcome);
  };
  if (!background) return run(ctx.signal);

  const { view } = session.startTask({
    kind: "agent",
    label: labelOf(call),
    output: () => steps.join("\n"),
    async run(signal) {
      const { content, isError } = await run(signal);
      return { state: isError ? "failed" : "ok", text: cutMiddle(content, ctx.maxResultChars, ctx) };
    },
  });
  return {
    content: `Started in the background as ${view.id}. You will be told when it ends.`,
    details: { taskId: view.id },
  };
}
