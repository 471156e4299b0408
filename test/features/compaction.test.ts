import { expect, test } from "bun:test";
import { compactSession } from "../../src/features/compaction/compact.ts";
import { boundedPrompts, promptsSection } from "../../src/features/compaction/prompts.ts";
import type { LoggedRequest, Turn } from "../support/model-server/server.ts";
import { APIS, call, promptParts, toolNames, toolResults } from "../support/wire.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

const INSTRUCTION = 'Leave db/ alone, and never write "DROP" — 不要动数据库。';
const isSummary = (request: LoggedRequest) => promptParts(request).at(-1)!.includes("Reply with a summary");
const sent = (request: LoggedRequest) => JSON.stringify(request.body);
const quoted = (text: string) => JSON.stringify(text).slice(1, -1);
const fileOf = (n: number, bytes: number) => `marker-${n}-end\n`.padEnd(bytes, `line of file ${n}\n`);

/** A model that reads `reads` files, one a turn, and writes a summary that says nothing. */
function reader({
  reads,
  bytes = 2048,
  window = 32_000,
  turn = {},
  summary = { text: "Some files were read." },
  ...options
}: WorldOptions & {
  reads: number;
  bytes?: number;
  window?: number;
  turn?: Turn;
  summary?: Turn;
}) {
  let n = 0;
  const next: Turn[] = [];
  return createWorld({
    model: { contextWindow: window },
    server: { contextWindow: window },
    ...options,
    files: {
      ...Object.fromEntries(Array.from({ length: reads }, (_, i) => [`f${i}.txt`, fileOf(i, bytes)])),
      ...options.files,
    },
    script: (request) => {
      if (isSummary(request)) return summary;
      return next.shift() ?? (n < reads ? call("read", { path: `f${n++}.txt` }, turn) : { text: "Done." });
    },
  }).then((world) => ({ ...world, next }));
}

test.each([...APIS])(
  "on %s, 300 reads fit a window of 32,000 tokens, keep the instruction and stay cached",
  async (api) => {
    const world = await reader({ api, reads: 300, turn: { thinking: "The next file may hold it." } });
    const { result, stderr } = await world.print(`Read every file. ${INSTRUCTION}`, ["--thinking", "high"]);
    expect(stderr).toBe("");
    expect(result).toMatchObject({ stopReason: "completed", toolCallCount: 300 });
    expect(sent(world.requests.at(-1)!)).toContain(quoted(INSTRUCTION));
    const summaries = world.requests.filter(isSummary);
    expect(summaries.length).toBeGreaterThan(0);
    for (const summary of summaries)
      expect(summary.cachedTokens).toBeGreaterThanOrEqual(world.requests[summary.index - 1]!.promptTokens);
    const sum = (key: "cachedTokens" | "promptTokens") =>
      world.requests.reduce((total, request) => total + request[key], 0);
    expect(sum("cachedTokens") / sum("promptTokens")).toBeGreaterThan(0.85);
    expect(result.usage.inputTokens).toBe(sum("promptTokens"));
  },
  120_000,
);

test("old results are pruned in one batch before any summary, and history_search finds them, also after a resume", async () => {
  const world = await reader({ reads: 14, bytes: 8000 });
  const first = await world.open();
  await first.session.prompt("Read");
  expect(first.events.flatMap((event) => (event.type === "context_rewrite" ? event.cause : []))).toEqual(["pruning"]);
  expect(world.requests.some(isSummary)).toBe(false);
  expect(sent(world.requests.at(-1)!)).not.toContain("marker-1-end");
  expect(sent(world.requests[0]!)).not.toContain("history_search");
  expect(toolNames(world.requests.at(-1)!)).toContain("history_search");
  await first.conversation.dispose();

  const { tool } = await world.open({}, { choice: "latest" });
  const { text } = await tool("history_search", { query: "MARKER-1-end" });
  expect(text).toMatch(/^\[entry \d+\] read: marker-1-end/);
  expect((await tool("history_search", { entry: Number(/\d+/.exec(text)) })).text).toBe(fileOf(1, 8000));
});

