import { existsSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { PluginSession } from "../../agent/plugin.ts";
import type { ToolContext, ToolResult } from "../../agent/tool.ts";
import type { Preview } from "../../protocol/shapes.ts";
import { messageOf } from "../../system/errors.ts";
import { writeFileSafely } from "../../system/files.ts";
import { count, head } from "../../system/text.ts";
import { isKnownAs, markSeen, targetOf } from "../file-access.ts";
import { loadSaver } from "../save-file.ts";
import { parsePatch } from "./parse.ts";
import { type Change, describeChange, diffOf, loadPlanner, shownChanges } from "./plan.ts";

const MAX_DIFF_CHARS = 400_000;

type Saver = Awaited<ReturnType<typeof loadSaver>>;

function wholeDiff(changes: Change[]): string {
  const diff = shownChanges(changes).map(diffOf).join("\n");
  return diff.length > MAX_DIFF_CHARS ? `${head(diff, MAX_DIFF_CHARS)}\n@@ the rest is not shown @@` : diff;
}

class PartlyApplied extends Error {}

/** Makes all the changes or, where the disk refuses one, takes back those before it. Gives what the savers noted. */
function commit(changes: Change[], savers: Map<string, Saver>): string {
  const undos: (() => void)[] = [];
  const setAside: string[] = [];
  const folders = changes.flatMap(({ replacesFolder, target }) => (replacesFolder ? target.path : []));
  const modes = new Map(
    changes.map((change) => [change, change.movedFrom?.old && statSync(change.movedFrom.target.path).mode & 0o7777]),
  );
  let notes = "";
  try {
    for (const path of [...folders, ...changes.flatMap(({ bytes, target }) => (bytes ? [] : target.path))]) {
      if (!existsSync(path)) continue;
      const aside = join(dirname(path), `.ama-${crypto.randomUUID()}.tmp`);
      renameSync(path, aside);
      setAside.push(aside);
      undos.push(() => renameSync(aside, path));
    }
    for (const change of changes) {
      const { target, old, bytes } = change;
      const save = savers.get(target.path);
      if (bytes && old && save) {
        notes += save(bytes);
        undos.push(() => save(old));
      } else if (bytes) {
        const made: string[] = [];
        for (let folder = dirname(target.path); !existsSync(folder); folder = dirname(folder)) made.push(folder);
        undos.push(() => {
          for (const folder of made) if (existsSync(folder)) rmdirSync(folder);
        });
        writeFileSafely(target.path, bytes, modes.get(change));
        undos.push(() => rmSync(target.path));
      }
    }
  } catch (error) {
    const stuck = undos.toReversed().flatMap((undo) => {
      try {
        undo();
        return [];
      } catch (failure) {
        return messageOf(failure);
      }
    });
    if (!stuck.length) throw error;
    throw new PartlyApplied(`The patch failed (${messageOf(error)}), and not all was taken back: ${stuck.join("; ")}`);
  }
  for (const aside of setAside) rmSync(aside, { recursive: true, force: true });
  return notes;
}

function refusal(error: unknown): never {
  throw error instanceof PartlyApplied ? error : new Error(`The patch changed nothing. ${messageOf(error)}`);
}

export async function previewPatch(patch: string, ctx: ToolContext): Promise<Preview> {
  try {
    const changes = (await loadPlanner(parsePatch(patch), ctx))();
    const removals = shownChanges(changes).flatMap(({ target, bytes, movedFrom }) =>
      movedFrom ? `Moves ${movedFrom.target.path} to ${target.path}` : bytes ? [] : `Deletes ${target.path}`,
    );
    return { facts: [`Changes ${count(shownChanges(changes).length, "file")}`, ...removals], diff: wholeDiff(changes) };
  } catch (error) {
    return refusal(error);
  }
}

export async function applyPatch(patch: string, session: PluginSession, ctx: ToolContext): Promise<ToolResult> {
  try {
    const sections = parsePatch(patch);
    const savers = new Map<string, Saver>();
    for (const path of sections.flatMap((section) => [section.path, section.moveTo ?? []].flat())) {
      const target = targetOf(path, ctx);
      savers.set(target.path, await loadSaver(target, session, ctx));
    }
    const changes = (await loadPlanner(sections, ctx))();
    const diff = wholeDiff(changes);
    const notes = commit(changes, savers);
    const seen = changes.flatMap((change) => {
      const { target, old } = change.movedFrom ?? change;
      return change.bytes && (!old || isKnownAs(target, old, ctx)) ? markSeen(change.target, change.bytes, ctx) : [];
    });
    const content = shownChanges(changes).map(describeChange).join("\n") + notes;
    return content
      ? { content, details: { diff, seen } }
      : { content: "The files were already as the patch has them." };
  } catch (error) {
    return refusal(error);
  }
}
