import type { ToolUse } from "../../agent/hook-events.ts";
import { patchSides } from "../../protocol/patch-text.ts";
import { isRecord } from "../../system/records.ts";

export type Match = "whole" | "part" | undefined;

/** A patch as a call for each of its files: an `edit`, and for a new file also a `write`. */
function byFile(use: ToolUse): ToolUse[][] {
  const input = isRecord(use.toolInput) ? String(use.toolInput.input) : "";
  const sides = patchSides(input);
  return (use.effects.writes ?? []).map((path) => {
    const { isNew, oldText = "", newText = "" } = sides.get(path) ?? {};
    const call = { ...use, effects: { writes: [path], onlyFiles: true } };
    const edit = { ...call, toolName: "edit", toolInput: { path, oldText, newText, input } };
    return isNew ? [{ ...call, toolName: "write", toolInput: { path, content: newText, input } }, edit] : [edit];
  });
}

/** A guard that reads `newText` must see the text of several edits too. */
function withWholeEdit(use: ToolUse): ToolUse {
  const { toolName, toolInput } = use;
  if (toolName !== "edit" || !isRecord(toolInput) || !Array.isArray(toolInput.edits) || !toolInput.edits.length)
    return use;
  const edits = toolInput.edits.filter(isRecord);
  const joined = (key: string): string => edits.map((edit) => edit[key]).join("\n");
  return { ...use, toolInput: { ...toolInput, oldText: joined("oldText"), newText: joined("newText") } };
}

/**
 * The calls that a hook is run for. One that does another tool's work must not pass that tool's guards, so a hook that
 * does not name it sees it as that tool's: a patch as an `edit` of each file, and a terminal's command as `bash`'s.
 */
export async function callsSeen(
  use: ToolUse,
  matchOf: (use: ToolUse) => Promise<Match>,
): Promise<{ use: ToolUse; match: NonNullable<Match> }[]> {
  const { actsAs, command } = use.effects;
  const standIns =
    actsAs === "edit" ? byFile(use) : actsAs ? [[{ ...use, toolName: actsAs, toolInput: { command } }]] : [];
  const files = actsAs === "edit" ? standIns.flat().map(({ effects }) => ({ ...use, effects })) : [];
  const own = await Promise.all((files.length ? files : [use]).map(matchOf));
  if (own.some(Boolean))
    return [{ use: withWholeEdit(use), match: own.every((match) => match === "whole") ? "whole" : "part" }];
  const seen = standIns.map(async (forms) => {
    const matches = await Promise.all(forms.map(matchOf));
    const first = matches.findIndex(Boolean);
    const match = standIns.length === 1 && matches[first] === "whole" ? ("whole" as const) : ("part" as const);
    return first < 0 ? [] : [{ use: forms[first] as ToolUse, match }];
  });
  return (await Promise.all(seen)).flat();
}
