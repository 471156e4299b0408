import type { Client, Prompt, RequestOptions } from "@modelcontextprotocol/client";
import type { PluginServices } from "../../agent/services.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import { describeFetchFailure } from "../../model/errors.ts";
import { untilAborted } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import { shellQuote } from "../../system/processes/shell.ts";
import { oneLine, redact } from "../../system/text.ts";
import { type ConfiguredServer, DEFAULT_CALL_TIMEOUT_MS, type ServerConfig } from "./config.ts";
import type { ConnectOptions, ServerConnection } from "./connect.ts";
import type { LoginDialog } from "./login.ts";
import { toMcpToolName } from "./names.ts";
import type { Authorizer } from "./oauth.ts";
import type { UseClient, Work } from "./resources.ts";
import { secretsIn } from "./secrets.ts";
import type { TokenStore } from "./token-store.ts";
import { expandVariables } from "./variables.ts";

export type ServerState = "disabled" | "starting" | "ready" | "needs login" | "failed";

/** What all the servers of a runtime work with. */
export interface ServerContext {
  cwd: string;
  services: Pick<PluginServices, "env" | "commandEnv" | "processes"> &
    Partial<Pick<PluginServices, "attendant" | "approvals">>;
  secrets: Set<string>;
  tokens: TokenStore;
  /** Asked at each use, since trust can be withdrawn. */
  isTrusted(): boolean;
  warn(message: string): void;
  /** A server's state, tools or prompts have changed. */
  onChange(server: McpServer): void;
}

const statusOf = (error: unknown): unknown => (error as { status?: unknown } | undefined)?.status;

/** A forgotten session should get 404. Many servers answer 400, which then even a ping gets. */
async function hasForgotten(client: Client, error: unknown, limits: RequestOptions): Promise<boolean> {
  if (!client.transport?.sessionId) return false;
  if (statusOf(error) !== 400) return statusOf(error) === 404;
  return [400, 404].includes(Number(await client.ping(limits).then(() => 200, statusOf)));
}

/** One configured server, across its connections. One that is lost is made again by the next call that needs it. */
export class McpServer {
  readonly name: string;
  readonly entry: ConfiguredServer;
  state: ServerState;
  /** Why it has failed, or needs a login. */
  problem = "";
  tools: ToolDefinition[] = [];
  prompts: Prompt[] = [];
  instructions = "";
  protocolVersion: string | undefined;
  readonly #context: ServerContext;
  readonly #warned = new Set<string>();
  #life = new AbortController();
  #connecting: Promise<ServerConnection> | undefined;
  #authorizer: Authorizer | undefined;
  #listings = 0;
  /** When its lists run out, if it has said. */
  #staleAt = Number.POSITIVE_INFINITY;
  #calls = 0;
  /** Aborted when no call is left for a question of the server's to belong to. */
  #busy = new AbortController();

  constructor(entry: ConfiguredServer, context: ServerContext) {
    this.name = entry.name;
    this.entry = entry;
    this.state = entry.config.disabled ? "disabled" : "starting";
    this.#context = context;
  }

  get isAllowed(): boolean {
    return this.entry.source?.scope !== "project" || this.#context.isTrusted();
  }

  /** Never rejects: `state` and `problem` tell how it went. */
  async start(): Promise<void> {
    if (this.state !== "disabled") await this.#connection().catch(() => {});
  }

  /** Fetches its lists again if they have outlived their `ttlMs`. A server need give no other sign of a change. */
  async refresh(): Promise<void> {
    if (this.state !== "ready" || Date.now() < this.#staleAt || !this.isAllowed) return;
    this.#staleAt = Number.POSITIVE_INFINITY;
    await this.#connecting?.then(
      (connection) => this.#relist(connection),
      () => {},
    );
  }

  async restart(): Promise<void> {
    await this.close();
    this.#life = new AbortController();
    await this.start();
  }

  async close(): Promise<void> {
    const connecting = this.#connecting;
    this.#connecting = undefined;
    this.#life.abort();
    await connecting?.then((connection) => connection.close()).catch(() => {});
  }

