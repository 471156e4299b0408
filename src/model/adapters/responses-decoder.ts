import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import type { FinishReason } from "../../protocol/vocabulary.ts";
import { type Decoder, toolCall } from "../adapter.ts";
import { providerError } from "../errors.ts";
import type { AssistantBlock, Delta, Reply } from "../types.ts";

interface Slot {
  item: ResponseOutputItem;
  outputIndex: number | undefined;
  /** What the deltas added up to, for an item that never arrives whole. */
  streamed: string;
  done: boolean;
}

type Locator = { item_id?: string; output_index?: number };

const isCall = (item: ResponseOutputItem | undefined) =>
  item?.type === "function_call" || item?.type === "custom_tool_call";

export class ResponsesDecoder implements Decoder {
  readonly #onDelta: (delta: Delta) => void;
  readonly #slots: Slot[] = [];
  #response: Response | undefined;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  get finished(): boolean {
    return this.#response !== undefined;
  }

  accept(raw: unknown): boolean {
    if ((raw as Response).object === "response") return this.#end(raw as Response);
    const event = raw as ResponseStreamEvent;
    switch (event.type) {
      case "response.output_item.added":
        this.#open(event.item, event.output_index);
        return false;
      case "response.output_item.done": {
        const { item, output_index } = event;
        const callId = isCall(item) ? item.call_id : undefined;
        const slot =
          this.#find(item.type, { item_id: item.id ?? callId, output_index }) ?? this.#open(item, output_index);
        Object.assign(slot, { item, done: true });
        return false;
      }
      case "response.output_text.delta":
      case "response.refusal.delta":
        this.#stream("message", event, { kind: "text", delta: event.delta });
        return false;
      case "response.reasoning_summary_part.added":
        if (event.summary_index > 0) this.#onDelta({ kind: "thinking", delta: "\n\n" });
        return false;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        this.#stream("reasoning", event, { kind: "thinking", delta: event.delta });
        return false;
      case "response.custom_tool_call_input.delta":
      case "response.function_call_arguments.delta": {
        const type = event.type === "response.custom_tool_call_input.delta" ? "custom_tool_call" : "function_call";
        const item = this.#find(type, event)?.item;
        const { name: toolName = "", call_id: toolCallId } = isCall(item) ? item : {};
        this.#stream(type, event, { kind: "toolInput", delta: event.delta, toolName, toolCallId });
        return false;
      }
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return this.#end(event.response);
      default:
        if (event.type === "error" || "error" in event) throw providerError(event);
        return false;
    }
  }

  reply(): Reply {
    const response = this.#response;
    const reason = response?.incomplete_details?.reason;
    const cutOff = response?.status === "incomplete" && reason !== "content_filter";
    const slots = this.#slots.length ? this.#slots : (response?.output ?? []).map((item) => ({ item, streamed: "" }));
    const content = slots.flatMap(({ item, streamed }, i) => toBlock(item, streamed, cutOff && i === slots.length - 1));
    const refused = slots.some(
      ({ item }) => item.type === "message" && item.content?.some((part) => part.type === "refusal"),
    );
    let finishReason: FinishReason = content.some((block) => block.type === "toolCall") ? "toolUse" : "stop";
    if (cutOff) finishReason = "length";
    else if (refused || reason === "content_filter") finishReason = "refusal";
    const counted = response?.usage;
    const usage = counted
      ? {
          inputTokens: counted.input_tokens ?? 0,
          outputTokens: counted.output_tokens ?? 0,
          cacheReadTokens: counted.input_tokens_details?.cached_tokens ?? 0,
          cacheWriteTokens: counted.input_tokens_details?.cache_write_tokens ?? 0,
        }
      : undefined;
    return { content, finishReason, usage, responseId: response?.id, ...searchIn(slots.map(({ item }) => item)) };
  }

  #end(response: Response): true {
    if (response.status === "failed" || response.error) throw providerError(response.error ?? "The response failed.");
    this.#response = response;
    return true;
  }

  #open(item: ResponseOutputItem, outputIndex: number | undefined): Slot {
    const slot = { item, outputIndex, streamed: "", done: false };
    this.#slots.push(slot);
    return slot;
  }

  /** llama.cpp sends no output index, and some gateways change an item's id between events. */
  #find(type: string, { item_id, output_index }: Locator): Slot | undefined {
    const open = this.#slots.filter((slot) => slot.item.type === type && !slot.done);
    const hasId = ({ item }: Slot): boolean => item.id === item_id || (isCall(item) && item.call_id === item_id);
    const byId = item_id === undefined ? undefined : open.find(hasId);
    return byId ?? open.findLast((slot) => slot.outputIndex === output_index);
  }

  #stream(type: string, where: Locator, delta: Delta): void {
    const slot = this.#find(type, where);
    if (slot) slot.streamed += delta.delta;
    if (delta.delta) this.#onDelta(delta);
  }
}

function searchIn(items: ResponseOutputItem[]): Pick<Reply, "search"> {
  const calls = items.filter((item) => item.type === "web_search_call");
  if (!calls.length) return {};
  const cited = items
    .flatMap((item) => (item.type === "message" ? (item.content ?? []) : []))
    .flatMap((part) => (part.type === "output_text" ? (part.annotations ?? []) : []))
    .flatMap((note) => (note.type === "url_citation" ? { url: note.url, title: note.title } : []));
  // Opening a page is no search, and is not billed as one.
  const searches = calls.filter(({ status, action }) => status !== "failed" && (action?.type ?? "search") === "search");
  const seen = searches.flatMap(({ action }) => (action?.type === "search" ? (action.sources ?? []) : []));
  const error = calls.some(({ status }) => status === "failed") ? "no reason was given" : undefined;
  return { search: { count: searches.length, sources: [...cited, ...seen.map(({ url }) => ({ url }))], error } };
}

function toBlock(item: ResponseOutputItem, streamed: string, maybeCutOff: boolean): AssistantBlock[] {
  if (item.type === "function_call")
    return [toolCall(item.call_id ?? "", item.name, item.arguments || streamed, maybeCutOff)];
  if (item.type === "custom_tool_call") {
    // Plain text does not show that it was cut off, as JSON does.
    const text = maybeCutOff ? "" : JSON.stringify({ input: item.input || streamed });
    return [toolCall(item.call_id ?? "", item.name, text, maybeCutOff)];
  }
  if (item.type === "message") {
    const text = item.content?.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join("") || streamed;
    return text ? [{ type: "text", text, ...(item.phase && { replay: { phase: item.phase } }) }] : [];
  }
  if (item.type !== "reasoning") return [];
  const { id, summary = [], content, encrypted_content } = item;
  const text = [...summary, ...(content ?? [])].map((part) => part.text).join("\n\n") || streamed;
  const replay = { id, summary, ...(content?.length && { content }), encrypted_content };
  return [{ type: "thinking", text, ...(encrypted_content && { replay }) }];
}
