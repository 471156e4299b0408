import { expect, test } from "bun:test";
import * as fc from "fast-check";
import {
  autoCompact,
  buildCompactMessages,
  isPromptTooLongError,
  reactiveCompact,
} from "../../src/features/compaction/standalone.ts";
import { createAutoCompactState } from "../../src/features/compaction/threshold.ts";
import { contextCollapse, microCompact, snipCompact } from "../../src/features/compaction/trim.ts";
import { chat } from "../support/model-server/chat.ts";

/** A Chat Completions history. Each number is a prompt when it is 0, and otherwise a turn with that many calls. */
function history(shape: number[]): any[] {
  const turns = shape.flatMap((calls, i): object[] => {
    const ids = Array.from({ length: calls }, (_, k) => `c${i}_${k}`);
    const tool_calls = ids.map((id) => ({
      id,
      type: "function",
      function: { name: "read", arguments: `{"path":"src/file_${i}.ts"}` },
    }));
    if (!calls) return [{ role: "user", content: `Prompt ${i}` }];
    return [
      { role: "assistant", content: null, tool_calls },
      ...ids.map((id) => ({ role: "tool", tool_call_id: id, content: `${id} ${"data ".repeat(100)}` })),
    ];
  });
  return [{ role: "system", content: "Rules" }, { role: "user", content: "Leave db/ alone" }, ...turns];
}

const options = { contextWindow: 20_000, compactBuffer: 13_000 };
const tooLong = Object.assign(new Error("Payload"), { status: 413 });

test("every function leaves a history that can be sent, with its rules and first prompt, and does not touch its input", async () => {
  const property = fc.asyncProperty(fc.array(fc.nat(3), { maxLength: 60, size: "max" }), async (shape) => {
    const messages = history(shape);
    const validate = (each: object[]) => chat.validate({ model: "m", messages: each });
    const summarize = (shown: object[]) => {
      validate(shown);
      return "Summary";
    };
    const auto = await autoCompact(messages, { totalTokens: 7000 }, createAutoCompactState(), options, summarize);
    const reactive = await reactiveCompact(auto.messages, tooLong, createAutoCompactState(), options, false, summarize);
    expect([auto.wasCompacted, reactive.recovered]).toEqual([true, true]);
    for (const result of [
      microCompact(messages),
      snipCompact(messages),
      contextCollapse(messages),
      auto.messages,
      reactive.messages,
    ]) {
      validate(result);
      expect(result[0]).toEqual(messages[0]);
      expect(JSON.stringify(result)).toContain("Leave db/ alone");
    }
    expect(messages).toEqual(history(shape));
  });
  await fc.assert(property, { seed: 6, numRuns: 40 });
});

test("the local functions shorten what is old, and keep what is recent", () => {
  const messages = history(Array(30).fill(1));
  expect(microCompact(messages).filter(({ content }) => content?.includes("data"))).toHaveLength(5);
  expect(snipCompact(messages)).toEqual([...messages.slice(0, 2), ...messages.slice(-40)]);
  const collapsed = contextCollapse(messages);
  expect(collapsed).toEqual([
    ...messages.slice(0, 2),
    { role: "assistant", content: expect.stringContaining("src/file_3.ts") },
    ...messages.slice(-20),
  ]);
  expect(contextCollapse(collapsed)).toEqual(collapsed);
  expect(buildCompactMessages(messages)).toEqual([
    { role: "user", content: expect.stringMatching(/Leave db\/ alone.*file_29/s) },
  ]);
});

test("autoCompact waits for the threshold, and stops trying after three failures", async () => {
  const [messages, state] = [history([1, 1]), createAutoCompactState()];
  let attempts = 0;
  const failing = () => Promise.reject(new Error(`down ${++attempts}`));
  await autoCompact(messages, { inputTokens: 6999 }, state, options, failing);
  expect(attempts).toBe(0);
  for (let i = 0; i < 5; i++)
    expect(await autoCompact(messages, { inputTokens: 7000 }, state, options, failing)).toMatchObject({
      wasCompacted: false,
      messages,
    });
  expect(attempts).toBe(3);
});

test("reactiveCompact summarises the first tenth and the last fifth, once, and only for an overflow", async () => {
  const messages = history(Array(98).fill(0));
  const state = createAutoCompactState();
  let shown: unknown;
  await reactiveCompact(messages, tooLong, state, options, false, (given) => {
    shown = given;
    return "Summary";
  });
  expect(shown).toEqual([...messages.slice(0, 10), ...messages.slice(80)]);
  expect((await reactiveCompact(messages, tooLong, state, options, true, () => "S")).recovered).toBe(false);
  const errors = [
    new Error("400 prompt is too long"),
    { code: "context_length_exceeded" },
    "413 Too Large",
    new Error("port 413 refused"),
    { status: 413, message: "rate limit" },
    null,
  ];
  expect(errors.map(isPromptTooLongError)).toEqual([true, true, true, false, false, false]);
});
