import { constants, lstatSync, readFileSync, readlinkSync, renameSync, type Stats, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../../system/errors.ts";
import { findGit } from "../../system/git.ts";
import { homeDir, isInside, realPath } from "../../system/paths.ts";
import { leftOut, type Node, type State } from "./nodes.ts";
import { blobId, type ObjectStore, type Tree } from "./objects.ts";
import { type Found, MAX_FILE_BYTES, survey, tooLarge, type Verdicts } from "./survey.ts";
import { lookUp } from "./trees.ts";
import type { Workspace } from "./workspace.ts";

const CACHE_VERSION = 1;
const BREATH_MS = 15;

/** What the last snapshot saw, so that the next reads only what has changed. It can always be thrown away. */
interface StatCache {
  version: number;
  /** The paths that git was asked about. */
  asked: string[];
  /** For each folder: its path, its tree, and the stamps of what was in it, between slashes. */
  folders: [path: string, tree: string, stamps: string][];
}

const statCacheFile = (store: ObjectStore): string => join(store.gitDir, "stat-cache.json");

function readStatCache(store: ObjectStore): StatCache {
  try {
    const cache: StatCache = JSON.parse(readFileSync(statCacheFile(store), "utf8"));
    const top = cache.folders.at(-1);
    if (cache.version === CACHE_VERSION && top && store.has(top[1])) return cache;
  } catch {
    // There is none yet.
  }
  return { version: CACHE_VERSION, asked: [], folders: [] };
}

/** Why the whole folder cannot be snapshotted, if it cannot. */
export function obstacleTo({ path, env }: Workspace): string | undefined {
  const home = homeDir(env);
  if (dirname(path) === path) return "the workspace is the root folder";
  if (home && isInside(path, realPath(home))) return "the workspace is a home folder, or holds one";
  return findGit(env) ? undefined : "git is not installed";
}

function readNode(path: string, stats: Stats, identify: (content: Uint8Array) => string): Node {
  try {
    if (stats.isSymbolicLink()) return { mode: constants.S_IFLNK, id: identify(readlinkSync(path, "buffer")) };
    return { mode: stats.mode, id: identify(readFileSync(path)) };
  } catch (error) {
    // Anything else, such as a full disk, fails the snapshot.
    if ((error as { path?: string }).path !== path) throw error;
    return leftOut("unreadable", `${stats.size} ${stats.mtimeMs}`);
  }
}

/** What is at a path now. With `store`, its content is saved there. */
export function stateAt(path: string, store?: ObjectStore): State {
  // What lies beyond a link is not at this path.
  if (realPath(dirname(path)) !== dirname(path)) return null;
  let stats: Stats;
  try {
    stats = lstatSync(path);
  } catch (error) {
    return ["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error) ?? "") ? null : leftOut("unreadable");
  }
  if (stats.isDirectory()) return { mode: stats.mode, id: "" };
  if (!stats.isFile() && !stats.isSymbolicLink()) return leftOut("not a file");
  if (stats.size > MAX_FILE_BYTES) return tooLarge(stats);
  return readNode(path, stats, (content) => {
    const id = store ? store.putBlob(content) : blobId(content);
    store?.keep("blob", id);
    return id;
  });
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
}

/**
 * Saves the workspace. Call it inside `store.exclusively`. It covers what `earlier` covered, so that a turn which edits
 * .gitignore is still compared with like.
 */
export async function takeSnapshot(workspace: Workspace, earlier?: Snapshot, signal?: AbortSignal): Promise<Snapshot> {
  const { store } = workspace;
  const startedAt = Date.now();
  const cache = readStatCache(store);
  const verdicts: Verdicts = new Map(earlier?.verdicts);
  const wasCovered = (path: string): boolean => Boolean(lookUp(workspace, earlier?.tree, join(workspace.path, path)));
  const root = await survey(workspace, verdicts, { expected: verdicts.size ? [] : cache.asked, wasCovered, signal });
  const known = new Map(cache.folders.map((folder) => [folder[0], folder]));
  const next: StatCache = { version: CACHE_VERSION, asked: [], folders: [] };
  let breathedAt = performance.now();

  const save = async ({ path, inside = [] }: Found): Promise<string> => {
    const tree: Tree = new Map();
    const stamps: (string | undefined)[] = [];
    for (const found of inside) {
      const { name, stats } = found;
      if (verdicts.has(found.path)) next.asked.push(found.path);
      const node = found.standIn ?? (found.inside && stats && { mode: stats.mode, id: await save(found) });
      if (node) tree.set(name, node);
      stamps.push(node ? `${node.mode} ${node.id} ${name}` : stats && stampOf(name, stats, startedAt));
    }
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
        if (kept || performance.now() - breathedAt < BREATH_MS) continue;
        await new Promise(setImmediate);
        signal?.throwIfAborted();
        breathedAt = performance.now();
      }
      id = store.putTree(tree);
    }
    next.folders.push([path, id, joined]);
    return id;
  };

  const id = await save(root);
  store.keep("tree", id);
  writeFileSync(`${statCacheFile(store)}.new`, JSON.stringify(next));
  renameSync(`${statCacheFile(store)}.new`, statCacheFile(store));
  return { tree: id, verdicts };
}
