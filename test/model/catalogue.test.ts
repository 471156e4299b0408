import { expect, test } from "bun:test";
import { catalogueFrom } from "../../src/model/catalogue/models-dev.ts";
import { afterTest } from "../support/cleanup.ts";
import { readText, writeFiles } from "../support/files.ts";
import { createWorld, KEY } from "../support/world.ts";

const limit = { context: 400_000, input: 272_000, output: 128_000 };
const FIRST_FORM = {
  tool_call: true,
  reasoning: true,
  reasoning_options: [{ type: "effort", values: ["none", "minimal", "low", "high"] }],
  temperature: false,
  modalities: { input: ["text"] },
  limit,
  cost: {
    input: 2,
    output: 10,
    cache_read: 0.2,
    cache_write: 2.5,
    tiers: [{ tier: { size: 200_000 }, input: 4, output: 15 }],
  },
};
const dearer = (price: number) => [{ when: { context: { gte: 200_000 } }, price }];
const SECOND_FORM = {
  capabilities: {
    tools: { supported: true },
    reasoning: { supported: true, toggle: true, effort: ["low", "high"] },
    temperature: false,
  },
  modalities: { input: ["text"] },
  limit,
  cost: {
    text: {
      input: { price: 2, cache: { read: 0.2, write: { "5m": 2.5, "1h": 4 } }, overrides: dearer(4) },
      output: { price: 10, overrides: dearer(15) },
    },
  },
};
const LISTING = {
  contextWindow: 272_000,
  maxOutputTokens: 128_000,
  cost: {
    input: 2,
    output: 10,
    cacheRead: 0.2,
    cacheWrite: 2.5,
    longContext: { aboveTokens: 200_000, input: 2, output: 1.5 },
  },
  thinkingLevels: ["off", "low", "high"],
  images: false,
  temperature: false,
};

test.each([FIRST_FORM, SECOND_FORM])("models.dev's data is read in each of its forms (%#)", (model) => {
  const models = { x: model, old: { ...model, status: "deprecated" }, embedding: { limit } };
  expect(catalogueFrom({ google: { models } }, "2026-01-01").providers).toEqual({ gemini: { x: LISTING } } as any);
});

test("a model that only the catalogue knows has its window and price, under the user's own settings", async () => {
  const world = await createWorld({ script: () => ({ text: "Hi" }) });
  const groq = {
    baseUrl: `${world.server.url}/v1`,
    apiKey: KEY,
    models: [{ id: "llama-3.1-8b-instant", contextWindow: 9000 }],
  };
  writeFiles(world.configDir, { "config.json": { providers: { groq } } });
  const { session, conversation, warnings } = await world.open({ model: "groq/llama-3.3-70b-versatile" });
  expect((await session.prompt("Go")).costUsd).toBeGreaterThan(0);
  expect([session.model.contextWindow, session.model.thinkingLevels, warnings()]).toEqual([131_072, [], []]);
  expect(await conversation.models.resolve("groq/llama-3.1-8b-instant")).toMatchObject({
    contextWindow: 9000,
    cost: {},
  });
});

test("ama models update adds models, leaves the hand-written ones alone, and keeps what it has when it fails", async () => {
  const world = await createWorld();
  const answers = [
    Response.json({ deepseek: { models: { "deepseek-next": FIRST_FORM, "deepseek-v4-pro": FIRST_FORM } } }),
    Response.json({ deepseek: { models: { "deepseek-next": { ...FIRST_FORM, cost: { perToken: 1 } } } } }),
    new Response("<html>Sign in</html>"),
    new Response("", { status: 503 }),
  ];
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => answers.shift()! });
  afterTest(() => server.stop(true));
  const update = () => world.run(["models", "update", "--url", server.url.href]);
  expect(await update()).toMatchObject({ code: 0, stdout: expect.stringContaining("2 models") });
  const saved = readText(world.dataDir, "models.json");
  while (answers.length)
    expect(await update()).toMatchObject({ code: 1, stderr: expect.stringContaining("stays as it was") });
  expect(readText(world.dataDir, "models.json")).toBe(saved);
  const listed = JSON.parse((await world.run(["models", "deepseek", "--json"])).stdout);
  const find = (id: string) => listed.find((model: any) => model.id === id);
  expect(find("deepseek-next")).toMatchObject(LISTING);
  expect([find("deepseek-v4-pro").cost.input, Boolean(find("deepseek-chat"))]).toEqual([1.32, true]);
});

test("version 1 of the updated catalogue opens, and a damaged one is passed over", async () => {
  const world = await createWorld();
  const listed = async () => (await world.run(["models", "deepseek"])).stdout;
  writeFiles(world.dataDir, { "models.json": readText(import.meta.dir, "../fixtures/models-v1.json") });
  expect(await listed()).toContain("deepseek-next");
  writeFiles(world.dataDir, { "models.json": '{"version":1,"prov' });
  expect(await listed()).toContain("deepseek-chat");
});
