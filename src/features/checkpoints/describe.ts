import { dirname } from "node:path";
import { count, oneLine } from "../../system/text.ts";
import type { FileAction, RewindResult } from "./rewind.ts";
import type { PathNote } from "./store/trees.ts";

const MAX_LINES = 40;
const SHORT_COMMIT_ID = 10;

/** A name with a line break in it must not pass for two. */
const printable = (path: string): string => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);

function section(heading: string, lines: string[]): string[] {
  const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
  return lines.length ? [heading, ...[...lines.slice(0, MAX_LINES), ...more].map((line) => `  ${line}`)] : [];
}

const notes = (heading: string, items: PathNote[]): string[] =>
  section(
    heading,
    items.map(({ path, reason }) => `${printable(path)}: ${reason}`),
  );

/** In a long list, a folder that comes or goes whole stands for all that is in it. */
function actionLines(files: FileAction[]): string[] {
  const rows: { file: FileAction; inside: number }[] = [];
  const wholeFolders = new Map<string, (typeof rows)[number]>();
  for (const file of files) {
    const above = wholeFolders.get(dirname(file.path));
    const row = above ?? { file, inside: 0 };
    if (above) above.inside++;
    else rows.push(row);
    const isWhole = file.folder && (file.action === "recreate" || file.action === "delete");
    if (isWhole && files.length > MAX_LINES) wholeFolders.set(file.path, row);
  }
  return rows.map(
    ({ file: { action, path, folder }, inside }) =>
      `${action.padEnd(8)}  ${printable(path)}${folder ? "/" : ""}${inside ? `, with ${count(inside, "path")} in it` : ""}`,
  );
}

export const hasWork = ({ conversation, files }: RewindResult): boolean => conversation || files.length > 0;

function destination({ turn, prompt }: RewindResult): string {
  if (prompt === undefined) return "Undo the last rewind.";
  return `Back to before ${turn === undefined ? "the workflow run" : `turn ${turn}`}: ${oneLine(prompt, 70)}`;
}

/** What a rewind would do. */
export function previewText(result: RewindResult): string {
  const { files, conflicts } = result;
  const replaced = new Set(files.map(({ path }) => path));
  return [
    destination(result),
    result.conversation ? "The conversation goes back." : "The conversation stays as it is.",
    ...(files.length ? section("Files:", actionLines(files)) : ["No recorded change to a file is taken back."]),
    ...notes(
      "Conflicts, kept as they are now:",
      conflicts.filter(({ path }) => !replaced.has(path)),
    ),
    ...notes(
      "Conflicts, overwritten:",
      conflicts.filter(({ path }) => replaced.has(path)),
    ),
    ...notes("Cannot be put back:", result.unrecoverable),
    ...section(
      "Commits that stay in git:",
      result.commits.map(({ id, subject }) => `${id.slice(0, SHORT_COMMIT_ID)} ${oneLine(subject, 70)}`),
    ),
    ...notes("Not in snapshots, and left as they are:", result.leftOut),
    ...result.gaps,
  ].join("\n");
}

/** What a rewind has done. `undoWith` is the command that takes it back. */
export function outcomeText(result: RewindResult, undoWith: string): string {
  if (!result.applied) return "Nothing was changed.";
  const restored = result.files.length - result.failed.length;
  const parts = [
    ...(restored > 0 ? [count(restored, "path")] : []),
    ...(result.conversation ? ["the conversation"] : []),
  ];
  return [
    ...notes("Could not be restored:", result.failed),
    ...(result.complete ? [] : ["Not all that was there before is back."]),
    `Restored ${parts.join(" and ") || "nothing"}. To take that back: ${undoWith}`,
  ].join("\n");
}
