// The little of this folder that every start runs.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { shortHash } from "../../system/hash.ts";
import { type Env, homeDir, realPath } from "../../system/paths.ts";
import { projectFolders } from "../config.ts";
import type { Dirs } from "../dirs.ts";
import { OTHER_AGENTS, type OtherAgent } from "../setup.ts";
import type { Site } from "./adopted.ts";

export const AGENT_TITLES: Readonly<Record<OtherAgent, string>> = { claude: "Claude Code", codex: "Codex" };

export interface FoundSetup {
  agent: OtherAgent;
  folder: string;
  ofProject: boolean;
}

export function siteOf(cwd: string, env: Env, dirs: Dirs): Site {
  const home = homeDir(env);
  const isHome = (folder: string): boolean => home !== undefined && folder === realPath(home);
  return { cwd, env, home: dirs.config && home, folders: projectFolders(cwd).filter((folder) => !isHome(folder)) };
}

export const userFolder = (agent: OtherAgent, { env, home }: Site): string | undefined =>
  home && ((agent === "claude" ? env.CLAUDE_CONFIG_DIR : env.CODEX_HOME) || join(home, `.${agent}`));

export function findSetups(site: Site): FoundSetup[] {
  return OTHER_AGENTS.flatMap((agent) =>
    [userFolder(agent, site), ...site.folders.map((folder) => join(folder, `.${agent}`))].flatMap((folder, index) =>
      folder && existsSync(folder) ? { agent, folder, ofProject: index > 0 } : [],
    ),
  );
}

/** An empty file that is there once the user has been told of a setup. */
export const toldMarker = (dataDir: string, { folder }: FoundSetup): string =>
  join(dataDir, "setups-seen", shortHash(folder));

export const untold = (found: readonly FoundSetup[], { data }: Dirs): FoundSetup[] =>
  found.filter((setup) => data && !existsSync(toldMarker(data, setup)));
