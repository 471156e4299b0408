import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readTextFile, statIfExists } from "../../../system/files.ts";
import { readJsonFile } from "../../../system/formats/settings-file.ts";
import { isRecord } from "../../../system/records.ts";

export const ENTRY = "src/host.ts";
export const OUTPUT = "dist/host.js";
export const CLIENT_ENTRY = "src/client.tsx";
/** In dist/. */
export const CLIENT_FILES = { client: "client.js", styles: "client.css" } as const;
/** All that a build may write. */
export const BUILT_FILES = [OUTPUT, ...Object.values(CLIENT_FILES).map((name) => `dist/${name}`)];

const MAX_ENTRIES = 5000;
const MAX_SEARCH_DEPTH = 3;
const MAX_FOLDERS_SEARCHED = 2000;

const isSkipped = (name: string): boolean => name.startsWith(".") || name === "node_modules";

/** The files and folders below `top`, relative to the module and with forward slashes. */
export function entriesIn(folder: string, top: string): { path: string; isFile: boolean }[] {
  if (!statIfExists(join(folder, top))?.isDirectory()) return [];
  const found = [{ path: top, isFile: false }];
  for (const { path, isFile } of found) {
    if (isFile) continue;
    for (const entry of readdirSync(join(folder, path), { withFileTypes: true })) {
      const inner = path ? `${path}/${entry.name}` : entry.name;
      if (!isSkipped(entry.name)) found.push({ path: inner, isFile: !entry.isDirectory() });
    }
    if (found.length > MAX_ENTRIES) throw new Error(`${join(folder, top)} holds more than ${MAX_ENTRIES} files.`);
  }
  return found.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export type BuildState = "missing" | "stale" | "current";

export function buildStateOf(folder: string): BuildState {
  const built = statIfExists(join(folder, OUTPUT));
  if (!built?.size) return "missing";
  // A module that came as a package may have no source.
  const sources = entriesIn(folder, "src").flatMap(({ path, isFile }) => (isFile ? path : []));
  const isNewer = (path: string): boolean => (statIfExists(join(folder, path))?.mtimeMs ?? 0) > built.mtimeMs;
  const hasClient = statIfExists(join(folder, "dist", CLIENT_FILES.client)) !== undefined;
  if (sources.length && sources.includes(CLIENT_ENTRY) !== hasClient) return "stale";
  return sources.length && [...sources, "package.json"].some(isNewer) ? "stale" : "current";
}

/** The code below `top`, by path. */
export function readSources(folder: string, top: string): Map<string, string> {
  const files = entriesIn(folder, top).filter(
    ({ path, isFile }) => isFile && /(?<!\.d|\.test)\.[cm]?[jt]sx?$/.test(path),
  );
  return new Map(files.map(({ path }) => [path, readTextFile(join(folder, path)) ?? ""]));
}

/** The folders of a workspace that hold a module of this name. No link is followed. */
export async function findUnits(workspace: string, name: string): Promise<string[]> {
  const found: string[] = [];
  const queue = [{ folder: workspace, depth: 0 }];
  for (const { folder, depth } of queue) {
    const json = await readJsonFile(join(folder, "package.json")).catch(() => undefined);
    if (isRecord(json) && "ama" in json && String(json.name).split("/").at(-1) === name) found.push(folder);
    if (depth === MAX_SEARCH_DEPTH || queue.length > MAX_FOLDERS_SEARCHED) continue;
    const entries = await Promise.try(() => readdirSync(folder, { withFileTypes: true })).catch(() => []);
    for (const entry of entries)
      if (entry.isDirectory() && !isSkipped(entry.name))
        queue.push({ folder: join(folder, entry.name), depth: depth + 1 });
  }
  return found;
}
