import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { readSettings, updateSettings } from "../system/formats/settings-file.ts";
import {
  ancestors,
  displayPath,
  type Env,
  homeDir,
  isInside,
  realPath,
  repositoryRoot,
  resolvePath,
} from "../system/paths.ts";
import { projectFolders, userFile } from "./config.ts";
import type { Dirs } from "./dirs.ts";
import { originOf } from "./worktree.ts";

/** What a folder can hold that runs code or instructs the model. */
const NEEDS_TRUST = [".ama/hooks.json", ".ama/skills", ".ama/prompts", ".ama/agents", ".mcp.json"];
const SHARED_SKILLS = ".agents/skills";

/** "ask" withdraws an answer, also one that was given for a folder above. */
export type TrustRecord = boolean | "ask";

export type AskTrust = (question: {
  folder: string;
  /** What would be loaded: relative to the folder, or absolute when it lies above. */
  items: string[];
}) => Promise<{ trusted: boolean; remember: boolean }>;

export interface Trust {
  trusted: boolean;
  /** What decided it, such as `--trust` or the path of trust.json. Undefined when nothing did. */
  decidedBy?: string;
  /** What the folder holds that needs trust. */
  items: string[];
  /** The trusted folders above it, in its repository, that have hooks. The outermost is first. */
  above?: string[];
  /** Those that are not trusted. */
  skippedAbove?: string[];
}

export const hooksFileIn = (folder: string): string => join(folder, ".ama", "hooks.json");

export const trustSchema = () =>
  z.strictObject({
    $schema: z.optional(z.string()),
    version: z.optional(z.literal(1)),
    folders: z.optional(z.record(z.string(), z.literal([true, false, "ask"]))),
  });

function itemsNeedingTrust(cwd: string, env: Env): string[] {
  const home = homeDir(env);
  const shared = ancestors(cwd).flatMap((folder) => (folder === home ? [] : join(folder, SHARED_SKILLS)));
  return [...NEEDS_TRUST.map((item) => join(cwd, item)), ...shared]
    .filter((path) => existsSync(path))
    .map((path) => displayPath(cwd, path));
}

/** Gives each folder's nearest record. Trust stops at a repository's root, and distrust does not. */
async function readRecords(dirs: Dirs, env: Env): Promise<(folder: string) => TrustRecord | undefined> {
  const file = dirs.config && join(dirs.config, "trust.json");
  if (!file || !existsSync(file)) return () => undefined;
  const written = Object.entries((await readSettings(file, trustSchema))?.folders ?? {});
  const records = new Map(written.map(([folder, record]) => [realPath(resolvePath("/", folder, env)), record]));
  return (given) => {
    const folder = originOf(given, dirs.data);
    const nearest = ancestors(folder).find((each) => records.has(each)) ?? "";
    const record = records.get(nearest);
    return record === true && !isInside(repositoryRoot(folder) ?? nearest, nearest) ? undefined : record;
  };
}

export async function isRecordedAsTrusted({ cwd, env, dirs }: { cwd: string; env: Env; dirs: Dirs }): Promise<boolean> {
  return (await readRecords(dirs, env))(cwd) === true;
}

export function recordTrust(dirs: Dirs, folder: string, record: TrustRecord): Promise<void> {
  return updateSettings(userFile(dirs, "trust.json"), trustSchema(), () => [
    { path: ["folders", originOf(folder, dirs.data)], value: record },
  ]);
}

/** A flag decides, then a profile, then the nearest record, then the user. Where nobody can be asked, the answer is no. */
export async function resolveTrust(
  { cwd, env, dirs }: { cwd: string; env: Env; dirs: Dirs },
  given: {
    trust?: boolean;
    profile?: { file: string; trustProject?: boolean };
    askTrust?: AskTrust;
    alsoRuns?: string[];
    /** What needs trust in the other agents' setups that are read. */
    ofOtherAgents?: string[];
  },
  warn: (message: string) => void,
): Promise<Trust> {
  const items = [...itemsNeedingTrust(cwd, env), ...(given.ofOtherAgents ?? [])];
  if (given.trust === false) return { trusted: false, decidedBy: "--no-trust", items };
  const withHooks = projectFolders(cwd).filter((folder) => folder !== cwd && existsSync(hooksFileIn(folder)));
  const ofThisRepository = withHooks.filter((folder) => isInside(repositoryRoot(cwd) ?? cwd, folder));
  const grantedBy = given.trust ? "--trust" : given.profile?.trustProject ? given.profile.file : undefined;
  if (grantedBy && !withHooks.length) return { trusted: true, decidedBy: grantedBy, items };
  const recordOf = await readRecords(dirs, env);
  const decided = (trusted: boolean, decidedBy: string | undefined, granted: string[] = []): Trust => {
    const above = withHooks.filter((folder) => granted.includes(folder) || recordOf(folder) === true);
    return { trusted, decidedBy, items, above, skippedAbove: withHooks.filter((folder) => !above.includes(folder)) };
  };
  if (grantedBy) return decided(true, grantedBy, ofThisRepository);

  const record = recordOf(cwd);
  const isOpen = (folder: string): boolean => typeof recordOf(folder) !== "boolean";
  const openAbove = record === false ? [] : ofThisRepository.filter(isOpen);
  const unsettled = [...openAbove.map(hooksFileIn), ...(isOpen(cwd) ? [...items, ...(given.alsoRuns ?? [])] : [])];
  const byRecord = isOpen(cwd) ? undefined : userFile(dirs, "trust.json");
  if (!unsettled.length || !given.askTrust) return decided(record === true, byRecord);
  const [folder = cwd] = openAbove;
  const { trusted, remember } = await given.askTrust({ folder, items: unsettled });
  const withdrawn = [...openAbove, cwd].filter((each) => recordOf(each) === "ask");
  try {
    for (const each of remember ? new Set([folder, ...withdrawn]) : []) await recordTrust(dirs, each, trusted);
  } catch (error) {
    warn(`Your answer about trust was not saved: ${error}`);
  }
  return decided(trusted || record === true, byRecord ?? "your answer", trusted ? openAbove : []);
}
