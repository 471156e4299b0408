import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import * as z from "zod/mini";
import type { PluginSession } from "../agent/plugin.ts";
import { stateSlot } from "../agent/stored-state.ts";
import type { PluginLog } from "../session/log.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { check } from "../system/formats/schema.ts";
import { displayPath, isInside, realPath, repositoryRoot } from "../system/paths.ts";
import type { CheckoutFacts } from "../system/worktrees/checkout.ts";
import type { ConfigLayer } from "./config.ts";

export const INCLUDE_FILE = ".worktreeinclude";

/** What `--worktree` asks for. */
export interface WorktreeRequest {
  /** What the branch begins at, in place of `HEAD`. */
  base?: string;
  /** For the branch, in place of the session's name or id. */
  name?: string;
}

export interface WorktreeFacts extends CheckoutFacts {
  /** The folder that the session was started in, from the repository's top. */
  prefix: string;
}

export const WORKTREE = stateSlot<WorktreeFacts>("ama.worktree", () =>
  z.object({ branch: z.string(), folder: z.string(), repository: z.string(), base: z.string(), prefix: z.string() }),
);

/** Undefined for a session without one. A damaged record throws, since the work must not go to the main checkout. */
export function worktreeOf({ state, path }: Pick<PluginLog, "state" | "path">): WorktreeFacts | undefined {
  const stored = state.custom[WORKTREE.name];
  if (stored === undefined) return undefined;
  const result = check(WORKTREE.schema(), stored);
  if (result.ok) return result.value;
  throw new AmaError(
    EXIT.session,
    `${path} is damaged, and no longer says where its worktree is. ${result.problems[0]}`,
  );
}

export const worktreesFolder = (dataDir: string): string => realPath(join(dataDir, "worktrees"));

/** A link to the repository, which is made once a session's worktree has been set up. */
export const originLink = (folder: string): string => `${folder}.origin`;

/** The folder that `cwd` stands for, when it is in a session's worktree. Any other stands for itself. */
export function originOf(cwd: string, dataDir: string | undefined): string {
  if (!dataDir || !cwd.includes(`${sep}worktrees${sep}`)) return cwd;
  const all = worktreesFolder(dataDir);
  const [name = "", ...below] = relative(all, cwd).split(sep);
  const link = originLink(join(all, name));
  return isInside(all, cwd) && existsSync(link) ? join(realPath(link), ...below) : cwd;
}

/** The project's files that a new worktree obeys only with trust. */
export function worktreeItems(cwd: string, layers: readonly ConfigLayer[]): string[] {
  const withSetup = layers.filter(({ source, config }) => source === "project" && config.worktree?.setup);
  const files = [join(repositoryRoot(cwd) ?? cwd, INCLUDE_FILE), ...withSetup.map(({ file }) => file)];
  return files.filter((file) => existsSync(file)).map((file) => displayPath(cwd, file));
}

/** The folder that a session's modules, and their tasks, belong to. */
export const workspaceOf = ({ root, services }: PluginSession): string => originOf(root.cwd, services.dataDir);
