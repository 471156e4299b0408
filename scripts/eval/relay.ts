// An agent's only way out. It holds the key, applies the bounds and does the counting, alike for every agent.
import { rmSync } from "node:fs";
import type { Endpoint } from "./endpoint.ts";

export interface Bounds {
  turns: number;
  /** For one reply. */
  outputTokens: number;
  seconds: number;
}

export interface Exchange {
  request: any;
  /** 502 when the provider was not reached. */
  status?: number;
  response: string;
}

/** What agents are given in place of the key. */
export const PLACEHOLDER_KEY = "the-relay-holds-the-key";

const PATHS = {
  "openai-completions": "/chat/completions",
  "openai-responses": "/responses",
  "anthropic-messages": "/v1/messages",
};
const LIMIT_FIELDS = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
const PASSED_HEADERS = /^(?:accept|content-type|user-agent|anthropic-.*|openai-beta)$/;

const refusal = (status: number, message: string) => Response.json({ error: { message } }, { status });

function bounded(sent: any, { api, id, compat, extraBody, maxOutputTokens }: Endpoint, bounds: Bounds) {
  const body = { ...sent, ...extraBody, model: id };
  const limits = [bounds.outputTokens, maxOutputTokens, ...LIMIT_FIELDS.map((field) => body[field])];
  for (const field of LIMIT_FIELDS) delete body[field];
  const field = {
    "openai-completions": compat.maxTokensField ?? "max_tokens",
    "openai-responses": "max_output_tokens",
    "anthropic-messages": "max_tokens",
  }[api];
  body[field] = Math.min(...limits.filter((limit) => Number.isInteger(limit) && limit >= 0));
  return body;
}

function headersFor(sent: Headers, { apiKey, headers: own = {} }: Endpoint): Headers {
  const headers = new Headers([...sent].filter(([name]) => PASSED_HEADERS.test(name)));
  if (apiKey && sent.has("authorization")) headers.set("authorization", `Bearer ${apiKey}`);
  if (apiKey && sent.has("x-api-key")) headers.set("x-api-key", apiKey);
  for (const [name, value] of Object.entries(own)) headers.set(name, value);
  return headers;
}

export const answered = ({ status }: Exchange) => status === 200;

export function startRelay(socket: string, endpoint: Endpoint, bounds: Bounds) {
  const exchanges: Exchange[] = [];
  const path = PATHS[endpoint.api];

  async function forward(request: Request, exchange: Exchange): Promise<Response> {
    const response = await fetch(endpoint.baseUrl + path, {
      method: "POST",
      headers: headersFor(request.headers, endpoint),
      body: JSON.stringify(exchange.request),
      redirect: "manual",
      signal: request.signal,
      timeout: false,
      // A server that closes an idle connection as it is reused would cost the agent a retry.
      keepalive: false,
    }).catch((error) => (request.signal.aborted ? undefined : refusal(502, error.message)));
    if (!response) return refusal(499, "The agent has left.");
    const { status } = response;
    const headers = [...response.headers].filter(([name]) => /^(?:content-type|retry-after.*)$/.test(name));
    exchange.status = status;
    if (!answered(exchange)) {
      const text = await response.text();
      exchange.response = endpoint.apiKey ? text.replaceAll(endpoint.apiKey, "[redacted]") : text;
      return new Response(exchange.response, { status, headers });
    }
    const decoder = new TextDecoder();
    const recorder = new TransformStream({
      transform(bytes, controller) {
        exchange.response += decoder.decode(bytes, { stream: true });
        controller.enqueue(bytes);
      },
    });
    return new Response(response.body?.pipeThrough(recorder), { headers });
  }

  rmSync(socket, { force: true });
  const server = Bun.serve({
    unix: socket,
    idleTimeout: 0,
    async fetch(request) {
      if (request.method !== "POST" || new URL(request.url).pathname !== path)
        return refusal(404, `The relay passes on only POST ${path}.`);
      const sent = await request.json();
      // A request that the provider refused has cost no turn.
      if (exchanges.filter(({ status = 200 }) => status === 200).length >= bounds.turns)
        return refusal(400, "This task has no turn left.");
      const exchange = { request: bounded(sent, endpoint, bounds), response: "" };
      exchanges.push(exchange);
      return forward(request, exchange);
    },
    error: (error) => refusal(400, error.message),
  });
  return { exchanges, [Symbol.dispose]: () => void server.stop(true) };
}

/** The provider's own count, cached tokens included. A reply that was cut short may have none. */
export function tokensOf({ response }: Exchange): { input: number; output: number } | undefined {
  const payloads = response.startsWith("{") ? [response] : (response.match(/(?<=^data:).*/gm) ?? []);
  const usage: Record<string, number> = {};
  for (const payload of payloads.filter((each) => each.includes('"usage"'))) {
    try {
      const event = JSON.parse(payload);
      for (const [name, value] of Object.entries(event.usage ?? (event.message ?? event.response)?.usage ?? {}))
        if (typeof value === "number") usage[name] = value;
    } catch {} // The stream broke off in this event.
  }
  const input = usage.prompt_tokens ?? usage.input_tokens;
  if (input === undefined) return undefined;
  // Only Anthropic has these two, and leaves them out of its input.
  const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
  return {
    input: usage.prompt_tokens ?? input + cached,
    output: usage.completion_tokens ?? usage.output_tokens ?? 0,
  };
}
