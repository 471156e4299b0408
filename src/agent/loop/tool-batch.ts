import type { ToolCallBlock, ToolResultMessage } from "../../model/types.ts";
import { unwrapped } from "../calls/near-miss.ts";
import { runTool } from "../calls/pipeline.ts";
import type { CoreSession } from "../core-session.ts";
import type { ToolCall } from "../tool.ts";

const MAX_PARALLEL_CALLS = 16;

export interface BatchOutcome {
  /** In the order of the calls. */
  results: ToolResultMessage[];
  /** Whether every result asks to end the run. */
  terminate: boolean;
}

function runsInParallel({ tools }: CoreSession, { name, input }: ToolCall): boolean {
  const tool = tools.get(name);
  if (!tool || tool.executionMode) return tool?.executionMode !== "sequential";
  return (tools.effectsOf(name, input).permission ?? tool.permission) === "read";
}

/** Runs a turn's calls in order, neighbouring reads side by side. Each result is logged as soon as it is in. */
export async function runToolBatch(
  session: CoreSession,
  calls: ToolCallBlock[],
  signal: AbortSignal,
): Promise<BatchOutcome> {
  const results: ToolResultMessage[] = [];
  let terminate = calls.length > 0;
  const running = new Set<Promise<void>>();
  for (const [index, call] of calls.entries()) {
    const meant = unwrapped(session, call);
    const parallel = runsInParallel(session, meant);
    while (running.size >= (parallel ? MAX_PARALLEL_CALLS : 1)) await Promise.race(running);
    const done = runTool(session, call, { signal }).then(({ content, isError, details, terminate: wantsEnd }) => {
      const result: ToolResultMessage = {
        role: "tool",
        toolCallId: call.id,
        toolName: meant.name,
        content,
        isError,
        details,
      };
      session.append(result);
      results[index] = result;
      terminate &&= wantsEnd === true;
      running.delete(done);
    });
    running.add(done);
    if (!parallel) await done;
  }
  await Promise.all(running);
  return { results, terminate };
}
