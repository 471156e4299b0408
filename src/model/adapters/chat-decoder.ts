import type { Usage } from "../../protocol/shapes.ts";
import type { FinishReason } from "../../protocol/vocabulary.ts";
import { oneLine } from "../../system/text.ts";
import { type Decoder, toolCall } from "../adapter.ts";
import { ModelError, providerError } from "../errors.ts";
import type { AssistantBlock, Delta, Reply } from "../types.ts";

// The chunk as compatible hosts really send it, which is looser than OpenAI's own type.
interface WireUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  /** OpenRouter's own charge, and with the user's key for another host, that host's. */
  cost?: unknown;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null } | null;
}

interface WireCall {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  extra_content?: unknown;
}

type WirePart = { type: string; text?: string; thinking?: { text?: string }[] };
type ReasoningDetail = { type?: string; index?: number; text?: string; summary?: string };

interface WireDelta {
  content?: string | WirePart[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
  tool_calls?: WireCall[] | null;
}

interface WireChunk {
  id?: string;
  error?: unknown;
  choices?: { delta?: WireDelta; message?: WireDelta; finish_reason?: string | null; usage?: WireUsage }[] | null;
  usage?: WireUsage | null;
  x_groq?: { usage?: WireUsage };
}

interface OpenCall {
  index: number | undefined;
  id: string;
  name: string;
  args: string;
  extraContent?: unknown;
}

const FINISHED =
  /^(?:stop|tool_calls?|function_call|tool_use|end_turn|stop_sequence|eos(?:_token)?|end|completed?|null)$/i;
const CUT_OFF = /^(?:(?:model_)?length|max_tokens)$/i;
const FILTERED = /^(?:content_filter|sensitive|safety|refusal|prohibited_content|recitation|blocklist|spii)/i;

function failureNamedBy(reason: string): ModelError | undefined {
  const message = `The reply ended with "${oneLine(reason, 100)}".`;
  if (/MALFORMED_FUNCTION_CALL|^function_call_filter/i.test(reason)) return new ModelError("unreadable-call", message);
  if (reason === "model_context_window_exceeded") return new ModelError("overflow", message);
  return /error|insufficient_system_resource/.test(reason) ? providerError(message) : undefined;
}

function isWholeJson(text: string): boolean {
  try {
    return text.trimEnd().endsWith("}") && JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

export class ChatDecoder implements Decoder {
  readonly #onDelta: (delta: Delta) => void;
  readonly #calls: OpenCall[] = [];
  readonly #details: ReasoningDetail[] = [];
  #text = "";
  #thinking = "";
  #thinkingField: string | undefined;
  #refused = false;
  #finish: string | undefined;
  #usage: Usage | undefined;
  #costUsd: number | undefined;
  #id: string | undefined;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  get finished(): boolean {
    return this.#finish !== undefined;
  }

  accept(event: unknown): boolean {
    const chunk = event as WireChunk;
    if (chunk.error) throw providerError(chunk.error);
    this.#id ||= chunk.id;
    const choice = chunk.choices?.[0];
    const usage = chunk.usage ?? choice?.usage ?? chunk.x_groq?.usage;
    if (usage) {
      const details = usage.prompt_tokens_details;
      this.#usage = {
        inputTokens: usage.prompt_tokens ?? 0,
        outputTokens: usage.completion_tokens ?? 0,
        cacheReadTokens: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0,
        cacheWriteTokens: details?.cache_write_tokens ?? 0,
      };
      if (typeof usage.cost === "number" && usage.cost >= 0)
        this.#costUsd = usage.cost + ((usage.is_byok && usage.cost_details?.upstream_inference_cost) || 0);
    }
    const reason = choice?.finish_reason;
    const failure = reason && failureNamedBy(reason);
    if (failure) throw failure;
    const delta = choice?.delta ?? choice?.message;
    if (delta) this.#acceptDelta(delta);
    this.#finish = reason || this.#finish;
    return false;
  }

  reply(): Reply {
    const finish = this.#finish ?? "stop";
    const cutOff = CUT_OFF.test(finish);
    const content: AssistantBlock[] = [];
    if (this.#thinking || this.#details.length) {
      const replay = { field: this.#thinkingField, details: this.#details.length ? this.#details : undefined };
      content.push({ type: "thinking", text: this.#thinking, replay });
    }
    if (this.#text) content.push({ type: "text", text: this.#text });
    for (const call of this.#calls) {
      const block = toolCall(call.id, call.name, call.args, cutOff && call === this.#calls.at(-1));
      content.push(call.extraContent ? { ...block, replay: { extraContent: call.extraContent } } : block);
    }
    let finishReason: FinishReason = this.#calls.length ? "toolUse" : "stop";
    if (cutOff) finishReason = "length";
    else if (this.#refused || FILTERED.test(finish)) finishReason = "refusal";
    const finishDetail = cutOff || FINISHED.test(finish) ? undefined : oneLine(finish, 100);
    return { content, finishReason, finishDetail, usage: this.#usage, costUsd: this.#costUsd, responseId: this.#id };
  }

  #acceptDelta(delta: WireDelta): void {
    const field = delta.reasoning_content ? "reasoning_content" : "reasoning";
    if (typeof delta[field] === "string" && delta[field]) {
      this.#thinkingField ??= field;
      this.#add("thinking", delta[field]);
    }
    for (const detail of delta.reasoning_details ?? []) this.#addDetail(detail);
    if (typeof delta.content === "string") this.#add("text", delta.content);
    else {
      for (const part of delta.content ?? []) {
        this.#add("text", part.text);
        for (const thought of part.thinking ?? []) this.#add("thinking", thought.text);
      }
    }
    this.#refused ||= Boolean(delta.refusal);
    this.#add("text", delta.refusal);
    for (const fragment of delta.tool_calls ?? []) this.#addToCall(fragment);
  }

  #add(kind: "text" | "thinking", delta: string | null | undefined): void {
    if (!delta) return;
    if (kind === "text") this.#text += delta;
    else this.#thinking += delta;
    this.#onDelta({ kind, delta });
  }

  /** OpenRouter streams each detail in pieces, and wants it back whole. */
  #addDetail(detail: ReasoningDetail): void {
    const last = this.#details.at(-1);
    if (!last || last.type !== detail.type || last.index !== detail.index || detail.type === "reasoning.encrypted") {
      this.#details.push({ ...detail });
      return;
    }
    const key = detail.type === "reasoning.summary" ? "summary" : "text";
    const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
    Object.assign(last, given, { [key]: (last[key] ?? "") + (detail[key] ?? "") });
  }

  #addToCall(fragment: WireCall): void {
    const index = fragment.index ?? undefined;
    const name = fragment.function?.name ?? "";
    const given = fragment.function?.arguments ?? "";
    const args = typeof given === "string" ? given : JSON.stringify(given);
    const candidates = this.#calls.filter((call) => index === undefined || call.index === index);
    const sameId = candidates.findLast((call) => call.id !== "" && call.id === fragment.id);
    let call = sameId ?? candidates.at(-1);
    if (!call || (name && call.name && startsAnother(call, name, args, Boolean(fragment.id) && !sameId))) {
      call = { index, id: "", name: "", args: "" };
      this.#calls.push(call);
    }
    call.id ||= fragment.id ?? "";
    call.name ||= name;
    call.args += args;
    call.extraContent ??= fragment.extra_content;
    if (args) this.#onDelta({ kind: "toolInput", delta: args, toolName: call.name, toolCallId: call.id || undefined });
  }
}

/** Some hosts give every call index 0, and others repeat the name, with a new id, on every fragment of one call. */
function startsAnother(open: OpenCall, name: string, args: string, hasNewId: boolean): boolean {
  if (name !== open.name) return true;
  if (open.args === "{}" && args !== "{}" && !hasNewId) return false;
  return isWholeJson(open.args) && (hasNewId || args.trimStart().startsWith("{"));
}
