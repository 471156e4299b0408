import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryLock } from "../../system/lock.ts";
import { isFolder, isLeftOut } from "./store/nodes.ts";
import { MissingObject } from "./store/object-files.ts";
import type { ObjectStore } from "./store/objects.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const LIMITS = { maxAgeMs: 30 * DAY_MS, maxBytes: 2 * 1024 ** 3 };
const GROWTH_BETWEEN_PRUNES = 256 * 1024 ** 2;
/** The two snapshots of the latest turn stay, whatever their size. */
const NEWEST_TREES_KEPT = 2;

const usageFile = (gitDir: string): string => join(gitDir, "usage.json");

function readUsage(gitDir: string): { prunedAt: number; writtenBytes: number } {
  try {
    return JSON.parse(readFileSync(usageFile(gitDir), "utf8"));
  } catch {
    return { prunedAt: 0, writtenBytes: 0 };
  }
}

/** Drops the snapshots that are too old and then, oldest first, those that do not fit. Call it as the only writer. */
export function prune(store: ObjectStore, { maxAgeMs, maxBytes } = LIMITS): void {
  const refs = readdirSync(store.refsDir)
    .map((name) => ({ name, time: statSync(join(store.refsDir, name)).mtimeMs }))
    .sort((a, b) => b.time - a.time);
  const live = new Set<string>();
  let [bytes, trees] = [0, 0];
  for (const { name, time } of refs) {
    const [type, id = ""] = name.split("-");
    const added = new Set<string>();
    const mark = (object: string, isTree: boolean): void => {
      if (live.has(object) || added.has(object)) return;
      added.add(object);
      bytes += store.objects.sizeOf(object);
      for (const node of isTree ? store.readTree(object).values() : [])
        if (!isLeftOut(node)) mark(node.id, isFolder(node));
    };
    const isNewest = type === "tree" && trees++ < NEWEST_TREES_KEPT;
    let keeps = Date.now() - time <= maxAgeMs && (isNewest || bytes <= maxBytes);
    try {
      if (keeps) mark(id, type === "tree");
    } catch (error) {
      if (!(error instanceof MissingObject)) throw error;
      keeps = false;
    }
    if (keeps && (isNewest || bytes <= maxBytes)) for (const object of added) live.add(object);
    else rmSync(join(store.refsDir, name));
  }
  store.objects.keepOnly(live);
}

/** Removes the stores of workspaces in which nothing has been saved for the whole age limit. */
export function removeAbandonedStores(root: string): void {
  for (const entry of readdirSync(root, { withFileTypes: true })) {
    const gitDir = join(root, entry.name);
    const stats = entry.isDirectory() ? statSync(gitDir, { throwIfNoEntry: false }) : undefined;
    const usedAt =
      stats && Math.max(stats.mtimeMs, statSync(usageFile(gitDir), { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const lock = usedAt && Date.now() - usedAt > LIMITS.maxAgeMs ? tryLock(`${gitDir}.lock`) : undefined;
    try {
      if (lock) rmSync(gitDir, { recursive: true, force: true });
    } finally {
      lock?.release();
    }
  }
}

/** Prunes once a day, and sooner when much has been written. */
export function pruneIfDue(store: ObjectStore): void {
  const last = readUsage(store.gitDir);
  let usage = { prunedAt: last.prunedAt, writtenBytes: last.writtenBytes + store.objects.takeWrittenBytes() };
  if (Date.now() - usage.prunedAt > DAY_MS || usage.writtenBytes > GROWTH_BETWEEN_PRUNES) {
    // A new store has nothing to lose yet.
    if (usage.prunedAt) prune(store);
    removeAbandonedStores(dirname(store.gitDir));
    usage = { prunedAt: Date.now(), writtenBytes: 0 };
  }
  writeFileSync(usageFile(store.gitDir), JSON.stringify(usage));
}
