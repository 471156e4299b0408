import { lstatSync, type Stats } from "node:fs";
import { isBuildOutput } from "../../../system/build-output.ts";
import { Pace } from "../../../system/pace.ts";
import { MAX_FILE_BYTES, MAX_IGNORED_FILE_BYTES, MIB } from "../../../system/snapshot-limits.ts";
import type { SnapshotSite } from "../site.ts";
import { statsAt } from "./disk.ts";
import { ignoreOracle, trackedAmong } from "./ignored.ts";
import { listFolder, onDisk } from "./names.ts";
import { isLeftOut, isListed, leftOut, type Node, type PathState } from "./nodes.ts";

const LIMITS = { paths: 100_000, bytes: 512 * MIB };
/** What is taken in of all that is new, once a turn has outgrown the limits. */
const ALLOWANCE = { paths: 10_000, bytes: 64 * MIB };
const MAX_LISTED = { inOneFolder: 5000, inAll: 20_000 };

export class WorkspaceTooLarge extends Error {}

/** What git has said. It holds for a whole turn, so that one which edits .gitignore is still compared with like. */
export interface Verdicts {
  ignored: Map<string, boolean>;
  /** Ignored, and tracked or on the way to what is. */
  tracked: Set<string>;
}

export interface Found {
  name: string;
  /** From the workspace, with forward slashes. */
  path: string;
  stats?: Stats;
  /** Set for what stays out. */
  standIn?: Node;
  inside?: Found[];
  /** Set for an ignored folder: whether all its folders are entered, or only those with tracked files. */
  listed?: "whole" | "in part";
}

interface SurveyOptions {
  /** The paths that git was asked about last time. */
  expected: string[];
  /** What the turn's last snapshot has at a path. What that holds stays in, whatever has happened since. */
  earlier?: (path: string) => PathState | undefined;
  /** Leaves out what is new and does not fit, in place of failing. */
  overgrown?: boolean;
  signal?: AbortSignal;
}

function reasonToSkip(name: string, absolute: string, stats: Stats, own: string[]): Node | undefined {
  if (name === ".git") return leftOut("git's own data");
  if (stats.isFile()) return stats.size > MAX_FILE_BYTES ? leftOut("too large", stats) : undefined;
  if (stats.isDirectory()) return own.includes(absolute) ? leftOut("ama's own data") : undefined;
  return stats.isSymbolicLink() ? undefined : leftOut("not a file");
}

/** How many paths lie below a folder, apart from what builds write. It stops counting above `limit`. */
function countPaths(folder: string, limit: number): number {
  let count = 0;
  const folders = [folder];
  for (const each of folders) {
    try {
      const names = listFolder(each);
      count += names.length;
      if (count > limit) break;
      const entered = names.filter((name) => name !== ".git" && !isBuildOutput(name)).map((name) => `${each}/${name}`);
      folders.push(...entered.filter((path) => statsAt(path)?.isDirectory()));
    } catch {
      // The survey names it as unreadable.
    }
  }
  return count;
}

/**
 * Lists all that a snapshot would hold, without reading a file. Git is asked only about folders and large files that
 * `verdicts` lacks: first about those `expected`, and then once for each level of new folders.
 */
export async function survey(
  workspace: SnapshotSite,
  verdicts: Verdicts,
  { expected, earlier, overgrown, signal }: SurveyOptions,
): Promise<Found> {
  const root: Found = { name: "", path: "", inside: [] };
  // A command may have removed the workspace itself.
  if (!statsAt(workspace.path)?.isDirectory()) return root;
  const ask = ignoreOracle(workspace, signal);
  const learn = async (paths: string[]): Promise<void> => {
    const ignored = await ask(paths);
    if (!earlier) for (const path of await trackedAmong(workspace, [...ignored], signal)) verdicts.tracked.add(path);
    for (const path of paths) verdicts.ignored.set(path, ignored.has(path));
  };
  const pace = new Pace(signal);
  const unentered = [root];
  const undecided: Found[] = [];
  const used = { paths: 0, bytes: 0, listed: 0 };

  const listingOf = ({ name, path }: Found, above: Found["listed"]): Found["listed"] => {
    if (earlier) return isListed(earlier(path) ?? null) ? "in part" : undefined;
    if (!isBuildOutput(name)) {
      if (above === "whole") return above;
      const room = above ? -1 : Math.min(MAX_LISTED.inOneFolder, MAX_LISTED.inAll - used.listed);
      const count = room < 0 ? 0 : countPaths(`${workspace.path}/${path}`, room);
      if (count <= room) {
        used.listed += count;
        return "whole";
      }
    }
    return verdicts.tracked.has(path) ? "in part" : undefined;
  };

  const wasHeld = (path: string): boolean => {
    const state = earlier?.(path) ?? null;
    return state !== null && !isLeftOut(state) && !isListed(state);
  };

  const take = (found: Found, stats: Stats): void => {
    const file = stats.isDirectory() ? undefined : stats;
    if (!overgrown || !wasHeld(found.path)) {
      const [paths, bytes] = [used.paths + 1, used.bytes + (file?.size ?? 0)];
      if (overgrown && (earlier?.(found.path) || paths > ALLOWANCE.paths || bytes > ALLOWANCE.bytes)) {
        found.standIn = leftOut("too large", file);
        return;
      }
      if (paths > LIMITS.paths)
        throw new WorkspaceTooLarge("it holds more than 100,000 files that git does not ignore");
      if (bytes > LIMITS.bytes) throw new WorkspaceTooLarge("it holds more than 512 MiB that git does not ignore");
      Object.assign(used, { paths, bytes });
    }
    if (!file) unentered.push(found);
  };

  const admit = (found: Found, above?: Found["listed"]): void => {
    const { stats, path } = found;
    if (!stats) return;
    const isFolder = stats.isDirectory();
    const matters = isFolder || stats.size > MAX_IGNORED_FILE_BYTES;
    const ignored = above ? true : matters && verdicts.ignored.get(path);
    if (ignored === undefined) undecided.push(found);
    else if (!ignored || wasHeld(path) || (!isFolder && verdicts.tracked.has(path))) take(found, stats);
    else {
      found.listed = isFolder ? listingOf(found, above) : undefined;
      if (found.listed) unentered.push(found);
      else found.standIn = leftOut("ignored", isFolder ? undefined : stats);
    }
  };

  const enter = async (folder: Found): Promise<void> => {
    const prefix = folder.path && `${folder.path}/`;
    let names: string[];
    try {
      names = listFolder(`${workspace.path}/${prefix}`);
    } catch (error) {
      if (!prefix) throw error;
      folder.standIn = leftOut("unreadable");
      return;
    }
    folder.inside = [];
    for (const name of names) {
      const found: Found = { name, path: prefix + name };
      const absolute = `${workspace.path}/${found.path}`;
      try {
        found.stats = lstatSync(onDisk(absolute));
        found.standIn = reasonToSkip(name, absolute, found.stats, workspace.own);
      } catch {
        found.standIn = leftOut("unreadable");
      }
      if (!found.standIn) admit(found, folder.listed);
      folder.inside.push(found);
      if (pace.isDue) await pace.breathe();
    }
  };

  // It fails when a folder has since become a link, and the rounds below then ask afresh.
  if (expected.length) await learn(expected).catch(() => signal?.throwIfAborted());
  while (unentered.length) {
    for (let folder = unentered.pop(); folder; folder = unentered.pop()) await enter(folder);
    const round = undecided.splice(0);
    if (round.length) await learn(round.map(({ path }) => path));
    for (const found of round) {
      admit(found);
      if (pace.isDue) await pace.breathe();
    }
  }
  return root;
}
