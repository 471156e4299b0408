import { exitCodeFor } from "../../protocol/exit-code.ts";
import type { Result } from "../../protocol/shapes.ts";
import { EXIT } from "../../system/errors.ts";
import type { Console } from "../console.ts";
import { resultObject } from "./result.ts";

export const OUTPUT_FORMATS = ["text", "json", "stream-json"] as const;

/** Prints how a run went, and gives its exit code. With `wantsJson`, only a structured answer is one. */
export async function reportResult(
  console: Console,
  { unanswered, ...result }: Result & { unanswered?: boolean },
  format: (typeof OUTPUT_FORMATS)[number],
  wantsJson = false,
): Promise<number> {
  if (format !== "text") console.json(resultObject(result));
  else if (result.structured !== undefined) console.json(result.structured);
  else if (result.text && !wantsJson) console.print(result.text);
  if (format === "text" && result.agents && exitCodeFor(result) === EXIT.limit)
    console.note((await import("./agent-reports.ts")).agentsTable(result.agents));
  if (result.error) console.note(result.error);
  if (unanswered)
    for (const line of new Set(result.deniedTools.map(({ toolName, reason }) => `${toolName} was denied: ${reason}`)))
      console.note(line);
  return exitCodeFor({ ...result, unanswered });
}
