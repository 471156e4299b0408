import { describe, expect, test } from "bun:test";
import { toToolResult } from "../../../src/features/mcp/content.ts";
import { adaptInputSchema } from "../../../src/features/mcp/input-schema.ts";
import { textOf } from "../../../src/protocol/content.ts";
import { serve, stdioServer, worldWith } from "../../support/mcp.ts";
import { isAlive, until } from "../../support/wait.ts";

const BIG = "9007199254740993";
const STREAM = { headers: { "content-type": "text/event-stream" } };
const listed = (...names: string[]) => names.map((name) => ({ name, inputSchema: { type: "object" } }));

/** A server over HTTP, of either generation. `answer` gives a result or a whole response, or leaves it to this. */
function httpServer(version: string, capabilities: object, answer: (message: any, request: Request) => unknown) {
  const state = { sessions: 0, methods: [] as string[] };
  const isNew = version === "2026-07-28";
  const { url } = serve(async (request) => {
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const message: any = await request.json();
    const { id, method } = message;
    const reply = (result: object) =>
      Response.json(
        {
          jsonrpc: "2.0",
          id,
          result: { ...(isNew && { resultType: "complete", ttlMs: 0, cacheScope: "private" }), ...result },
        },
        isNew ? {} : { headers: { "mcp-session-id": `${state.sessions}` } },
      );
    state.methods.push(method);
    if (method === "server/discover")
      return isNew ? reply({ supportedVersions: [version], capabilities }) : new Response(null, { status: 400 });
    if (method === "initialize") {
      state.sessions++;
      return reply({ protocolVersion: version, capabilities, serverInfo: { name: "s", version: "1" } });
    }
    if (id === undefined) return new Response(null, { status: 202 });
    const given = await answer(message, request);
    return given instanceof Response ? given : reply(given ?? { tools: listed("a"), content: [] });
  });
  return { url, state };
}

