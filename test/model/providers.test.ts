// Each provider's own way of refusing, ending and counting, on mocks that answer as its documentation says.
import { describe, expect, test } from "bun:test";
import { applyBudget } from "../../src/features/mcp/budget.ts";
import { adaptInputSchema } from "../../src/features/mcp/input-schema.ts";
import { mcpTools } from "../../src/features/mcp/tool-adapter.ts";
import { requestAttributes } from "../../src/features/telemetry/attributes.ts";
import { providerError } from "../../src/model/errors.ts";
import { RateLimiter } from "../../src/model/rate-limiter.ts";
import { withRetries } from "../../src/model/retry.ts";
import { Credentials } from "../../src/settings/credentials.ts";
import { ModelCatalog } from "../../src/settings/model-catalog.ts";
import { ProcessRunner } from "../../src/system/processes/process.ts";
import { afterTest } from "../support/cleanup.ts";
import { answer, chunk, sse, startGateway } from "../support/gateway.ts";
import { AMA, createWorld, KEY } from "../support/world.ts";

/** A built-in provider, moved to a mock. */
async function at(reference: string, replies: Parameters<typeof startGateway>[0], config = {}) {
  const { bodies, baseUrl } = startGateway(replies);
  const providers = { [reference.split("/")[0]!]: { baseUrl, apiKey: KEY } };
  const world = await createWorld({
    files: { "a.txt": "A" },
    config: { defaultModel: reference, providers, ...config },
  });
  return { world, bodies, ...(await world.open()) };
}

/** The same on the strict model server. */
async function served(reference: string, options: Parameters<typeof createWorld>[0], provider = {}) {
  const world = await createWorld(options);
  const id = reference.split("/")[0]!;
  const baseUrl = world.server.url + (id === "anthropic" ? "" : "/v1");
  const providers = { [id]: { baseUrl, apiKey: KEY, ...provider } };
  await Bun.write(
    `${world.configDir}/config.json`,
    JSON.stringify({ ...options?.config, defaultModel: reference, providers }),
  );
  return world;
}

const resolved = async (reference: string, env = {}, config = {}) =>
  new ModelCatalog(
    { config, env, credentials: await Credentials.load(config, env, undefined) },
    new ProcessRunner(),
  ).resolve(reference);

const failing = (status: number, error: object, headers = {}) => Response.json({ error }, { status, headers });
const responded = (text: string, usage = {}) =>
  sse({
    type: "response.completed",
    response: { status: "completed", usage, output: [{ type: "message", content: [{ type: "output_text", text }] }] },
  });
const claudeSays = (content: object[], stop_reason: string, delta = {}, usage = {}) =>
  sse(
    { type: "message_start", message: { id: "m", content, usage: { input_tokens: 1500, ...usage } } },
    { type: "message_delta", delta: { stop_reason, ...delta } },
    { type: "message_stop" },
  );
const DONE = [{ type: "text", text: "Done." }];

