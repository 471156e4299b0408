import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { shortHash } from "./hash.ts";

export type Env = Readonly<Record<string, string | undefined>>;

const MAX_LINK_DEPTH = 40;

export function homeDir(env: Env): string | undefined {
  if (env.HOME) return env.HOME;
  try {
    return process.getBuiltinModule("node:os").homedir() || undefined;
  } catch {
    return undefined; // No HOME and no passwd entry, as in a minimal container.
  }
}

/** An absolute path for one that a person or a model wrote, with `~` expanded. */
export function resolvePath(cwd: string, path: string, env: Env): string {
  const home = /^~(?:$|[/\\])/.test(path) ? homeDir(env) : undefined;
  return home ? join(home, path.slice(1)) : resolve(cwd, path);
}

/** Where a write to `path` would land: links are followed, dangling ones too, and the path need not exist. */
export function realPath(path: string, linksFollowed = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    if (parent === path) return path;
    const folder = realPath(parent, linksFollowed);
    const candidate = join(folder, basename(path));
    const target = linksFollowed < MAX_LINK_DEPTH ? linkTarget(candidate) : undefined;
    if (target === undefined) return candidate;
    // Not join(): a ".." in the target must be applied after the links before it.
    return realPath(isAbsolute(target) ? target : folder + sep + target, linksFollowed + 1);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Relative when inside `cwd`, else absolute. */
export function displayPath(cwd: string, path: string): string {
  return isInside(cwd, path) ? relative(cwd, path) || "." : path;
}

/** `folder`, then each folder above it. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

export function repositoryRoot(folder: string): string | undefined {
  return ancestors(folder).find((candidate) => existsSync(join(candidate, ".git")));
}

/** A readable file name that is unique to a workspace, for its state under the data folder. */
export function workspaceKey(cwd: string): string {
  return `${
    basename(cwd)
      .replace(/[^\w.-]+/g, "_")
      .slice(0, 40) || "root"
  }-${shortHash(cwd)}`;
}
