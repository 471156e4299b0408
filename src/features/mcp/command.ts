import type { PluginSession } from "../../agent/plugin.ts";
import type { CommandResult } from "../../protocol/shapes.ts";
import { untilAborted } from "../../system/abort.ts";
import { didYouMean } from "../../system/suggest.ts";
import { oneLine } from "../../system/text.ts";
import { describeState } from "./report.ts";
import type { McpServer } from "./server.ts";

const ACTIONS = ["tools", "reconnect", "login", "logout"];

async function logIn(server: McpServer, session: PluginSession, interrupted: AbortSignal): Promise<void> {
  const { attendant } = session.services;
  const dismissed = new AbortController();
  await server.logIn({
    signal: AbortSignal.any([interrupted, dismissed.signal]),
    async show(url, over) {
      session.notify("info", `To log in to ${server.name}, open: ${url}`);
      if (!attendant.present) return undefined;
      const body = "If it is on another machine, it ends at a page that does not load. Paste that page's address.";
      const question = { title: "Waiting for the browser", body, options: [], freeText: true, secret: true };
      const pasted = await attendant.ask(question, over);
      if (pasted === undefined && !over.aborted) dismissed.abort();
      return pasted;
    },
  });
}

/** `/mcp`. */
export async function mcpCommand(
  servers: readonly McpServer[],
  session: PluginSession,
  args: string,
  signal: AbortSignal,
): Promise<CommandResult> {
  const line = (server: McpServer): string => `${server.name}: ${describeState(server)}`;
  const [, word = "", name = ""] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  const action = word.toLowerCase();
  if (!action) return { text: servers.map(line).join("\n") };
  if (!ACTIONS.includes(action))
    throw new Error(`/mcp takes one of ${ACTIONS.join(", ")}, and a server's name.${didYouMean(action, ACTIONS)}`);
  const names = servers.map((each) => each.name);
  const server = name || servers.length > 1 ? servers.find((each) => each.name === name) : servers[0];
  if (!server) throw new Error(`Name one of the servers: ${names.join(", ")}.${name && didYouMean(name, names)}`);
  if (!server.isAllowed) return { text: line(server) };
  if (action === "tools") {
    const rows = server.tools.map((tool) => `${tool.name}  ${oneLine(tool.description, 80)}`);
    return { text: [line(server), ...rows].join("\n") };
  }
  if (session.run) throw new Error(`/mcp ${action} has to wait until the agent has stopped.`);
  if (action === "login") await logIn(server, session, signal);
  if (action === "logout") await server.logOut();
  await untilAborted(server.restart(), signal);
  return { text: line(server) };
}
