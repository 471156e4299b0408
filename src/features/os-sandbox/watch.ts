import { lstatSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** What git or ama would later run, or obey, outside the sandbox. */
const WATCHED = [
  ".git/hooks",
  ".git/config",
  ".git/config.worktree",
  ".git/commondir",
  ".ama",
  ".agents/skills",
  ".mcp.json",
  ".codex",
  ...["settings.json", "settings.local.json", "hooks", "agents", "commands", "skills"].map((name) => `.claude/${name}`),
];
/** The same among the files that git keeps for a worktree. */
export const WATCHED_OF_WORKTREE = ["commondir", "gitdir", "config.worktree"];
const MAX_ENTRIES = 5000;

/** For each file, something that changes whenever the file does. A change time cannot be set back. */
export type Fingerprints = Map<string, string>;

export function snapshot(root: string, more: readonly string[]): Fingerprints {
  const marks: Fingerprints = new Map();
  const visit = (path: string, descends: boolean): void => {
    try {
      const own = lstatSync(path, { bigint: true, throwIfNoEntry: false });
      if (!own) return;
      const target = own.isSymbolicLink() ? statSync(path, { bigint: true, throwIfNoEntry: false }) : own;
      const isFolder = target?.isDirectory() ?? false;
      marks.set(
        path,
        isFolder ? `${own.ino} ${target?.ino}` : `${own.ino} ${target?.ino} ${target?.size} ${target?.ctimeNs}`,
      );
      if (!isFolder || !descends) return;
      // What is too large to watch always counts as changed.
      if (marks.size > MAX_ENTRIES) marks.set(path, crypto.randomUUID());
      else for (const name of readdirSync(path)) visit(join(path, name), true);
    } catch (error) {
      marks.set(path, String(error));
    }
  };
  visit(join(root, ".git"), false);
  for (const path of WATCHED) visit(join(root, path), true);
  for (const path of more) visit(path, false);
  return marks;
}

export const changedPaths = (before: Fingerprints, after: Fingerprints): string[] =>
  [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path)).sort();
