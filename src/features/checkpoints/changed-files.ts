import { type StructuredPatchHunk, structuredPatch } from "diff";
import type { PluginSession } from "../../agent/plugin.ts";
import type { Fields } from "../../protocol/commands.ts";
import type { Data } from "../../protocol/responses.ts";
import { findTurn, userTurns } from "../../session/turns.ts";
import { Pace } from "../../system/pace.ts";
import { displayPath } from "../../system/paths.ts";
import { redact } from "../../system/text.ts";
import { ENDED_LATE, fileHistory } from "./history.ts";
import { workspaceOf } from "./live.ts";
import { notesOn, textOfState } from "./session-diff.ts";
import { spelledOut } from "./store/names.ts";
import { isFolder, isSame } from "./store/nodes.ts";

const MAX_FILES = 2000;
/** Of diffs in one answer. A file that does not fit is asked for by itself. */
const MAX_CHARS = 3_000_000;
const COMPARE_MS = 200;

const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);

/** Where the shortest way from one to the other takes too long to find, all of one gives way to all of the other. */
function hunksOf(old: string, now: string): StructuredPatchHunk[] {
  const options = { context: 3, stripTrailingCr: true, timeout: COMPARE_MS };
  const patch = old && now ? structuredPatch("", "", old, now, undefined, undefined, options) : undefined;
  if (patch || old === now) return patch?.hunks ?? [];
  const [gone, come] = [linesOf(old), linesOf(now)];
  const lines = [...gone.map((line) => `-${line}`), ...come.map((line) => `+${line}`)];
  const [oldLines, newLines] = [gone.length, come.length];
  return [{ oldStart: Math.min(1, oldLines), oldLines, newStart: Math.min(1, newLines), newLines, lines }];
}

/** What a session or one of its turns has changed, a file at a time, for reviewing. */
export async function changedFiles(
  session: PluginSession,
  { turn, path: only }: Fields<"get_changes">,
): Promise<Data<"get_changes">> {
  const { log, services } = session;
  const workspace = workspaceOf(session);
  const [since, until] = turn ? [findTurn(log, turn).entryId, userTurns(log)[turn]?.entryId] : [0];
  const { changes, gaps, isLate } = await fileHistory(log, workspace, since, until);
  const changed = changes
    .filter(({ before, after }) => !isSame(before, after) && [before, after].some((each) => each && !isFolder(each)))
    .map((change) => ({ change, path: spelledOut(displayPath(workspace.path, change.path)) }))
    .filter(({ path }) => only === undefined || path === only);
  const files: Data<"get_changes">["files"] = [];
  const pace = new Pace();
  let room = MAX_CHARS;
  for (const { change, path } of changed.slice(0, MAX_FILES)) {
    if (pace.isDue) await pace.breathe();
    const { before, after } = change;
    const [old, now] = [textOfState(workspace.store, before), textOfState(workspace.store, after)];
    const hunks = old === undefined || now === undefined ? undefined : hunksOf(old, now);
    const linesWith = (sign: string): number =>
      hunks?.reduce((sum, { lines }) => sum + lines.filter((line) => line[0] === sign).length, 0) ?? 0;
    const diff = hunks
      ?.map(
        ({ oldStart, oldLines, newStart, newLines, lines }) =>
          `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join("\n")}`,
      )
      .join("\n");
    const fits = diff !== undefined && (only !== undefined || diff.length <= room);
    if (fits) room -= diff.length;
    files.push({
      path,
      status: before ? (after ? "changed" : "deleted") : "added",
      added: linesWith("+"),
      removed: linesWith("-"),
      ...(fits ? { diff: redact(diff, services.secrets) } : { omitted: hunks ? "room" : "content" }),
      notes: notesOn(change),
    });
  }
  return { files, more: changed.length - files.length, gaps: isLate && !session.run ? [...gaps, ENDED_LATE] : gaps };
}
