import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "../agent/plugin.ts";
import type { HookSource } from "../features/command-hooks/hooks-file.ts";
import { idleRules } from "../permissions/rules.ts";
import { sandboxChoice } from "./policy.ts";
import type { Settings } from "./settings.ts";
import { hooksFileIn } from "./trust.ts";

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

export async function commandHooksFor(settings: Settings): Promise<Plugin | undefined> {
  const sources = hookSources(settings);
  if (!sources.length) return undefined;
  const [{ loadHooks }, { commandHooks }] = await Promise.all([
    import("../features/command-hooks/hooks-file.ts"),
    import("../features/command-hooks/command-hooks.ts"),
  ]);
  const isTrusted = ({ above }: HookSource): boolean =>
    above ? (settings.trust.above?.includes(above) ?? false) : settings.trusted;
  const options = { timeoutMs: settings.config.hooks?.timeoutMs, isTrusted };
  return commandHooks(await loadHooks(sources), options);
}

export async function sandboxFor(settings: Settings): Promise<Plugin | undefined> {
  const choice = sandboxChoice(settings);
  if (!choice) return undefined;
  const { osSandbox } = await import("../features/os-sandbox/os-sandbox.ts");
  return osSandbox({
    ...choice,
    dirs: settings.dirs,
    sessionDir: settings.overrides.profile?.sessionDir,
    onTampering: async (session, what) =>
      (await import("./policy-commands.ts")).askForTrustAgain(settings, session, what),
  });
}

/** `/permissions`, and `/hooks` for when there are none. */
export function policyCommands(settings: Settings): Plugin {
  return {
    name: "policy",
    attach(api) {
      const { session } = api;
      // A session that is not saved has snapshots too, while someone is there to use them.
      if (session.services.attendant.present && settings.config.checkpoints?.enabled !== false)
        session.permissions.rewindable = true;
      api.addCommand({
        name: "permissions",
        description: "Show or change the mode and the rules",
        argumentHint: "[MODE | allow|ask|deny|forget RULE]",
        duringRun: true,
        run: async (args) => ({
          text: await (await import("./policy-commands.ts")).runPermissions(settings, session, args),
        }),
      });
      api.addCommand({
        name: "hooks",
        description: "List the command hooks",
        duringRun: true,
        run: async () => ({
          text: "No command hooks are loaded. They go in hooks.json, in your configuration folder or a trusted project's .ama/.",
        }),
      });
      api.on("session_start", () => {
        const known = session.tools.all().map(({ name }) => name);
        for (const warning of idleRules(settings.rules, known)) session.warn(warning);
      });
    },
  };
}
