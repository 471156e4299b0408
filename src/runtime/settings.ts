import { join } from "node:path";
import type { Limits } from "../agent/budget.ts";
import type { ThinkingLevel } from "../model/types.ts";
import type { PermissionMode } from "../permissions/modes.ts";
import { type Env, realPath } from "../system/paths.ts";
import { loadUserConfig } from "./config.ts";
import type { Config } from "./config-schema.ts";
import { Credentials } from "./credentials.ts";
import { type Dirs, userDirs } from "./dirs.ts";
import type { ToolPreset } from "./tool-selection.ts";

/** What the command line, or a program, asks for. It overrides configuration. */
export interface Overrides {
  model?: string;
  thinking?: ThinkingLevel;
  systemPrompt?: string;

  permissionMode?: PermissionMode;
  addedDirs?: string[];

  preset?: ToolPreset;
  tools?: string[];

  limits?: Limits;
  /** False keeps sessions in memory. */
  saveSessions?: boolean;
}

/** All that is read before a session is assembled. */
export interface Settings {
  cwd: string;
  env: Env;
  dirs: Dirs;
  config: Config;
  credentials: Credentials;
  overrides: Overrides;
}

/** Reads the user's files. With empty `dirs` it reads none, and nothing is saved. */
export async function loadSettings(
  cwd: string,
  env: Env,
  overrides: Overrides = {},
  dirs: Dirs = userDirs(env),
): Promise<Settings> {
  const config = await loadUserConfig(dirs);
  const credentials = await Credentials.load(config, env, dirs.config && join(dirs.config, "auth.json"));
  return { cwd: realPath(cwd), env, dirs, config, credentials, overrides };
}
