import { afterTest } from "./cleanup.ts";

export const sse = (...events: (object | string)[]) =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");

export const chunk = (delta: object, finish_reason: string | null = null, more: object = {}) => ({
  choices: [{ delta, finish_reason }],
  ...more,
});

export const answer = (content: string, more: object = {}) => sse(chunk({ content }, "stop", more), "[DONE]");

type Reply = string | ReadableStream | Response;

/** A Chat Completions host that sends exactly the bytes that it is given, as sloppy gateways do. */
export function startGateway(replies: (Reply | ((body: any) => Reply))[] | ((body: any) => Reply), options = {}) {
  const bodies: any[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    ...options,
    async fetch(request) {
      const body = request.method === "GET" ? undefined : await request.json();
      const step = Array.isArray(replies) ? replies[bodies.length] : replies;
      bodies.push(body);
      const reply = typeof step === "function" ? step(body) : step;
      if (reply === undefined) return Response.json({ error: { message: "No reply is left." } }, { status: 400 });
      return reply instanceof Response
        ? reply
        : new Response(reply, { headers: { "content-type": "text/event-stream" } });
    },
  });
  afterTest(() => server.stop(true));
  return { bodies, port: server.port, baseUrl: `${server.url.origin}/v1` };
}