describe("OpenAI", () => {
  test.each([
    ["https://eu.api.openai.com/v1", "openai-responses"],
    ["https://acme.openai.azure.com/openai/v1", "openai-responses"],
    ["https://bedrock-mantle.us-east-1.api.aws/openai/v1", "openai-responses"],
    ["https://api.openai.com.example.invalid/v1", "openai-completions"],
  ])("%s is spoken to by %s", async (baseUrl, api) => {
    const own = { providers: { own: { baseUrl } } };
    for (const model of [
      await resolved("openai/gpt-6.2-sol", { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: baseUrl }),
      await resolved("own/x", {}, own),
    ])
      expect([model.api, model.compat.promptCacheKey ?? false]).toEqual([api, api === "openai-responses"]);
  });

  test("a gateway that refuses tools on Chat is spoken to by Responses from then on", async () => {
    const message = "Function tools with reasoning_effort are not supported for gpt-6.2-sol in /v1/chat/completions.";
    const read = { name: "read", args: { path: "a.txt" } };
    const world = await served("openai/gpt-6.2-sol", {
      files: { "a.txt": "A" },
      script: [
        { fault: { type: "http", status: 400, message } },
        { thinking: "Hm.", toolCalls: [read] },
        { text: "A" },
      ],
    });
    const { session } = await world.open();
    expect(await session.prompt("Go")).toMatchObject({ text: "A" });
    expect(world.requests.map(({ protocol }) => protocol)).toEqual(["chat", "responses", "responses"]);
    expect(world.requests[2]!.body.input.map(({ type }: any) => type)).toContain("reasoning");
  });

  test.each([
    ["unsupported_value", "reasoning.summary", { effort: "high" }],
    ["unsupported_parameter", "reasoning.effort", { summary: "auto" }],
  ])("after %s for %s, only that is left out", async (code, param, left) => {
    const refusal = failing(400, { message: "Your organization must be verified.", code, param });
    const { session, bodies } = await at("azure/gpt-6.2-sol", [refusal, responded("Hi")], { thinking: "high" });
    expect(await session.prompt("Go")).toMatchObject({ text: "Hi" });
    expect(bodies[1].reasoning).toEqual(left);
  });

  test("the instructions open the input, where they are cached, also in a long conversation", async () => {
    const world = await served("openai/gpt-6.2-sol", { script: () => ({ text: "Hi" }) }, { api: "openai-responses" });
    const { session } = await world.open();
    for (let turn = 0; turn < 13; turn++) await session.prompt(`Turn ${turn}`);
    const [before, last] = world.requests.slice(-2).map(({ body }) => body);
    expect(last.instructions).toBeUndefined();
    expect(last.input.findLastIndex(({ role }: any) => role === "developer")).toBe(0);
    expect(last.input.slice(0, before.input.length)).toEqual(before.input);
  });

  test("a count above the point of compaction is believed, and priced as a long request", async () => {
    const { session } = await at("azure/gpt-6.2-sol", [
      responded("Hi", { input_tokens: 280_000, output_tokens: 1000 }),
    ]);
    expect((await session.prompt("Go")).costUsd).toBeCloseTo(1.135, 6);
  });
});

describe("how a reply ends", () => {
  const ending = (reason: string) => sse(chunk({ content: "Partly" }, reason), "[DONE]");

  test.each([
    ["gemini/gemini-flash-latest", "content_filter: PROHIBITED_CONTENT"],
    ["zai/glm-5.4", "sensitive"],
  ])("%s: %s is a refusal, and is named", async (model, reason) => {
    const { session } = await at(model, [ending(reason)]);
    expect(await session.prompt("Go")).toMatchObject({ errorKind: "refused", error: expect.stringContaining(reason) });
  });

  test("Z.ai's full window is an overflow", async () => {
    const { session } = await at("zai/glm-5.4", () => ending("model_context_window_exceeded"));
    expect(await session.prompt("Go")).toMatchObject({ errorKind: "context" });
  });

  test("an unknown reason is named", async () => {
    const { session, warnings } = await at("zai/glm-5.4", [ending("tired")]);
    expect(await session.prompt("Go")).toMatchObject({ text: "Partly" });
    expect(warnings().join()).toContain('"tired"');
  });

  const UNREADABLE = { message: "Failed to call a function.", code: "tool_use_failed", failed_generation: "<f>" };
  test.each([
    ["gemini/gemini-flash-latest", () => ending("function_call_filter: MALFORMED_FUNCTION_CALL")],
    ["groq/openai/gpt-oss-120b", () => failing(400, UNREADABLE)],
    ["groq/openai/gpt-oss-120b", () => sse({ error: UNREADABLE })],
  ])("%s is asked again after a call that its provider could not read, three times", async (model, slip) => {
    const { session, bodies } = await at(model, [slip, slip, answer("Hi"), slip, slip, slip, slip]);
    expect(await session.prompt("Go")).toMatchObject({ text: "Hi" });
    expect(await session.prompt("Again")).toMatchObject({ errorKind: "no-answer" });
    expect(bodies).toHaveLength(7);
  });

  test.each([
    [{ category: "cyber", explanation: "It could do harm." }, " (cyber: It could do harm.)."],
    [{ category: null, explanation: null }, "answer. Rephrase"],
  ])("Claude's refusal shows its details: %j", async (stop_details, shown) => {
    const { session } = await at("anthropic/claude-opus-5-6", [claudeSays([], "refusal", { stop_details })]);
    expect((await session.prompt("Go")).error).toContain(shown);
  });
});

