import type { Server, ServerWebSocket } from "bun";
import type { ProtocolMessage } from "../protocol/messages.ts";
import { MAX_LINE_CHARS, PROTOCOL_VERSION } from "../protocol/vocabulary.ts";
import { type ServerParts, ServerPeer } from "./dispatch.ts";
import { tokenProtocolOf } from "./guard.ts";

export const RPC_PATH = "/api/rpc";
const MAX_BACKLOG_BYTES = 16 * 1024 * 1024;

export interface SocketData {
  peer?: ServerPeer;
}

async function answerOne(parts: ServerParts, request: Request): Promise<Response> {
  const text = await request.text();
  const { promise, resolve } = Promise.withResolvers<ProtocolMessage | undefined>();
  const peer = new ServerPeer(parts, (message) => void (message.type === "response" && resolve(message)));
  request.signal.addEventListener("abort", () => resolve(undefined));
  peer.take(text);
  const response = await promise;
  peer.leave();
  return Response.json(response ?? null, { headers: { "cache-control": "no-store" } });
}

/** RPC over POST and WebSocket. One handler takes every request, so that nothing gets past `gate`, which may answer it. */
export function rpcOverHttp(parts: ServerParts, gate: (request: Request) => Promise<Response | undefined>) {
  return {
    maxRequestBodySize: MAX_LINE_CHARS,
    development: false,
    error: () => new Response("The request could not be read.\n", { status: 400 }),
    async fetch(request: Request, server: Server<SocketData>): Promise<Response | undefined> {
      const answer = await gate(request);
      if (answer) return answer;
      if (!URL.parse(request.url, "http://localhost")?.pathname.endsWith(RPC_PATH))
        return new Response(`There is only ${RPC_PATH} here.\n`, { status: 404 });
      if (request.method === "POST") {
        server.timeout(request, 0);
        return answerOne(parts, request);
      }
      const protocol = tokenProtocolOf(request);
      if (server.upgrade(request, { data: {}, headers: protocol ? { "sec-websocket-protocol": protocol } : undefined }))
        return undefined;
      return new Response("POST one command, or open a WebSocket.\n", { status: 405, headers: { allow: "GET, POST" } });
    },
    websocket: {
      maxPayloadLength: MAX_LINE_CHARS,
      // Past the limit a message would be dropped in silence. A client that is cut off comes back, and catches up.
      backpressureLimit: MAX_BACKLOG_BYTES,
      closeOnBackpressureLimit: true,
      open(socket: ServerWebSocket<SocketData>): void {
        const send = (message: ProtocolMessage): void =>
          void (socket.send(JSON.stringify(message)) === 0 && socket.terminate());
        socket.data.peer = new ServerPeer(parts, send);
        send({ type: "hello", protocol: PROTOCOL_VERSION });
      },
      message: (socket: ServerWebSocket<SocketData>, message: string | Buffer): void =>
        socket.data.peer?.take(String(message)),
      close: (socket: ServerWebSocket<SocketData>): void => socket.data.peer?.leave(),
    },
  };
}