  async logIn(dialog: LoginDialog): Promise<void> {
    try {
      const { logIn } = await import("./login.ts");
      await logIn(this.#resolvedConfig(), this.#context.tokens, this.#baseOptions(), dialog);
    } catch (error) {
      throw new Error(`The login to ${this.name} failed: ${this.#describe(error)}.`);
    }
  }

  /** False when there was no login. */
  async logOut(): Promise<boolean> {
    const { url } = this.#resolvedConfig();
    const { tokens } = this.#context;
    if (!url || !Object.keys(await tokens.read(url)).length) return false;
    await tokens.update(url, undefined);
    return true;
  }

  /** Makes a request. One that may have reached the server is never sent again. */
  readonly use: UseClient = async (work, signal) => {
    this.#calls++;
    try {
      return await this.#request(work, signal, true);
    } finally {
      if (!--this.#calls) {
        this.#busy.abort();
        this.#busy = new AbortController();
      }
    }
  };

  async #request<T>(work: Work<T>, signal: AbortSignal, mayRenew: boolean): Promise<T> {
    const connecting = this.#connection();
    const connection = await untilAborted(connecting, signal).catch((error: unknown) => {
      throw new Error(`The MCP server ${this.name} is not available: ${messageOf(error)}.`);
    });
    if (!connection) throw signal.reason;
    const limits = { signal, timeout: this.entry.config.timeoutMs ?? DEFAULT_CALL_TIMEOUT_MS };
    try {
      return await work(connection.client, limits);
    } catch (error) {
      if (signal.aborted) throw error;
      // A server that has forgotten the session says so before it does anything.
      if (mayRenew && (await hasForgotten(connection.client, error, limits))) {
        if (this.#connecting === connecting) this.#connecting = undefined;
        void connection.close().catch(() => {});
        return this.#request(work, signal, false);
      }
      if (await this.#authorizer?.needsLogin(error)) {
        this.#setState("needs login", this.#loginAdvice());
        throw new Error(`The MCP server ${this.name} refused the request: ${this.problem}.`);
      }
      const why = connection.failure ?? this.#describe(error);
      const doubt = connection.failure ? " The call may have partly run. The next one starts the server again." : "";
      throw new Error(`The MCP server ${this.name} failed: ${why}.${doubt}`);
    }
  }

  #connection(): Promise<ServerConnection> {
    if (!this.isAllowed) return Promise.reject(new Error("this folder is not trusted"));
    if (this.#connecting) return this.#connecting;
    const { signal } = this.#life;
    const forget = (): boolean => {
      const isCurrent = this.#connecting === connecting;
      if (isCurrent) this.#connecting = undefined;
      return isCurrent;
    };
    const connecting: Promise<ServerConnection> = this.#connect(signal).then(
      (connection) => {
        connection.client.onclose = () => {
          if (forget()) this.#setState("failed", this.#describe(connection.failure ?? "the connection was lost"));
        };
        if (!signal.aborted) this.#setState("ready");
        return connection;
      },
      async (error: unknown) => {
        const needsLogin = await this.#authorizer?.needsLogin(error);
        const problem = needsLogin ? this.#loginAdvice() : this.#describe(error);
        if (forget() && !signal.aborted) this.#setState(needsLogin ? "needs login" : "failed", problem);
        throw new Error(problem);
      },
    );
    this.#connecting = connecting;
    return connecting;
  }

