import type { ToolCallBlock, ToolResultMessage } from "../model/types.ts";
import { runTool, unwrapped } from "./pipeline.ts";
import type { Session } from "./session.ts";

const MAX_PARALLEL_CALLS = 16;

export interface BatchOutcome {
  /** In the order of the calls. */
  results: ToolResultMessage[];
  /** Whether every result asks to end the run. */
  terminate: boolean;
}

function runsInParallel(session: Session, toolName: string): boolean {
  const tool = session.tools.get(toolName);
  return !tool || (tool.executionMode ?? (tool.permission === "read" ? "parallel" : "sequential")) === "parallel";
}

/** Runs a turn's calls in order, neighbouring reads side by side. Each result is logged as soon as it is in. */
export async function runToolBatch(
  session: Session,
  calls: ToolCallBlock[],
  signal: AbortSignal,
): Promise<BatchOutcome> {
  const results: ToolResultMessage[] = [];
  let terminate = calls.length > 0;
  const running = new Set<Promise<void>>();
  for (const [index, call] of calls.entries()) {
    const toolName = unwrapped(session, call).name;
    const parallel = runsInParallel(session, toolName);
    while (running.size >= (parallel ? MAX_PARALLEL_CALLS : 1)) await Promise.race(running);
    const done = runTool(session, call, { signal }).then(({ content, isError, details, terminate: wantsEnd }) => {
      const result: ToolResultMessage = {
        role: "tool",
        toolCallId: call.id,
        toolName,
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
