import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { Readable, Writable } from "node:stream";
import type { Subprocess } from "bun";
import { createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";
import { within } from "../../system/abort.ts";
import type { Env } from "../../system/paths.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { isRecord } from "../../system/records.ts";
import { oneLine, tail } from "../../system/text.ts";
import { languageIdOf } from "./servers.ts";

export interface Position {
  line: number;
  character: number;
}

export interface Problem {
  /** From 1. */
  line: number;
  column: number;
  message: string;
}

interface Diagnostic {
  range: { start: Position };
  severity?: number;
  message: string | { value: string };
}

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  category: string;
  text: string;
}

export interface Launch {
  argv: string[];
  env: Env;
  root: string;
  initializationOptions?: unknown;
  /** In the sandbox it may not signal us, and would take that for our death. */
  isConfined: boolean;
}

interface Document {
  text: string;
  version: number;
  /** What the server has pushed for this version. */
  pushed?: Problem[];
  settling?: Timer;
}

const MAX_OPEN_DOCUMENTS = 40;
const REQUEST_TIMEOUT_MS = 60_000;
/** The request was overtaken, and may be sent again. */
const RETRY_CODES = [-32800, -32801, -32802];
const RETRY_AFTER_MS = 50;
/** A push with no version may be the last but one. */
const UNVERSIONED_SETTLE_MS = 200;
const TSSERVER_REQUEST = "typescript.tsserverRequest";
const ERROR = 1;

const CAPABILITIES = {
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    symbol: {},
  },
  textDocument: {
    synchronization: {},
    diagnostic: { dynamicRegistration: true },
    publishDiagnostics: { versionSupport: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    hover: { contentFormat: ["plaintext", "markdown"] },
  },
  experimental: { serverStatusNotification: true },
};

export const uriOf = (path: string): string => Bun.pathToFileURL(path).href;
export const pathOf = (uri: string): string => (uri.startsWith("file:") ? Bun.fileURLToPath(uri) : uri);

const errorsAmong = (diagnostics: Diagnostic[]): Problem[] =>
  diagnostics
    .filter(({ severity = ERROR }) => severity === ERROR)
    .map(({ range: { start }, message }) => ({
      line: start.line + 1,
      column: start.character + 1,
      message: typeof message === "string" ? message : message.value,
    }));

function settingFor(section: string | undefined, { root, initializationOptions }: Launch): unknown {
  if (section === "python") {
    const pythonPath = [".venv", "venv"].map((name) => join(root, name, "bin/python")).find((path) => existsSync(path));
    return { pythonPath };
  }
  if (section === "gopls" || section === "rust-analyzer") return initializationOptions;
  const withoutDownloads = {
    disableAutomaticTypeAcquisition: true,
    tsserver: { automaticTypeAcquisition: { enabled: false } },
  };
  return /^(?:typescript|javascript|js\/ts)$/.test(section ?? "") ? withoutDownloads : null;
}

/** One language server's process, and the documents that it has been given. Each request fails once it has ended. */
export class LanguageServer {
  readonly ready: Promise<void>;
  /** Why it is of no more use. */
  failure: string | undefined;
  readonly #child: Subprocess<"pipe", "pipe", "pipe">;
  readonly #processes: ProcessRunner;
  readonly #connection: MessageConnection;
  readonly #documents = new Map<string, Document>();
  readonly #onEnd = new Set<(error: Error) => void>();
  #news = Promise.withResolvers<void>();
  #way: "pull" | "tsserver" | "push" = "push";
  /** rust-analyzer answers with nothing until it has loaded the project. */
  #isLoading: boolean;
  #versions = 0;

  constructor(processes: ProcessRunner, launch: Launch) {
    const { argv, env, root } = launch;
    const child = processes.spawn(argv, { cwd: root, env, stdin: "pipe", stdout: "pipe", stderr: "pipe" });
    this.#processes = processes;
    this.#child = child;
    this.#isLoading = argv.some((word) => basename(word) === "rust-analyzer");
    const input = new Writable({
      write(chunk, _, done) {
        // A server that has died is noticed by its exit.
        Promise.try(() => Promise.all([child.stdin.write(chunk), child.stdin.flush()])).then(
          () => done(),
          () => done(),
        );
      },
    });
    this.#connection = createMessageConnection(Readable.from(child.stdout, { objectMode: false }), input);
    this.#connection.onRequest((method, params) => this.#answer(method, params, launch));
    this.#connection.onNotification((method, params) => this.#hear(method, params));
    this.#connection.listen();
    void this.#watch();
    this.ready = this.#initialize(launch);
    this.ready.catch((error: Error) => this.stop(`could not start: ${oneLine(error.message, 200)}`));
  }

  /** Whether it answers when asked, so that files which have not changed can be checked again. */
  get answersRequests(): boolean {
    return this.#way !== "push";
  }

