import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { PluginSession } from "../agent/plugin.ts";
import type { ToolContext } from "../agent/tool.ts";
import { statIfExists } from "../system/files.ts";
import { shortHash } from "../system/hash.ts";
import { displayPath, realPath, resolvePath } from "../system/paths.ts";
import { isRecord } from "../system/records.ts";
import { didYouMean } from "../system/suggest.ts";
import { lookAlikes, spelledOut } from "./look-alike.ts";

const MAX_WHOLE_FILE_BYTES = 64 * 1024 * 1024;

export interface Target {
  /** With links resolved: the file that was judged. */
  path: string;
  /** As the model is told of it. */
  shown: string;
}

/** The `details` of a result that leaves the model knowing a file. They restore that knowledge on resume. */
export interface SeenFile {
  path: string;
  hash?: string;
}

export function targetOf(path: string, ctx: ToolContext): Target {
  const absolute = resolvePath(ctx.cwd, path, ctx.env);
  return { path: realPath(absolute), shown: displayPath(ctx.cwd, absolute) };
}

export function notFound({ path, shown }: Target): Error {
  const alike = lookAlikes(path).filter((each) => each !== path);
  if (alike.length) {
    const names = alike.slice(0, 5).map(spelledOut).join(" or ");
    return new Error(`${shown} does not exist, but a name that looks the same does. Give the path as ${names}.`);
  }
  const siblings = statIfExists(dirname(path))?.isDirectory() ? readdirSync(dirname(path)).slice(0, 2000) : [];
  return new Error(`${shown} does not exist.${didYouMean(basename(path), siblings)}`);
}

/** A regular file's bytes, or undefined when there is nothing at the path. */
export function readWhole(target: Target): Buffer | undefined {
  const stats = statIfExists(target.path);
  if (!stats) return undefined;
  if (!stats.isFile())
    throw new Error(`${target.shown} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`);
  if (stats.size > MAX_WHOLE_FILE_BYTES) throw new Error(`${target.shown} is larger than 64 MiB. Use a command on it.`);
  return readFileSync(target.path);
}

/** Enough of a regular file's start to hold a BOM. */
export async function startOf({ path }: Target): Promise<Uint8Array | undefined> {
  return statIfExists(path)?.isFile() ? Bun.file(path).slice(0, 3).bytes() : undefined;
}

export const isKnownAs = (target: Target, bytes: Uint8Array, ctx: ToolContext): boolean =>
  ctx.readFiles.get(target.path) === shortHash(bytes);

export function markSeen(target: Target, bytes: Uint8Array, ctx: ToolContext): SeenFile {
  ctx.markRead(target.path, bytes);
  return { path: target.path, hash: ctx.readFiles.get(target.path) };
}

export function isSeenFile(details: unknown): details is Required<SeenFile> {
  return isRecord(details) && typeof details.path === "string" && typeof details.hash === "string";
}

/** Has a session that goes on from a log know which files it has seen. */
export function restoreSeenFiles({ messages, readFiles }: PluginSession): void {
  for (const message of messages) {
    if (message.role !== "tool" || !isRecord(message.details)) continue;
    // A patch's result lists its files.
    for (const file of [message.details.seen ?? message.details].flat().filter(isSeenFile))
      readFiles.set(file.path, file.hash);
  }
}
