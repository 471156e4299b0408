import { Run, type RunResult } from "../agent/run.ts";
import type { ContentBlock } from "../model/types.ts";
import { runCommandIn } from "../runtime/prompt-command.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { messageOf } from "../system/errors.ts";

/** Runs a prompt that starts with `/name` as that command. Undefined when there is none: `/usr/bin is full` is a prompt. */
export async function runAsCommand(
  runtime: Runtime,
  prompt: ContentBlock[],
  signal: AbortSignal,
): Promise<RunResult | undefined> {
  const run = new Run();
  try {
    const result = await runCommandIn(runtime, prompt, signal);
    if (!result) return undefined;
    if (result.content) return await runtime.session.prompt(result.content);
    run.text = result.text ?? "";
  } catch (error) {
    run.end(signal.aborted ? { stopReason: "aborted" } : { stopReason: "error", error: messageOf(error) });
  }
  const { spent } = runtime.services.budget;
  run.charge(spent, spent.costUsd);
  return run.result(run.ending ?? { stopReason: "completed" }, runtime.session.id, runtime.session.model);
}