describe("errors", () => {
  const limit = (quotaId: string, more: object[] = [], message = "You exceeded your current quota.") => [
    { error: { code: 429, message, details: [{ violations: [{ quotaId }] }, ...more] } },
  ];

  test.each([
    [429, { error: { code: "1113", message: "Insufficient balance or no resource package." } }, "quota"],
    [
      400,
      { error: { type: "invalid_request_error", message: "Your credit balance is too low to access the API." } },
      "quota",
    ],
    [400, { error: { message: "You have reached your specified workspace API usage limits." } }, "quota"],
    [400, [{ error: { code: 400, message: "Please pass a valid API key" } }], "auth"],
    [400, { code: "Client specified an invalid argument", error: "Incorrect API key provided: xa***." }, "auth"],
    [429, limit("GenerateRequestsPerDayPerProjectPerModel-FreeTier", [{ retryDelay: "37s" }]), "quota"],
  ])("%d %j is %s, and is not tried again", async (status, body, errorKind) => {
    const { session, bodies } = await at("gemini/gemini-flash-latest", () => Response.json(body, { status }));
    expect(await session.prompt("Go")).toMatchObject({ errorKind });
    expect(bodies).toHaveLength(1);
  });

  test("Gemini's wait is read from its details, or else its message", () => {
    expect(providerError(limit("PerMinute", [{ retryDelay: "37s" }]), 429).retryAfterMs).toBe(37_000);
    expect(providerError(limit("PerMinute", [], "Please retry in 37.5s."), 429).retryAfterMs).toBe(37_500);
  });

  test("a rate limit gets enough tries to outlast a minute", async () => {
    const stop = new AbortController();
    const notices: any[] = [];
    await withRetries(() => Promise.reject(providerError(limit("RequestsPerMinute", [{ retryDelay: "1s" }]), 429)), {
      model: await resolved("gemini/x", { GEMINI_API_KEY: KEY }),
      limiter: new RateLimiter(),
      signal: stop.signal,
      isWorthWaiting: () => false,
      hasAlternative: () => false,
      onRetry: (notice) => void (notices.push(notice) && stop.abort()),
    }).catch(() => {});
    // At their shortest, eight waits add up to 68 s.
    expect(notices).toMatchObject([{ maxAttempts: 8, delayMs: 1000 }]);
  });

  test.each([
    [400, "true", 2],
    [503, "false", 1],
  ])("x-should-retry outranks %d", async (status, advice, requests) => {
    const refusal = failing(status, { message: "No." }, { "x-should-retry": advice, "retry-after": "0" });
    const { session, bodies } = await at("groq/x", [refusal, answer("Hi")]);
    await session.prompt("Go");
    expect(bodies).toHaveLength(requests);
  });
});

