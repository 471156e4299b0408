import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { BodySerializer } from "../../src/model/body-serializer.ts";

const read = async (bytes) => JSON.parse(bytes.toString());

test("each body reads back as it was, however it differs from the one before", async () => {
  const item = fc.record({ role: fc.constantFrom("user", "tool"), content: fc.string({ unit: "grapheme" }) });
  const step = fc.record({
    field: fc.constantFrom("messages", "messages", "messages", "input"),
    dropped: fc.nat(3),
    added: fc.array(item, { maxLength: 4 }),
    rest: fc.constantFrom({}, { model: "a" }, { model: "b", max_tokens: 1 }),
  });
  const property = fc.asyncProperty(fc.array(step), async (steps) => {
    const [serializer, conversation] = [new BodySerializer(), {}];
    let list = [];
    for (const { field, dropped, added, rest } of steps) {
      list = [...list.slice(0, Math.max(0, list.length - dropped)), ...added];
      const body = { ...rest, [field]: list };
      expect(await serializer.lend(body, conversation, read)).toEqual(body);
    }
  });
  await fc.assert(property, { seed: 1 });
});

test("a body that is being sent is not written over by another of its conversation", async () => {
  const [serializer, conversation] = [new BodySerializer(), {}];
  await serializer.lend({ messages: ["a", "long enough for both"] }, conversation, read);
  const first = await serializer.lend({ messages: ["a", "b"] }, conversation, async (bytes) => {
    expect(await serializer.lend({ messages: ["a", "c"] }, conversation, read)).toEqual({ messages: ["a", "c"] });
    return read(bytes);
  });
  expect(first).toEqual({ messages: ["a", "b"] });
});
