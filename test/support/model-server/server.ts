#!/usr/bin/env bun
// A scripted, strict stand-in for a model provider. See README.md.
import { appendFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { anthropic } from "./anthropic.ts";
import { PromptCache } from "./cache.ts";
import { chat } from "./chat.ts";
import { hasLoneSurrogate, Rejection, reject, tokens } from "./common.ts";
import { responses } from "./responses.ts";
import type { Json, LoggedRequest, Protocol, Reply, Script, Turn } from "./types.ts";

export type { Fault, LoggedRequest, ProtocolName, Script, ToolCall, Turn, TurnFunction } from "./types.ts";

export interface ModelServerOptions {
  script: Script;
  /** Default: any free port. */
  port?: number;
  /** In estimated tokens. Default: no limit. */
  contextWindow?: number;
  /** Default: five minutes. */
  cacheTtlMs?: number;
  /** What GET /v1/models lists. Requests may name any model. */
  models?: string[];
  /** A JSONL file that gets each request when its response is over. */
  log?: string;
}

export interface ModelServer {
  /** The origin, without /v1. */
  url: string;
  requests: LoggedRequest[];
  stop(): Promise<void>;
}

const ROUTES: Record<string, Protocol> = {
  "/v1/chat/completions": chat,
  "/v1/responses": responses,
  "/v1/messages": anthropic,
};

/** The clock that `arrivedAt` and `endedAt` are read from. */
export const now = (): number => performance.timeOrigin + performance.now();
const randomId = () => crypto.randomUUID().replaceAll("-", "").slice(-20);

function sendJson(res: ServerResponse, status: number, body: Json, headers?: Record<string, string>): void {
  res.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function toReply(turn: Turn, protocol: Protocol, usage: Omit<Reply["usage"], "output">): Reply {
  const calls = (turn.toolCalls ?? []).map((call) => ({
    id: call.id ?? protocol.callIdPrefix + randomId(),
    name: call.name,
    args: call.rawArgs ?? JSON.stringify(call.args ?? {}),
  }));
  const output = tokens([turn.thinking, turn.text, ...calls.map((call) => call.name + call.args)].join("").length);
  const chunk = new RegExp(`.{1,${turn.chunkSize ?? 64}}`, "gsu");
  const chunks = (text: string) => text.match(chunk) ?? [];
  return {
    id: randomId(),
    thinking: turn.thinking,
    text: turn.text,
    calls,
    sources: turn.sources,
    truncated: turn.finish === "length",
    usage: { ...usage, output },
    chunks,
  };
}

/** Sends a reply, with the turn's pauses and fault. A body that is not streamed is sent as two halves. */
async function play(
  res: ServerResponse,
  protocol: Protocol,
  body: Json,
  reply: Reply,
  turn: Turn,
  gone: AbortSignal,
): Promise<void> {
  const { fault, delayMs } = turn;
  if (fault?.type === "http" || (fault?.type === "error" && !body.stream)) {
    const { status = 500, message = STATUS_CODES[status] ?? "Overloaded", code } = fault;
    return sendJson(
      res,
      status,
      protocol.errorBody({ status, message, code }),
      fault.type === "http" ? fault.headers : undefined,
    );
  }
  const pause = (ms?: number) =>
    new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        gone.removeEventListener("abort", wake);
        resolve();
      };
      const timer = ms === undefined ? undefined : setTimeout(wake, ms);
      if (gone.aborted) wake();
      else gone.addEventListener("abort", wake);
    });
  const whole = Buffer.from(body.stream ? "" : JSON.stringify(protocol.whole(reply, body)));
  const parts = body.stream
    ? protocol.events(reply, body)
    : [whole.subarray(0, whole.length >> 1), whole.subarray(whole.length >> 1)];
  const faultAt = Math.min(fault?.afterEvents ?? parts.length >> 1, parts.length - 1);
  res.setHeader("content-type", body.stream ? "text/event-stream" : "application/json");
  for (const [i, part] of parts.entries()) {
    if (fault && i === faultAt) {
      if (fault.type === "stall") await pause(fault.ms);
      else if (fault.type === "error") {
        const { status = 500, message = "The server had an error while processing your request.", code } = fault;
        return void res.end(protocol.errorEvent({ status, message, code }, i));
      } else if (fault.clean) break;
      else {
        await pause(20); // Lets what was written reach the client before the connection drops.
        return void res.destroy();
      }
    }
    if (delayMs) await pause(delayMs);
    if (gone.aborted) return;
    res.write(part);
  }
  res.end();
}

function parseBody(raw: Buffer): Json {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(raw));
  } catch (error) {
    reject(`The request body is not valid JSON: ${(error as Error).message}`);
  }
}

