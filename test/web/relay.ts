import { connect, createServer, type Socket } from "node:net";
import { afterTest } from "../support/cleanup.ts";

/** A proxy in front of the test's own server. It can take a prefix off the paths, and lose what passes without a word. */
export async function startRelay(target: () => string, prefix = "") {
  const pairs = new Set<{ sockets: Socket[]; loses?: "answers" | "all" }>();
  const server = createServer((near) => {
    const far = connect(Number(new URL(target()).port), "127.0.0.1");
    const pair: { sockets: Socket[]; loses?: "answers" | "all" } = { sockets: [near, far] };
    pairs.add(pair);
    near.on("data", (bytes) => {
      const text = bytes.toString("latin1").replace(new RegExp(`^(GET|POST) ${prefix}/`), "$1 /");
      if (pair.loses !== "all") far.write(text, "latin1");
    });
    far.on("data", (bytes) => pair.loses || near.write(bytes));
    for (const socket of pair.sockets) socket.on("error", () => {}).on("close", () => [near.destroy(), far.destroy()]);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const cut = () => {
    for (const { sockets } of pairs) for (const socket of sockets) socket.destroy();
  };
  afterTest(() => [cut(), server.close()]);
  return {
    port: (server.address() as any).port,
    cut,
    /** Only for the connections that are open now. */
    lose(what: "answers" | "all") {
      for (const pair of pairs) pair.loses = what;
    },
  };
}
