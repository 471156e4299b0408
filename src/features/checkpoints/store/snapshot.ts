import type { Stats } from "node:fs";
import { dirname, join } from "node:path";
import { Pace } from "../../../system/pace.ts";
import { homeDir, isInside, realPath } from "../../../system/paths.ts";
import { findGit } from "../../../system/processes/git.ts";
import type { SnapshotSite } from "../site.ts";
import { readNode } from "./disk.ts";
import { LISTED } from "./nodes.ts";
import type { Tree } from "./objects.ts";
import { readStatCache, type StatCache, writeStatCache } from "./stat-cache.ts";
import { type Found, survey, type Verdicts, WorkspaceTooLarge } from "./survey.ts";
import { treeReader } from "./trees.ts";

/** Why the whole folder cannot be snapshotted, if it cannot. */
export function obstacleTo({ path, env }: SnapshotSite): string | undefined {
  const home = homeDir(env);
  if (dirname(path) === path) return "it is the root folder";
  if (home && isInside(path, realPath(home))) return "it is a home folder, or holds one";
  return findGit(env) ? undefined : "git is not installed";
}

/** Undefined for a file so fresh that it could change again within the same tick of the file system's clock. */
function stampOf(name: string, { ino, size, mode, ctimeMs, mtimeMs }: Stats, startedAt: number): string | undefined {
  const tickMs = ctimeMs % 1000 === 0 ? 2100 : 50;
  if (ctimeMs > startedAt - tickMs) return undefined;
  return `${ino} ${size} ${mode} ${Math.floor(ctimeMs)} ${Math.floor(mtimeMs)} ${name}`;
}

export interface Snapshot {
  tree: string;
  verdicts: Verdicts;
  /** Of the files that it holds. */
  inodes: Set<number>;
  /** The folders in it that have a `.git`. */
  repositories: string[];
}

/**
 * Saves a folder. Call it inside `store.exclusively`. It covers all that `earlier` covered, and with that it never
 * fails for size. Without, it first checks the store, and heals it.
 */
export async function takeSnapshot(
  workspace: SnapshotSite,
  earlier?: Pick<Snapshot, "tree"> & Partial<Snapshot>,
  signal?: AbortSignal,
): Promise<Snapshot> {
  const { store } = workspace;
  const startedAt = Date.now();
  const pace = new Pace(signal);
  const cache = await readStatCache(workspace, !earlier, pace);
  const verdicts: Verdicts = earlier?.verdicts ?? { ignored: new Map(), tracked: new Set() };
  const read = earlier && treeReader(store, workspace.path, earlier.tree);
  const options = { earlier: read && ((path: string) => read(join(workspace.path, path))), signal };
  const root = await survey(workspace, verdicts, { ...options, expected: earlier?.verdicts ? [] : cache.asked }).catch(
    (error: unknown) => {
      if (!earlier || !(error instanceof WorkspaceTooLarge)) throw error;
      return survey(workspace, verdicts, { ...options, expected: [], overgrown: true });
    },
  );
  const known = new Map(cache.folders.map((folder) => [folder[0], folder]));
  const next: StatCache = { asked: [], folders: [] };
  const inodes = new Set<number>();
  const repositories: string[] = [];

  const save = async ({ path, inside = [] }: Found): Promise<string> => {
    const tree: Tree = new Map();
    const stamps: (string | undefined)[] = [];
    for (const found of inside) {
      const { name, stats } = found;
      if (verdicts.ignored.has(found.path)) next.asked.push(found.path);
      if (name === ".git") repositories.push(join(workspace.path, path));
      const mode = (stats?.mode ?? 0) | (found.listed ? LISTED : 0);
      const node = found.standIn ?? (found.inside && { mode, id: await save(found) });
      if (node) tree.set(name, node);
      else if (stats) inodes.add(stats.ino);
      stamps.push(node ? `${node.mode} ${node.id} ${name}` : stats && stampOf(name, stats, startedAt));
    }
    if (pace.isDue) await pace.breathe();
    const [, oldId, oldStamps] = known.get(path) ?? [];
    const joined = stamps.map((stamp) => stamp ?? "?").join("/");
    let id = joined === oldStamps && !stamps.includes(undefined) ? oldId : undefined;
    if (!id) {
      const oldTree = oldId && store.has(oldId) ? store.readTree(oldId) : undefined;
      const unchanged = new Set(oldStamps?.split("/"));
      for (const [index, { name, path: file, stats }] of inside.entries()) {
        if (tree.has(name) || !stats) continue;
        const stamp = stamps[index];
        const kept = stamp && unchanged.has(stamp) ? oldTree?.get(name) : undefined;
        tree.set(name, kept ?? readNode(join(workspace.path, file), stats, (content) => store.putBlob(content)));
        if (!kept && pace.isDue) await pace.breathe();
      }
      id = store.putTree(tree);
    }
    next.folders.push([path, id, joined]);
    return id;
  };

  const tree = await store.objects.inBatch(() => save(root));
  store.keep("tree", tree);
  writeStatCache(workspace, next, !earlier);
  return { tree, verdicts, inodes, repositories };
}
