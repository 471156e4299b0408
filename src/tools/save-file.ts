import fs, { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import type { PluginSession } from "../agent/plugin.ts";
import type { ToolContext } from "../agent/tool.ts";
import type { Effects } from "../permissions/needs.ts";
import { overwriteFile, statIfExists, writeFileSafely } from "../system/files.ts";
import { displayPath } from "../system/paths.ts";
import { loadLibc } from "../system/processes/libc.ts";
import { type Target, targetOf } from "./file-access.ts";

const MAX_SEARCHED_ENTRIES = 1_000_000;

/** A file's other names, its hard links. "outside" when one of them is not in the workspace. */
async function otherNames(path: string, session: PluginSession, signal: AbortSignal): Promise<string[] | "outside"> {
  const stats = statIfExists(path);
  if (!stats?.isFile() || stats.nlink < 2) return [];
  const { dev, ino } = statSync(path, { bigint: true });
  const names = new Set<string>();
  const folders = new Set([session.cwd, ...session.permissions.roots]);
  let searched = 0;
  for (const folder of folders) {
    signal.throwIfAborted();
    for (const entry of await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const name = join(folder, entry.name);
      if (entry.isDirectory()) folders.add(name);
      const found = entry.isFile() ? lstatSync(name, { bigint: true, throwIfNoEntry: false }) : undefined;
      if (found?.ino === ino && found.dev === dev) names.add(name);
      if (names.size === stats.nlink) return [...names].filter((each) => each !== path);
      if (++searched > MAX_SEARCHED_ENTRIES) return "outside";
    }
  }
  return "outside";
}

/** A write changes a file under each of its names, so rules are held against them all. */
export async function writeNeeds(path: string, session: PluginSession, ctx: ToolContext): Promise<Effects | undefined> {
  const others = await otherNames(targetOf(path, ctx).path, session, ctx.signal).catch(() => []);
  return others === "outside" || !others.length ? undefined : { writes: [path, ...others] };
}

/** Gives a function that changes a file's content and nothing else, and returns what the model should know of that. */
export async function loadSaver(
  { path }: Target,
  session: PluginSession,
  ctx: ToolContext,
): Promise<(bytes: Uint8Array) => string> {
  const [others, libc] = await Promise.all([otherNames(path, session, ctx.signal), loadLibc()]);
  return (bytes) => {
    if (others === "outside") {
      writeFileSafely(path, bytes);
      return " It was a hard link to a file outside the workspace, which is unchanged: the two are now separate.";
    }
    if (others.length || libc?.hasAttributes(path)) overwriteFile(path, bytes);
    else writeFileSafely(path, bytes);
    const shown = others.slice(0, 10).map((name) => displayPath(ctx.cwd, name));
    return others.length ? ` The same file is also ${shown.join(", ")}, by a hard link.` : "";
  };
}
