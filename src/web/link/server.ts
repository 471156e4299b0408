import { createContext, useContext } from "react";
import { Client } from "../../protocol/client.ts";
import type { JobView } from "../../protocol/jobs.ts";
import type { Data } from "../../protocol/responses.ts";
import { ServerConnection } from "../../protocol/server-link.ts";
import { messageOf } from "../../system/errors.ts";
import { createStore, t } from "../kit/index.ts";
import { ADDRESS, signOutIfRefused } from "./token.ts";

const HEARTBEAT_MS = 10_000;
const LIST_AGAIN_MS = 3000;

/** After an upgrade, the server has another script than the one that is running. */
async function reloadIfOutdated(): Promise<void> {
  const script = document.querySelector("script[src]")?.getAttribute("src") ?? "";
  const html = await fetch(ADDRESS).then(
    (response) => (response.ok ? response.text() : ""),
    () => "",
  );
  if (html.includes('id="page"') && !html.includes(script)) location.reload();
}

/** After a failure, the data is the last that came. */
export interface Followed<T> {
  data?: T;
  error?: string;
}

/** The tab's one connection, and the list of jobs that it keeps current. */
export class Server {
  readonly status = createStore<"connected" | "lost">("connected");
  readonly list = createStore<{ jobs?: JobView[]; error?: string }>({});
  readonly panels = createStore<Followed<Data<"get_panels">>>({});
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
    void this.follow(
      (changedFrom) => this.client.request("get_jobs", { changedFrom }),
      ({ data, error }) => this.list.set(error === undefined ? { jobs: data?.jobs } : { error }),
    );
    void this.follow((changedFrom) => this.client.request("get_panels", { changedFrom }), this.panels.set);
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

  /** Asks again and again for something whose answer waits for a change. */
  async follow<T extends { stamp: string }>(
    ask: (changedFrom: string | undefined) => Promise<T>,
    show: (now: Followed<T>) => void,
    wanted = this.#open.signal,
  ): Promise<void> {
    let data: T | undefined;
    for (let changedFrom: string | undefined; !wanted.aborted && !this.#open.signal.aborted; ) {
      try {
        data = await ask(changedFrom);
        if (data.stamp !== changedFrom && !wanted.aborted) show({ data });
        changedFrom = data.stamp;
      } catch (error) {
        if (!wanted.aborted) show({ data, error: messageOf(error) });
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