  /** Those used last come last. */
  get openPaths(): string[] {
    return [...this.#documents.keys()];
  }

  async request<T>(method: string, params: object): Promise<T> {
    const deadline = Date.now() + REQUEST_TIMEOUT_MS;
    while (true) {
      if (this.failure) throw new Error(this.failure);
      const ended = Promise.withResolvers<never>();
      this.#onEnd.add(ended.reject);
      try {
        const answer = this.#connection.sendRequest<T>(method, params).then((value) => ({ value }));
        const answered = await within(deadline - Date.now(), Promise.race([answer, ended.promise]));
        if (answered) return answered.value;
        await this.stop("has stopped answering");
      } catch (error) {
        if (!isRecord(error) || !RETRY_CODES.includes(Number(error.code)) || Date.now() > deadline) throw error;
        await Bun.sleep(RETRY_AFTER_MS);
      } finally {
        this.#onEnd.delete(ended.reject);
      }
    }
  }

  notify(method: string, params: object): void {
    if (!this.failure) Promise.try(() => this.#connection.sendNotification(method, params)).catch(() => {});
  }

  /** Has the server take this for a file's text. Undefined closes it. */
  sync(path: string, text: string | undefined): void {
    const [uri, known] = [uriOf(path), this.#documents.get(path)];
    this.#documents.delete(path);
    if (text === undefined) {
      if (known) this.notify("textDocument/didClose", { textDocument: { uri } });
      return;
    }
    const document = known?.text === text ? known : { text, version: ++this.#versions };
    const { version } = document;
    this.#documents.set(path, document);
    if (!known)
      this.notify("textDocument/didOpen", { textDocument: { uri, languageId: languageIdOf(path), version, text } });
    else if (document !== known)
      this.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges: [{ text }] });
    for (const old of this.openPaths.slice(0, -MAX_OPEN_DOCUMENTS)) this.sync(old, undefined);
  }

  async loaded(): Promise<void> {
    await this.ready;
    await this.#until(() => !this.#isLoading);
  }

  /** The errors of an open file as it is now. */
  async errorsIn(path: string): Promise<Problem[]> {
    await this.loaded();
    await this.#until(() => this.answersRequests || this.#documents.get(path)?.pushed !== undefined);
    const uri = uriOf(path);
    if (this.#way === "push") return this.#documents.get(path)?.pushed ?? [];
    if (this.#way === "pull") {
      const report = await this.request<{ items?: Diagnostic[] } | null>("textDocument/diagnostic", {
        textDocument: { uri },
      });
      if (!report || !("items" in report)) throw new Error("gave no answer");
      return errorsAmong(report.items ?? []);
    }
    const found: TsserverDiagnostic[] = [];
    for (const kind of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
      const command = { command: TSSERVER_REQUEST, arguments: [kind, { file: uri }] };
      const answer = await this.request<{ body?: TsserverDiagnostic[] } | null>("workspace/executeCommand", command);
      if (!answer?.body) throw new Error("gave no answer");
      found.push(...answer.body);
    }
    return found
      .filter(({ category }) => category === "error")
      .map(({ start, text }) => ({ line: start.line, column: start.offset, message: text }));
  }

  async stop(why = "was stopped"): Promise<void> {
    this.#end(why);
    await this.#processes.stop(this.#child);
  }

  #end(why: string): void {
    this.failure ??= why;
    for (const reject of this.#onEnd) reject(new Error(this.failure));
    this.#connection.dispose();
    this.#announce();
  }

  #announce(): void {
    this.#news.resolve();
    this.#news = Promise.withResolvers();
  }

  async #until(isSo: () => boolean): Promise<void> {
    const deadline = Date.now() + REQUEST_TIMEOUT_MS;
    while (!this.failure && !isSo()) {
      if (Date.now() >= deadline) throw new Error("gave no answer");
      await within(deadline - Date.now(), this.#news.promise);
    }
    if (this.failure) throw new Error(this.failure);
  }

  async #watch(): Promise<void> {
    let said = "";
    const reading = (async () => {
      for await (const text of this.#child.stderr.pipeThrough(new TextDecoderStream())) said = tail(said + text, 200);
    })().catch(() => {});
    await this.#child.exited;
    await within(RETRY_AFTER_MS, reading);
    const how = this.#child.exitCode === null ? "was killed" : `ended with code ${this.#child.exitCode}`;
    await this.stop(said.trim() ? `${how}: ${oneLine(said, 200)}` : how);
  }

  async #initialize({ root, initializationOptions, isConfined }: Launch): Promise<void> {
    const { capabilities } = await this.request<{
      capabilities: { diagnosticProvider?: unknown; executeCommandProvider?: { commands?: string[] } };
    }>("initialize", {
      processId: isConfined ? null : process.pid,
      clientInfo: { name: "ama" },
      rootUri: uriOf(root),
      workspaceFolders: [{ uri: uriOf(root), name: basename(root) }],
      capabilities: CAPABILITIES,
      initializationOptions,
    });
    if (capabilities.diagnosticProvider) this.#way = "pull";
    else if (capabilities.executeCommandProvider?.commands?.includes(TSSERVER_REQUEST)) this.#way = "tsserver";
    this.notify("initialized", {});
  }

  #answer(method: string, params: unknown, launch: Launch): unknown {
    const { items = [], registrations = [] } = (params ?? {}) as {
      items?: { section?: string }[];
      registrations?: { method: string }[];
    };
    if (method === "workspace/configuration") return items.map(({ section }) => settingFor(section, launch) ?? null);
    if (registrations.some((each) => each.method === "textDocument/diagnostic")) {
      this.#way = "pull";
      this.#announce();
    }
    return method === "workspace/applyEdit" ? { applied: false } : null;
  }

  #hear(method: string, params: unknown): void {
    const {
      uri = "",
      version,
      diagnostics,
      quiescent,
    } = (params ?? {}) as { uri?: string; version?: number | null; diagnostics?: Diagnostic[]; quiescent?: boolean };
    if (method === "experimental/serverStatus") this.#isLoading = !quiescent;
    const document = method === "textDocument/publishDiagnostics" ? this.#documents.get(pathOf(uri)) : undefined;
    if (document && (version ?? document.version) === document.version) {
      const settle = (): void => {
        document.pushed = errorsAmong(diagnostics ?? []);
        this.#announce();
      };
      clearTimeout(document.settling);
      if (typeof version === "number") settle();
      else document.settling = setTimeout(settle, UNVERSIONED_SETTLE_MS).unref();
    }
    this.#announce();
  }
}
