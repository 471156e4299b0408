import { createContext, useContext } from "react";
import { Client } from "../../protocol/client.ts";
import type { JobView } from "../../protocol/jobs.ts";
import { ServerConnection } from "../../protocol/server-link.ts";
import { messageOf } from "../../system/errors.ts";
import { createStore, t } from "../kit/index.ts";
import { ADDRESS, signOutIfRefused } from "./token.ts";

const HEARTBEAT_MS = 10_000;
const LIST_AGAIN_MS = 3000;

/** After an upgrade, the server has another script than the one that is running. */
async function reloadIfOutdated(): Promise<void> {
  const script = document.querySelector("script")?.getAttribute("src") ?? "";
  const html = await fetch(ADDRESS).then(
    (response) => (response.ok ? response.text() : ""),
    () => "",
  );
  if (html.includes('id="page"') && !html.includes(script)) location.reload();
}

/** The tab's one connection, and the list of jobs that it keeps current. */
export class Server {
  readonly status = createStore<"connected" | "lost">("connected");
  readonly list = createStore<{ jobs?: JobView[]; error?: string }>({});
  readonly client: Client;
  readonly #connection: ServerConnection;
  readonly #open = new AbortController();

  constructor(token: string) {
    this.#connection = new ServerConnection({
      address: ADDRESS,
      token,
      retriesFirst: true,
      heartbeatMs: HEARTBEAT_MS,
      onStatus: (status) => {
        this.status.set(status === "lost" ? "lost" : "connected");
        if (status === "back") void reloadIfOutdated();
        else void signOutIfRefused(() => this.status.get() === "lost" && !this.#open.signal.aborted);
      },
    });
    this.client = new Client(this.#connection.link());
    const { signal } = this.#open;
    for (const name of ["online", "offline", "pageshow"]) addEventListener(name, this.check, { signal });
    document.addEventListener("visibilitychange", () => document.hidden || this.check(), { signal });
    void this.#followList();
  }

  readonly check = (): void => this.#connection.check();

  clientFor(sessionId: string): Client {
    return new Client(this.#connection.link(sessionId));
  }

  /** What is sent without a connection would be carried out at some time that the user does not expect. */
  requireConnection(): void {
    if (this.status.get() === "lost")
      throw new Error(t("The server cannot be reached, so nothing was sent.", "无法连接服务器，未发送任何内容。"));
  }

  /** A request that changes something, and so is refused while there is no connection. */
  readonly act: Client["request"] = async (type, ...rest) => {
    this.requireConnection();
    return this.client.request(type, ...rest);
  };

  close(): void {
    this.#open.abort();
    this.#connection.close();
  }

  async #followList(): Promise<void> {
    for (let changedFrom: string | undefined; !this.#open.signal.aborted; ) {
      try {
        const { jobs, stamp } = await this.client.request("get_jobs", { changedFrom });
        this.list.set({ jobs });
        changedFrom = stamp;
      } catch (error) {
        this.list.set({ error: messageOf(error) });
        changedFrom = undefined;
        await new Promise((resolve) => setTimeout(resolve, LIST_AGAIN_MS));
      }
    }
  }
}

export const ServerContext = createContext<Server | undefined>(undefined);

export function useServer(): Server {
  const server = useContext(ServerContext);
  if (!server) throw new Error("Nobody is signed in.");
  return server;
}
