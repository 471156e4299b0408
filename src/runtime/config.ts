import { join } from "node:path";
import { AmaError, EXIT } from "../system/errors.ts";
import { checkSettings, readJsonFile, type SettingsChange, updateSettings } from "../system/settings-file.ts";
import { type Config, configSchema } from "./config-schema.ts";
import type { Dirs } from "./dirs.ts";

/** A file in the user's configuration folder, for writing. */
export function userFile(dirs: Dirs, name: string): string {
  if (dirs.config) return join(dirs.config, name);
  throw new AmaError(EXIT.config, "There is no home folder to keep settings in. Set AMA_CONFIG_DIR.");
}

export async function loadUserConfig(dirs: Dirs): Promise<Config> {
  const file = dirs.config && join(dirs.config, "config.json");
  const value = file ? await readJsonFile(file) : undefined;
  return file && value !== undefined ? checkSettings(file, value, configSchema) : {};
}

export function updateUserConfig(dirs: Dirs, changes: SettingsChange[]): Promise<void> {
  return updateSettings(userFile(dirs, "config.json"), configSchema, () => changes);
}
