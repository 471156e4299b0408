import type {
  ContentBlock,
  Message,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  RefusalStopDetails,
} from "@anthropic-ai/sdk/resources/messages";
import type { FinishReason } from "../../protocol/vocabulary.ts";
import { oneLine } from "../../system/text.ts";
import { type Decoder, toolCall } from "../adapter.ts";
import { providerError } from "../errors.ts";
import type { AssistantBlock, Delta, Reply } from "../types.ts";

const FINISH_REASONS: Readonly<Record<string, FinishReason>> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  pause_turn: "pause",
  refusal: "refusal",
};

const PLAIN_ENDINGS = ["end_turn", "tool_use", "stop_sequence", "schema_enforcement_failed"];

const COUNTS = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"] as const;

/** To everyone else a note is text. Its model gets it back as the thinking that it signed. */
const asNote = (block: AssistantBlock): AssistantBlock =>
  block.type === "thinking" && block.text.trim()
    ? { type: "text", text: block.text, replay: { ...block.replay, note: block.text } }
    : block;

export class MessagesDecoder implements Decoder {
  readonly #onDelta: (delta: Delta) => void;
  readonly #blocks = new Map<number, { block: ContentBlock; json: string }>();
  readonly #counts = { input_tokens: 0, output_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
  #stopReason: string | undefined;
  #refusal: RefusalStopDetails | null | undefined;
  #hourCacheTokens: number | undefined;
  #id: string | undefined;
  #searches: number | undefined;
  readonly #cited: { url: string; title: string | null }[] = [];
  readonly #hasNotes: boolean;
  /** The block whose words were shown last. */
  #shown: ContentBlock | undefined;

  /** With `hasNotes`, a thinking block that has text is a note for the user. */
  constructor(onDelta: (delta: Delta) => void, hasNotes = false) {
    this.#hasNotes = hasNotes;
    this.#onDelta = onDelta;
  }

  get finished(): boolean {
    return this.#stopReason !== undefined;
  }

  accept(raw: unknown): boolean {
    const event = raw as RawMessageStreamEvent | Message | { type: "error" };
    switch (event.type) {
      case "error":
        throw providerError(event);
      case "message":
      case "message_start": {
        const message = event.type === "message" ? event : event.message;
        this.#id = message.id;
        this.#stopReason = message.stop_reason ?? undefined;
        this.#refusal = message.stop_details;
        this.#hourCacheTokens = message.usage?.cache_creation?.ephemeral_1h_input_tokens;
        this.#count(message.usage);
        for (const [index, block] of (message.content ?? []).entries()) this.#start(index, block);
        return false;
      }
      case "content_block_start":
        this.#start(event.index, event.content_block);
        return false;
      case "content_block_delta":
        this.#extend(event.index, event.delta);
        return false;
      case "message_delta":
        this.#stopReason = event.delta.stop_reason ?? this.#stopReason;
        this.#refusal = event.delta.stop_details ?? this.#refusal;
        this.#count(event.usage);
        return false;
      default:
        return event.type === "message_stop";
    }
  }

