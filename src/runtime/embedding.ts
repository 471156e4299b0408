import type { Plugin } from "../agent/plugin.ts";
import { exportIsConfigured } from "../features/telemetry/enabled.ts";
import type { Runtime } from "./runtime.ts";

export function profileInstructions({ settings }: Runtime): Plugin | undefined {
  const text = settings.overrides.profile?.instructions?.join("\n\n");
  return text ? { name: "profile", attach: (api) => void api.addInstructions({ section: "host", text }) } : undefined;
}

export async function hostFor(runtime: Runtime): Promise<Plugin | undefined> {
  const { settings, frontEnd, events, importUserCode: importCode } = runtime;
  const path = settings.overrides.host ?? settings.overrides.profile?.host;
  if (!path || !importCode) return undefined;
  const mode = frontEnd === "acp" || frontEnd === "sdk" ? "rpc" : frontEnd;
  return (await import("../features/host/host.ts")).hostAdapter({ path, mode, events, importCode });
}

/** A program that embeds ama has the variables for its own telemetry, and asks for ours with a `TelemetryManager`. */
export async function telemetryFor({ settings: { env }, frontEnd, events }: Runtime): Promise<Plugin | undefined> {
  if (frontEnd === "sdk" || !exportIsConfigured(env)) return undefined;
  const { otlpTelemetry } = await import("../features/telemetry/otlp.ts");
  return otlpTelemetry(env, (message) => events.emit({ type: "notification", level: "warn", message }));
}
