import { isRecord } from "../system/records.ts";
import { oneLine, wellFormedJson } from "../system/text.ts";
import type { Delta, Message, ModelRequest, Reply, ToolCallBlock } from "./types.ts";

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
  decoder(onDelta: (delta: Delta) => void): Decoder;
}

/** The field of a request's body that holds the conversation. */
export const historyField = (body: object): string => ("input" in body ? "input" : "messages");

/** What the SDKs are given in place of a key; `send` writes the real headers. */
export const SDK_OPTIONS = { apiKey: "unused", maxRetries: 0, logLevel: "off", timeout: 2 ** 31 - 1 } as const;

export const THINKING_BUDGETS = { low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 31_000 } as const;

export const dataUrl = (image: { mimeType: string; data: string }): string =>
  `data:${image.mimeType};base64,${image.data}`;

const CUT_OFF = "Its arguments were cut off by the output limit. Send it again with less content, in several calls.";

/** A call from its argument text. Text that is not one whole JSON object is never guessed at. */
export function toolCall(id: string, name: string, text: string, maybeCutOff: boolean): ToolCallBlock {
  const call: ToolCallBlock = { type: "toolCall", id, name, input: {} };
  if (!text.trim() && !maybeCutOff) return call;
  try {
    const input: unknown = JSON.parse(text);
    if (input === null) return call;
    if (!isRecord(input)) return { ...call, invalid: "Its arguments must be a JSON object." };
    return { ...call, input: /\\ud[89a-f]/i.test(text) ? JSON.parse(wellFormedJson(JSON.stringify(input))) : input };
  } catch {
    return { ...call, invalid: maybeCutOff ? CUT_OFF : `Its arguments are not valid JSON: ${oneLine(text, 200)}` };
  }
}
