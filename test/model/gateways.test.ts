import { describe, expect, test } from "bun:test";
import { answer, chunk, sse, startGateway } from "../support/gateway.ts";
import { until } from "../support/wait.ts";
import { APIS } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

async function through(replies: Parameters<typeof startGateway>[0], provider = {}, model = {}) {
  const { bodies, baseUrl } = startGateway(replies);
  const world = await createWorld({ files: { "a.txt": "A", "b.txt": "B" }, provider: { baseUrl, ...provider }, model });
  return { world, bodies, ...(await world.open()) };
}

const fragment = (fields: object, name: string | undefined, args: string) =>
  chunk({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
const refusal = (message: string, status = 400) => Response.json({ error: { message } }, { status });

describe("sloppy tool calls", () => {
  const [a, b] = ['{"path":"a.txt"}', '{"path":"b.txt"}'];
  test.each([
    ["no ids", [fragment({ index: 0 }, "read", a), fragment({ index: 1 }, "read", b)]],
    ["empty ids", [fragment({ index: 0, id: "" }, "read", a), fragment({ index: 1, id: "" }, "read", b)]],
    ["one id for both", [fragment({ index: 0, id: "x" }, "read", a), fragment({ index: 1, id: "x" }, "read", b)]],
    [
      "a new id on every fragment",
      [
        fragment({ index: 0, id: "1" }, "read", a.slice(0, 5)),
        fragment({ index: 1, id: "2" }, "read", b.slice(0, 5)),
        fragment({ index: 0, id: "3" }, undefined, a.slice(5)),
        fragment({ index: 1, id: "4" }, "read", b.slice(5)),
      ],
    ],
    ["index 0 for both", [fragment({ index: 0, id: "1" }, "read", a), fragment({ index: 0, id: "2" }, "read", b)]],
    ["no index", [fragment({ id: "1" }, "read", a), fragment({ id: "2" }, "read", b)]],
  ])('with %s and finish_reason "stop", two calls run', async (_name, fragments) => {
    const calls = sse(...fragments, chunk({}, "stop"), "[DONE]");
    const { session, bodies } = await through([calls, calls, answer("Done.")]);
    expect(await session.prompt("Go")).toMatchObject({ text: "Done.", toolCallCount: 4 });
    const { messages } = bodies[2];
    const ids = messages.flatMap((message: any) => message.tool_calls?.map(({ id }: any) => id) ?? []);
    const results = messages.filter(({ role }: any) => role === "tool");
    expect(new Set(ids.filter(Boolean)).size).toBe(4);
    expect(results.map((result: any) => result.tool_call_id)).toEqual(ids);
    expect(results.map((result: any) => result.content)).toEqual(["A", "B", "A", "B"]);
    expect(messages.slice(0, bodies[1].messages.length)).toEqual(bodies[1].messages);
  });
});

describe("the end of a stream", () => {
  const unmarked = sse(chunk({ content: "Hi" }));

  test.each([sse(chunk({ content: "Hi" }, "stop")), unmarked + sse("[DONE]")])(
    "either marker is enough",
    async (stream) => {
      const { session, bodies } = await through([stream]);
      expect(await session.prompt("Go")).toMatchObject({ text: "Hi", stopReason: "completed" });
      expect(bodies).toHaveLength(1);
    },
  );

  test("with neither, retries are bounded and the error names the setting", async () => {
    const { session, bodies } = await through(() => unmarked, { maxRetries: 1 });
    expect((await session.prompt("Go")).error).toContain("providers.mock.compat.acceptUnfinishedStream");
    expect(bodies).toHaveLength(2);
  });

  test("that setting accepts such a server", async () => {
    const { session } = await through([unmarked], { compat: { acceptUnfinishedStream: true } });
    expect((await session.prompt("Go")).text).toBe("Hi");
  });

  test.each([...APIS])("on %s, a cut stream and an error event are retried, and leave no trace", async (api) => {
    const world = await createWorld({
      api,
      script: [
        { text: "Half of it", chunkSize: 1, fault: { type: "cut" } },
        { text: "Half again", chunkSize: 1, fault: { type: "error" } },
        { text: "Whole" },
      ],
    });
    const { session, events } = await world.open();
    expect((await session.prompt("Go")).text).toBe("Whole");
    expect(events.filter(({ type }) => type === "retry")).toHaveLength(2);
    expect(JSON.stringify(session.messages)).not.toContain("Half");
  });
});

test("a host that demands reasoning_content gets it back, after resume too, and a placeholder where there was none", async () => {
  const replies = [
    sse(chunk({ reasoning_content: "Hmm" }), chunk({ content: "One" }, "stop")),
    answer("Two"),
    answer("Three"),
    answer("Four"),
  ];
  const { world, conversation, session, bodies } = await through(({ messages }) =>
    messages.some((message: any) => message.role === "assistant" && !message.reasoning_content)
      ? refusal("Missing `reasoning_content` field in the assistant message")
      : replies.shift()!,
  );
  for (const prompt of ["1", "2", "3"]) await session.prompt(prompt);
  await conversation.dispose();
  const resumed = await world.open({}, { choice: "latest" });
  expect((await resumed.session.prompt("4")).text).toBe("Four");
  expect(bodies).toHaveLength(5);
  expect(bodies[4].messages.flatMap((message: any) => message.reasoning_content ?? [])).toEqual(["Hmm", " ", " "]);
});

test("an optional field that the host refuses is left out from then on", async () => {
  const { session, bodies, warnings } = await through((body) =>
    body.stream_options ? refusal("Unknown parameter: stream_options") : answer("Hi"),
  );
  await session.prompt("1");
  expect((await session.prompt("2")).text).toBe("Hi");
  expect(bodies).toHaveLength(3);
  expect(warnings()).toEqual([expect.stringContaining("stream_options")]);
});

describe("usage", () => {
  test.each([undefined, { prompt_tokens: 0 }, { prompt_tokens: 9_000_000 }])(
    "%j is replaced by a labelled estimate",
    async (usage) => {
      const { session } = await through([answer("Hi", { usage })], {}, { contextWindow: 100_000 });
      const { usage: reported } = await session.prompt("word ".repeat(4000));
      expect(reported.estimated).toBe(true);
      expect(reported.inputTokens).toBeWithin(5000, 7000);
      expect(session.log.state.contextTokens).toBeWithin(5000, 7000);
    },
  );

  test("a server that silently cuts the prompt is noticed", async () => {
    const { session, warnings } = await through([
      answer("Hi", { usage: { prompt_tokens: 4096, completion_tokens: 1 } }),
    ]);
    await session.prompt("word ".repeat(24_000));
    expect(warnings()).toEqual([expect.stringContaining("counted 4096 prompt tokens")]);
  });

  test.each([...APIS])("on %s, cached tokens are counted and priced", async (api) => {
    const cost = { input: 2, output: 10, cacheRead: 0.5, cacheWrite: 2 };
    const world = await createWorld({ api, model: { cost }, script: [{ text: "One" }, { text: "12345678" }] });
    const { session } = await world.open();
    await session.prompt("1");
    const { usage, costUsd } = await session.prompt("2");
    const { promptTokens, cachedTokens } = world.requests[1]!;
    expect(cachedTokens).toBeGreaterThan(0);
    expect(usage).toMatchObject({ inputTokens: promptTokens, cacheReadTokens: cachedTokens, outputTokens: 2 });
    expect(costUsd).toBeCloseTo(((promptTokens - cachedTokens) * 2 + cachedTokens * 0.5 + 20) / 1e6, 10);
  });
});

describe("waiting", () => {
  test.each([0, 2])("a stream that is silent after %i events is given up", async (afterEvents) => {
    const script = [{ text: "Never", fault: { type: "stall", afterEvents } } as const];
    const world = await createWorld({ script, provider: { idleTimeoutMs: 100, maxRetries: 0 } });
    expect((await (await world.open()).session.prompt("Go")).error).toContain("providers.mock.idleTimeoutMs");
  });

  test("keep-alives hold off the idle timeout", async () => {
    let beats = 0;
    const slow = () =>
      new ReadableStream({
        async pull(controller) {
          await Bun.sleep(20);
          controller.enqueue(beats++ < 75 ? ": keep-alive\n\n" : answer("Late"));
          if (beats > 75) controller.close();
        },
      });
    const { session } = await through([slow], { idleTimeoutMs: 1000, maxRetries: 0 });
    expect((await session.prompt("Go")).text).toBe("Late");
  });

  const busy = (seconds: string) =>
    ({ fault: { type: "http", status: 429, headers: { "retry-after": seconds } } }) as const;

  test("Retry-After is shown, and the wait can be cancelled", async () => {
    const world = await createWorld({ script: [busy("200")] });
    const { session, events } = await world.open();
    const result = session.prompt("Go");
    expect(await until(() => events.find(({ type }) => type === "retry"))).toMatchObject({ delayMs: 200_000 });
    await session.abort();
    expect((await result).stopReason).toBe("aborted");
  });

  test("a wait of hours is not sat out", async () => {
    const world = await createWorld({ script: [busy("7200")] });
    expect((await (await world.open()).session.prompt("Go")).error).toContain("a wait of 2 h");
  });
});

describe("errors that waiting does not mend", () => {
  test.each([
    [401, `Incorrect API key: ${KEY}`, "ama auth set mock"],
    [402, "Out of credit", "Add credit"],
    [404, "No such model", "ama models mock --remote"],
  ])("%i fails at once, with the next step and no key", async (status, message, advice) => {
    const { session, bodies } = await through(() => refusal(message, status));
    const { error } = await session.prompt("Go");
    expect(error).toContain(advice);
    expect(error).not.toContain(KEY);
    expect(bodies).toHaveLength(1);
  });

  test("a redirect is not followed", async () => {
    const elsewhere = startGateway([answer("Leaked")]);
    const { session } = await through([Response.redirect(`${elsewhere.baseUrl}/chat/completions`, 307)]);
    expect((await session.prompt("Go")).error).toContain("redirects to");
    expect(elsewhere.bodies).toEqual([]);
  });
});
