import type { ToolDefinition } from "../agent/tool.ts";
import { checkServerConfig } from "../features/mcp/config.ts";
import { type McpToolClient, mcpTools } from "../features/mcp/tool-adapter.ts";
import { printWarning } from "../protocol/program/arguments.ts";
import type { McpServerConfig } from "../protocol/program/session.ts";
import type { ToolPlugin } from "../protocol/program/tools.ts";
import { Credentials } from "../settings/credentials.ts";
import { messageOf } from "../system/errors.ts";
import { ProcessRunner } from "../system/processes/process.ts";
import { isRecord } from "../system/records.ts";
import { Serial } from "../system/serial.ts";
import { backedTool } from "./backed-tool.ts";
import { registerAll, type ToolManager } from "./managers/tool-manager.ts";

export interface McpOptions extends Pick<ToolPlugin, "deferred" | "permissionGate"> {
  /** Its tools are named `mcp__serverName__tool`. */
  serverName: string;
  /** What `registerMcpServer` calls itself to the server. It is also in each result's `metadata`, and in warnings. */
  clientName?: string;
  /** How long a call may go without an answer or a sign of progress. */
  timeoutMs?: number;
  onWarning?(message: string): void;
}

async function pluginsFrom(client: McpToolClient, options: McpOptions): Promise<ToolPlugin[]> {
  const { serverName, clientName, timeoutMs, deferred, permissionGate, onWarning = printWarning } = options;
  if (!serverName) throw new TypeError("serverName: an MCP server needs a name.");
  const warn = (message: string): void => onWarning(clientName ? `${clientName}: ${message}` : message);
  function asPlugin(tool: ToolDefinition): ToolPlugin {
    const execute: ToolDefinition["execute"] = async (input, ctx) => {
      const result = await tool.execute(input, ctx);
      return clientName
        ? { ...result, details: { ...(isRecord(result.details) && result.details), clientName } }
        : result;
    };
    return backedTool(tool, { define: () => ({ ...tool, execute }) }, { deferred, permissionGate });
  }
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
