import { basename, delimiter, dirname } from "node:path";
import type { PluginApi } from "../../agent/plugin.ts";
import { BUILD } from "../../system/executable.ts";
import body from "./diy.skill.md" with { type: "text" };

export const DIY_SKILL = {
  name: "module-diy",
  description: "Design, build, check and install an ama module: new tools, approvals, long tasks and a card.",
  body,
};

/** The model builds modules with `ama module`, which a binary that was only downloaded does not offer by that name. */
export function putAmaOnPath(api: PluginApi): void {
  if (!BUILD || !/^ama(?:\.exe)?$/.test(basename(process.execPath))) return;
  api.hook("ShellEnv", ({ env, cwd }) => {
    if (Bun.which("ama", { PATH: env.PATH ?? "" })) return undefined;
    return { cwd, env: { ...env, PATH: [env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter) } };
  });
}
