import { type Adapter, historyField } from "./adapter.ts";
import { toolCallsOf } from "./messages.ts";
import { isSendableReply, sendableMessages } from "./transcript.ts";
import type { Message, Model, ModelRequest } from "./types.ts";

/** Cache markers reach back this many replies, so what is made of those still changes. */
const OPEN_REPLIES = 2;

/** The middle of a conversation in a protocol's own form. Its opening and its last replies are encoded each time. */
interface Settled {
  model: Model;
  adjustments: string;
  hasSystem: boolean;
  /** The history that it was made from. A message never changes, so the same objects mean the same content. */
  history: readonly Message[];
  /** The messages that it stands for. */
  from: number;
  to: number;
  callIds: ReadonlySet<string>;
  items: unknown[];
  /** Where the items go in the body's list. */
  at: number;
}

const listOf = (body: object): unknown[] => (body as Record<string, unknown[]>)[historyField(body)] ?? [];
const adjustmentsOf = (request: ModelRequest): string => request.adjustments?.join() ?? "";

const holdsFor = (settled: Settled, request: ModelRequest): boolean =>
  settled.model === request.model &&
  settled.adjustments === adjustmentsOf(request) &&
  settled.hasSystem === request.system.length > 0 &&
  settled.history.every((message, index) => message === request.messages[index]);

function repliesIn(messages: readonly Message[], from = 0): number[] {
  return messages.slice(from).flatMap((message, index) => (isSendableReply(message) ? [from + index] : []));
}

/** Gives the body that the adapter would make of the whole history, without encoding old turns again. */
export class RequestEncoder {
  /** By a conversation's first message, and so forgotten with it. */
  readonly #settled = new WeakMap<Message, Settled>();
  readonly #batch: number;

  /** Turns are settled `batch` at a time. */
  constructor(batch = 8) {
    this.#batch = batch;
  }

  encode(adapter: Adapter, request: ModelRequest): object {
    const { messages: history, model } = request;
    const [key] = history;
    const known = key && this.#settled.get(key);
    const settled = known && holdsFor(known, request) ? known : undefined;
    const open = settled ? history.toSpliced(settled.from, settled.to - settled.from) : history;
    const sendable = sendableMessages(open, model, settled?.callIds);
    const body = adapter.encode(request, sendable);
    const fresh = listOf(body);
    const list = settled ? fresh.slice(0, settled.at).concat(settled.items, fresh.slice(settled.at)) : fresh;

    const replies = repliesIn(history, settled?.to);
    if (key && replies.length >= OPEN_REPLIES + this.#batch) {
      const sent = repliesIn(sendable);
      const opening = sendable.slice(0, sent[0]);
      const middle = sendable.slice(sent[0], sent.at(-OPEN_REPLIES));
      const itemCount = (messages: Message[]): number => listOf(adapter.encode(request, messages)).length;
      const at = itemCount(opening);
      const openItems = itemCount(sendable.toSpliced(opening.length, middle.length)) - at;
      this.#settled.set(key, {
        model,
        adjustments: adjustmentsOf(request),
        hasSystem: request.system.length > 0,
        history: [...history],
        from: settled?.from ?? replies[0] ?? 0,
        to: replies.at(-OPEN_REPLIES) ?? 0,
        callIds: new Set([...(settled?.callIds ?? []), ...middle.flatMap(toolCallsOf).map(({ id }) => id)]),
        items: list.slice(at, -openItems),
        at,
      });
    }
    return { ...body, [historyField(body)]: list };
  }
}
