import { isAbsolute } from "node:path";
import {
  type AgentContext,
  type AnyMessage,
  agent,
  type ClientCapabilities,
  type ListSessionsRequest,
  type ListSessionsResponse,
  type McpServer,
  methods,
  PROTOCOL_VERSION,
  RequestError,
  type Stream,
} from "@agentclientprotocol/sdk";
import type { Client } from "../protocol/client.ts";
import type { Wire } from "../protocol/wire.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { statIfExists } from "../system/files.ts";
import { type Env, realPath } from "../system/paths.ts";
import { isRecord } from "../system/records.ts";
import { AMA_VERSION } from "../system/version.ts";
import { type ServerEntry, serverEntry } from "./content.ts";
import { AcpSession } from "./session.ts";

const SESSIONS_PER_PAGE = 100;
const MAX_OPEN_SESSIONS = 100;
/** The editor adds `args` to the command that it starts ama with. */
const TERMINAL_LOGIN = {
  type: "terminal" as const,
  id: "login",
  name: "Choose a provider and a model",
  args: ["--login"],
};

/** Where an editor's sessions get their conversations. */
export interface ConversationSource {
  connect(cwd?: string, more?: { addedDirs: string[]; mcpServers: ServerEntry[] }): Promise<Client>;
  env: Env;
}

interface EditorFolders {
  cwd: string;
  additionalDirectories?: string[];
  mcpServers?: McpServer[];
}

/** The library's own line reader would end the connection at a line that is too long. */
function streamOf(wire: Wire): Stream {
  const refuse = (error: RequestError): void => wire.send({ jsonrpc: "2.0", id: null, error: error.toErrorResponse() });
  const lines = wire.lines[Symbol.asyncIterator]();
  return {
    writable: new WritableStream({ write: (message) => wire.send(message) }),
    readable: new ReadableStream({
      async pull(controller) {
        for (let next = await lines.next(); !next.done; next = await lines.next()) {
          try {
            if (typeof next.value !== "string") throw new Error("the line is longer than 32 MiB");
            const message: unknown = JSON.parse(next.value);
            if (isRecord(message)) return controller.enqueue(message as AnyMessage);
            refuse(RequestError.invalidRequest());
          } catch (error) {
            refuse(RequestError.parseError(undefined, messageOf(error)));
          }
        }
        // What can be answered at once is, before the library gives up on it.
        await new Promise(setImmediate);
        controller.close();
      },
    }),
  };
}

/** Has an editor show the cause, where the library would say only "Internal error". */
async function explained<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof RequestError) throw error;
    const exitCode = error instanceof AmaError ? error.exitCode : undefined;
    const kind =
      exitCode === EXIT.noModel
        ? RequestError.authRequired()
        : exitCode === EXIT.session
          ? RequestError.resourceNotFound()
          : RequestError.internalError();
    throw new RequestError(kind.code, messageOf(error));
  }
}

function checkFolders(folders: string[]): void {
  const bad = folders.find((folder) => !isAbsolute(folder) || !statIfExists(folder)?.isDirectory());
  if (bad !== undefined) throw RequestError.invalidParams(undefined, `"${bad}" is not the absolute path of a folder`);
}

/** An editor's sessions. Each has a conversation of its own, since each has its own folder and servers. */
class Sessions {
  capabilities: ClientCapabilities = {};
  readonly #source: ConversationSource;
  readonly #open = new Map<string, AcpSession>();
  readonly #opening = new Map<Promise<unknown>, string | undefined>();

  constructor(source: ConversationSource) {
    this.#source = source;
  }

  find(sessionId: string): AcpSession | undefined {
    return this.#open.get(sessionId);
  }

  get(sessionId: string): AcpSession {
    const session = this.find(sessionId);
    if (!session) throw new AmaError(EXIT.session, `The session ${sessionId} is not open. Load it first.`);
    return session;
  }

