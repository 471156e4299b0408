import { wellFormedJson } from "../system/text.ts";
import { historyField } from "./adapter.ts";

/** The last body of a conversation. Its history comes first, since what else it holds may change at any turn. */
interface Written {
  buffer: Buffer;
  field: string;
  /** Each item of its history, and the byte at which that ends. */
  items: { value: unknown; end: number }[];
}

const GROWTH = 1.5;

const jsonOf = (value: unknown): string => wellFormedJson(JSON.stringify(value));

/** Keeps what `written` has in common with the new body, and writes the rest behind it. Gives the body's length. */
function extend(written: Written, list: unknown[], rest: object): number {
  const { items } = written;
  const isSame = ({ value }: { value: unknown }, index: number): boolean =>
    index < list.length && (value === list[index] || Bun.deepEquals(value, list[index], true));
  const changedAt = items.findIndex((item, index) => !isSame(item, index));
  if (changedAt >= 0) items.length = changedAt;
  // The next body has these very objects, which are then quick to compare.
  for (const [index, item] of items.entries()) item.value = list[index];

  let end = items.at(-1)?.end ?? 0;
  const write = (text: string): number => {
    const needed = end + Buffer.byteLength(text);
    if (needed > written.buffer.length) {
      const larger = Buffer.allocUnsafeSlow(Math.ceil(needed * GROWTH));
      written.buffer.copy(larger, 0, 0, end);
      written.buffer = larger;
    }
    end += written.buffer.write(text, end);
    return end;
  };
  if (!items.length) write(`{"${written.field}":[`);
  for (const value of list.slice(items.length))
    items.push({ value, end: write((items.length ? "," : "") + jsonOf(value)) });
  const others = jsonOf(rest);
  return write(others === "{}" ? "]}" : `],${others.slice(1)}`);
}

/** Writes request bodies as JSON. A request extends the one before it, so a conversation's share one growing buffer. */
export class BodySerializer {
  /** By a conversation's first message, and so forgotten with it. One that is being sent is not here. */
  readonly #idle = new WeakMap<object, Written>();

  /** The bytes stay as they are until `send` has settled, and no longer. */
  async lend<T>(body: object, conversation: object | undefined, send: (bytes: Buffer) => Promise<T>): Promise<T> {
    const field = historyField(body);
    const { [field]: list, ...rest } = body as Record<string, unknown>;
    if (!conversation || !Array.isArray(list)) return send(Buffer.from(jsonOf(body)));
    const last = this.#idle.get(conversation);
    const written = last?.field === field ? last : { buffer: Buffer.alloc(0), field, items: [] };
    this.#idle.delete(conversation);
    const length = extend(written, list, rest);
    try {
      return await send(written.buffer.subarray(0, length));
    } finally {
      this.#idle.set(conversation, written);
    }
  }
}
