import { existsSync } from "node:fs";
import { join } from "node:path";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { afterTest } from "./cleanup.ts";
import { readText, tempDir, writeFiles } from "./files.ts";
import { createWorld, type WorldOptions } from "./world.ts";

/** The entry for a test server, with what it has logged and the processes that it has been. */
export function stdioServer(options: object = {}) {
  const log = join(tempDir(), "log");
  const entry = {
    command: process.execPath,
    args: [join(import.meta.dir, "mcp-server.ts"), JSON.stringify({ log, ...options })],
  };
  const logged = () => (existsSync(log) ? readText(log).trim().split("\n") : []);
  const pids = () => logged().flatMap((line) => (line.startsWith("start ") ? Number(line.slice(6)) : []));
  return { entry, logged, pids };
}

/** A world whose user has these servers, and waits for them however loaded the machine is. */
export async function worldWith(mcpServers: object, options: WorldOptions = {}) {
  const world = await createWorld({ ...options, config: { mcp: { startupWaitMs: 30_000 }, ...options.config } });
  writeFiles(world.configDir, { "mcp.json": { mcpServers } });
  const openReady = async (...args: Parameters<typeof world.open>) => {
    const opened = await world.open(...args);
    const mcp = async (words = "") =>
      (await opened.conversation.runCommand("mcp", words, new AbortController().signal)).text;
    return { ...opened, mcp, status: await mcp() };
  };
  return { ...world, openReady };
}

export function serve(fetch: (request: Request, url: URL) => Response | Promise<Response>) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) => fetch(request, new URL(request.url)),
  });
  afterTest(() => server.stop(true));
  return { url: server.url.origin, host: server.url.host, stop: () => server.stop(true) };
}

/** The official server library, which speaks the newer generation, with one tool. */
export function officialHandler() {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "official", version: "1" });
    server.registerTool("hello", {}, () => ({ content: [{ type: "text", text: "Hello" }] }));
    return server;
  });
  afterTest(() => handler.close());
  return handler;
}
