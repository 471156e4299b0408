import { afterEach, expect, setSystemTime, test } from "bun:test";
import { CacheReporting, causeOf, missedTokens } from "../../src/features/cache/misses.ts";
import { compactSession } from "../../src/features/compaction/compact.ts";
import type { AgentEvent } from "../../src/protocol/events.ts";
import type { LoggedRequest, Turn } from "../support/model-server/server.ts";
import { until } from "../support/wait.ts";
import { APIS, call, promptParts } from "../support/wire.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

const cost = { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 };
/** About 25,000 tokens. */
const LONG_PROMPT = "word ".repeat(20_000);
const { signal } = new AbortController();

const isWarming = ({ body }: LoggedRequest) =>
  (body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens) <= 16;
const ofType = (events: AgentEvent[], type: string): any[] => events.filter((event) => event.type === type);

/** The shortest lifetime that is warmed is just over 10 s; its first warming comes after 1 s. */
function cacheWorld(turns: Turn[], { ttlMs = 10_100, ...options }: WorldOptions & { ttlMs?: number } = {}) {
  return createWorld({
    api: "anthropic-messages",
    model: { cacheTtlMs: ttlMs, cost },
    server: { cacheTtlMs: ttlMs },
    script: (request) => (isWarming(request) ? { text: "." } : (turns.shift() ?? { text: "Done." })),
    ...options,
  });
}

afterEach(() => setSystemTime());

test("after a command that outlasts the cache, the next request misses as idle without warming, and hits with it", async () => {
  const scenario = async (api: (typeof APIS)[number], warming: string) => {
    const turns = [call("glob", { pattern: "*" }), call("bash", { command: "sleep 10.5" })];
    const world = await cacheWorld(turns, { api, config: { cache: { warming } } });
    const { events, result } = await world.print(LONG_PROMPT, ["--output-format", "stream-json"]);
    const [, before, after] = world.requests.filter((request) => !isWarming(request)) as LoggedRequest[];
    const warmings = world.requests.filter(isWarming);
    expect(result.usage.inputTokens).toBe(world.requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0));
    if (warming === "off") {
      expect([warmings.length, after!.cachedTokens]).toEqual([0, 0]);
      const missedCost = expect.closeTo((before!.promptTokens * 4.8) / 1e6, 6);
      expect(ofType(events, "cache_miss")).toMatchObject([
        { reason: "idle", missedTokens: before!.promptTokens, missedCost },
      ]);
    } else {
      expect(after!.cachedTokens).toBeGreaterThanOrEqual(before!.promptTokens);
      expect(ofType(events, "cache_miss")).toEqual([]);
      expect(promptParts(warmings[0]!)).toEqual(promptParts(before!));
    }
  };
  await Promise.all(APIS.flatMap((api) => ["off", "streaming"].map((warming) => scenario(api, warming))));
}, 60_000);

/** A run whose one tool call lasts until `release` says so. */
async function waitingRun(world: Awaited<ReturnType<typeof cacheWorld>>, overrides = {}) {
  const opened = await world.open(overrides);
  const { promise, resolve } = Promise.withResolvers<{ content: string }>();
  opened.session.tools.add({
    name: "wait",
    description: "",
    parameters: { type: "object" },
    permission: "read",
    execute: () => promise,
  });
  const report = async () => (await opened.conversation.runCommand("cache", "", signal)).text!;
  return { ...opened, report, release: () => resolve({ content: "ok" }) };
}

test("a hook can veto or force a warming, a small prompt is not worth one, and the budget stops them", async () => {
  const scenario = async (prompt: string, action: "warm" | "stop" | undefined, expected: string, limits = {}) => {
    const world = await cacheWorld([call("wait")]);
    const { session, report, release } = await waitingRun(world, { limits });
    const decisions: unknown[] = [];
    session.hooks.on(
      "WarmDecision",
      (decision) => {
        decisions.push(decision);
        return action && { ...decision, action };
      },
      "test",
    );
    const running = session.prompt(prompt);
    await until(async () => (await report()).includes(expected));
    release();
    return { result: await running, decision: decisions[0], warmings: world.requests.filter(isWarming).length };
  };
  const [vetoed, small, forced, overBudget] = await Promise.all([
    scenario(LONG_PROMPT, "stop", "declined"),
    scenario("Hi", undefined, "would save less than $0.05"),
    scenario("Hi", "warm", " for $"),
    scenario(LONG_PROMPT, undefined, "--max-total-tokens", { maxTotalTokens: 30_000 }),
  ]);
  expect(vetoed).toMatchObject({ warmings: 0, decision: { action: "warm", phase: "streaming", probability: 1 } });
  expect(small).toMatchObject({ warmings: 0, decision: { action: "stop" } });
  expect(forced.warmings).toBeGreaterThan(0);
  expect(overBudget).toMatchObject({ warmings: 1, result: { stopReason: "budget" } });
});