describe("what is sent and counted", () => {
  test("OpenRouter's own cost is the cost, and keeps a limit on it", async () => {
    const usage = { prompt_tokens: 1500, completion_tokens: 5, cost: 0.0123 };
    const { world } = await at("openrouter/openrouter/auto", [answer("Hi", { usage })]);
    const { session } = await world.open({ limits: { maxCostUsd: 1 } });
    expect((await session.prompt("Go")).costUsd).toBe(0.0123);
  });

  test.each([
    ["openrouter/x/y", answer("Hi")],
    ["mistral/mistral-large-latest", answer("Hi")],
    ["xai/grok-4.7", responded("Hi")],
  ])("%s is given the conversation's cache key", async (model, reply) => {
    const { session, bodies } = await at(model, [reply]);
    await session.prompt("Go");
    expect(bodies[0].prompt_cache_key).toBe(session.id);
  });

  test.each([
    ["deepseek/deepseek-v4-pro", "medium", { thinking: { type: "enabled" }, reasoning_effort: "high" }],
    ["deepseek/deepseek-flash", "off", { thinking: { type: "disabled" } }],
    ["zai/glm-5.4", "off", { thinking: { type: "enabled", clear_thinking: false }, reasoning_effort: "low" }],
    ["gemini/gemini-flash-latest", "max", { reasoning_effort: "high" }],
    ["groq/openai/gpt-oss-120b", "off", { reasoning_effort: "low" }],
    ["mistral/mistral-large-latest", "high", {}],
  ])("%s, asked for %s, gets a level that it takes", async (model, level, sent) => {
    const { session, bodies } = await at(model, [answer("Hi")], { thinking: level });
    const { costUsd } = await session.prompt("Go");
    expect({ thinking: bodies[0].thinking, reasoning_effort: bodies[0].reasoning_effort }).toEqual(sent);
    expect(costUsd).toBeGreaterThan(0);
  });

  test.each([
    ["sonnet", 2],
    ["opus", 4],
  ])("%s 5.6 has its price and limits, and always thinks", async (name, input) => {
    const { session, bodies } = await at(`anthropic/claude-${name}-5-6`, [claudeSays(DONE, "end_turn")], {
      thinking: "off",
    });
    expect((await session.prompt("Go")).costUsd).toBeCloseTo((1500 * input) / 1e6, 9);
    expect(bodies[0]).toMatchObject({
      max_tokens: 128_000,
      thinking: { type: "adaptive" },
      output_config: { effort: "low" },
    });
  });

  test("an MCP tool with a key that Claude refuses is deferred, and a tuple is rewritten", async () => {
    const schemas = [{ $filter: { type: "string" } }, { "ids[]": { type: "string" } }, { plain: { type: "string" } }];
    const listed = schemas.map((properties, index) => ({
      name: `t${index}`,
      inputSchema: { type: "object", properties },
    }));
    const tools = await mcpTools(
      { listTools: async () => ({ tools: listed }), callTool: async () => ({}) },
      { serverName: "s" },
    );
    applyBudget([{ tools, instructions: "" } as any], 1500);
    expect(tools.map(({ deferred }) => deferred)).toEqual([true, true, false]);
    const pair = [{ type: "number" }, { type: "string" }];
    expect(adaptInputSchema({ properties: { at: { type: "array", items: pair } } })?.properties).toEqual({
      at: { type: "array", prefixItems: pair, items: {} },
    });
  });

  test("telemetry names providers as the conventions do", () => {
    const nameOf = (provider: string) =>
      requestAttributes({ model: { provider, baseUrl: "http://127.0.0.1" } } as any)["gen_ai.provider.name"];
    expect(["gemini", "xai", "mistral", "bedrock", "vertex", "azure", "own"].map(nameOf).join(" ")).toBe(
      "gcp.gemini x_ai mistral_ai aws.bedrock gcp.vertex_ai azure.ai.openai own",
    );
  });
});

