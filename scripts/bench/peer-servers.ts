// How each agent's server is started, and made to hold conversations open. For peers.ts.
import { Client } from "../../src/protocol/client.ts";
import { serverLink } from "../../src/protocol/server-link.ts";
import { until } from "../../test/support/wait.ts";

export interface Launch {
  bin: string;
  cwd: string;
  env: Record<string, string>;
  /** Is told of the process at once, so that it can be ended even if it never gets ready. */
  onSpawn(pid: number): void;
}

/** A server that has answered a request, and has no conversation yet. */
export interface PeerServer {
  /** Opens a conversation, stays subscribed to it, and gives what it was sent of the first turn. */
  converse(prompt: string): Promise<string>;
  /** How many conversations the server says that it holds. */
  open(): Promise<number>;
  close(): unknown;
}

async function ama({ bin, cwd, env, onSpawn }: Launch): Promise<PeerServer> {
  onSpawn(Bun.spawn([bin, "serve"], { cwd, env, stdio: ["ignore", "ignore", "ignore"] }).pid);
  const { socket } = await until(() =>
    Bun.file(`${env.AMA_DATA_DIR}/server/server.json`)
      .json()
      .catch(() => undefined),
  );
  const clients: Client[] = [];
  const open = async () => {
    const client = new Client(serverLink({ address: socket }));
    return (await client.request("get_server").finally(() => client.close())).loaded;
  };
  await open();
  return {
    async converse(message) {
      const client = new Client(serverLink({ address: socket }));
      clients.push(client);
      await client.request("start", { cwd, message, model: "mock/mock", mode: "full-auto" });
      await client.request("subscribe");
      await client.request("settle");
      return JSON.stringify(client.view.items);
    },
    open,
    close: () => Promise.all(clients.map((client) => client.close())),
  };
}

async function codex({ bin, cwd, env, onSpawn }: Launch): Promise<PeerServer> {
  const child = Bun.spawn([bin, "app-server"], { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
  onSpawn(child.pid);
  const heard: any[] = [];
  void (async () => {
    let rest = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop()!;
      heard.push(...lines.map((line) => JSON.parse(line)));
    }
  })();
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  let sent = 0;
  async function request(method: string, params: object) {
    const id = ++sent;
    send({ id, method, params });
    const { result, error } = await until(() => heard.find((message) => message.id === id && !message.method));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  await request("initialize", { clientInfo: { name: "bench", version: "1" } });
  send({ method: "initialized" });
  return {
    async converse(text) {
      const threadId = (await request("thread/start", { cwd })).thread.id;
      await request("turn/start", { threadId, input: [{ type: "text", text }] });
      const own = () => heard.filter(({ params }) => params?.threadId === threadId);
      await until(() => own().some(({ method }) => method === "turn/completed"), 60_000);
      return JSON.stringify(own());
    },
    open: async () => (await request("thread/loaded/list", {})).data.length,
    close() {},
  };
}

async function opencode({ bin, cwd, env, onSpawn }: Launch): Promise<PeerServer> {
  const args = ["serve", "--hostname", "127.0.0.1", "--port", "18081"];
  const child = Bun.spawn([bin, ...args], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
  onSpawn(child.pid);
  let said = "";
  void (async () => {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) said += text;
  })();
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(said), 60_000);
  async function request(path: string, body?: object): Promise<any> {
    const init = body && {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json" },
    };
    const response = await fetch(url + path, init);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }
  await request("/global/health");
  const closing = new AbortController();
  // One stream has the events of all its sessions.
  let events: Promise<void> | undefined;
  return {
    async converse(text) {
      events ??= fetch(`${url}/event`, { signal: closing.signal }).then(
        ({ body }) => void body!.pipeTo(new WritableStream()).catch(() => {}),
      );
      await events;
      const { id } = await request("/session", {});
      return JSON.stringify(await request(`/session/${id}/message`, { parts: [{ type: "text", text }] }));
    },
    open: async () => (await request("/session")).length,
    close: () => closing.abort(),
  };
}

export const SERVERS: Record<string, (launch: Launch) => Promise<PeerServer>> = { ama, codex, opencode };
