import { parseKeepingDigits } from "../system/exact-numbers.ts";
import { isRecord } from "../system/records.ts";
import { oneLine, wellFormedJson } from "../system/text.ts";
import type { Delta, Message, Model, ModelRequest, Reply, ToolCallBlock } from "./types.ts";

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** Turns the events of one response into a reply. */
export interface Decoder {
  /** Takes an event, and says whether it was the last. Throws a ModelError for an error event. */
  accept(event: unknown): boolean;
  /** Whether the provider has said why the reply ended. */
  readonly finished: boolean;
  reply(): Reply;
}

/** One wire protocol. */
export interface Adapter {
  /**
   * `messages` have been through `sendableMessages`, and may lack whole turns from the middle. What is made of a turn
   * must not depend on the others, cache markers in the last two apart.
   */
  encode(request: ModelRequest, messages: Message[]): object;
  post(baseUrl: string, body: Uint8Array, fetch: Fetch): Promise<Response>;
  /** Those that this request's body needs. */
  headers?(request: ModelRequest): Record<string, string>;
  decoder(onDelta: (delta: Delta) => void, request?: ModelRequest): Decoder;
}

/** The field of a request's body that holds the conversation. */
export const historyField = (body: object): string => ("input" in body ? "input" : "messages");

/** What the SDKs are given in place of a key; `send` writes the real headers. */
export const SDK_OPTIONS = { apiKey: "unused", maxRetries: 0, logLevel: "off", timeout: 2 ** 31 - 1 } as const;

export const THINKING_BUDGETS = { low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 31_000 } as const;

export const HOUR_MS = 3_600_000;

/** Whether Anthropic's cache markers are sent, and ask for an hour. */
export const cachesForAnHour = ({ api, compat, cacheTtlMs = 0 }: Model): boolean =>
  cacheTtlMs >= HOUR_MS && (compat.cacheControl ?? api === "anthropic-messages");

export const cacheMarker = (model: Model) => ({
  cache_control: { type: "ephemeral", ...(cachesForAnHour(model) && { ttl: "1h" }) },
});

export const dataUrl = (image: { mimeType: string; data: string }): string =>
  `data:${image.mimeType};base64,${image.data}`;

const CUT_OFF = "Its arguments were cut off by the output limit. Send it again with less content, in several calls.";

/** JSON text as a value, or why it cannot be one. A whole number that would lose digits is refused and never rounded. */
export function parseArguments(text: string): { value: unknown } | { problem: string } {
  let rounded: string | undefined;
  try {
    const value = parseKeepingDigits(text, (digits) => {
      rounded ??= digits;
    });
    if (rounded)
      return {
        problem: `The number ${oneLine(rounded, 50)} is too large to be passed on exactly. Send it as a string.`,
      };
    return { value: /\\ud[89a-f]/i.test(text) ? JSON.parse(wellFormedJson(JSON.stringify(value))) : value };
  } catch {
    return { problem: `Its arguments are not valid JSON: ${oneLine(text, 200)}` };
  }
}

/** A call from its argument text. Text that is not one whole JSON object is never guessed at. */
export function toolCall(id: string, name: string, text: string, maybeCutOff: boolean): ToolCallBlock {
  const call: ToolCallBlock = { type: "toolCall", id, name, input: {} };
  if (!text.trim() && !maybeCutOff) return call;
  // Some gateways open or close a call with empty arguments, and some encode them twice.
  let parsed = parseArguments(text.trim().replace(/^\{\s*\}\s*(?=\{)|(?<=\})\{\}$/g, ""));
  if ("value" in parsed && typeof parsed.value === "string" && parsed.value.startsWith("{"))
    parsed = parseArguments(parsed.value);
  if ("problem" in parsed) return { ...call, invalid: maybeCutOff ? CUT_OFF : parsed.problem };
  if (parsed.value === null) return call;
  return isRecord(parsed.value)
    ? { ...call, input: parsed.value }
    : { ...call, invalid: "Its arguments must be a JSON object." };
}