test("prompts, rules, files, tasks and features' state outlive two summaries that mention none of them", async () => {
  const world = await reader({
    reads: 0,
    files: { "AGENTS.md": "Root rule.", "sub/AGENTS.md": "Sub rule.", "sub/a.txt": "a" },
  });
  const { conversation, session, events } = await world.open({}, { frontEnd: "interactive" });
  const hooks: unknown[] = [];
  session.hooks.on(
    "PreCompact",
    ({ trigger }) => {
      hooks.push(trigger);
      return { customInstructions: "Name the tests." };
    },
    "test",
  );
  session.hooks.on("PostCompact", ({ trigger }) => void hooks.push(`after ${trigger}`), "test");
  world.next.push(
    call("edit", { path: "sub/a.txt", oldText: "a", newText: "b" }),
    call("bash", { command: "sleep 60", background: true }),
  );
  await session.prompt(INSTRUCTION);
  for (const prompt of ["Second wish.", "Third wish."]) {
    await session.prompt(prompt);
    await conversation.runCommand("compact", "the parser", new AbortController().signal);
  }
  expect(sent(world.requests.at(-1)!)).toMatch(/focus on: the parser.*Name the tests/);
  await session.prompt("Go on");
  const { id } = conversation.services.tasks.live()[0]!.view;
  for (const kept of [
    INSTRUCTION,
    "Second wish.",
    "Third wish.",
    "Root rule.",
    "Sub rule.",
    "- sub/a.txt",
    `${id} (running)`,
  ])
    expect(sent(world.requests.at(-1)!).split(quoted(kept))).toHaveLength(2);
  expect(hooks).toEqual(["manual", "after manual", "manual", "after manual"]);
  expect(events.filter(({ type }) => type === "session_compact")).toHaveLength(2);
});

test.each([...APIS])("on %s, an overflow compacts and retries, and teaches the window", async (api) => {
  const world = await reader({
    api,
    reads: 60,
    window: 12_000,
    model: {},
    allowRejected: true,
    turn: { text: "word ".repeat(150) },
  });
  const { session } = await world.open({ thinking: "high" });
  expect(await session.prompt(INSTRUCTION)).toMatchObject({ stopReason: "completed", toolCallCount: 60 });
  const rejected = world.requests.filter((request) => request.rejected);
  expect(rejected).toHaveLength(1);
  expect(sent(world.requests.at(-1)!)).toContain(quoted(INSTRUCTION));
});

test.each([...APIS])("on %s, one turn's results that are larger than the window are cut, never sent", async (api) => {
  const files = Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`big${i}`, fileOf(i, 28_000)]));
  const world = await reader({ api, reads: 0, files });
  world.next.push({
    thinking: "All.",
    toolCalls: Object.keys(files).map((path) => ({ name: "read", args: { path } })),
  });
  const { session } = await world.open({ thinking: "high" });
  expect((await session.prompt("Read them all")).stopReason).toBe("completed");
  expect(toolResults(world.requests.at(-1)!).map((text) => text.split("\n")[0])).toEqual(
    Object.keys(files).map((_, i) => `marker-${i}-end`),
  );
});

test("a history that is too large for one summary request is summarised in parts, and all of it is read", async () => {
  const world = await reader({ reads: 40, window: 1e6, api: "anthropic-messages", turn: { thinking: "Next." } });
  const { session } = await world.open({ thinking: "high" });
  await session.prompt("Read");
  session.setModel({ ...session.model, contextWindow: 12_000 });
  expect(await compactSession(session)).toMatchObject({ compacted: true });
  const summaries = world.requests.filter(isSummary);
  expect(summaries.length).toBeGreaterThan(1);
  for (const { promptTokens } of summaries) expect(promptTokens).toBeLessThan(12_000);
  expect(summaries.flatMap(toolResults)).toEqual(Array.from({ length: 40 }, (_, i) => fileOf(i, 2048)));
});

