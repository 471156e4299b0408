import { wellFormedJson } from "../system/text.ts";
import { historyField } from "./adapter.ts";

interface Item {
  value: unknown;
  bytes: Buffer;
}

const jsonOf = (value: unknown): string => wellFormedJson(JSON.stringify(value));

/** Writes request bodies as JSON. A request extends the one before it, so its earlier messages are not written again. */
export class BodySerializer {
  /** By a conversation's first message, and so forgotten with it. */
  readonly #previous = new WeakMap<object, Item[]>();

  serialize(body: object, conversation: object | undefined): Buffer {
    const field = historyField(body);
    const { [field]: list, ...rest } = body as Record<string, unknown>;
    if (!conversation || !Array.isArray(list)) return Buffer.from(jsonOf(body));
    const previous = this.#previous.get(conversation) ?? [];
    const items = list.map((value: unknown, index): Item => {
      const known = previous[index];
      if (known && known.value === value) return known;
      if (known && Bun.deepEquals(known.value, value)) return { value, bytes: known.bytes };
      return { value, bytes: Buffer.from((index ? "," : "") + jsonOf(value)) };
    });
    this.#previous.set(conversation, items);
    const opening = jsonOf({ ...rest, [field]: [] }).slice(0, -"]}".length);
    return Buffer.concat([Buffer.from(opening), ...items.map(({ bytes }) => bytes), Buffer.from("]}")]);
  }
}
