import { join } from "node:path";
import { applyBudget, DEFAULT_INLINE_BUDGET } from "../../features/mcp/budget.ts";
import {
  checkServerConfig,
  loadServers,
  type McpSource,
  type ServerConfig,
  saveServer,
} from "../../features/mcp/config.ts";
import { mcpSources, serverContext } from "../../features/mcp/feature.ts";
import { describeState } from "../../features/mcp/report.ts";
import { findSecrets, isLiteral, targetOf } from "../../features/mcp/secrets.ts";
import { McpServer } from "../../features/mcp/server.ts";
import { userFile } from "../../settings/config.ts";
import { isHttpUrl } from "../../settings/config-schema.ts";
import { secretsInEnvironment } from "../../settings/secret-variables.ts";
import type { Settings } from "../../settings/settings.ts";
import { untilAborted, within } from "../../system/abort.ts";
import { EXIT, messageOf } from "../../system/errors.ts";
import { boundedLines } from "../../system/line-splitter.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { didYouMean } from "../../system/suggest.ts";
import { oneLine, redact } from "../../system/text.ts";
import { type Arguments, usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { table } from "../console.ts";
import { PERMISSION_FLAGS, settingsFor } from "../session-flags.ts";
import { watchSignals } from "../signals.ts";

const LIST_WAIT_MS = 10_000;
const MAX_PASTED_CHARS = 100_000;

function pairs(args: Arguments, flag: string, shape: RegExp, example: string): Record<string, string> | undefined {
  const entries = args.list(flag).map((given) => {
    const [, name, value] = shape.exec(given) ?? [];
    if (name === undefined || value === undefined) throw usageError(`--${flag} is written as ${example}.`);
    return [name, value];
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}

function entryFrom(args: Arguments, name: string, [target, ...rest]: string[]): ServerConfig {
  if (!target) throw usageError(`Give a command or an address, as in: ama mcp add ${name} -- npx -y PACKAGE`);
  const transport = args.choice("transport", ["stdio", "http", "sse"]);
  const isRemote = transport ? transport !== "stdio" : isHttpUrl(target);
  if (isRemote && (rest.length || !/^(?:https?:\/\/|\$\{)/i.test(target)))
    throw usageError("A remote server takes one address, which begins with http:// or https://.");
  if (!isRemote && /^(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+(?:\/|$)|\/(?:mcp|sse)\/?$)/i.test(target))
    throw usageError(`An address begins with http:// or https://. For a program, write ./${target}`);
  // As in `docker run -e KEY=value IMAGE`, where the flag could be either's.
  if (!isRemote && args.wordsBeforeLastFlag > ["add", name].length)
    throw usageError(`Put ama's flags first, and -- before the command: ama mcp add ${name} [FLAGS] -- ${target} ...`);
  const misplaced = (isRemote ? ["env"] : ["header", "client-id"]).find((flag) => args.has(flag));
  if (misplaced) throw usageError(`--${misplaced} is for a ${isRemote ? "command" : "remote server"}.`);
  const clientId = args.text("client-id");
  const entry = isRemote
    ? {
        type: transport ?? "http",
        url: target,
        headers: pairs(args, "header", /^([\w-]+)\s*:\s*(.*)$/, '"Name: value"'),
        oauth: clientId ? { clientId } : undefined,
      }
    : { command: target, args: rest.length ? rest : undefined, env: pairs(args, "env", /^(\w+)=(.*)$/s, "NAME=value") };
  try {
    return checkServerConfig(name, entry);
  } catch (error) {
    throw usageError(messageOf(error));
  }
}

function chosenSource({ args }: Invocation, { cwd, dirs }: Settings): McpSource {
  return args.has("project")
    ? { scope: "project", file: join(cwd, ".mcp.json") }
    : { scope: "user", file: userFile(dirs, "mcp.json") };
}

/** People commit the project's file. */
function refuseSecrets(entry: ServerConfig, { env, credentials }: Settings): void {
  const holds = (secrets: Iterable<string>): boolean =>
    redact(JSON.stringify(entry), secrets) !== JSON.stringify(entry);
  const variable =
    Object.keys(env).find((name) => holds(secretsInEnvironment({ [name]: env[name] }))) ??
    findSecrets(entry).find(isLiteral)?.name ??
    (holds(credentials.secrets) ? "TOKEN" : undefined);
  if (variable)
    throw usageError(
      `That would write a secret to .mcp.json, which is shared. Write \${${variable}} in its place, in single quotes, and set that variable. Or leave out --project.`,
    );
}

async function add(invocation: Invocation, settings: Settings, name: string, words: string[]): Promise<void> {
  const { args, console } = invocation;
  if (!/^[\w-]+$/.test(name)) throw usageError(`"${name}" cannot name a server. Use letters, digits, - and _.`);
  const entry = entryFrom(args, name, words);
  const source = chosenSource(invocation, settings);
  if (source.scope === "project") refuseSecrets(entry, settings);
  await saveServer(source, name, entry);
  console.print(`Added ${name} to ${source.file}. To see that it works, run: ama mcp list`);
  if (source.scope === "project" && !settings.trusted)
    console.print("It starts once this folder is trusted: ama permissions trust");
}

/** Runs `work` with every configured server, an untrusted project's too, and ends whatever it started. */
async function withServers<T>(
  { console }: Invocation,
  settings: Settings,
  work: (servers: McpServer[]) => Promise<T>,
): Promise<T> {
  const warn = (message: string): void => console.note(message);
  const counted = await loadServers(mcpSources(settings), warn, settings.adopted);
  const skipped = settings.trusted
    ? []
    : mcpSources({ ...settings, trusted: true }).filter(({ scope }) => scope === "project");
  const untrusted = await loadServers(skipped, warn).catch((error: unknown) => {
    warn(messageOf(error));
    return [];
  });
  const processes = new ProcessRunner();
  const services = { env: settings.env, commandEnv: settings.credentials.commandEnv(), processes };
  const context = { ...(await serverContext(settings, services)), warn, onChange() {} };
  const servers = [...counted, ...untrusted].map((entry) => new McpServer(entry, context));
  try {
    return await work(servers);
  } finally {
    await Promise.all(servers.map((server) => server.close()));
    await processes.dispose();
  }
}

function named(servers: McpServer[], name: string): McpServer {
  const server = servers.find((each) => each.name === name);
  if (server) return server;
  const names = servers.map((each) => each.name);
  throw usageError(`There is no MCP server "${name}".${didYouMean(name, names)} See: ama mcp list`);
}

async function list(
  { args, console }: Invocation,
  settings: Settings,
  servers: McpServer[],
): Promise<number | undefined> {
  const interruption = watchSignals();
  const starting = Promise.all(servers.map((server) => server.start()));
  await untilAborted(within(settings.config.mcp?.startupWaitMs ?? LIST_WAIT_MS, starting), interruption.signal);
  applyBudget(servers, settings.config.mcp?.inlineBudget ?? DEFAULT_INLINE_BUDGET);
  const target = ({ entry }: McpServer): string => redact(targetOf(entry.config), settings.credentials.secrets);
  if (args.has("json")) {
    const entries = servers.map((server) => ({
      name: server.name,
      scope: server.entry.source?.scope,
      target: target(server),
      state: server.isAllowed ? server.state : "untrusted",
      problem: server.problem || undefined,
      protocolVersion: server.protocolVersion,
      tools: server.tools.map(({ name }) => name),
      prompts: server.prompts.map(({ name }) => name),
    }));
    console.json(entries, 2);
  } else {
    const rows = servers.map((each) => [
      each.name,
      each.entry.source?.scope ?? "",
      oneLine(target(each), 60),
      describeState(each),
    ]);
    console.print(rows.length ? table(rows) : "No MCP server is configured. To add one, see: ama mcp --help");
  }
  return interruption.exitCode;
}

async function firstLineOfInput(): Promise<string | undefined> {
  try {
    for await (const line of boundedLines(Bun.stdin.stream(), MAX_PASTED_CHARS))
      if (typeof line === "string" && line.trim()) return line;
  } catch {
    // With no input, the browser is the only way back.
  }
  return undefined;
}

async function logIn({ console }: Invocation, server: McpServer): Promise<number | undefined> {
  if (!server.isAllowed)
    throw usageError(`${server.name} is this folder's, which is not trusted. See: ama permissions trust`);
  const interruption = watchSignals();
  const show = (url: string): Promise<string | undefined> => {
    console.print(`To log in to ${server.name}, open:\n\n${url}\n`);
    console.print("A browser on another machine ends at a page that does not load. Paste that page's address here.");
    return firstLineOfInput();
  };
  try {
    await server.logIn({ signal: interruption.signal, show });
  } catch (error) {
    if (!interruption.exitCode) throw error;
    return interruption.exitCode;
  }
  console.print(`Logged in to ${server.name}.`);
  return EXIT.ok;
}

async function remove({ args, console }: Invocation, servers: McpServer[], name: string): Promise<void> {
  const server = named(
    args.has("project") ? servers.filter(({ entry }) => entry.source?.scope === "project") : servers,
    name,
  );
  const { source } = server.entry;
  if (!source) return;
  await saveServer(source, name, undefined);
  // A project may name the address of a login that the user's own entry still needs.
  if (source.scope === "user") await server.logOut().catch(() => false);
  console.print(`Removed ${name} from ${source.file}.`);
}

export const command: Command = {
  about: "Manages MCP servers, whose tools the model gets as mcp__NAME__TOOL.",
  usage: [
    "mcp [list]                       starts each server, and shows what it offers",
    "mcp add NAME -- COMMAND [ARG...]",
    "mcp add NAME URL",
    "mcp remove NAME",
    "mcp login | logout NAME          for a remote server that uses OAuth",
  ],
  flags: [
    ["--project", "add, remove: use this folder's .mcp.json in place of your mcp.json"],
    ["-e, --env <NAME=value>", "add: set a variable for the command (repeatable)"],
    ["-H, --header <header>", "add: send a header, written as 'Name: value' (repeatable)"],
    ["--transport <stdio|http|sse>", "add: how to reach it; sse is the older protocol"],
    ["--client-id <id>", "add: an OAuth client that is registered already"],
    ["--json", "list: print JSON"],
    ...PERMISSION_FLAGS.filter(([spelling]) => /trust$|use-setup/.test(spelling)),
  ],
  examples: [
    "ama mcp add everything -- npx -y @modelcontextprotocol/server-everything",
    "ama mcp add tracker https://mcp.example.com/mcp && ama mcp login tracker",
    "ama mcp logout tracker && ama mcp remove tracker",
  ],
  async run(invocation) {
    const { args, console } = invocation;
    const [action, name = "", ...rest] = args.action("mcp", ["list", "add", "remove", "login", "logout"], "list");
    if ((action === "list") !== !name || (rest.length && action !== "add"))
      throw usageError("That is not one of the forms. See: ama mcp --help");
    const settings = await settingsFor(invocation);
    if (action === "add") return void (await add(invocation, settings, name, rest));
    return withServers(invocation, settings, async (servers) => {
      if (action === "list") return list(invocation, settings, servers);
      if (action === "remove") return void (await remove(invocation, servers, name));
      const server = named(servers, name);
      if (action === "login") return logIn(invocation, server);
      return void console.print((await server.logOut()) ? `Logged out of ${name}.` : `There was no login to ${name}.`);
    });
  },
};
