import { basename, delimiter, dirname } from "node:path";
import type { PluginApi } from "../../agent/plugin.ts";
import { BUILD } from "../../system/processes/executable.ts";

/** The model builds modules with `ama module`, which a binary that was only downloaded does not offer by that name. */
export function putAmaOnPath(api: PluginApi): void {
  if (!BUILD || !/^ama(?:\.exe)?$/.test(basename(process.execPath))) return;
  api.hook("ShellEnv", ({ env, cwd }) => {
    if (Bun.which("ama", { PATH: env.PATH ?? "" })) return undefined;
    return { cwd, env: { ...env, PATH: [env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter) } };
  });
}