  async #connect(signal: AbortSignal): Promise<ServerConnection> {
    const config = this.#resolvedConfig();
    const { connectServer } = await import("./connect.ts");
    const oauth = config.url ? await import("./oauth.ts") : undefined;
    if (oauth && !oauth.hasOwnAuthorization(config))
      this.#authorizer ??= new oauth.Authorizer(config, this.#context.tokens, this.#context.services.commandEnv);
    const { attendant, approvals } = this.#context.services;
    let connection: ServerConnection | undefined;
    const options: ConnectOptions = {
      ...this.#baseOptions(),
      signal,
      auth: this.#authorizer,
      onListChanged: () => void (connection && this.#relist(connection)),
    };
    if (attendant?.present && approvals) {
      options.elicit = async (request, withdrawn) => {
        const { fillForm } = await import("./elicitation.ts");
        const over = AbortSignal.any([withdrawn, signal, this.#busy.signal]);
        return (
          (await approvals.inTurn(over, () => fillForm(this.name, request, attendant, over))) ?? { action: "cancel" }
        );
      };
    }
    connection = await connectServer(config, options);
    try {
      await untilAborted(this.#list(connection), signal);
      signal.throwIfAborted();
      return connection;
    } catch (error) {
      const { failure } = connection;
      await connection.close();
      throw failure ? new Error(failure) : error;
    }
  }

  async #relist(connection: ServerConnection): Promise<void> {
    try {
      await this.#list(connection);
      this.#context.onChange(this);
    } catch (error) {
      this.#staleAt = 0;
      if (connection.client.transport)
        this.#warnOnce(`The MCP server ${this.name} keeps its earlier tools: ${this.#describe(error)}.`);
    }
  }

  async #list({ client, listTools }: ServerConnection): Promise<void> {
    const listing = ++this.#listings;
    const [{ mcpTools }, { resourcesTool }] = await Promise.all([
      import("./tool-adapter.ts"),
      import("./resources.ts"),
    ]);
    let staleAt = Number.POSITIVE_INFINITY;
    const noteLifetime = <List extends object>(list: List): List => {
      if ("ttlMs" in list && typeof list.ttlMs === "number") staleAt = Math.min(staleAt, Date.now() + list.ttlMs);
      return list;
    };
    const [tools, { prompts }] = await Promise.all([
      mcpTools(
        {
          listTools: (params) => listTools(params).then(noteLifetime),
          callTool: (params, options) =>
            this.use((live) => live.callTool(params, options), options?.signal ?? this.#life.signal),
        },
        {
          serverName: this.name,
          timeoutMs: this.entry.config.timeoutMs,
          takesTool: this.entry.takesTool,
          warn: (message) => this.#warnOnce(message),
        },
      ),
      client.listPrompts(undefined, { cacheMode: "refresh" }).then(noteLifetime, (error: unknown) => {
        if (client.transport)
          this.#warnOnce(`The prompts of the MCP server ${this.name} are left out: ${this.#describe(error)}.`);
        return { prompts: [] };
      }),
    ]);
    // A later list may have overtaken this one, unless there is nothing to show at all.
    if (listing !== this.#listings && this.tools.length) return;
    const resourcesName = ["resources", "ama_resources"]
      .map((each) => toMcpToolName(this.name, each))
      .find((name) => !tools.some((tool) => tool.name === name));
    if (client.getServerCapabilities()?.resources && resourcesName)
      tools.push(resourcesTool(resourcesName, this.name, this.use) as ToolDefinition);
    this.#staleAt = staleAt;
    this.tools = tools;
    this.prompts = prompts;
    this.instructions = client.getInstructions()?.trim() ?? "";
    this.protocolVersion = client.getNegotiatedProtocolVersion();
  }

  #resolvedConfig(): ServerConfig {
    const { config, source } = this.entry;
    const { services, secrets } = this.#context;
    // A project's file cannot name a provider's key.
    const env = source?.scope === "user" ? services.env : services.commandEnv;
    const resolved = source && !source.isLiteral ? expandVariables(config, env, secrets) : config;
    for (const secret of secretsIn(resolved)) secrets.add(secret);
    return resolved;
  }

  #baseOptions(): ConnectOptions {
    const { cwd, services } = this.#context;
    return { cwd, env: services.commandEnv, processes: services.processes };
  }

  #loginAdvice(): string {
    return `it needs a login. Run /mcp login ${this.name}, or: ama mcp login ${shellQuote(this.name)}`;
  }

  #describe(error: unknown): string {
    const status = statusOf(error);
    const message = describeFetchFailure(error).replace(
      /^Version negotiation (?:probe )?failed: |^Error POSTing to endpoint: /,
      "",
    );
    const text =
      typeof status === "number" && !message.includes(String(status)) ? `HTTP ${status} ${message}` : message;
    return oneLine(redact(text, this.#context.secrets), 1000).replace(/\.$/, "");
  }

  #setState(state: ServerState, problem = ""): void {
    this.state = state;
    this.problem = problem;
    this.#context.onChange(this);
  }

  #warnOnce(message: string): void {
    if (!this.#warned.has(message)) this.#context.warn(message);
    this.#warned.add(message);
  }
}