  reply(): Reply {
    const reason = this.#stopReason ?? "end_turn";
    const special = FINISH_REASONS[reason];
    const blocks = [...this.#blocks.values()];
    const decoded = blocks.flatMap(({ block, json }, i) =>
      this.#toBlock(block, json, special === "length" && i === blocks.length - 1),
    );
    // A note before the answer is no part of it.
    const content = this.#hasNotes && decoded.some(({ type }) => type === "toolCall") ? decoded.map(asNote) : decoded;
    const refusal = [this.#refusal?.category, this.#refusal?.explanation].filter(Boolean).join(": ");
    const detail = special === "refusal" ? refusal : special || PLAIN_ENDINGS.includes(reason) ? "" : reason;
    const counts = this.#counts;
    return {
      content,
      finishReason: special ?? (content.some((block) => block.type === "toolCall") ? "toolUse" : "stop"),
      finishDetail: oneLine(detail, 500) || undefined,
      hourCacheTokens: this.#hourCacheTokens,
      usage: {
        inputTokens: counts.input_tokens + counts.cache_read_input_tokens + counts.cache_creation_input_tokens,
        outputTokens: counts.output_tokens,
        cacheReadTokens: counts.cache_read_input_tokens,
        cacheWriteTokens: counts.cache_creation_input_tokens,
      },
      responseId: this.#id,
      ...this.#search(),
    };
  }

  #search(): Pick<Reply, "search"> {
    const results = [...this.#blocks.values()].flatMap(({ block }) =>
      block.type === "web_search_tool_result" ? [block.content] : [],
    );
    if (!results.length) return {};
    const lists = results.filter((result) => Array.isArray(result));
    const sources = [...this.#cited, ...lists.flat()].map(({ url, title }) => ({ url, title: title ?? undefined }));
    const [error] = results.flatMap((result) => (Array.isArray(result) ? [] : result.error_code));
    return { search: { count: this.#searches ?? lists.length, sources, error } };
  }

  #count(usage: Partial<Pick<MessageDeltaUsage, (typeof COUNTS)[number] | "server_tool_use">> | undefined): void {
    this.#searches = usage?.server_tool_use?.web_search_requests || this.#searches;
    for (const name of COUNTS) this.#counts[name] = usage?.[name] || this.#counts[name];
  }

  #start(index: number, block: ContentBlock): void {
    this.#blocks.set(index, { block: { ...block }, json: "" });
    if (block.type === "text" && block.text) this.#onDelta({ kind: "text", delta: block.text });
  }

  #extend(index: number, delta: RawContentBlockDelta): void {
    const open = this.#blocks.get(index);
    const block = open?.block;
    if (delta.type === "text_delta" && block?.type === "text") {
      block.text = (block.text ?? "") + delta.text;
      this.#show(block, delta.text);
    } else if (delta.type === "thinking_delta" && block?.type === "thinking") {
      block.thinking = (block.thinking ?? "") + delta.thinking;
      if (this.#hasNotes) this.#show(block, delta.thinking);
      else this.#onDelta({ kind: "thinking", delta: delta.thinking });
    } else if (delta.type === "citations_delta" && delta.citation.type === "web_search_result_location") {
      this.#cited.push(delta.citation);
    } else if (delta.type === "signature_delta" && block?.type === "thinking") {
      block.signature = (block.signature ?? "") + delta.signature;
    } else if (delta.type === "input_json_delta" && open && block?.type === "tool_use" && delta.partial_json) {
      open.json += delta.partial_json;
      this.#onDelta({ kind: "toolInput", delta: delta.partial_json, toolName: block.name, toolCallId: block.id });
    }
  }

  #show(block: ContentBlock, words: string): void {
    if (!words) return;
    const follows = this.#hasNotes && this.#shown !== undefined && this.#shown !== block;
    this.#shown = block;
    this.#onDelta({ kind: "text", delta: follows ? `\n${words}` : words });
  }

  #toBlock(block: ContentBlock, json: string, maybeCutOff: boolean): AssistantBlock[] {
    if (block.type === "text") return block.text ? [{ type: "text", text: block.text }] : [];
    if (block.type === "redacted_thinking") return [{ type: "thinking", text: "", replay: { redacted: block.data } }];
    if (block.type === "thinking") {
      const { thinking = "", signature } = block;
      return [{ type: "thinking", text: thinking, ...(signature && { replay: { signature } }) }];
    }
    if (block.type !== "tool_use") return [];
    if (this.#stopReason === "schema_enforcement_failed") {
      return [
        {
          ...toolCall(block.id, block.name, "", false),
          invalid: "The provider found that it breaks the tool's schema.",
        },
      ];
    }
    const whole = Object.keys(block.input ?? {}).length ? JSON.stringify(block.input) : "";
    return [toolCall(block.id ?? "", block.name, json || whole, maybeCutOff)];
  }
}
