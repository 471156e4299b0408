import { isAbsolute, join, resolve } from "node:path";
import { type Env, homeDir } from "../system/paths.ts";

/** Either is undefined where there is no home folder, and for a program that embeds ama without asking for them. */
export interface Dirs {
  config?: string;
  data?: string;
}

export function userDirs(env: Env): Dirs {
  const pick = (own: string | undefined, xdg: string | undefined, underHome: string): string | undefined => {
    if (own) return resolve(own);
    if (xdg && isAbsolute(xdg)) return join(xdg, "ama");
    const home = homeDir(env);
    return home && join(home, underHome, "ama");
  };
  return {
    config: pick(env.AMA_CONFIG_DIR, env.XDG_CONFIG_HOME, ".config"),
    data: pick(env.AMA_DATA_DIR, env.XDG_DATA_HOME, ".local/share"),
  };
}
