import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "../../agent/plugin.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Feature } from "../feature.ts";
import type { McpSource } from "./config.ts";
import type { ServerContext } from "./server.ts";

/** The files of MCP servers that exist and count. A project's needs trust, and its entries replace the user's. */
export function mcpSources({ cwd, dirs, trusted }: Pick<Settings, "cwd" | "dirs" | "trusted">): McpSource[] {
  const sources: McpSource[] = [];
  if (dirs.config) sources.push({ scope: "user", file: join(dirs.config, "mcp.json") });
  if (trusted) sources.push({ scope: "project", file: join(cwd, ".mcp.json") });
  return sources.filter(({ file }) => existsSync(file));
}

/** What a server needs of the settings. */
export async function serverContext(
  settings: Settings,
  services: ServerContext["services"],
): Promise<Omit<ServerContext, "warn" | "onChange">> {
  const { TokenStore } = await import("./token-store.ts");
  const { cwd, dirs, credentials, trusted } = settings;
  const tokens = new TokenStore(dirs.config && join(dirs.config, "mcp-auth.json"), credentials.secrets);
  return { cwd, services, secrets: credentials.secrets, tokens, isTrusted: () => trusted };
}

const noServers: Plugin = {
  name: "mcp",
  attach: (api) =>
    void api.addCommand({
      name: "mcp",
      description: "Show the MCP servers",
      duringRun: true,
      run: async () => ({ text: "No MCP server is loaded. To add one, see: ama mcp --help" }),
    }),
};

export const mcpFeature: Feature = {
  reachesOut: true,
  async perConversation({ settings, services, events, warn, isTrusted, worktree }) {
    const { mcpServers = [], profile, preset, tools, lockedDown } = settings.overrides;
    const offersTools = tools ? tools.some((name) => /^mcp__|\*$/i.test(name)) : preset !== "minimal";
    // A server starts in the folder, where a runner such as npx takes its settings from.
    const sources = lockedDown && !offersTools ? [] : mcpSources({ ...settings, trusted: isTrusted() });
    const chosen = Object.entries(profile?.mcpServers ?? {}).map(([name, config]) => ({ name, config }));
    const given = [...chosen, ...mcpServers];
    const adopted = lockedDown && !offersTools ? undefined : settings.adopted;
    if (!sources.length && !given.length && !adopted?.servers.length) return noServers;
    const [{ loadServers }, { mcp }] = await Promise.all([import("./config.ts"), import("./plugin.ts")]);
    const configured = await loadServers(sources, warn, adopted);
    const servers = [...new Map([...configured, ...given].map((server) => [server.name, server])).values()];
    if (!servers.length) return noServers;
    const context = await serverContext(settings, services);
    return mcp({
      ...context,
      cwd: worktree?.cwd ?? context.cwd,
      ...settings.config.mcp,
      isTrusted,
      servers,
      offersTools: offersTools || chosen.length > 0,
      chosen: chosen.map(({ name }) => name),
      emit: (event) => events.emit(event),
    });
  },
};