test("idle warming goes on after the run, and ends when two warmings in a row hit nothing", async () => {
  const dear = { input: 100, output: 100, cacheRead: 1 };
  const world = await cacheWorld([], {
    config: { cache: { warming: "idle" } },
    model: { cacheTtlMs: 10_100, cost: dear },
    server: { cacheTtlMs: 1 },
  });
  const { session, report } = await waitingRun(world);
  await session.prompt(LONG_PROMPT);
  await until(async () => (await report()).includes("hit nothing"));
  expect(world.requests.filter(isWarming)).toHaveLength(2);
});

test("a miss names the hook or the model that caused it, and compaction causes none", async () => {
  const world = await cacheWorld([], { ttlMs: 300_000 });
  const { conversation, session, events } = await world.open();
  const fingerprint = async () => (await conversation.runCommand("cache", "fingerprint", signal)).text;
  await session.prompt(LONG_PROMPT);
  const first = await fingerprint();
  await session.prompt("Two");
  expect([await fingerprint(), ofType(events, "cache_miss")]).toEqual([first, []]);
  session.hooks.on("SystemTransform", ({ system }) => ({ system: ["Be terse.", ...system] }), "my-plugin");
  await session.prompt("Three");
  expect(await fingerprint()).not.toBe(first);
  session.setModel({ ...session.model, id: "other" });
  await session.prompt("Four");
  await compactSession(session);
  await session.prompt("Five");
  expect(ofType(events, "cache_miss")).toMatchObject([
    { reason: "prefix_changed", detail: "the system prompt changed: SystemTransform (my-plugin)" },
    { reason: "model_changed", detail: "mock/m to mock/other" },
  ]);
  expect((await conversation.runCommand("cache", "", signal)).text).toMatch(/Misses: +2 \(\d+ tokens, \$0\.2\d\)/);
});

test("a session resumed after its cache has expired shows the cost before it sends, and the cause afterwards", async () => {
  const world = await cacheWorld([], { model: { cacheTtlMs: 300_000, cost }, server: { cacheTtlMs: 1 } });
  await world.print(LONG_PROMPT);
  setSystemTime(Date.now() + 3_600_000);
  const { session, events } = await world.open({}, { choice: "latest" });
  expect(ofType(events, "status")).toMatchObject([
    { key: "cache", text: expect.stringMatching(/expired: \d+ tokens .* \$0\.12 extra/) },
  ]);
  await session.prompt("Again");
  const order = events.flatMap((event: any) =>
    ["notification", "message_start", "cache_miss"].includes(event.type) ? (event.message ?? event.type) : [],
  );
  expect(order).toEqual([
    expect.stringContaining("After 60 min"),
    "message_start",
    "cache_miss",
    expect.stringContaining("idle"),
  ]);
});

test("context_pressure comes once at 70% and once at 90%", async () => {
  const turns = Array.from({ length: 17 }, (_, i) => call("glob", { pattern: `${i}` }, { text: "word ".repeat(800) }));
  const world = await cacheWorld(turns, { model: { contextWindow: 20_000 }, config: { compaction: { auto: false } } });
  const { session, events } = await world.open();
  await session.prompt("Go");
  const pressures = ofType(events, "context_pressure");
  expect(pressures.map(({ threshold }) => threshold)).toEqual([70, 90]);
  // A turn adds a little over 1,000 tokens.
  for (const { estimatedTurnsLeft, remainingTokens } of pressures)
    expect(Math.abs(estimatedTurnsLeft + 0.5 - remainingTokens / 1070)).toBeLessThan(1);
});

test("rounding is no miss, a silent provider is recognised, and the remaining causes are told apart", () => {
  const sent = { model: "m", thinking: undefined, system: "s", tools: "t", promptTokens: 100_000, sentAt: 0 };
  expect([99_000, 90_001, 89_999].map((read) => missedTokens(sent, sent, read, 1024))).toEqual([0, 0, 10_001]);
  const [coarse, silent] = [new CacheReporting(), new CacheReporting()];
  for (const read of [4096, 6144]) coarse.see(read, 0, true);
  for (let i = 0; i < 3; i++) silent.see(0, 0, true);
  expect([coarse.noiseFloor, silent.state]).toEqual([2048, "silent"]);
  const after = (sentAt: number, subtaskMs: number) =>
    causeOf(sent, { ...sent, sentAt }, { ttlMs: undefined, rewrite: undefined, transformedBy: [], subtaskMs }).reason;
  expect([after(1000, 900), after(1000, 700), after(600_001, 600_000)]).toEqual(["subtask", "evicted", "idle"]);
});