  /** Without an id, a new one. */
  open(folders: EditorFolders, id: string | undefined, editor: AgentContext): Promise<AcpSession> {
    // Two loads of one session at once would leave two conversations on one log.
    const earlier = [...this.#opening].flatMap(([each, of]) => (id !== undefined && of === id ? each : []));
    const opening = Promise.allSettled(earlier)
      .then(() => this.#start(folders, id, editor))
      .finally(() => this.#opening.delete(opening));
    this.#opening.set(opening, id);
    return opening;
  }

  async list({ cwd, cursor }: ListSessionsRequest): Promise<ListSessionsResponse> {
    if (cwd && !statIfExists(cwd)) return { sessions: [] };
    const client = await this.#source.connect(cwd ?? undefined);
    const { sessions: all } = await client.request("get_sessions", { all: !cwd }).finally(() => client.close());
    const start = Number(cursor ?? 0);
    if (!Number.isInteger(start) || start < 0) throw RequestError.invalidParams(undefined, "that is no cursor");
    const end = start + SESSIONS_PER_PAGE;
    const sessions = all.slice(start, end).map((saved) => ({
      sessionId: saved.id,
      cwd: saved.cwd,
      title: saved.name ?? saved.title,
      updatedAt: saved.updatedAt,
    }));
    return { sessions, nextCursor: end < all.length ? String(end) : undefined };
  }

  async close(sessionId: string): Promise<void> {
    const session = this.#open.get(sessionId);
    this.#open.delete(sessionId);
    await session?.dispose();
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled(this.#opening.keys());
    await Promise.all([...this.#open.keys()].map((sessionId) => this.close(sessionId)));
  }

  async #start(folders: EditorFolders, id: string | undefined, editor: AgentContext): Promise<AcpSession> {
    const { cwd, additionalDirectories: addedDirs = [], mcpServers = [] } = folders;
    checkFolders([cwd, ...addedDirs]);
    if (id === "") throw RequestError.invalidParams(undefined, "the session's id is empty");
    if (id) {
      const open = this.find(id);
      // Once closed, it could not be found again.
      if (open && !open.state.sessionFile) return open;
      await this.close(id);
    }
    if (this.#open.size >= MAX_OPEN_SESSIONS)
      throw new Error(`${MAX_OPEN_SESSIONS} sessions are open. Close one first.`);
    const client = await this.#source.connect(cwd, { addedDirs, mcpServers: mcpServers.map(serverEntry) });
    const session = new AcpSession(client, { cwd: realPath(cwd), env: this.#source.env }, editor, this.capabilities);
    try {
      await session.open(id);
    } catch (error) {
      await session.dispose();
      throw error;
    }
    this.#open.set(session.id, session);
    return session;
  }
}

/** `ama --mode acp`: the Agent Client Protocol, until the editor closes the input. */
export async function serveAcp(wire: Wire, source: ConversationSource): Promise<void> {
  const sessions = new Sessions(source);
  const { initialize, authenticate, session } = methods.agent;
  const connection = agent({ name: "ama" })
    .onRequest(initialize, ({ params }) => {
      sessions.capabilities = params.clientCapabilities ?? {};
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentInfo: { name: "ama", version: AMA_VERSION },
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { image: true, embeddedContext: true },
          mcpCapabilities: { http: true, sse: true },
          sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
        },
        authMethods: sessions.capabilities.auth?.terminal ? [TERMINAL_LOGIN] : [],
      };
    })
    .onRequest(authenticate, () => ({}))
    .onRequest(session.new, ({ params, client }) =>
      explained(async () => {
        const opened = await sessions.open(params, undefined, client);
        return { sessionId: opened.id, ...opened.introduce() };
      }),
    )
    .onRequest(session.load, ({ params, client }) =>
      explained(async () => {
        const opened = await sessions.open(params, params.sessionId, client);
        await opened.replay();
        return opened.introduce();
      }),
    )
    .onRequest(session.resume, ({ params, client }) =>
      explained(async () => (await sessions.open(params, params.sessionId, client)).introduce()),
    )
    .onRequest(session.list, ({ params }) => explained(() => sessions.list(params)))
    .onRequest(session.close, ({ params }) => explained(() => sessions.close(params.sessionId).then(() => ({}))))
    .onRequest(session.setMode, ({ params }) =>
      explained(() =>
        sessions
          .get(params.sessionId)
          .configure("mode", params.modeId)
          .then(() => ({})),
      ),
    )
    .onRequest(session.setConfigOption, ({ params }) =>
      explained(() => sessions.get(params.sessionId).configure(params.configId, String(params.value))),
    )
    .onRequest(session.prompt, ({ params, signal }) =>
      explained(() => sessions.get(params.sessionId).prompt(params.prompt, signal)),
    )
    .onNotification(session.cancel, ({ params }) => sessions.find(params.sessionId)?.cancel())
    .connect(streamOf(wire));
  await connection.closed;
  await sessions.closeAll();
}
