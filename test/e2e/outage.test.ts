import { describe, expect, test } from "bun:test";
import { createServer } from "node:http";
import { afterTest } from "../support/cleanup.ts";
import { answer, chunk, sse, startGateway } from "../support/gateway.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

const look = call("read", { path: "." });
const done = { text: "Done." };
const fails = (status: number, headers = { "retry-after": "0" }) =>
  ({ fault: { type: "http", status, headers } }) as const;
const times = <T>(count: number, turn: T) => Array<T>(count).fill(turn);

describe("a provider that has answered once is waited for", () => {
  test.each([503, 429])("past the usual five tries, on %i, and the wait is shown", async (status) => {
    const world = await createWorld({ script: [look, ...times(7, fails(status)), done] });
    const { code, result, stderr, events } = await world.print("Go", ["--output-format", "stream-json"]);
    expect([code, result.text]).toEqual([0, "Done."]);
    expect(stderr).toMatch(/mock\/m: .* Trying again in .* s \(waiting up to 10 min more\)/);
    const delays = events.filter(({ type }) => type === "retry").map(({ delayMs }) => delayMs);
    expect(delays.at(-1)).toBeGreaterThan(delays.at(-2));
  });

  test("while it refuses connections", async () => {
    const reply = (text: string) =>
      createServer((_request, response) => {
        response.writeHead(200, { "content-type": "text/event-stream", connection: "close" }).end(text);
        first.close();
      });
    const calls = [{ id: "a", function: { name: "read", arguments: '{"path":"."}' } }];
    const [first, second] = [reply(sse(chunk({ tool_calls: calls }, "tool_calls"))), reply(answer("Back."))];
    afterTest(() => void second.close());
    await new Promise<void>((resolve) => first.listen(0, "127.0.0.1", resolve));
    const { port } = first.address() as any;
    const world = await createWorld({ provider: { baseUrl: `http://127.0.0.1:${port}/v1` } });
    const { output, done } = world.spawn(["-p", "Go"]);
    await until(() => output.stderr.split("\n").length > 3);
    second.listen(port, "127.0.0.1");
    expect(await done).toMatchObject({ code: 0, stdout: "Back.\n" });
  });

  test("in a session that is continued, and by a subagent", async () => {
    const script = [
      done,
      ...times(6, fails(503)),
      call("task", { prompt: "Look" }),
      ...times(6, fails(503)),
      done,
      done,
    ];
    const world = await createWorld({ script });
    await world.print("One");
    const { code, result, stderr } = await world.print("Two", ["-c"]);
    expect([code, result.agents[0].stopReason, result.warnings]).toEqual([0, "completed", []]);
    expect(stderr).toContain("A subagent is waiting");
    expect(stderr).not.toContain("in 0.0 s");
  });

  test("but only for maxWaitMs, and maxRetries wins", async () => {
    for (const [provider, error] of [
      [{ maxWaitMs: 300 }, "has been waited for"],
      [{ maxRetries: 1 }, "[503"],
    ] as const) {
      const world = await createWorld({ provider, script: ({ index }) => (index ? fails(503) : look) });
      const { code, result } = await world.print("Go");
      expect([code, result.errorKind]).toEqual([1, "unavailable"]);
      expect(result.error).toContain(error);
      expect(world.requests.length).toBeLessThan("maxRetries" in provider ? 4 : 10);
    }
  });
});

test("a provider that never answered fails after five more tries", async () => {
  const world = await createWorld({ script: () => fails(503) });
  expect([(await world.print("Go")).code, world.requests.length]).toEqual([1, 6]);
});

test.each([": keep-alive\n\n", sse(chunk({ content: "" }))])(
  "a stream of only %j is given up and retried",
  async (beat) => {
    const endless = () =>
      new ReadableStream({
        async pull(controller) {
          await Bun.sleep(10);
          controller.enqueue(beat);
        },
      });
    const { baseUrl } = startGateway([endless, answer("Back.")]);
    const world = await createWorld({ provider: { baseUrl, idleTimeoutMs: 200 } });
    const { result } = await world.print("Go", ["--max-time", "10"]);
    expect(result).toMatchObject({ stopReason: "completed", text: "Back." });
  },
);

describe("a key that comes from a command", () => {
  const counting = '!echo x >> "$HOME/runs"; echo "key-0123456789-$(grep -c x "$HOME/runs")"';

  test.each([
    ["apiKey", { apiKey: counting }, "authorization"],
    ["a header", { headers: { "x-token": counting } }, "x-token"],
  ])("is fetched again each time that it expires: %s", async (_name, provider, header) => {
    const world = await createWorld({ provider, script: [look, fails(401), look, fails(401), done] });
    expect((await world.print("Go")).code).toBe(0);
    expect(world.requests.map(({ headers }) => String(headers[header]).at(-1)).join("")).toBe("11223");
  });

  test("but once for a request", async () => {
    const world = await createWorld({ provider: { apiKey: counting }, script: () => fails(401) });
    const { code, result } = await world.print("Go");
    expect([code, result.errorKind, world.requests.length]).toEqual([1, "auth", 2]);
  });
});

describe("--fallback-model", () => {
  const flags = ["--fallback-model", "mock/spare"];
  const models = (world: any) => world.requests.map(({ body }: any) => body.model);

  test.each([503, 402, 404])(
    "takes over on %i for the rest of the run, and the next run tries the first again",
    async (status) => {
      let isDown = true;
      const turns = [look, done, done];
      const world = await createWorld({
        script: ({ body }) => (isDown && body.model === "m" ? fails(status) : turns.shift()!),
      });
      const { code, result } = await world.print("Go", flags);
      expect([code, result.model, result.warnings]).toEqual([0, "mock/spare", [expect.stringContaining("takes over")]]);
      isDown = false;
      await world.print("On", ["-c", ...flags]);
      expect(models(world).slice(-4)).toEqual(["m", "spare", "spare", "m"]);
    },
  );

  test("when both are down, the one that has answered is waited for", async () => {
    const world = await createWorld({ script: [look, ...times(14, fails(503)), done] });
    const { code, result } = await world.print("Go", flags);
    expect([code, result.model]).toEqual([0, "mock/m"]);
    expect(models(world).slice(6, 14)).toEqual(["m", ...times(6, "spare"), "m"]);
  });

  test("is not asked what the first has refused to answer, and is checked at the start", async () => {
    const world = await createWorld({ script: [fails(400)] });
    expect([(await world.print("Go", flags)).result.errorKind, models(world)]).toEqual(["rejected", ["m"]]);
    expect((await world.print("Go", ["--fallback-model", "nobody/x"])).code).toBe(4);
    expect(world.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`]);
  });
});
