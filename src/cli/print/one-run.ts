import type { Client } from "../../protocol/client.ts";
import type { Fields } from "../../protocol/commands.ts";
import { emptyResult } from "../../protocol/empty-result.ts";
import type { Result, State } from "../../protocol/shapes.ts";
import { messageOf } from "../../system/errors.ts";

const MAX_LATE_WARNINGS = 100;

/** A `/command` that fails has started no run, but may have spent something. */
function failedCommand(
  before: State,
  after: State,
  ending: Pick<Result, "stopReason" | "error" | "errorKind">,
): Result {
  const usage = { ...after.usage };
  for (const key of ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "totalTokens"] as const)
    usage[key] -= before.usage[key];
  const costUsd = after.costUsd && after.costUsd - (before.costUsd ?? 0);
  return { ...emptyResult(ending), sessionId: after.sessionId, model: after.model, usage, costUsd };
}

/** Opens the session, has one prompt carried out, and closes the conversation. `stop` ends the run. */
export async function runOnce(
  client: Client,
  session: Fields<"open">,
  prompt: Fields<"prompt">,
  stop: AbortSignal,
): Promise<Result & { unanswered?: boolean }> {
  let unanswered: boolean | undefined;
  // Those that no result holds yet.
  const warnings = new Set<string>();
  // A host adapter may start runs before and after the prompt's, which the result says nothing else of.
  const ofOtherRuns = new Set<string>();
  let phase: "before" | "prompt" | "after" = "before";
  client.listen((event) => {
    if (event.type === "agent_end" && phase === "before" && event.error && !event.willRetry)
      ofOtherRuns.add(`A run that was started before the prompt's failed: ${event.error}`);
    if (event.type === "agent_start" && phase === "after")
      ofOtherRuns.add("A run that was started after the prompt's was not waited for.");
    if (event.type === "agent_settled" && phase === "prompt") phase = "after";
  });
  client.listen((event) => {
    if (event.type === "agent_start" && stop.aborted) client.tell("interrupt");
    else if (event.type === "agent_end") unanswered = event.unanswered;
    else if (event.type === "agent_settled") warnings.clear();
    else if (event.type === "notification" && event.level !== "info" && warnings.size < MAX_LATE_WARNINGS)
      warnings.add(event.message);
  });
  stop.addEventListener("abort", () => client.tell("abort"));

  let result: Result | undefined;
  try {
    const opened = await client.request("open", session);
    // A host adapter may have sent a message of its own.
    if (opened.running) await client.request("settle").catch(() => {});
    phase = "prompt";
    try {
      ({ result } = await client.request("prompt", { ...prompt, wait: true, queue: "follow_up" }));
    } catch (error) {
      const ending = stop.aborted
        ? ({ stopReason: "aborted" } as const)
        : ({ stopReason: "error", error: messageOf(error), errorKind: "other" } as const);
      result = failedCommand(opened, await client.request("get_state"), ending);
    }
  } catch (error) {
    if (!stop.aborted) throw error;
    result = emptyResult({ stopReason: "aborted" });
  } finally {
    await client.close();
  }
  if (!result) throw new Error("The conversation gave no result.");
  return { ...result, warnings: [...new Set([...result.warnings, ...warnings, ...ofOtherRuns])], unanswered };
}
