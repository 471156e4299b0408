import { expect, test } from "bun:test";
import * as sdk from "ama-agent";
import OpenAI from "openai";
import { jsonLines } from "../support/files.ts";
import { ask, lastText, managerOf, sdkWorld, systemOf, toolPlugin } from "../support/sdk.ts";
import { APIS, call } from "../support/wire.ts";

/** What OpenAI's own client makes of a response body. */
const readAsClient = (body: ReadableStream) =>
  new OpenAI({ apiKey: "none", fetch: async () => new Response(body) }).chat.completions
    .stream({ model: "m", messages: [] })
    .finalChatCompletion();

test.each(APIS)("a native stream from %s becomes a Chat Completions stream", async (api) => {
  const { base } = await sdkWorld({ api, script: [call("t", { a: 1 }, { text: "Calling it.", chunkSize: 3 })] });
  const events = sdk.nativeStream({ ...base, messages: ask(), tools: [toolPlugin("t").config] });
  const { choices, usage } = await readAsClient(sdk.toChatCompletionsStream(events));
  expect(choices[0]).toMatchObject({
    finish_reason: "tool_calls",
    message: { content: "Calling it.", tool_calls: [{ function: { name: "t", arguments: '{"a":1}' } }] },
  });
  expect(usage!.total_tokens).toBeGreaterThan(0);
});

test("a failure reaches the client as an error, and leaving a stream cancels its request", async () => {
  const stall = { text: "abcdefgh", chunkSize: 1, fault: { type: "stall", afterEvents: 4 } } as const;
  const { base } = await sdkWorld({ script: [{ fault: { type: "http", status: 401, message: "no entry" } }, stall] });
  await expect(
    readAsClient(sdk.toChatCompletionsStream(sdk.nativeStream({ ...base, messages: ask() }))),
  ).rejects.toThrow("no entry");
  const seen: string[] = [];
  for await (const { type } of sdk.nativeStream({ ...base, messages: ask() })) if (seen.push(type) === 2) break;
  expect(seen).toEqual(["step-start", "text-delta"]);
});

test("toolExecution runs a stream's calls under the rules, and events serialize a line each", async () => {
  const { base } = await sdkWorld({ script: [{ toolCalls: [{ name: "t" }, { name: "gated" }] }] });
  const tools = managerOf(toolPlugin("t"), toolPlugin("gated", { permissionGate: "sdk" }));
  const stream = sdk.nativeStream({ ...base, messages: ask(), tools: tools.getToolsConfig() });
  const events = await Array.fromAsync(sdk.toolExecution(stream, tools));
  expect(events.filter(({ type }) => /^tool-(result|error)/.test(type))).toMatchObject([
    { output: "t ran" },
    { type: "tool-error" },
  ]);
  expect(jsonLines(sdk.serializeAgentEvents(events))).toEqual(events);
});

test("raceWithAbort gives the value, the failure or the signal's reason", async () => {
  const controller = new AbortController();
  expect(await sdk.raceWithAbort(Promise.resolve(undefined), controller.signal)).toBeUndefined();
  await expect(sdk.raceWithAbort(Promise.reject(new Error("own")), controller.signal)).rejects.toThrow("own");
  const never = sdk.raceWithAbort(new Promise(() => {}), controller.signal);
  controller.abort(new Error("enough"));
  await expect(never).rejects.toThrow("enough");
});

test("the compaction functions shorten a history that can still be sent", async () => {
  const tooLong = { fault: { type: "http", status: 413 } } as const;
  const world = await sdkWorld({
    script: (request) => (lastText(request) === "Overflow" ? tooLong : { text: "A summary." }),
  });
  const agent = world.agent();
  const messages = Array.from({ length: 40 }, (_, i): sdk.AgentQueryMessage[] => [
    { role: "user", content: `Step ${i}` },
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: `c${i}`, type: "function", function: { name: "read", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: `c${i}`, content: "line\n".repeat(200) },
  ]).flat();
  const state = sdk.createAutoCompactState();
  const opts: sdk.AutoCompactOptions = { contextWindow: 200_000, compactBuffer: 13_000 };
  const summarize = async (msgs: sdk.AgentQueryMessage[]) => {
    const input = { messages: sdk.buildCompactMessages(msgs), systemPrompt: sdk.COMPACT_SYSTEM_PROMPT, tools: [] };
    return (await agent.query({ ...input, toolChoice: "none" })).text;
  };
  expect((await sdk.autoCompact(messages, { totalTokens: 186_999 }, state, opts, summarize)).wasCompacted).toBe(false);
  const ac = await sdk.autoCompact(messages, { totalTokens: 187_000 }, state, opts, summarize);
  expect([ac.wasCompacted, ac.summary, systemOf(world.requests[0]!)]).toEqual([
    true,
    "A summary.",
    sdk.COMPACT_SYSTEM_PROMPT,
  ]);
  const err = await agent.query({ messages: ask("Overflow") }).catch((error) => error);
  const rc = await sdk.reactiveCompact(messages, err, state, opts, false, summarize);
  expect([sdk.isPromptTooLongError(err), rc.recovered]).toEqual([true, true]);

  await agent.query({ messages });
  const whole = world.requests.at(-1)!.bytes;
  for (const shorter of [
    sdk.contextCollapse(messages),
    sdk.snipCompact(messages),
    sdk.microCompact(messages),
    ac.messages,
    rc.messages,
  ]) {
    await agent.query({ messages: shorter });
    expect(world.requests.at(-1)!.bytes).toBeLessThan(whole / 2);
  }
});
