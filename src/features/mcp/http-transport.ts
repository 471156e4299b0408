import { type FetchLike, isJSONRPCRequest, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { LineSplitter } from "../../system/line-splitter.ts";
import { routedFetch } from "../../system/network/routing.ts";
import type { Env } from "../../system/paths.ts";
import { withExactResult } from "./exact-result.ts";
import { MAX_MESSAGE_CHARS } from "./stdio-transport.ts";

const CUT_OFF = { code: -32000, message: "its answer broke off, so the call may have partly run" };

/** Passes a body on a message at a time: each event of a stream, or else the whole. */
function byMessage(isStream: boolean): TransformStream<Uint8Array, Uint8Array> {
  const splitter = new LineSplitter();
  let lines: string[] = [];
  let size = 0;
  const take = (): Buffer => {
    const taken = lines;
    [lines, size] = [[], 0];
    if (!isStream) return Buffer.from(withExactResult(taken.join("\n")));
    const data = taken.flatMap((line) => (line.startsWith("data:") ? line.slice("data:".length) : [])).join("\n");
    const exact = withExactResult(data);
    const event = exact === data ? taken : [`data: ${exact}`, ...taken.filter((line) => !line.startsWith("data:"))];
    return Buffer.from(`${event.join("\n")}\n`);
  };
  return new TransformStream({
    transform(chunk, controller) {
      for (const line of splitter.push(chunk)) {
        lines.push(line);
        size += line.length + 1;
        if (isStream && (line === "" || line === "\r")) controller.enqueue(take());
      }
      if (size + splitter.rest.length > MAX_MESSAGE_CHARS) throw new Error("it sent a message of more than 32 MiB");
    },
    flush(controller) {
      if (splitter.rest) lines.push(splitter.rest);
      if (lines.length) controller.enqueue(take());
    },
  });
}

/** Without the five minutes after which Bun gives up on a quiet stream, and with a bound on each message. */
export const boundedFetch =
  (env: Env): FetchLike =>
  async (url, init) => {
    const response = await routedFetch(env, url, { ...init, timeout: false } as RequestInit);
    if (!response.ok || !response.body) return response;
    const isStream = response.headers.get("content-type")?.includes("event-stream") ?? false;
    return new Response(response.body.pipeThrough(byMessage(isStream)), response);
  };

type Send = StreamableHTTPClientTransport["send"];

/** Fails a request once its stream has ended for good. The library would leave it waiting for its timeout. */
export class HttpTransport extends StreamableHTTPClientTransport {
  override send(message: Parameters<Send>[0], options?: Parameters<Send>[1]): Promise<void> {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd) return super.send(message, options);
    // The client ignores this when the request has had its answer.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error: CUT_OFF });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
