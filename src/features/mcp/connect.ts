import {
  type AuthProvider,
  Client,
  type ElicitRequestFormParams,
  type ElicitResult,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  type Transport,
} from "@modelcontextprotocol/client";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import * as z from "zod/mini";
import { pause, within } from "../../system/abort.ts";
import { statIfExists } from "../../system/files.ts";
import { type Env, resolvePath } from "../../system/paths.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { AMA_VERSION } from "../../system/version.ts";
import type { ServerConfig } from "./config.ts";
import { boundedFetch, HttpTransport } from "./http-transport.ts";
import { MAX_PAGES } from "./pages.ts";
import { StdioTransport } from "./stdio-transport.ts";
import type { McpToolClient } from "./tool-adapter.ts";

/** Long enough for a launcher to download the server first. */
const CONNECT_TIMEOUT_MS = 120_000;
const FAREWELL_MS = 500;
const LIST_CHANGE_DEBOUNCE_MS = 50;
const LISTEN_AGAIN_MS = { first: 100, longest: 60_000 };
const STEADY_STREAM_MS = 10_000;

const toolPage = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.optional(z.string()) });
const silent = (): void => {};
/** The library would write to the console, which belongs to the front end. */
export const NO_LOGGER = { debug: silent, info: silent, warn: silent, error: silent };

export interface ConnectOptions {
  cwd: string;
  /** What a stdio server inherits, and where the proxies for a remote one are named. */
  env: Env;
  processes: ProcessRunner;
  clientName?: string;
  signal?: AbortSignal;
  auth?: AuthProvider;
  /** The server's tools or prompts have changed. */
  onListChanged?(): void;
  /** Puts a server's form to the user. Without it, servers are told that there is nobody to ask. */
  elicit?(request: ElicitRequestFormParams, signal: AbortSignal): Promise<ElicitResult>;
}

/** One live connection. `mcpTools` takes it. */
export interface ServerConnection extends McpToolClient {
  client: Client;
  /** Why a server's process has gone. */
  readonly failure: string | undefined;
  close(): Promise<void>;
}

function transportFor(config: ServerConfig, { cwd, env, processes, auth }: ConnectOptions): Transport {
  if (config.command) {
    const folder = resolvePath(cwd, config.cwd ?? ".", env);
    if (!statIfExists(folder)?.isDirectory()) throw new Error(`its folder ${folder} does not exist`);
    const program = config.command.startsWith("~/") ? resolvePath(folder, config.command, env) : config.command;
    const argv = [program, ...(config.args ?? [])];
    return new StdioTransport({ argv, cwd: folder, env: { ...env, ...config.env }, processes });
  }
  const url = URL.parse(config.url ?? "");
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error('its "url" must begin with http:// or https://');
  const options = { requestInit: { headers: config.headers }, fetch: boundedFetch(env), authProvider: auth };
  return config.type === "sse" ? new SSEClientTransport(url, options) : new HttpTransport(url, options);
}

function clientFor(mode: "legacy" | "auto", { clientName = "ama", onListChanged, elicit }: ConnectOptions): Client {
  const watch = onListChanged && { autoRefresh: false, debounceMs: LIST_CHANGE_DEBOUNCE_MS, onChanged: onListChanged };
  const client = new Client(
    { name: clientName, version: AMA_VERSION },
    {
      versionNegotiation: { mode },
      capabilities: elicit ? { elicitation: { form: { applyDefaults: true } } } : {},
      listChanged: watch && { tools: watch, prompts: watch },
      jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
      listMaxPages: MAX_PAGES,
      logger: NO_LOGGER,
    },
  );
  if (elicit) {
    client.setRequestHandler("elicitation/create", async ({ params }, ctx) =>
      params.mode === "url" ? { action: "decline" } : elicit(params, ctx.mcpReq.signal),
    );
  }
  return client;
}

/** In the newer generation, changes are told only on a stream that the client keeps open. */
async function keepListening(client: Client, onListChanged: () => void, signal: AbortSignal): Promise<void> {
  const { tools, prompts } = client.getServerCapabilities() ?? {};
  const filter = { toolsListChanged: tools?.listChanged, promptsListChanged: prompts?.listChanged };
  if (client.getProtocolEra() !== "modern" || !Object.values(filter).some(Boolean)) return;
  let subscription = client.autoOpenedSubscription;
  for (let wait = LISTEN_AGAIN_MS.first; ; wait = Math.min(wait * 2, LISTEN_AGAIN_MS.longest)) {
    const openedAt = Date.now();
    await subscription?.closed;
    if (Date.now() - openedAt > STEADY_STREAM_MS) wait = LISTEN_AGAIN_MS.first;
    await pause(wait, signal);
    if (signal.aborted || !client.transport) return;
    subscription = await client.listen(filter).catch(() => undefined);
    if (subscription) onListChanged();
  }
}

async function attempt(
  config: ServerConfig,
  mode: "legacy" | "auto",
  options: ConnectOptions,
): Promise<ServerConnection> {
  const { signal } = options;
  signal?.throwIfAborted();
  const transport = transportFor(config, options);
  const client = clientFor(mode, options);
  const failure = (): string | undefined => (transport instanceof StdioTransport ? transport.failure : undefined);
  const giveUp = (): void => void transport.close();
  signal?.addEventListener("abort", giveUp);
  try {
    await client.connect(transport, { signal, timeout: CONNECT_TIMEOUT_MS });
  } catch (error) {
    const why = failure();
    await transport.close();
    throw why ? new Error(why) : error;
  } finally {
    signal?.removeEventListener("abort", giveUp);
  }
  // The older SSE transport would reconnect, to a session that knows neither this client nor its calls.
  client.onerror = (error) => void (error instanceof SseError && client.close());
  const closed = new AbortController();
  if (options.onListChanged) void keepListening(client, options.onListChanged, closed.signal);
  return {
    client,
    get failure() {
      return failure();
    },
    callTool: (params, more) => client.callTool(params, more),
    async listTools(params) {
      try {
        if (!params) return await client.listTools(undefined, { cacheMode: "refresh" });
      } catch (error) {
        // The library refuses a whole list for one tool that breaks the rules.
        if (!/invalid|exceeded/i.test(String(error))) throw error;
      }
      return client.request({ method: "tools/list", params }, toolPage);
    },
    async close() {
      closed.abort();
      if (transport instanceof HttpTransport) await within(FAREWELL_MS, transport.terminateSession().catch(silent));
      await client.close();
      await transport.close();
    },
  };
}

/**
 * Connects to one server, in whichever generation of the protocol it speaks. Over HTTP the newer one is offered first.
 * On stdio the older one is, since many servers exit or fall silent on a request that they do not know.
 */
export async function connectServer(config: ServerConfig, options: ConnectOptions): Promise<ServerConnection> {
  if (config.type === "sse") return attempt(config, "legacy", options);
  try {
    return await attempt(config, config.command ? "legacy" : "auto", options);
  } catch (error) {
    if (config.command && error instanceof ProtocolError) return attempt(config, "auto", options);
    const status = error instanceof SdkHttpError ? error.status : 0;
    if (status >= 500) return attempt(config, "legacy", options);
    if ([404, 405].includes(status) && /\/sse\/?(?:\?|$)/.test(config.url ?? ""))
      return attempt({ ...config, type: "sse" }, "legacy", options);
    throw error;
  }
}
