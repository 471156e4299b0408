import type { PluginLog } from "../../session/log.ts";
import { displayPath } from "../../system/paths.ts";
import { count } from "../../system/text.ts";
import { fileDiff } from "../../tools/file-diff.ts";
import { ENDED_LATE, fileHistory } from "./history.ts";
import type { NetChange } from "./net-change.ts";
import type { SnapshotSite } from "./site.ts";
import { spelledOut } from "./store/names.ts";
import { isFile, isFolder, isLeftOut, isLink, isSame, type PathState } from "./store/nodes.ts";
import { MissingObject } from "./store/object-files.ts";
import type { ObjectStore } from "./store/objects.ts";

const MAX_DIFF_CHARS = 400_000;
const MAX_COMPARED_BYTES = 2 * 1024 * 1024;

/** Undefined for what cannot be shown as text. */
export function textOfState(store: ObjectStore, state: PathState): string | undefined {
  if (!state || isFolder(state)) return "";
  if (isLeftOut(state)) return undefined;
  try {
    const bytes = store.read(state.id);
    if (isLink(state)) return `(a link to ${bytes})\n`;
    return bytes.length > MAX_COMPARED_BYTES || bytes.includes(0) ? undefined : bytes.toString();
  } catch (error) {
    if (error instanceof MissingObject) return undefined;
    throw error;
  }
}

/** What there is to say of a change besides its lines. */
export function notesOn({ before, after, interleaved, contested }: NetChange): string[] {
  const permissions = (state: PathState): string => ((state?.mode ?? 0) & 0o7777).toString(8);
  const sameKind = (isFile(before) && isFile(after)) || (isFolder(before) && isFolder(after));
  return [
    sameKind && before?.mode !== after?.mode && `mode ${permissions(before)} to ${permissions(after)}`,
    interleaved && "with changes by someone else in between",
    contested,
  ].flatMap((note) => note || []);
}

function describe(workspace: SnapshotSite, change: NetChange): { row: string; text: string } {
  const { path, before, after } = change;
  const name = spelledOut(displayPath(workspace.path, path));
  const facts = [!before && "added", !after && "deleted", ...notesOn(change)].filter(Boolean);
  const [old, now] = [textOfState(workspace.store, before), textOfState(workspace.store, after)];
  const comparable = old !== undefined && now !== undefined;
  if (!comparable) facts.push("content not shown");
  const heading = `# ${name}${isFolder(after ?? before) ? "/" : ""}: ${facts.join(", ") || "changed"}`;
  const diff = comparable && old !== now ? fileDiff(name, old, now) : "";
  const lines = diff.split("\n").slice(2);
  const counted = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  const size = lines.length > 1 ? `+${counted("+")} −${counted("-")}` : "";
  const row = `${!before ? "A" : after ? "M" : "D"} ${name}${isFolder(after ?? before) ? "/" : ""}  ${size}`.trimEnd();
  return { row, text: diff ? `${heading}\n${diff}` : heading };
}

/** What a session has changed in files, by tools and by commands, as a unified diff. Empty when it has changed none. */
export async function sessionDiff(
  log: PluginLog,
  workspace: SnapshotSite,
): Promise<{ diff: string; rows: string[]; gaps: string[] }> {
  const { changes, gaps, isLate } = await fileHistory(log, workspace, 0);
  const changed = changes.filter(({ before, after }) => !isSame(before, after));
  const parts: string[] = [];
  const rows: string[] = [];
  let length = 0;
  for (const change of changed) {
    if (length > MAX_DIFF_CHARS) {
      parts.push(`# ${count(changed.length - parts.length, "more path")} changed, and not shown`);
      rows.push(`and ${changed.length - rows.length} more`);
      break;
    }
    const { row, text } = describe(workspace, change);
    rows.push(row);
    parts.push(text);
    length += text.length;
  }
  return { diff: parts.join("\n"), rows, gaps: isLate ? [...gaps, ENDED_LATE] : gaps };
}
