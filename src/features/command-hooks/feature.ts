import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "../../agent/plugin.ts";
import type { Settings } from "../../settings/settings.ts";
import { hooksFileIn } from "../../settings/trust.ts";
import { oneLine } from "../../system/text.ts";
import type { Feature } from "../feature.ts";
import type { HookSource } from "./hooks-file.ts";
import { listCommand } from "./list-command.ts";

/** The hook files that count, in the order in which their hooks are merged. */
export function hookSources({ cwd, dirs, trusted, trust, overrides }: Settings): HookSource[] {
  const own = dirs.config && join(dirs.config, "hooks.json");
  const profile = overrides.profile?.hooksFile;
  const project = hooksFileIn(cwd);
  const sources: HookSource[] = [];
  if (own && existsSync(own)) sources.push({ source: "user", file: own });
  if (profile) sources.push({ source: "profile", file: profile });
  for (const above of trust.above ?? [])
    if (hooksFileIn(above) !== own) sources.push({ source: "project", file: hooksFileIn(above), above });
  if (trusted && project !== own && existsSync(project)) sources.push({ source: "project", file: project });
  return sources;
}

const onlyListing = (lines: string[]): Plugin => ({
  name: "command hooks",
  attach: (api) => void api.addCommand(listCommand(lines)),
});

export const adoptedHooksFeature: Feature = {
  reachesOut: true,
  async perConversation({ settings: { adopted, cwd }, isTrusted }) {
    if (!adopted?.hooks.length) return undefined;
    return (await import("./adopted/plugin.ts")).adoptedHooks(adopted.hooks, { origin: cwd, isTrusted });
  },
};

export const commandHooksFeature: Feature = {
  reachesOut: true,
  async perConversation({ settings, isTrusted }) {
    const sources = hookSources(settings);
    const alsoListed = (settings.adopted?.hooks ?? []).map(
      ({ event, matcherText, command = "asks", file }) =>
        `${event}${matcherText && ` ${matcherText}`}: ${oneLine(command, 120)}  (${file})`,
    );
    if (!sources.length) return onlyListing(alsoListed);
    const [{ loadHooks }, { commandHooks }] = await Promise.all([
      import("./hooks-file.ts"),
      import("./command-hooks.ts"),
    ]);
    return commandHooks(await loadHooks(sources), {
      origin: settings.cwd,
      alsoListed,
      timeoutMs: settings.config.hooks?.timeoutMs,
      isTrusted: ({ above }) => isTrusted(above),
    });
  },
};
