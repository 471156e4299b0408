import { lstatSync, readdirSync, type Stats } from "node:fs";
import { ignoreOracle } from "./ignored.ts";
import { leftOut, type Node } from "./nodes.ts";
import type { Workspace } from "./workspace.ts";

const MIB = 1024 * 1024;
export const MAX_FILE_BYTES = 32 * MIB;
const MAX_IGNORED_FILE_BYTES = MIB;
const MAX_PATHS = 100_000;
const MAX_TOTAL_BYTES = 512 * MIB;

export class WorkspaceTooLarge extends Error {}

/** Whether git ignores a path, for each that it has been asked about. */
export type Verdicts = Map<string, boolean>;

export interface Found {
  name: string;
  /** From the workspace, with forward slashes. */
  path: string;
  stats?: Stats;
  /** Set for what stays out. */
  standIn?: Node;
  inside?: Found[];
}

interface SurveyOptions {
  /** The paths that git was asked about last time. */
  expected: string[];
  /** Such a path stays in, although git now ignores it. */
  wasCovered(path: string): boolean;
  signal?: AbortSignal;
}

export const tooLarge = (stats: Stats): Node => leftOut("too large", `${stats.size} ${stats.mtimeMs}`);

function reasonToSkip(name: string, absolute: string, stats: Stats, own: string[]): Node | undefined {
  if (name === ".git") return leftOut("git's own data");
  if (stats.isFile()) return stats.size > MAX_FILE_BYTES ? tooLarge(stats) : undefined;
  if (stats.isDirectory()) return own.includes(absolute) ? leftOut("ama's own data") : undefined;
  return stats.isSymbolicLink() ? undefined : leftOut("not a file");
}

/**
 * Lists all that a snapshot would hold, without reading a file. Git is asked only about folders and large files that
 * `verdicts` lacks: first about those `expected`, and then once for each level of new folders.
 */
export async function survey(
  workspace: Workspace,
  verdicts: Verdicts,
  { expected, wasCovered, signal }: SurveyOptions,
): Promise<Found> {
  const ask = ignoreOracle(workspace, signal);
  const learn = async (paths: string[]): Promise<void> => {
    const ignored = await ask(paths);
    for (const path of paths) verdicts.set(path, ignored.has(path) && !wasCovered(path));
  };
  const undecided: Found[] = [];
  let [paths, bytes] = [0, 0];

  const admit = (found: Found): void => {
    const { stats, path } = found;
    if (!stats) return;
    const isFolder = stats.isDirectory();
    const ignored = isFolder || stats.size > MAX_IGNORED_FILE_BYTES ? verdicts.get(path) : false;
    if (ignored === undefined) undecided.push(found);
    else if (ignored) found.standIn = leftOut("ignored", isFolder ? "" : `${stats.size} ${stats.mtimeMs}`);
    else if (isFolder) enter(found);
    else bytes += stats.size;
    if (bytes > MAX_TOTAL_BYTES) throw new WorkspaceTooLarge("it holds more than 512 MiB that git does not ignore");
  };

  const enter = (folder: Found): void => {
    const prefix = folder.path && `${folder.path}/`;
    let names: string[];
    try {
      names = readdirSync(`${workspace.path}/${prefix}`);
    } catch (error) {
      if (!prefix) throw error;
      folder.standIn = leftOut("unreadable");
      return;
    }
    paths += names.length;
    if (paths > MAX_PATHS) throw new WorkspaceTooLarge("it holds more than 100,000 files that git does not ignore");
    folder.inside = names.map((name) => {
      const found: Found = { name, path: prefix + name };
      const absolute = `${workspace.path}/${found.path}`;
      try {
        found.stats = lstatSync(absolute);
        found.standIn = reasonToSkip(name, absolute, found.stats, workspace.own);
      } catch {
        found.standIn = leftOut("unreadable");
      }
      if (!found.standIn) admit(found);
      return found;
    });
  };

  // It fails when a folder has since become a link, and the rounds below then ask afresh.
  if (expected.length) await learn(expected).catch(() => signal?.throwIfAborted());
  const root: Found = { name: "", path: "" };
  enter(root);
  while (undecided.length) {
    const round = undecided.splice(0);
    await learn(round.map(({ path }) => path));
    for (const found of round) admit(found);
  }
  return root;
}
