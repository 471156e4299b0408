import { MAX_TIMER_MS } from "../system/abort.ts";
import { isRecord, mergeRecords } from "../system/records.ts";
import { oneLine } from "../system/text.ts";
import type { Adapter, Decoder, Fetch } from "./adapter.ts";
import { ADJUSTMENTS, withoutRefusedFields } from "./adjustments.ts";
import { BodySerializer } from "./body-serializer.ts";
import { connectionError, ModelError, providerError } from "./errors.ts";
import { bodyOf, joinHeaders, send } from "./http.ts";
import { RequestEncoder } from "./request-encoder.ts";
import { readEvents } from "./sse.ts";
import { ThinkTagFilter, withoutThinkTags } from "./think-tags.ts";
import type { Api, Delta, Model, ModelRequest, Reply, Transport } from "./types.ts";

const DEFAULT_IDLE_TIMEOUT_MS = 300_000;
/** How far keep-alives stretch the idle time. A gateway may go on sending them for a model that has died. */
const KEEP_ALIVE_STRETCH = 10;

export async function loadAdapter(api: Api): Promise<Adapter> {
  if (api === "anthropic-messages") return (await import("./adapters/messages.ts")).messagesAdapter;
  if (api === "openai-responses") return (await import("./adapters/responses.ts")).responsesAdapter;
  return (await import("./adapters/chat.ts")).chatAdapter;
}

/** Reads a streamed reply. Either a finish reason or an end marker shows that it is whole. */
export async function decodeStream(
  body: ReadableStream<Uint8Array>,
  decoder: Decoder,
  options: { onBytes?(): void; acceptUnfinished?: boolean } = {},
): Promise<Reply> {
  let ended = false;
  const accept = (data: string): boolean => {
    if (data === "[DONE]") return true;
    let event: unknown;
    try {
      event = JSON.parse(data);
    } catch {
      throw new ModelError("stream", `The stream held an event that is not JSON: ${oneLine(data, 200)}`);
    }
    return isRecord(event) && decoder.accept(event);
  };
  try {
    await readEvents(body, options.onBytes ?? (() => {}), (data) => {
      ended = accept(data);
      return ended;
    });
  } catch (error) {
    // Once the finish reason is in, a dropped connection has cost only the usage figures.
    if (!decoder.finished || (error instanceof ModelError && error.kind !== "stream")) throw error;
  }
  if (ended || decoder.finished || options.acceptUnfinished) return decoder.reply();
  throw new ModelError("stream", "The stream ended before the reply was complete.", { code: "unfinished" });
}

/** The transport to real providers. */
export function httpTransport(): Transport {
  const encoder = new RequestEncoder();
  const serializer = new BodySerializer();
  const onResponses = new WeakMap<Model, Model>();
  /** The same object each time, since the encoder knows a model by identity. */
  const switched = (model: Model): Model => {
    const known = onResponses.get(model) ?? { ...model, api: "openai-responses" };
    onResponses.set(model, known);
    return known;
  };
  return async (given, onDelta, signal) => {
    const switches = given.adjustments?.includes(ADJUSTMENTS.responses);
    const request = switches ? { ...given, model: switched(given.model) } : given;
    const adapter = await loadAdapter(request.model.api);
    const encoded = withoutRefusedFields(encoder.encode(adapter, request), request.adjustments);
    const body = mergeRecords(encoded, request.model.extraBody ?? {});
    const filter = new ThinkTagFilter(onDelta);
    const reply = await serializer.lend(body, request.messages[0], (bytes) =>
      exchange(adapter, request, bytes, (delta) => filter.accept(delta), signal),
    );
    filter.flush();
    return { ...withoutThinkTags(reply), ...(switches && { api: request.model.api }) };
  };
}

async function exchange(
  adapter: Adapter,
  request: ModelRequest,
  body: Uint8Array,
  onDelta: (delta: Delta) => void,
  signal: AbortSignal,
): Promise<Reply> {
  const { model } = request;
  const attempt = new AbortController();
  const idleMs = model.idleTimeoutMs ?? DEFAULT_IDLE_TIMEOUT_MS;
  const giveUpAfter = (ms: number, what: string): Timer =>
    setTimeout(
      () => attempt.abort(new ModelError("stream", `The server sent ${what} for ${ms / 1000} s.`, { code: "idle" })),
      Math.min(ms, MAX_TIMER_MS),
    );
  const idleTimer = giveUpAfter(idleMs, "nothing");
  const stallTimer = giveUpAfter(idleMs * KEEP_ALIVE_STRETCH, "only keep-alives");
  const onAbort = (): void => attempt.abort(signal.reason);
  signal.addEventListener("abort", onAbort, { once: true });

  // The SDKs wrap whatever their fetch throws, so the error is kept here.
  let refusal: unknown;
  const fetch: Fetch = (url, init) => {
    const options = { method: "POST", headers: init?.headers, body: init?.body, signal: attempt.signal };
    const headers = joinHeaders(adapter.headers?.(request), model.headers, request.headers);
    return send(model, url instanceof Request ? url.url : url, options, headers).catch((error: unknown) => {
      refusal = error;
      throw error;
    });
  };

  try {
    signal.throwIfAborted();
    const response = await adapter.post(model.baseUrl, body, fetch);
    idleTimer.refresh();
    const decoder = adapter.decoder((delta) => {
      if (delta.delta) stallTimer.refresh();
      onDelta(delta);
    }, request);
    if (response.body && !/json|html/.test(response.headers.get("content-type") ?? "")) {
      const acceptUnfinished = model.compat.acceptUnfinishedStream;
      return await decodeStream(response.body, decoder, { onBytes: () => idleTimer.refresh(), acceptUnfinished });
    }
    return decodeWhole(await bodyOf(response), decoder);
  } catch (error) {
    const cause: unknown = attempt.signal.aborted ? attempt.signal.reason : (refusal ?? error);
    attempt.abort();
    throw signal.aborted || cause instanceof ModelError ? cause : connectionError(cause);
  } finally {
    clearTimeout(idleTimer);
    clearTimeout(stallTimer);
    signal.removeEventListener("abort", onAbort);
  }
}

/** Reads a reply that was not streamed. */
function decodeWhole(body: unknown, decoder: Decoder): Reply {
  if (isRecord(body) && body.error) throw providerError(body);
  if (isRecord(body)) decoder.accept(body);
  if (decoder.finished) return decoder.reply();
  const shown = oneLine(typeof body === "string" ? body : JSON.stringify(body), 200);
  throw new ModelError("not-found", `The server's answer is not a model's reply: ${shown}`);
}