describe("Claude's own features", () => {
  const read = { name: "read", args: { path: "a.txt" } };

  test("a progress note is shown as text, goes back as it was signed, and outlives a rewrite", async () => {
    const script = [
      { thinking: "Reading it now.", toolCalls: [read] },
      { thinking: "Nearly.", text: "A" },
      { text: "B" },
    ];
    const world = await served(
      "anthropic/claude-opus-5-5",
      { script, files: { "a.txt": "A" } },
      { headers: { "Anthropic-Beta": "own" } },
    );
    const { session, events } = await world.open();
    expect(await session.prompt("Go")).toMatchObject({ text: "A" });
    expect(events.flatMap((event) => (event.type === "message_end" ? event.text : []))).toEqual([
      "Reading it now.",
      "A",
    ]);
    const { headers, body } = world.requests[1]!;
    expect([headers["anthropic-beta"], body.thinking.display]).toEqual([
      "thinking-display-updates-2026-08-18,own",
      "updates",
    ]);
    const firstReply = ({ messages }: any) => messages.find(({ role }: any) => role === "assistant").content[0];
    expect(firstReply(body)).toMatchObject({ type: "thinking", thinking: "Reading it now." });
    await session.context.rewrite("test", session.messages);
    await session.prompt("More");
    expect(firstReply(world.requests[2]!.body)).toEqual({ type: "text", text: "Reading it now." });
  });

  test("a host that refuses notes and streamed input is asked without them", async () => {
    const { session, bodies } = await at("anthropic/claude-opus-5-5", [
      failing(400, { message: "tools.0.custom.eager_input_streaming: Extra inputs are not permitted" }),
      failing(400, { message: "thinking.adaptive.display: Input should be 'summarized' or 'omitted'" }),
      claudeSays(DONE, "end_turn"),
    ]);
    expect(await session.prompt("Go")).toMatchObject({ text: "Done." });
    expect(bodies.map(({ tools, thinking }) => [tools[0].eager_input_streaming, thinking.display])).toEqual([
      [true, "updates"],
      [undefined, "updates"],
      [undefined, "summarized"],
    ]);
  });

  test("streamed input that turns out broken is not run", async () => {
    const script = [
      { toolCalls: [{ name: "write", rawArgs: '{"path":"b.txt","content":"a"b"}' }] },
      { text: "Sorry." },
    ];
    const world = await served("anthropic/claude-opus-5-5", { script });
    await (await world.open()).session.prompt("Go");
    expect(JSON.stringify(world.requests[1]!.body.messages.at(-1))).toContain("not valid JSON");
    expect(await Bun.file(`${world.cwd}/b.txt`).exists()).toBe(false);
  });

  test("the one-hour cache is asked for on every marker, and its writes cost double", async () => {
    const usage = { cache_creation_input_tokens: 3000, cache_creation: { ephemeral_1h_input_tokens: 2000 } };
    const reply = () => claudeSays(DONE, "end_turn", {}, usage);
    const { session, bodies } = await at("anthropic/claude-opus-5-5", reply, { cache: { ttl: "1h" } });
    expect((await session.prompt("Go")).costUsd).toBeCloseTo((1500 * 4 + 2000 * 8 + 1000 * 5) / 1e6, 9);
    await session.prompt("More");
    expect(JSON.stringify(bodies[1]).match(/"cache_control":\{.*?\}/g)).toEqual(
      Array(3).fill('"cache_control":{"type":"ephemeral","ttl":"1h"}'),
    );
  });
});

test("an editor that has a terminal is offered a way to log in, which works after --mode acp", async () => {
  const world = await createWorld({ script: [{ text: "Hi" }], server: { models: ["only"] } });
  await Bun.write(`${world.configDir}/config.json`, "{}");
  const methodsFor = async (clientCapabilities: object) => {
    const hello = { jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1, clientCapabilities } };
    return JSON.parse((await world.run(["--mode", "acp"], { stdin: `${JSON.stringify(hello)}\n` })).stdout).result
      .authMethods;
  };
  const [none, [method]] = await Promise.all([methodsFor({}), methodsFor({ auth: { terminal: true } })]);
  expect([none, method.type]).toEqual([[], "terminal"]);
  const typed = ["3", `${world.server.url}/v1`, "1"];
  let shown = "";
  const child = Bun.spawn([AMA, "--mode", "acp", ...method.args], {
    cwd: world.cwd,
    env: world.env,
    terminal: {
      data(terminal, bytes) {
        shown += Buffer.from(bytes).toString();
        if (shown.endsWith("> ")) terminal.write(`${typed.shift() ?? ""}\n`);
      },
    },
  });
  afterTest(() => child.kill());
  expect(await child.exited, shown).toBe(0);
  expect((await world.print("Go")).result.text).toBe("Hi");
});