export async function startModelServer(options: ModelServerOptions): Promise<ModelServer> {
  const { script, port = 0, contextWindow = Infinity, cacheTtlMs = 300_000, models = ["mock"], log } = options;
  const requests: LoggedRequest[] = [];
  const cache = new PromptCache(cacheTtlMs);
  const running = new Set<Promise<void>>();
  let nextTurn = 0;

  async function answer(
    protocol: Protocol,
    request: LoggedRequest,
    raw: Buffer,
    res: ServerResponse,
    gone: AbortSignal,
  ) {
    const body = parseBody(raw);
    request.body = body;
    if (hasLoneSurrogate(body)) reject("The request body is not valid JSON: lone surrogate in string");
    if (typeof body?.model !== "string") reject("model: Field required", "model");
    try {
      protocol.validate(body);
    } catch (error) {
      throw error instanceof TypeError
        ? new Rejection({ status: 400, message: `Malformed request: ${error.message}` })
        : error;
    }
    const segments = protocol.segments(body);
    const prompt = tokens(segments.reduce((sum, { text }) => sum + text.length, 0));
    request.promptTokens = prompt;
    if (prompt > contextWindow) throw new Rejection(protocol.tooLong(prompt, contextWindow));
    const step = Array.isArray(script) ? script[nextTurn++] : script;
    if (!step) reject(`The script has no turn left: it has ${script.length}.`, undefined, "script_exhausted");
    const turn = typeof step === "function" ? await step(request) : step;
    const { cached, written } =
      turn.fault?.type === "http"
        ? { cached: 0, written: 0 }
        : cache.use(`${protocol.name} ${body.model}`, segments, protocol === anthropic, request.arrivedAt);
    request.cachedTokens = cached;
    await play(res, protocol, body, toReply(turn, protocol, { prompt, cached, written }), turn, gone);
  }

  async function handle(req: IncomingMessage, res: ServerResponse, raw: Buffer, gone: AbortSignal): Promise<void> {
    const arrivedAt = now();
    const path = req.url!.split("?")[0]!;
    if (req.method === "GET" && path === "/v1/models") {
      const data = models.map((id) => ({
        id,
        object: "model",
        created: 0,
        owned_by: "mock",
        type: "model",
        display_name: id,
      }));
      return sendJson(res, 200, { object: "list", data, has_more: false });
    }
    const protocol = req.method === "POST" ? ROUTES[path] : undefined;
    if (!protocol)
      return sendJson(res, 404, anthropic.errorBody({ status: 404, message: `No route for ${req.method} ${path}` }));
    const request: LoggedRequest = {
      index: requests.length,
      arrivedAt,
      protocol: protocol.name,
      headers: req.headers,
      body: null,
      bytes: raw.length,
      promptTokens: 0,
      cachedTokens: 0,
    };
    requests.push(request);
    try {
      await answer(protocol, request, raw, res, gone);
    } catch (error) {
      const spec =
        error instanceof Rejection
          ? error.spec
          : { status: 400, message: `The script failed: ${error}`, code: "script_failed" };
      request.rejected = spec.message;
      if (res.headersSent) res.destroy();
      else sendJson(res, spec.status, protocol.errorBody(spec));
    }
    request.endedAt = now();
    request.status = res.statusCode;
    if (log) appendFileSync(log, `${JSON.stringify(request)}\n`);
  }

  const stopping = new AbortController();
  const server = createServer({ noDelay: true, keepAliveTimeout: 120_000 }, (req, res) => {
    const left = new AbortController();
    const chunks: Buffer[] = [];
    res.on("close", () => left.abort());
    req.on("data", (chunk) => chunks.push(chunk));
    req.on("end", () => {
      const done = handle(req, res, Buffer.concat(chunks), AbortSignal.any([left.signal, stopping.signal]));
      running.add(done);
      done.finally(() => running.delete(done));
    });
  });
  await new Promise<void>((resolve, fail) => server.once("error", fail).listen(port, "127.0.0.1", resolve));

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async stop() {
      stopping.abort();
      server.close();
      server.closeAllConnections();
      await Promise.race([Promise.all(running), Bun.sleep(100)]); // A turn function may never return.
    },
  };
}

if (import.meta.main) {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: { script: text, port: text, log: text, "context-window": text, "cache-ttl-ms": text },
  });
  const number = (value?: string) => (value === undefined ? undefined : Number(value));
  const script = values.script ? await Bun.file(values.script).json() : undefined;
  if (!Array.isArray(script)) {
    console.error(
      "usage: bun server.ts --script TURNS.json [--port N] [--log FILE.jsonl] [--context-window TOKENS] [--cache-ttl-ms MS]",
    );
    process.exit(2);
  }
  const server = await startModelServer({
    script,
    port: number(values.port),
    log: values.log,
    contextWindow: number(values["context-window"]),
    cacheTtlMs: number(values["cache-ttl-ms"]),
  });
  console.log(server.url);
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => server.stop().then(() => process.exit(0)));
}
