import { expect, test } from "bun:test";
import { afterTest } from "../support/cleanup.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

const SEARCH = call("web_search", { query: `bun & pty ${KEY}` });
const SOURCE = { url: "https://example.com/pty", title: "Terminals" };

function engine(answer: () => Response) {
  const requests: { url: URL; headers: Headers }[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url, headers }) {
      requests.push({ url: new URL(url), headers });
      return answer();
    },
  });
  afterTest(() => server.stop(true));
  return { url: server.url.href, requests };
}

test.each(["anthropic-messages", "openai-responses"] as const)(
  "on %s a side request searches, and is paid for",
  async (api) => {
    const script = [
      SEARCH,
      { text: "It has one.", sources: [SOURCE] },
      SEARCH,
      { text: "From memory." },
      { text: "Done." },
    ];
    const world = await createWorld({ api, script, model: { cost: { input: 0, output: 0 } } });
    const { result } = await world.print("A private prompt");
    const { body } = world.requests[1]!;
    expect(body.tools).toEqual([expect.objectContaining({ type: expect.stringMatching(/^web_search/) })]);
    expect(JSON.stringify(body)).not.toMatch(new RegExp(`private|${KEY}`));
    expect(toolResults(world.requests[4]!)).toEqual([
      "It has one.\n\nSources:\n1. Terminals: https://example.com/pty",
      expect.stringContaining("did not search"),
    ]);
    expect(result.costUsd).toBe(0.01);
  },
);

test("SearXNG and Brave give sources, and Brave's key and cost are looked after", async () => {
  const results = [
    { ...SOURCE, content: "a < b" },
    { url: "javascript:x", title: "No" },
  ];
  const searxng = engine(() => Response.json({ results }));
  const brave = engine(() =>
    Response.json({ web: { results: [{ ...SOURCE, description: "<strong>a</strong> &lt; b" }] } }),
  );
  const costs: unknown[] = [];
  for (const webSearch of [
    { engine: "searxng", url: searxng.url },
    { engine: "brave", url: brave.url, apiKey: "$SEARCHING" },
  ]) {
    const script = [SEARCH, call("bash", { command: "printenv SEARCHING" }), { text: "Done." }];
    const world = await createWorld({
      script,
      config: { webSearch },
      env: { SEARCHING: webSearch.apiKey && "brave-0123456789" },
    });
    costs.push((await world.print("Go")).result.costUsd);
    expect(toolResults(world.requests[2]!)).toEqual([
      "Sources:\n1. Terminals: https://example.com/pty\n   a < b",
      "[Exit code 1.]",
    ]);
  }
  expect([...searxng.requests[0]!.url.searchParams]).toEqual([
    ["q", "bun & pty [redacted]"],
    ["format", "json"],
  ]);
  expect([brave.requests[0]!.headers.get("x-subscription-token"), costs]).toEqual([
    "brave-0123456789",
    [undefined, 0.005],
  ]);
});

test("it needs consent, a deny rule holds, and a failure says what to do", async () => {
  const { url, requests } = engine(() => new Response("No", { status: 403 }));
  const world = await createWorld({ config: { webSearch: { engine: "searxng", url } } });
  const search = async (overrides = {}) =>
    (await (await world.open(overrides)).tool("web_search", { query: "a" })).text;
  expect(await search({ permissionMode: "default" })).toContain("--allow web_search");
  expect(await search({ rules: { deny: ["WebSearch"] } })).toStartWith("Denied");
  expect(requests).toEqual([]);
  expect(await search()).toContain("Add json to search.formats");
  const without = await (await createWorld()).open();
  expect((await without.tool("web_search", { query: "a" })).text).toContain("has no web search");
});
