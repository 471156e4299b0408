import { type FetchLike, isJSONRPCRequest, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { MAX_MESSAGE_CHARS } from "./stdio-transport.ts";

const NEWLINE = 10;
const CUT_OFF = { code: -32000, message: "its answer broke off, so the call may have partly run" };

/** Without the five minutes after which Bun gives up on a quiet stream, and with a bound on each message. */
export const boundedFetch: FetchLike = async (url, init) => {
  const response = await fetch(url, { ...init, timeout: false } as RequestInit);
  if (!response.ok || !response.body) return response;
  const isStream = response.headers.get("content-type")?.includes("event-stream");
  let size = 0;
  const bound = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size = isStream && chunk.includes(NEWLINE) ? 0 : size + chunk.length;
      if (size > MAX_MESSAGE_CHARS) throw new Error("it sent a message of more than 32 MiB");
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(bound), response);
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
