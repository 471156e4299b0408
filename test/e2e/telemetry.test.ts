import { expect, test } from "bun:test";
import { TelemetryManager } from "ama-agent";
import { afterTest } from "../support/cleanup.ts";
import { ask, codingTools, sdkWorld } from "../support/sdk.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

function startCollector(status = 200) {
  const posts: { url: string; headers: Headers; text: string }[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      posts.push({ url: request.url, headers: request.headers, text: await request.text() });
      return new Response("", { status });
    },
  });
  afterTest(() => server.stop(true));
  const spans = (): any[] => posts.flatMap(({ text }) => JSON.parse(text).resourceSpans[0].scopeSpans[0].spans);
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: server.url.origin, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" };
  return { posts, spans, env, url: server.url.origin };
}

const ancestry = (spans: any[], span: any): string[] =>
  span
    ? [
        ...ancestry(
          spans,
          spans.find(({ spanId }) => spanId === span.parentSpanId),
        ),
        span.name,
      ]
    : [];
const TURN = ["session", "invoke_agent ama", "step", "chat m"];

test("a run exports its span tree, subagents included, with no text of the conversation", async () => {
  const collector = startCollector();
  const traceId = "0af7651916cd43dd8448eb211c80319c";
  const tasks = ["private one", "private two"].map((prompt) => ({ name: "task", args: { prompt } }));
  const world = await createWorld({
    script: (request) =>
      toolResults(request).length
        ? { text: "private answer" }
        : request.index
          ? call("bash", { command: "echo private $OTEL_EXPORTER_OTLP_HEADERS; false" })
          : { toolCalls: tasks },
    env: {
      ...collector.env,
      OTEL_SERVICE_NAME: "ci-agent",
      OTEL_EXPORTER_OTLP_HEADERS: "x-token=collector-token",
      TRACEPARENT: `00-${traceId}-b7ad6b7169203331-01`,
    },
  });
  const { code, stderr, result } = await world.print("private prompt");
  const spans = collector.spans();
  const commands = spans.filter(({ name }) => name === "execute_tool bash");
  expect([code, stderr, new Set(spans.map((span) => span.traceId))]).toEqual([0, "", new Set([traceId])]);
  expect(commands.map((span) => ancestry(spans, span))).toEqual(
    Array(2).fill([...TURN, "execute_tool task", ...TURN, "execute_tool bash"]),
  );
  expect(new Set(spans.filter(({ name }) => name === "session").map(({ parentSpanId }) => parentSpanId)).size).toBe(3);
  expect(commands[0].status.code).toBe(2);
  const inputTokens = spans
    .flatMap(({ attributes }) => attributes)
    .filter(({ key }) => key === "gen_ai.usage.input_tokens");
  expect(inputTokens.reduce((sum, { value }) => sum + Number(value.intValue), 0)).toBe(result.usage.inputTokens);
  const [post] = collector.posts;
  expect([post!.url, post!.headers.get("x-token"), post!.text.includes("ci-agent")]).toEqual([
    `${collector.url}/v1/traces`,
    "collector-token",
    true,
  ]);
  expect(collector.posts.map(({ text }) => text).join()).not.toContain("private");
  expect(JSON.stringify(world.requests.map(({ body }) => body))).not.toContain("collector-token");
});

test("protobuf is the default, and text goes along when asked for, without keys", async () => {
  const { posts, url } = startCollector();
  const env = {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${url}/own`,
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "True",
  };
  const world = await createWorld({
    script: [call("bash", { command: "echo the result" }), { text: "the answer" }],
    env,
  });
  await world.print(`the prompt ${KEY}`);
  expect([posts[0]!.url, posts[0]!.headers.get("content-type")]).toEqual([`${url}/own`, "application/x-protobuf"]);
  const sent = posts.map(({ text }) => text).join();
  for (const text of ["the prompt", "echo the result", "the answer"]) expect(sent).toContain(text);
  expect(sent).not.toContain(KEY);
});

test.each([
  [{ OTEL_SDK_DISABLED: "true" }, ""],
  [{ OTEL_TRACES_EXPORTER: "none" }, ""],
  [{ OTEL_TRACES_SAMPLER: "traceidratio", OTEL_TRACES_SAMPLER_ARG: "0" }, ""],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, '"grpc" is not supported'],
])("with %j nothing is exported", async (env, warning) => {
  const collector = startCollector();
  const world = await createWorld({ script: [{ text: "Hi." }], env: { ...collector.env, ...env } });
  const { code, stderr } = await world.print("Hi");
  expect([code, collector.posts, stderr]).toEqual([0, [], warning && expect.stringContaining(warning)]);
});

test("a collector that refuses costs one warning", async () => {
  const refusing = startCollector(400);
  const world = await createWorld({ script: () => ({ text: "Hi." }) });
  const { code, stderr } = await world.print("Hi", [], { env: refusing.env });
  expect([code, stderr.match(/Telemetry could not be exported/g)?.length]).toEqual([0, 1]);
});

test("a request's span has the names of the GenAI conventions", async () => {
  const collector = startCollector();
  const world = await createWorld({ script: [{ text: "Hi." }], api: "anthropic-messages", env: collector.env });
  await world.print("Hi");
  const { attributes } = collector.spans().find(({ name }) => name === "chat m");
  expect(Object.fromEntries(attributes.map(({ key, value }: any) => [key, value.intValue]))).toMatchObject({
    "server.port": Number(new URL(world.server.url).port),
    "gen_ai.usage.cache_write.input_tokens": expect.any(Number),
  });
});

test("a TelemetryManager keeps the spans of its own agents, and exports them after init", async () => {
  const collector = startCollector();
  const world = await sdkWorld({ script: [call("glob", { pattern: "*" }), { text: "Done." }] });
  const [telemetry, small] = [new TelemetryManager(), new TelemetryManager({ maxSpans: 2 })];
  expect(await telemetry.init({ endpoint: collector.url, protocol: "http/json" })).toBe(true);
  await world
    .agent({ telemetry, toolManager: codingTools(), modelConfig: { model: "m" } })
    .run({ messages: ask(), sessionId: "s" });
  const spans = telemetry.getSpans();
  expect(spans.map(({ type }) => type)).toEqual(["llm", "tool", "step", "llm", "step", "interaction", "session"]);
  expect(ancestry(spans, spans[1])).toEqual([...TURN, "execute_tool glob"]);
  expect(spans[0]!.attributes).toMatchObject({
    "gen_ai.operation.name": "chat",
    "gen_ai.conversation.id": "s",
    "gen_ai.request.model": "m",
    "gen_ai.response.finish_reasons": ["tool_call"],
    "gen_ai.usage.input_tokens": world.requests[0]!.promptTokens,
  });
  await telemetry.shutdown();
  expect(collector.spans()).toHaveLength(7);
  for (const name of ["a", "b", "c"]) small.record(name, { own: 1 }, 5);
  expect(small.getSpans()).toMatchObject([
    { name: "b" },
    { name: "c", type: "custom", durationMs: 5, attributes: { own: 1 } },
  ]);
});
