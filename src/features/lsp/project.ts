import fs, { readFileSync } from "node:fs";
import { basename } from "node:path";
import pLimit from "p-limit";
import { statIfExists } from "../../system/files.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { LanguageServer, type Launch, uriOf } from "./server.ts";

const IDLE_MS = 600_000;
const MAX_FAILED_STARTS = 3;
const MAX_WAITING = 8;
const MAX_FILE_BYTES = 2 * 1024 * 1024;
const [CREATED, CHANGED, DELETED] = [1, 2, 3];

export const PROJECT_FILES = [
  "tsconfig*.json",
  "jsconfig.json",
  "package.json",
  "pyproject.toml",
  "pyrightconfig.json",
  "go.mod",
  "go.work",
  "Cargo.toml",
  "compile_commands.json",
];
/** A change to one of these means other packages, in folders that are not looked through. */
export const LOCK_FILES = ["package-lock.json", "bun.lock", "pnpm-lock.yaml", "yarn.lock", "uv.lock", "poetry.lock"];

/** A source file's text. Undefined when there is none, or it is too large to be checked. */
export function sourceAt(path: string): string | undefined {
  const stats = statIfExists(path);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? new TextDecoder().decode(readFileSync(path)) : undefined;
}

async function stampsOf(paths: string[]): Promise<Map<string, string>> {
  const stamp = async (path: string): Promise<[string, string][]> => {
    const stats = await fs.promises.stat(path).catch(() => undefined);
    return stats ? [[path, `${stats.ctimeMs} ${stats.size}`]] : [];
  };
  return new Map((await Promise.all(paths.map(stamp))).flat());
}

export interface Use {
  /** The project's files that the server may read. */
  list(): Promise<string[]>;
  /** Files that are left as the server has them, although the disk has moved on. */
  heldBack?: ReadonlySet<string>;
}

/** One language in one folder: its server, which is started when it is needed and stopped when it is idle. */
export class Project {
  readonly #processes: ProcessRunner;
  readonly #launch: Launch;
  readonly #idleMs: number;
  readonly #inTurn = pLimit(1);
  #server: LanguageServer | undefined;
  #stamps: Map<string, string> | undefined;
  #failures = 0;
  #idle: Timer | undefined;

  constructor(processes: ProcessRunner, launch: Launch, idleMs = IDLE_MS) {
    this.#processes = processes;
    this.#launch = launch;
    this.#idleMs = idleMs;
  }

  /** Gives `work` the server to itself, once that knows the files as they are on the disk. */
  use<T>(use: Use, work: (server: LanguageServer) => Promise<T>): Promise<T> {
    if (this.#inTurn.pendingCount >= MAX_WAITING) return Promise.reject(new Error("is still busy with earlier edits"));
    return this.#inTurn(async () => {
      clearTimeout(this.#idle);
      try {
        const result = await work(await this.#upToDate(use));
        if (!this.#server?.failure) this.#failures = 0;
        return result;
      } finally {
        this.#idle = setTimeout(() => void this.stop(), this.#idleMs).unref();
      }
    });
  }

  async stop(): Promise<void> {
    const server = this.#server;
    clearTimeout(this.#idle);
    [this.#server, this.#stamps, this.#failures] = [undefined, undefined, 0];
    await server?.stop();
  }

  #running(): LanguageServer {
    const failure = this.#server?.failure;
    if (failure && ++this.#failures >= MAX_FAILED_STARTS) throw new Error(failure);
    if (failure || !this.#server)
      [this.#server, this.#stamps] = [new LanguageServer(this.#processes, this.#launch), undefined];
    return this.#server as LanguageServer;
  }

  /** Commands, rewinds and the user all change files behind a server's back. */
  async #upToDate({ list, heldBack }: Use): Promise<LanguageServer> {
    let server = this.#running();
    const now = await stampsOf(await list());
    const before = this.#stamps ?? now;
    const changed = [...new Set([...before.keys(), ...now.keys()])].filter(
      (path) => before.get(path) !== now.get(path) && !heldBack?.has(path),
    );
    const restarts = changed.some((path) => LOCK_FILES.includes(basename(path)));
    if (restarts) {
      await this.stop();
      server = this.#running();
    }
    this.#stamps = now;
    await server.ready;
    const changes = changed.map((path) => ({
      uri: uriOf(path),
      type: !now.has(path) ? DELETED : before.has(path) ? CHANGED : CREATED,
    }));
    for (const path of server.openPaths) if (!heldBack?.has(path)) server.sync(path, sourceAt(path));
    if (changes.length && !restarts) server.notify("workspace/didChangeWatchedFiles", { changes });
    return server;
  }
}

export function tellOfEdit(
  server: LanguageServer,
  path: string,
  before: string | undefined,
  after: string | undefined,
): void {
  const type = after === undefined ? DELETED : before === undefined ? CREATED : CHANGED;
  server.sync(path, after);
  server.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: uriOf(path), type }] });
}
