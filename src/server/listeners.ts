import { existsSync, type FSWatcher, mkdtempSync, rmSync, watch } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Server } from "bun";
import { AmaError, codeOf, EXIT, messageOf } from "../system/errors.ts";
import type { ServerParts } from "./dispatch.ts";
import { ownUrls, refusalOfStranger, refusalWithoutToken } from "./guard.ts";
import { RPC_PATH, rpcOverHttp, type SocketData } from "./http.ts";
import type { Site } from "./page/site.ts";
import { tokenIn } from "./token.ts";

const SOCKET_FOLDER = "ama-server-";
/** A socket's whole path may have about a hundred bytes. */
const MAX_TEMP_BYTES = 60;

export interface ListenAddress {
  host: string;
  port: number;
}

export function parseListen(given: string): ListenAddress {
  const [, bracketed, plain, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]+)):)?(\d{1,5})$/i.exec(given.trim()) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new AmaError(EXIT.usage, `--listen takes PORT or HOST:PORT, not "${given}".`);
  return { host: bracketed ?? plain ?? "127.0.0.1", port: Number(port) };
}

/** The ways into the server: its socket, in a folder that only its user can enter, and perhaps a port. */
export class Listeners {
  socket = "";
  url: string | undefined;
  listen: string | undefined;
  readonly #parts: ServerParts;
  readonly #onMoved: () => void;
  readonly #servers: Server<SocketData>[] = [];
  #port: Server<SocketData> | undefined;
  #watcher: FSWatcher | undefined;
  #site: Promise<Site> | undefined;

  constructor(parts: ServerParts, onMoved: () => void) {
    this.#parts = parts;
    this.#onMoved = onMoved;
  }

  /** `former` is the socket of a server that is known to have ended. */
  openSocket(former: string | undefined): void {
    this.#removeSocket(former);
    const folder = mkdtempSync(
      join(Buffer.byteLength(tmpdir()) <= MAX_TEMP_BYTES && existsSync(tmpdir()) ? tmpdir() : "/tmp", SOCKET_FOLDER),
    );
    this.socket = join(folder, "socket");
    this.#servers.push(Bun.serve({ unix: this.socket, ...rpcOverHttp(this.#parts, async () => undefined) }));
    // Whatever cleans the temporary folder may take it away.
    this.#watcher = watch(folder, () => {
      if (existsSync(this.socket)) return;
      this.openSocket(this.socket);
      this.#onMoved();
    }).on("error", () => {});
  }

  openPort({ host, port }: ListenAddress, publicUrls: () => Promise<readonly string[]>): void {
    const token = tokenIn(this.#parts.around.places.token);
    const guard = async (request: Request): Promise<Response | undefined> => {
      const urls = ownUrls(host, server.port ?? port, await publicUrls());
      const refusal = refusalOfStranger(request, urls);
      if (refusal) return refusal;
      if (URL.parse(request.url)?.pathname.endsWith(RPC_PATH)) return refusalWithoutToken(request, token);
      return (await this.site()).answer(request, urls, token);
    };
    let server: Server<SocketData>;
    try {
      server = Bun.serve({ hostname: host, port, reusePort: false, ...rpcOverHttp(this.#parts, guard) });
    } catch (error) {
      throw new AmaError(
        EXIT.failed,
        `Cannot listen on ${host}:${port}: ${codeOf(error) === "EADDRINUSE" ? "the port is in use" : messageOf(error)}.`,
      );
    }
    this.#port = server;
    this.url = server.url.origin;
    this.listen = `${server.url.hostname}:${server.port}`;
  }

  /** The old port closes, since it may be open to more than the new one. If the new one cannot be had, it stays. */
  movePort(to: ListenAddress, publicUrls: () => Promise<readonly string[]>): void {
    const from = this.listen;
    void this.#port?.stop(true);
    try {
      this.openPort(to, publicUrls);
    } catch (error) {
      if (from) this.openPort(parseListen(from), publicUrls);
      throw error;
    }
  }

  /** The browser interface, which is loaded when it is first wanted. */
  site(): Promise<Site> {
    this.#site ??= import("./page/site.ts").then(({ Site }) => new Site(this.#parts.around.places.dirs.data));
    return this.#site;
  }

  close(): void {
    for (const server of [...this.#servers, this.#port]) void server?.stop(true);
    this.#removeSocket(this.socket);
  }

  #removeSocket(path: string | undefined): void {
    this.#watcher?.close();
    if (path && basename(dirname(path)).startsWith(SOCKET_FOLDER))
      rmSync(dirname(path), { recursive: true, force: true });
  }
}