test.each([
  ["an error", { fault: { type: "http", status: 400 } }, 3],
  ["no text", call("read", { path: "f0.txt" }), 6],
] as const)(
  "a summary that gives %s leaves the history whole, and is tried three times",
  async (_what, summary, requests) => {
    const world = await reader({ reads: 18, bytes: 20, window: 16_000, turn: { text: "word ".repeat(560) }, summary });
    const { session, warnings } = await world.open();
    expect((await session.prompt("Read")).stopReason).toBe("completed");
    expect(world.requests.filter(isSummary)).toHaveLength(requests);
    expect(session.messages).toHaveLength(38);
    expect(warnings().at(-1)).toContain("Compaction has stopped after 3 attempts");
  },
);

test("a context that fills again at once stops compaction after three attempts, and the cause is named", async () => {
  const world = await reader({ reads: 20, bytes: 20_000, window: 8000, allowRejected: true });
  const { session } = await world.open();
  const { stopReason, error } = await session.prompt("Read");
  expect(stopReason).toBe("error");
  expect(error).toMatch(/stopped after 3 attempts: .* a result of read takes about \d+ tokens/);
  expect(world.requests.filter(isSummary)).toHaveLength(3);
});

test("a hook cancels a compaction, and a prompt that comes during one waits for it", async () => {
  const world = await reader({ reads: 1, summary: { text: "A slow summary.", delayMs: 5 } });
  const { session } = await world.open();
  expect(await compactSession(session)).toMatchObject({ compacted: false });
  await session.prompt("Read");
  const off = session.hooks.on("PreCompact", () => ({ decision: "block", reason: "not now" }), "test");
  expect(await compactSession(session)).toEqual({ compacted: false, reason: "a hook cancelled it: not now" });
  off();
  await Promise.all([compactSession(session), session.prompt("Meanwhile")]);
  expect(sent(world.requests.at(-1)!)).toMatch(/A slow summary.*Meanwhile/);
});

test("-p runs /compact, and counts what it used", async () => {
  const world = await reader({ reads: 3 });
  await world.print("Read");
  const { result } = await world.print("/compact", ["-c"]);
  expect(result).toMatchObject({
    text: expect.stringMatching(/^Compacted from/),
    usage: { inputTokens: world.requests.at(-1)!.promptTokens },
  });
});

test("kept prompts are bounded: long ones are cut before a short one is touched, and the first always stays", () => {
  const pasted = boundedPrompts(["first", "x".repeat(50_000), INSTRUCTION, "😀".repeat(50_000)], 4000);
  expect(pasted.prompts).toEqual([
    "first",
    expect.stringContaining("cut"),
    INSTRUCTION,
    expect.stringContaining("cut"),
  ]);
  expect(Buffer.byteLength(pasted.prompts.join(""))).toBeLessThan(4200);
  expect(pasted.prompts.join("").isWellFormed()).toBe(true);
  expect(boundedPrompts(["Go", "Tabs", "Spaces", "Tabs"], 4000).prompts).toEqual(["Go", "Spaces", "Tabs"]);
  const many = boundedPrompts(
    Array.from({ length: 1000 }, (_, i) => `wish ${i}`),
    800,
  );
  expect([many.prompts[0], many.prompts.at(-1), many.prompts.length + many.omitted]).toEqual([
    "wish 0",
    "wish 999",
    1000,
  ]);
});

test("thousands of short prompts stay within their share of the window, tags included", () => {
  const kept = boundedPrompts(
    Array.from({ length: 2000 }, (_, n) => `prompt ${1000 + n}`),
    19_200,
  );
  expect(promptsSection(kept).length).toBeLessThan(19_200 + 200);
  expect([kept.prompts[0], kept.prompts.at(-1)]).toEqual(["prompt 1000", "prompt 2999"]);
});
