import { Pace } from "../../system/pace.ts";
import { isInside } from "../../system/paths.ts";
import { MAX_FILE_BYTES } from "../../system/snapshot-limits.ts";
import { BUDGET, walk } from "./named-paths.ts";
import { contentAt, stateAt, statsAt } from "./store/disk.ts";
import { type Change, isFolder } from "./store/nodes.ts";
import { blobId } from "./store/objects.ts";

/**
 * What a command copies from beyond the snapshots, by path. Null is too much to read. They are only noted, and never
 * put back: whoever changes one later, such as a log, is as likely not to be the agent.
 */
export type Sources = Record<string, { id: string; size: number } | null>;

/** One command's sources, and the files that it wrote. */
export interface Copying {
  sources: Sources;
  made: Change[];
}

/** The files at and under `named` that lie in none of `folders`. */
export async function noteSources(named: string[], folders: string[]): Promise<Sources> {
  const sources: Sources = {};
  const room = { ...BUDGET };
  const pace = new Pace();
  const isOutside = (path: string): boolean => !folders.some((folder) => isInside(folder, path));
  for (const top of new Set(named.filter(isOutside))) {
    const paths = walk(top, Math.max(room.paths, 1));
    if (!paths) sources[top] = null;
    for (const path of paths?.filter(isOutside) ?? []) {
      const stats = statsAt(path);
      if (!stats?.isFile() || !stats.size) continue;
      const id = stats.size <= Math.min(room.bytes, MAX_FILE_BYTES) ? stateAt(path)?.id : undefined;
      sources[path] = id ? { id, size: stats.size } : null;
      room.paths--;
      if (id) room.bytes -= stats.size;
      if (pace.isDue) await pace.breathe();
    }
  }
  return sources;
}

/** A file that has only grown has lost nothing. */
function stillHolds(path: string, source: Sources[string]): boolean {
  if (!source) return statsAt(path) !== undefined;
  const content = contentAt(path);
  return content !== undefined && blobId(content.subarray(0, source.size)) === source.id;
}

/** The copies whose source has since been removed or replaced: the source's path, by the copy's path and by its id. */
export function copiesOfGone(copyings: Copying[], isAccountedFor: (path: string) => boolean): Map<string, string> {
  const copies = new Map<string, string>();
  for (const { sources, made } of copyings) {
    const gone = Object.entries(sources).filter(([path, source]) => !isAccountedFor(path) && !stillHolds(path, source));
    const byId = new Map(gone.flatMap(([path, source]) => (source ? [[source.id, path]] : [])));
    const madeIds = new Set(made.map(({ after }) => after?.id));
    const sourceIds = new Set(Object.values(sources).map((source) => source?.id));
    // A source with no exact copy was packed, unpacked or added to, so any file that is no other's copy may hold it.
    const reworked = gone.find(([, source]) => !source || !madeIds.has(source.id))?.[0];
    for (const { path, after } of made) {
      if (!after || isFolder(after)) continue;
      const original = byId.get(after.id) ?? (sourceIds.has(after.id) ? undefined : reworked);
      if (original) copies.set(path, original).set(after.id, original);
    }
  }
  return copies;
}
