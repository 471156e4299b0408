import type { ToolUse } from "../../agent/hook-events.ts";
import { isRecord } from "../../system/records.ts";

export type Match = "whole" | "part" | undefined;

/** A patch as one call for each of its files, under this name. */
const byFile = (use: ToolUse, toolName: string): ToolUse[] =>
  (use.effects.writes ?? []).map((path) => ({
    ...use,
    toolName,
    toolInput: { path, ...(isRecord(use.toolInput) && use.toolInput) },
    effects: { writes: [path], onlyFiles: true },
  }));

/**
 * The calls that a hook is run for. One that does another tool's work must not pass that tool's guards, so a hook that
 * does not name it sees it as that tool's: a patch as an `edit` of each file, and a terminal's command as `bash`'s.
 */
export async function callsSeen(
  use: ToolUse,
  matchOf: (use: ToolUse) => Promise<Match>,
): Promise<{ use: ToolUse; match: NonNullable<Match> }[]> {
  const { actsAs, command } = use.effects;
  const files = actsAs === "edit" ? byFile(use, use.toolName) : [];
  const own = await Promise.all((files.length ? files : [use]).map(matchOf));
  if (own.some(Boolean)) return [{ use, match: own.every((match) => match === "whole") ? "whole" : "part" }];
  if (!actsAs) return [];
  const standIns = actsAs === "edit" ? byFile(use, actsAs) : [{ ...use, toolName: actsAs, toolInput: { command } }];
  const matches = await Promise.all(standIns.map(matchOf));
  const match = matches.length === 1 && matches[0] === "whole" ? "whole" : "part";
  return standIns.flatMap((each, index) => (matches[index] ? { use: each, match } : []));
}
