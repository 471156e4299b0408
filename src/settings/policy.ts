import { join } from "node:path";
import { Permissions } from "../permissions/permissions.ts";
import type { PermissionMode } from "../protocol/modes.ts";
import { resolvePath } from "../system/paths.ts";
import { updateSavedRules } from "./saved-rules.ts";
import type { Settings } from "./settings.ts";

/** The policy that the settings describe, for one top-level session. */
export function permissionsFor(
  settings: Settings,
  sessionId: string,
  mode?: PermissionMode,
  worktreeCwd?: string,
): Permissions {
  const { cwd, env, dirs, config, overrides, adopted } = settings;
  const { profile } = overrides;
  const inConfig = (...names: string[]): string[] =>
    names.flatMap((name) => (dirs.config ? join(dirs.config, name) : []));
  const isSaved = overrides.saveSessions !== false && Boolean(profile?.sessionDir ?? dirs.data);
  return new Permissions({
    mode: mode ?? overrides.permissionMode ?? config.permission?.mode ?? "default",
    cwd: worktreeCwd ?? cwd,
    origin: worktreeCwd && cwd,
    env,
    rules: settings.rules,
    loadCaution: adopted?.loadCaution,
    askingRequiredBy: adopted?.askingRequiredBy,
    addedDirs: [...(overrides.addedDirs ?? []), ...(adopted?.addedDirs ?? [])],
    planFile: overrides.planFile ?? (dirs.data && join(dirs.data, "plans", `${sessionId}.md`)),
    ownDirs: [dirs.config, dirs.data, profile?.sessionDir, profile?.authFile].flatMap((path) => path ?? []),
    keyFiles: [...inConfig("auth.json", "mcp-auth.json"), ...(profile?.authFile ? [profile.authFile] : [])],
    // Those in the configuration folder may be links into a repository of dotfiles.
    settingsFiles: [
      ...inConfig("config.json", "hooks.json", "permissions.json", "trust.json", "mcp.json"),
      ...[profile?.file, profile?.hooksFile].flatMap((file) => (file ? resolvePath(cwd, file, env) : [])),
      ...settings.layers.map(({ file }) => file),
      ...(adopted?.guardedPaths ?? []),
    ],
    rewindable: config.checkpoints?.enabled !== false && isSaved,
    save: (rules) => updateSavedRules(dirs, cwd, (saved) => [...saved, ...rules]),
  });
}

export interface SandboxChoice {
  /** False when only the project asks for it. */
  byUser: boolean;
  /** Only another agent's setup asks for it, which must not stop the start where there is no sandbox. */
  isOptional: boolean;
  network: boolean;
  /** Folders besides the workspace. */
  writable: string[];
}

/** Undefined when the sandbox is off. */
export function sandboxChoice({ cwd, env, config, layers, overrides }: Settings): SandboxChoice | undefined {
  if (!(overrides.sandbox ?? config.sandbox?.enabled)) return undefined;
  const own = layers.findLast(({ source, config }) => source !== "project" && config.sandbox?.enabled !== undefined);
  return {
    byUser: overrides.sandbox ?? own?.config.sandbox?.enabled ?? false,
    isOptional: !overrides.sandbox && !layers.some(({ config }) => config.sandbox?.enabled),
    network: config.sandbox?.network ?? false,
    writable: (config.sandbox?.writable ?? []).map((folder) => resolvePath(cwd, folder, env)),
  };
}