describe("results", () => {
  const shown = (structuredContent: unknown, ...texts: string[]) =>
    textOf(
      toToolResult({ content: texts.map((text) => ({ type: "text", text })), structuredContent }, {}).content as any,
    );

  test("structured content comes beside the text, unless the text says the same", () => {
    expect(shown({ order: "A-7731" }, "Found one order.")).toBe('Found one order.\n{"order":"A-7731"}');
    expect(shown({ a: 1, b: [2] }, "Here:", '{\n "b": [2], "a": 1.0 }')).toBe('Here:\n{\n "b": [2], "a": 1.0 }');
    expect(shown({ a: 1, b: 2 }, '{"a":1}')).toBe('{"a":1}\n{"a":1,"b":2}');
    expect(shown({ result: "Plain" }, "Plain")).toBe("Plain");
    expect(shown({ result: [1] }, "[1]")).toBe("[1]");
  });

  test.each(["stdio", "json", "stream"])("a large whole number keeps its digits, over %s", async (form) => {
    const result = `{"content":[{"type":"text","text":"Found ☃"}],\n"structuredContent":{"id":${BIG},"n":2}}`;
    const outputSchema = { type: "object", properties: { id: { type: "integer" } } };
    const tools = [{ ...listed("a")[0], outputSchema }];
    const { url } = httpServer("2025-06-18", { tools: {} }, ({ id, method }) => {
      if (method !== "tools/call") return { tools };
      const json = `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
      return form === "json"
        ? new Response(json, { headers: { "content-type": "application/json" } })
        : new Response(`event: message\r\ndata: ${json.replace("\n", "\r\ndata: ")}\r\n\r\n`, STREAM);
    });
    const entry = form === "stdio" ? stdioServer({ tools, rawResult: result.replace("\n", "") }).entry : { url };
    const world = await worldWith({ s: entry }, { config: { codemode: { mode: "on" } } });
    const { tool } = await world.openReady();
    expect((await tool("mcp__s__a", {})).text).toBe(`Found ☃\n{"id":${BIG},"n":2}`);
    expect((await tool("codemode", { code: "return await tools.mcp__s__a({})" })).text).toEndWith(
      `{"id":"${BIG}","n":2}`,
    );
  });
});

describe("arguments", () => {
  test("a whole number that would lose digits never reaches the server, whoever sends it", async () => {
    const { entry, logged } = stdioServer();
    const toolCalls = [
      { name: "mcp__s__echo", args: `{"id":${BIG}}` },
      { name: "tool_call", args: `{"name":"mcp__s__echo","input":"{\\"id\\":${BIG}}"}` },
      ...[BIG, `[-${BIG}]`, `${BIG}${BIG}`].map((id) => ({
        name: "codemode",
        args: { code: `return await tools.mcp__s__echo({ id: ${id} })` },
      })),
    ];
    const world = await worldWith({ s: entry }, { script: [{ toolCalls }, { text: "Done" }] });
    await world.print("Go", ["--codemode", "on"]);
    expect(world.requests[1]!.body.messages.slice(-5).map(({ content }: any) => content)).toEqual(
      toolCalls.map(() => expect.stringContaining("Send it as a string")),
    );
    const { tool } = await world.openReady();
    expect((await tool("mcp__s__echo", { id: Number(BIG) })).text).toContain("Send it as a string");
    expect(logged()).not.toContain("tools/call echo");
    expect((await tool("mcp__s__echo", { a: 2 ** 53 - 1, b: 6.02e23 })).isError).toBe(false);
  });

  test("whatever may be an array is declared with items, and data in a schema is left alone", () => {
    const maybe = { type: ["array", "null"] };
    const data = { type: "object", default: { type: "array" }, enum: [{ type: "array" }] };
    const properties = { a: maybe, default: { anyOf: [{ type: "array", items: maybe }] }, data };
    const mended = { ...maybe, items: {} };
    expect(adaptInputSchema({ properties, $defs: { enum: maybe } })).toEqual({
      type: "object",
      properties: { a: mended, default: { anyOf: [{ type: "array", items: mended }] }, data },
      $defs: { enum: mended },
    });
  });
});

describe("connections", () => {
  test("a server that answers 400 for a forgotten session gets a new one, and keeps it after any other 400", async () => {
    let forgotten = "";
    const { url, state } = httpServer("2025-06-18", { tools: {} }, ({ method, params }, request) => {
      if (request.headers.get("mcp-session-id") === forgotten || params?.arguments?.bad)
        return new Response("Bad Request", { status: 400 });
      return method === "ping" ? {} : undefined;
    });
    const { tool } = await (await worldWith({ s: { url } })).openReady();
    expect([(await tool("mcp__s__a", { bad: true })).isError, state.sessions]).toEqual([true, 1]);
    forgotten = "1";
    expect([(await tool("mcp__s__a", {})).isError, state.sessions]).toEqual([false, 2]);
  });

  test("a subscription that ends is opened again, and what changed meanwhile arrives", async () => {
    const streams: { send(method: string, params?: object): void; close(): void }[] = [];
    let tools = listed("a");
    const { url } = httpServer("2026-07-28", { tools: { listChanged: true } }, ({ id, method, params }) => {
      if (method !== "subscriptions/listen") return { tools };
      const start = (stream: ReadableStreamDefaultController) => {
        const _meta = { "io.modelcontextprotocol/subscriptionId": id };
        const send = (method: string, more = {}) =>
          stream.enqueue(`data: ${JSON.stringify({ jsonrpc: "2.0", method, params: { _meta, ...more } })}\n\n`);
        send("notifications/subscriptions/acknowledged", { notifications: params.notifications });
        streams.push({ send, close: () => stream.close() });
      };
      return new Response(new ReadableStream({ start }), STREAM);
    });
    const { session } = await (await worldWith({ s: { url } })).openReady();
    tools = listed("a", "b");
    streams[0]!.close();
    await until(() => session.tools.get("mcp__s__b"));
    tools = listed("c");
    streams[1]!.send("notifications/tools/list_changed");
    await until(() => session.tools.get("mcp__s__c"));
    expect(streams).toHaveLength(2);
  });

  test("a list that has gone stale is fetched again for the next prompt, and a fresh one is not", async () => {
    let list = { tools: listed("a"), ttlMs: 0 };
    const { url, state } = httpServer("2026-07-28", { tools: {} }, () => list);
    const world = await worldWith({ s: { url } }, { script: () => ({ text: "Hi" }) });
    const { session } = await world.openReady();
    await session.prompt("One");
    await session.prompt("Two");
    expect(world.requests[1]!.body.messages.at(-1).content).toBe("Two");
    list = { tools: listed("a", "b"), ttlMs: 3_600_000 };
    await session.prompt("Three");
    expect(JSON.stringify(world.requests[2]!.body.messages)).toMatch(/New tools.*mcp__s__b/);
    const asked = state.methods.length;
    await session.prompt("Four");
    expect(state.methods).toHaveLength(asked);
  });

  test("a server has time to save its work at the end", async () => {
    const { entry, logged, pids } = stdioServer({ savesForMs: 600 });
    await (await worldWith({ s: entry }, { script: [{ text: "Hi" }] })).print("Go");
    expect([logged().at(-1), pids().filter(isAlive)]).toEqual(["saved", []]);
  });
});

describe("resources and prompts", () => {
  test("timeoutMs holds for them too", async () => {
    const { url } = httpServer("2025-06-18", { resources: {}, prompts: {} }, ({ method }) =>
      method === "prompts/list"
        ? { prompts: [{ name: "p" }] }
        : new Response(new ReadableStream({ start: (stream) => stream.enqueue(":\n\n") }), STREAM),
    );
    const { tool, conversation } = await (await worldWith({ s: { url, timeoutMs: 50 } })).openReady();
    const patience = () => AbortSignal.timeout(5000);
    for (const input of [{}, { uri: "a://b" }])
      expect((await tool("mcp__s__resources", input, patience())).text).toContain("Request timed out");
    await expect(conversation.runCommand("mcp__s__p", "", patience())).rejects.toThrow("Request timed out");
  });

  test("a list of many pages is given whole, and one without end is cut and says so", async () => {
    let pages = 70;
    const { url } = httpServer("2025-06-18", { resources: {}, prompts: {} }, ({ method, params }) => {
      const page = Number(params?.cursor ?? 1);
      const nextCursor = page < pages ? `${page + 1}` : undefined;
      if (method === "prompts/list") return { prompts: [{ name: `p${page}` }], nextCursor };
      return method === "resources/list"
        ? { resources: [{ uri: `a://${page}`, name: "n" }], nextCursor }
        : { resourceTemplates: [] };
    });
    const { tool, status } = await (await worldWith({ s: { url } })).openReady();
    expect(status).toContain("70 prompts");
    expect((await tool("mcp__s__resources", {})).text).toEndWith("a://70 · n");
    pages = Number.POSITIVE_INFINITY;
    expect((await tool("mcp__s__resources", {})).text).toMatch(/a:\/\/500 · n\n\[.*has more/);
  });
});
