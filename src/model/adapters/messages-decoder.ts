import type {
  ContentBlock,
  Message,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from "@anthropic-ai/sdk/resources/messages";
import type { FinishReason } from "../../protocol/vocabulary.ts";
import { type Decoder, toolCall } from "../adapter.ts";
import { providerError } from "../errors.ts";
import type { AssistantBlock, Delta, Reply } from "../types.ts";

const FINISH_REASONS: Readonly<Record<string, FinishReason>> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  pause_turn: "pause",
  refusal: "refusal",
};

const COUNTS = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"] as const;

export class MessagesDecoder implements Decoder {
  readonly #onDelta: (delta: Delta) => void;
  readonly #blocks = new Map<number, { block: ContentBlock; json: string }>();
  readonly #counts = { input_tokens: 0, output_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
  #stopReason: string | undefined;
  #id: string | undefined;

  constructor(onDelta: (delta: Delta) => void) {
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
        this.#count(event.usage);
        return false;
      default:
        return event.type === "message_stop";
    }
  }

  reply(): Reply {
    const special = FINISH_REASONS[this.#stopReason ?? ""];
    const blocks = [...this.#blocks.values()];
    const content = blocks.flatMap(({ block, json }, i) =>
      this.#toBlock(block, json, special === "length" && i === blocks.length - 1),
    );
    const counts = this.#counts;
    return {
      content,
      finishReason: special ?? (content.some((block) => block.type === "toolCall") ? "toolUse" : "stop"),
      usage: {
        inputTokens: counts.input_tokens + counts.cache_read_input_tokens + counts.cache_creation_input_tokens,
        outputTokens: counts.output_tokens,
        cacheReadTokens: counts.cache_read_input_tokens,
        cacheWriteTokens: counts.cache_creation_input_tokens,
      },
      responseId: this.#id,
    };
  }

  #count(usage: Partial<Pick<MessageDeltaUsage, (typeof COUNTS)[number]>> | undefined): void {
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
      this.#onDelta({ kind: "text", delta: delta.text });
    } else if (delta.type === "thinking_delta" && block?.type === "thinking") {
      block.thinking = (block.thinking ?? "") + delta.thinking;
      this.#onDelta({ kind: "thinking", delta: delta.thinking });
    } else if (delta.type === "signature_delta" && block?.type === "thinking") {
      block.signature = (block.signature ?? "") + delta.signature;
    } else if (delta.type === "input_json_delta" && open && block?.type === "tool_use" && delta.partial_json) {
      open.json += delta.partial_json;
      this.#onDelta({ kind: "toolInput", delta: delta.partial_json, toolName: block.name, toolCallId: block.id });
    }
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
