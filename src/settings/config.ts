import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseRuleLists, RULE_ACTIONS } from "../permissions/rules.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import type { SettingsChange } from "../system/formats/settings-edit.ts";
import { readSettings, updateSettings } from "../system/formats/settings-file.ts";
import { ancestors } from "../system/paths.ts";
import { mergeRecords } from "../system/records.ts";
import { type Config, configSchema } from "./config-schema.ts";
import type { Dirs } from "./dirs.ts";

/** A file in the user's configuration folder, for writing. */
export function userFile(dirs: Dirs, name: string): string {
  if (dirs.config) return join(dirs.config, name);
  throw new AmaError(EXIT.config, "There is no home folder to keep settings in. Set AMA_CONFIG_DIR.");
}

export interface ConfigLayer {
  source: "user" | "profile" | "project";
  file: string;
  /** A project's folder, where that is above the workspace. */
  above?: string;
  /** What counts of the file. */
  config: Config;
  /** A project's keys that would not tighten anything, and so do not count. */
  ignored?: string[];
}

/** A host's settings. They lie over the user's, with the same rights. */
export interface Profile {
  file: string;
  config?: Config;
  host?: string;
  /** Texts, already read. */
  instructions?: string[];
  authFile?: string;
  sessionDir?: string;
  hooksFile?: string;
  skillDirs?: string[];
  trustProject?: boolean;
  /** With `--mode rpc`: the session behaves as the SDK's does. */
  embedded?: boolean;
  /** False keeps away from the user's configuration and data folders. */
  userFiles?: boolean;
  /** Whether the user's modules run. By default, they go with the user's other files. */
  modules?: boolean;
  /** As in mcp.json, with each value taken as it is. */
  mcpServers?: Record<string, Record<string, unknown>>;
}

/** The layers as one. A later value replaces an earlier one, but lists of rules add up. */
export function mergeLayers(layers: readonly ConfigLayer[]): Config {
  return layers.reduce<Config>((below, { config }) => {
    const merged = mergeRecords(below, config);
    for (const action of RULE_ACTIONS) {
      const [earlier, later] = [below.permission?.[action], config.permission?.[action]];
      if (earlier && later) merged.permission = { ...merged.permission, [action]: [...earlier, ...later] };
    }
    return merged;
  }, {});
}

/** From the root of the outermost repository that `cwd` is in, down to `cwd`. */
export function projectFolders(cwd: string): string[] {
  const folders = ancestors(cwd);
  const top = folders.findLastIndex((folder) => existsSync(join(folder, ".git")));
  return folders.slice(0, Math.max(top, 0) + 1).reverse();
}

/** The layers that exist, from the lowest. Without `cwd`, no project's. */
export async function loadConfigLayers(cwd: string | undefined, dirs: Dirs, profile?: Profile): Promise<ConfigLayer[]> {
  const layers: ConfigLayer[] = [];
  const ownFile = dirs.config && join(dirs.config, "config.json");
  const own = ownFile && (await readSettings(ownFile, configSchema));
  if (ownFile && own) layers.push({ source: "user", file: ownFile, config: own });
  if (profile?.config) layers.push({ source: "profile", file: profile.file, config: profile.config });
  for (const folder of cwd ? projectFolders(cwd) : []) {
    const file = join(folder, ".ama", "config.json");
    const project = file === ownFile ? undefined : await readSettings(file, configSchema);
    if (!project) continue;
    const { tighteningPart } = await import("./project-config.ts");
    const above = folder === cwd ? undefined : folder;
    layers.push({ source: "project", file, above, ...tighteningPart(project, mergeLayers(layers)) });
  }
  return layers;
}

export function updateUserConfig(dirs: Dirs, changes: SettingsChange[]): Promise<void> {
  const file = userFile(dirs, "config.json");
  const touches = (key: string): boolean => changes.some(({ path, value }) => path[0] === key && value !== undefined);
  const schema = configSchema().check(({ value }) => {
    if (touches("permission")) parseRuleLists(value.permission, file, "permission");
  });
  return updateSettings(file, schema, ({ sandbox }) => {
    const inFull = typeof sandbox === "boolean" && changes.some(({ path }) => path[0] === "sandbox" && path.length > 1);
    return inFull ? [{ path: ["sandbox"], value: { enabled: sandbox } }, ...changes] : changes;
  });
}
