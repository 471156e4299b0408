import { lstat, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { statIfExists } from "../system/files.ts";
import { shortHash } from "../system/hash.ts";

const MAX_TOTAL_BYTES = 256 * 1024 * 1024;
const MAX_AGE_MS = 7 * 24 * 3_600_000;
/** Its age is that of the last search through all sessions. */
const SEARCHED = ".searched";

const isOld = (time: number): boolean => Date.now() - time > MAX_AGE_MS;

async function filesIn(folder: string): Promise<{ path: string; size: number; mtimeMs: number }[]> {
  const names = await readdir(folder).catch(() => []);
  const files = names.map(async (name) => {
    const stats = await lstat(join(folder, name)).catch(() => undefined);
    return stats?.isFile() ? [{ path: join(folder, name), size: stats.size, mtimeMs: stats.mtimeMs }] : [];
  });
  return (await Promise.all(files)).flat();
}

/**
 * The folders that hold spill files. Each has a note in `spills/`, so that no run need search every session. A search
 * now and then finds those whose process died before it could leave one.
 */
async function spillFolders(dataDir: string, own: string[]): Promise<string[]> {
  const [notes, sessions] = [join(dataDir, "spills"), join(dataDir, "sessions")];
  const added = [...own];
  await mkdir(notes, { recursive: true, mode: 0o700 });
  if (isOld(statIfExists(join(notes, SEARCHED))?.mtimeMs ?? 0)) {
    const found = new Bun.Glob("*/*/**/outputs").scan({ cwd: sessions, absolute: true, onlyFiles: false, dot: true });
    added.push(...(await Array.fromAsync(found)));
    await writeFile(join(notes, SEARCHED), "\n");
  }
  for (const folder of added) await writeFile(join(notes, shortHash(folder)), folder);
  const folders: string[] = [];
  for (const { path } of await filesIn(notes)) {
    const folder = await readFile(path, "utf8").catch(() => "");
    if (basename(folder) !== "outputs" || basename(path) !== shortHash(folder)) continue;
    if ((await readdir(folder).catch(() => [])).length) folders.push(folder);
    else await rm(path, { force: true });
  }
  return folders;
}

/** Deletes the spill files of all sessions that are too old, and then the oldest until the rest fit. */
export async function limitSpills(dataDir: string | undefined, own: string[]): Promise<void> {
  const isInUse = dataDir && statIfExists(join(dataDir, "sessions"));
  const folders = isInUse ? await spillFolders(dataDir, own).catch(() => own) : own;
  const files = (await Promise.all(folders.map(filesIn))).flat().sort((a, b) => b.mtimeMs - a.mtimeMs);
  let total = 0;
  for (const { path, size, mtimeMs } of files) {
    total += size;
    if (total > MAX_TOTAL_BYTES || isOld(mtimeMs)) await rm(path, { force: true }).catch(() => {});
  }
}
