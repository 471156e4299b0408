import type { Plugin } from "../agent/plugin.ts";
import type { Runtime } from "./runtime.ts";

export function profileInstructions({ settings }: Runtime): Plugin | undefined {
  const text = settings.overrides.profile?.instructions?.join("\n\n");
  return text ? { name: "profile", attach: (api) => void api.addInstructions({ section: "host", text }) } : undefined;
}

export async function hostFor({ settings: { overrides }, frontEnd, events }: Runtime): Promise<Plugin | undefined> {
  const { host: path = overrides.profile?.host, importUserCode: importCode } = overrides;
  if (!path || !importCode) return undefined;
  const mode = frontEnd === "acp" || frontEnd === "sdk" ? "rpc" : frontEnd;
  return (await import("../features/host/host.ts")).hostAdapter({ path, mode, events, importCode });
}
