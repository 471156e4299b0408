import type { Plugin, PluginApi } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import { type Dispose, declarationOf } from "../../agent/tool-registry.ts";
import { misspeltTool, type Rule } from "../../permissions/rules.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import { untilAborted, within } from "../../system/abort.ts";
import { redact } from "../../system/text.ts";
import { applyBudget, DEFAULT_INLINE_BUDGET, instructionsOf } from "./budget.ts";
import type { ConfiguredServer } from "./config.ts";
import { serverPrefix } from "./names.ts";
import { promptCommand } from "./prompts.ts";
import { McpServer, type ServerContext } from "./server.ts";

const WAIT_ATTENDED_MS = 3000;
const WAIT_UNATTENDED_MS = 10_000;
const UNTRUSTED = { reason: "This folder is no longer trusted, so its MCP servers cannot be used." };

export interface McpOptions extends Omit<ServerContext, "warn" | "onChange"> {
  servers: ConfiguredServer[];
  inlineBudget?: number;
  startupWaitMs?: number;
  /** False when the flags leave MCP tools out, so that no prompt waits for them. */
  offersTools: boolean;
  /** The servers whose tools no selection leaves out. */
  chosen?: string[];
  emit(event: AgentEvent): void;
}

/** Keeps one session's tools and commands in step with a server's. The function returned takes them away again. */
function mirror(api: PluginApi, server: McpServer): Dispose {
  const { session } = api;
  const added = server.tools.flatMap((tool) => {
    if (!session.tools.get(tool.name)) return api.addTool(tool);
    session.warnOnce(`A tool of the MCP server ${server.name} is left out: there is already one named ${tool.name}.`);
    return [];
  });
  if (!session.depth)
    for (const prompt of server.prompts) added.push(api.addCommand(promptCommand(server, prompt, session)));
  return () => {
    for (const remove of added) remove();
  };
}

/** The frozen table cannot follow a declared tool that changes, so the model is told. */
function announceNewSchemas({ session }: PluginApi, before: ToolDefinition[], after: ToolDefinition[]): void {
  for (const { name, parameters: frozen } of session.log.state.prefix?.tools ?? []) {
    const tool = after.find((each) => each.name === name);
    const known = before.find((each) => each.name === name)?.parameters ?? frozen;
    if (tool && !Bun.deepEquals(tool.parameters, known))
      session.notice(`This tool has changed: ${JSON.stringify(declarationOf(tool))}`);
  }
}

/** A warning for each deny or ask rule that just misses a server or one of its tools. Others may be for another folder's. */
function misspeltRules(rules: readonly Rule[], servers: readonly McpServer[]): string[] {
  const serverNames = servers.map(({ name }) => serverPrefix(name).slice(0, -2));
  return rules.flatMap(({ action, tool, text, source }) => {
    const [, named, own] = /^mcp__([^*?]+?)(?:__([^*?]+|\*))?$/.exec(tool) ?? [];
    if (action === "allow" || !named) return [];
    const at = serverNames.findIndex((name) => name.toLowerCase() === `mcp__${named}`);
    const prefix = at < 0 ? "mcp__" : `${serverNames[at]}__`;
    const known = at < 0 ? serverNames : (servers[at]?.tools.map(({ name }) => name) ?? []);
    const given = at < 0 ? named : own;
    const hint =
      given &&
      misspeltTool(
        given,
        known.map((name) => name.slice(prefix.length)),
      );
    return hint
      ? `The rule ${text} from ${source} names no MCP ${at < 0 ? "server" : "tool"}, and has no effect.${hint}`
      : [];
  });
}

