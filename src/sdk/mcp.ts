import type { ToolDefinition } from "../agent/tool.ts";
import { checkServerConfig } from "../features/mcp/config.ts";
import { type McpToolClient, mcpTools } from "../features/mcp/tool-adapter.ts";
import { Credentials } from "../settings/credentials.ts";
import { messageOf } from "../system/errors.ts";
import { ProcessRunner } from "../system/processes/process.ts";
import { Serial } from "../system/serial.ts";
import { backedTool } from "./backed-tool.ts";
import { printWarning } from "./internal.ts";
import { registerAll, type ToolManager } from "./managers/tool-manager.ts";
import type { ToolPlugin } from "./tool-plugin.ts";

export interface McpOptions extends Pick<ToolPlugin, "deferred" | "permissionGate"> {
  /** Its tools are named `mcp__serverName__tool`. */
  serverName: string;
  /** What `registerMcpServer` calls itself. A client that is already connected has its own name. */
  clientName?: string;
  /** How long a call may go without an answer or a sign of progress. */
  timeoutMs?: number;
  onWarning?(message: string): void;
}

/** An entry of mcp.json. Its values are taken as they are. */
export type McpServerConfig =
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; type?: "http" | "sse"; headers?: Record<string, string> };

async function pluginsFrom(client: McpToolClient, options: McpOptions): Promise<ToolPlugin[]> {
  const { serverName, timeoutMs, deferred, permissionGate, onWarning: warn = printWarning } = options;
  if (!serverName) throw new TypeError("serverName: an MCP server needs a name.");
  const asPlugin = (tool: ToolDefinition): ToolPlugin =>
    backedTool(tool, { define: () => tool }, { deferred, permissionGate });
  return (await mcpTools(client, { serverName, timeoutMs, warn })).map(asPlugin);
}

/** Registers the tools of a client that the program has connected. Gives the function that removes them. */
export async function registerMcpClient(
  tools: ToolManager,
  client: McpToolClient,
  options: McpOptions,
): Promise<() => void> {
  return registerAll(tools, await pluginsFrom(client, options));
}

/** Connects to a server and keeps its tools registered as they change. Gives the function that disconnects. */
export async function registerMcpServer(
  tools: ToolManager,
  server: McpServerConfig,
  options: McpOptions,
): Promise<() => Promise<void>> {
  const { serverName, clientName, onWarning = printWarning } = options;
  const config = checkServerConfig(serverName, server);
  const { connectServer } = await import("../features/mcp/connect.ts");
  const env = (await Credentials.load({}, process.env, undefined)).commandEnv();
  const processes = new ProcessRunner();
  const updates = new Serial((error) => closed || onWarning(`The MCP server ${serverName}: ${messageOf(error)}`));
  let [closed, unregister] = [false, (): void => {}];
  const connecting = connectServer(config, {
    cwd: process.cwd(),
    env,
    processes,
    clientName,
    onListChanged: () => updates.add(update),
  });

  async function update(): Promise<void> {
    const plugins = await pluginsFrom(await connecting, options);
    if (closed) return;
    unregister();
    unregister = registerAll(tools, plugins);
  }
  async function close(): Promise<void> {
    closed = true;
    unregister();
    await Promise.allSettled([connecting.then((connection) => connection.close())]);
    await processes.dispose();
  }
  await update().catch(async (error: unknown) => {
    await close();
    throw new Error(`The MCP server ${serverName} could not be registered: ${messageOf(error)}`, { cause: error });
  });
  return close;
}