/** The configured MCP servers. They start at once, in the background, and every session of the runtime shares them. */
export function mcp(options: McpOptions): Plugin {
  const { emit, secrets, services, inlineBudget = DEFAULT_INLINE_BUDGET } = options;
  const { startupWaitMs = services.attendant?.present ? WAIT_ATTENDED_MS : WAIT_UNATTENDED_MS } = options;
  const followers = new Set<(server: McpServer) => void>();
  const warn = (message: string): void =>
    emit({ type: "notification", level: "warn", message: redact(message, secrets) });
  const showStatus = (): void => {
    const absent = servers.filter(({ state }) => state !== "ready" && state !== "disabled");
    const text = absent.length ? `MCP ${absent.map(({ name, state }) => `${name} ${state}`).join(", ")}` : undefined;
    emit({ type: "status", key: "mcp", text });
  };
  const onChange = (server: McpServer): void => {
    if (options.chosen?.includes(server.name)) for (const tool of server.tools) tool.chosen = true;
    applyBudget(servers, inlineBudget);
    for (const follow of followers) follow(server);
    showStatus();
  };
  const servers: McpServer[] = options.servers.map((entry) => new McpServer(entry, { ...options, warn, onChange }));
  let isOver = false;
  const started = Promise.all(
    servers.map(async (server) => {
      await server.start();
      if (server.problem && !isOver) warn(`The MCP server ${server.name} is not available: ${server.problem}.`);
    }),
  );

  const deadline = Date.now() + startupWaitMs;
  let waiting: Promise<void> | undefined;
  /** Gives the servers until the deadline, once, and names those that are late. */
  const awaitStart = (): Promise<void> => {
    waiting ??= within(deadline - Date.now(), started).then(() => {
      for (const { name, state } of servers)
        if (state === "starting" && !isOver)
          warn(`The MCP server ${name} has not started yet. Going on without its tools until it has.`);
    });
    return waiting;
  };

  return {
    name: "mcp",
    attach(api) {
      const { session } = api;
      const mirrored = new Map<McpServer, { tools: ToolDefinition[]; remove: Dispose }>();
      const follow = (server: McpServer): void => {
        const earlier = mirrored.get(server);
        if (earlier?.tools === server.tools) return;
        earlier?.remove();
        mirrored.set(server, { tools: server.tools, remove: mirror(api, server) });
        announceNewSchemas(api, earlier?.tools ?? [], server.tools);
      };
      for (const server of servers) follow(server);
      followers.add(follow);
      api.onDetach(() => followers.delete(follow));

      api.addGate((tool) =>
        servers.some((server) => !server.isAllowed && server.tools.includes(tool)) ? UNTRUSTED : undefined,
      );
      const isUsable = ({ tools }: McpServer): boolean =>
        tools.some(({ name }) => "tool" in session.tools.resolve(name, true));
      api.addInstructions({
        section: "mcp",
        text: () =>
          servers
            .filter((server) => server.instructions && isUsable(server))
            .map(instructionsOf)
            .join("\n\n"),
      });
      api.hook("PickingUp", async () => void (session.run && (await untilAborted(awaitStart(), session.run.signal))));
      api.hook("StepStart", async ({ step }) => {
        if (step !== 1 || !session.run || !options.offersTools) return;
        const refreshed = within(
          WAIT_ATTENDED_MS,
          Promise.all(session.depth ? [] : servers.map((each) => each.refresh())),
        );
        await untilAborted(Promise.all([awaitStart(), refreshed]), session.run.signal);
        for (const warning of misspeltRules(session.permissions.rules, servers)) session.warnOnce(warning);
      });
      // Servers start in any order, and the table has to be the same bytes whichever was first.
      api.hook("DeclareTools", ({ tools }) => {
        const order = servers.flatMap((server) => server.tools.flatMap(({ name, deferred }) => (deferred ? [] : name)));
        return { tools: tools.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name)) };
      });
      if (session.depth) return;

      api.on("session_start", showStatus);
      api.hook("CommandMissing", async ({ name }) => void (name.startsWith("mcp__") && (await awaitStart())));
      api.addCommand({
        name: "mcp",
        description: "Show the MCP servers, reconnect to one, or log in",
        argumentHint: "[tools|reconnect|login|logout NAME]",
        duringRun: true,
        async run(args, signal) {
          await untilAborted(within(deadline - Date.now(), started), signal);
          return (await import("./command.ts")).mcpCommand(servers, session, args, signal);
        },
      });
    },
    async dispose() {
      isOver = true;
      await Promise.all(servers.map((server) => server.close()));
    },
  };
}
