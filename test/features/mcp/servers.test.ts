import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { shellQuote } from "../../../src/system/processes/shell.ts";
import { tempDir, writeFiles } from "../../support/files.ts";
import { officialHandler, serve, stdioServer, worldWith } from "../../support/mcp.ts";
import { startRpc } from "../../support/rpc.ts";
import { isAlive, until } from "../../support/wait.ts";
import { createWorld, KEY } from "../../support/world.ts";

const MODULES = join(import.meta.dir, "../../../node_modules/@modelcontextprotocol");
const calls = (name: string, args: object = {}) => ({ toolCalls: [{ name, args }] });
const deferred = (name: string, input: object = {}) => calls("tool_call", { name, input });
const declared = (request: any): string[] => request.body.tools.map((tool: any) => tool.function.name);
const lastMessage = (request: any) => JSON.stringify(request.body.messages.at(-1));

describe("tools", () => {
  test("a few are declared, ask unless a rule allows them, and are not in the minimal preset", async () => {
    const { entry, logged } = stdioServer({ instructions: "Be kind to the server." });
    const script = ({ body }: any) => (body.messages.length > 2 ? { text: "Done" } : calls("mcp__s__echo", { a: 1 }));
    const world = await worldWith({ s: entry }, { script });
    const asking = ["--permission-mode", "auto-edit"];
    expect((await world.print("Go", asking)).code).toBe(7);
    expect(declared(world.requests[0])).toContain("mcp__s__echo");
    expect(JSON.stringify(world.requests[0]!.body.messages[0])).toContain("Be kind to the server.");
    await world.print("Go", ["--deny", "mcp__s__ec*"]);
    await world.print("Go", ["--tools-preset", "minimal"]);
    expect(JSON.stringify(world.requests.at(-2)!.body)).not.toMatch(/mcp__|Be kind/);
    expect(logged()).not.toContain("tools/call echo");
    expect((await world.print("Go", [...asking, "--allow", "mcp__s"])).code).toBe(0);
    expect(lastMessage(world.requests.at(-1))).toContain('echo {\\"a\\":1}');
  });

  test("--tools names a whole server as a rule does", async () => {
    const servers = { Docs: stdioServer().entry, other: stdioServer().entry };
    const world = await worldWith(servers, { script: [{ text: "Hi" }] });
    await world.print("Go", ["--tools", "read,mcp__docs"]);
    expect([...new Set(declared(world.requests[0]).map((name) => name.split("__")[1] ?? name))]).toEqual([
      "read",
      "Docs",
    ]);
  });

  test("a deny rule that just misses a server or a tool is named", async () => {
    const world = await worldWith({ "my.docs": stdioServer().entry }, { script: [{ text: "Hi" }] });
    const rules = ["my-docs", "my_docs__ehco", "my_docs__ECHO", "my_docs__*", "my_docs", "elsewhere__echo"];
    const { stderr } = await world.run(["-p", "Go", ...rules.flatMap((rule) => ["--deny", `mcp__${rule}`])]);
    expect(stderr.trim().split("\n")).toEqual([
      expect.stringMatching(/mcp__my-docs .* no MCP server.*"my_docs"/),
      expect.stringMatching(/mcp__my_docs__ehco .* no MCP tool.*"echo"/),
    ]);
  });

  test("300 add at most 300 tokens to the first request, and one is found and called", async () => {
    const bare = await createWorld({ script: [{ text: "Hi" }] });
    await bare.print("Go");
    const script = [
      calls("tool_search", { query: "kind271 records" }),
      deferred("mcp__big__tool_271", { id: "x" }),
      { text: "Done" },
    ];
    const { entry } = stdioServer({ count: 300, instructions: "How to use all of this. ".repeat(500) });
    const world = await worldWith({ big: entry }, { script });
    await world.print("Go");
    expect(JSON.stringify(world.requests[0]!.body.tools)).toContain("mcp__big__* (300)");
    expect(world.requests[0]!.promptTokens - bare.requests[0]!.promptTokens).toBeLessThanOrEqual(300);
    expect(lastMessage(world.requests[1])).toContain("mcp__big__tool_271");
    expect(lastMessage(world.requests[2])).toContain('tool_271 {\\"id\\":\\"x\\"}');
  });

  test("odd names are aliased, odd schemas adapted, and a tool that cannot be used is left out alone", async () => {
    const object = { type: "object" };
    const long = `com.example.${"very.".repeat(15)}long`;
    const either = {
      anyOf: [{ properties: { id: object, a: { type: "array" } }, required: ["id", "a"] }, { $ref: "#/$defs/b" }],
      $defs: { b: { properties: { id: object, b: object }, required: ["id"] } },
    };
    const python = { ...object, properties: { x: { type: "string", pattern: "(?P<name>a)" } } };
    const tools = Object.entries({
      [long]: object,
      "a.b": object,
      a_b: object,
      either,
      python,
      text: { type: "string" },
    }).map(([name, inputSchema]) => ({ name, inputSchema }));
    const world = await worldWith(
      { "my server": stdioServer({ tools: [...tools, 7] }).entry },
      { script: [{ text: "Hi" }], api: "anthropic-messages" },
    );
    const { session, tool, warnings } = await world.openReady();
    await session.prompt("Hi");
    const table = world.requests[0]!.body.tools.filter(({ name }: any) => name.startsWith("mcp__my_server__"));
    const reached = [];
    for (const { name } of table.slice(0, 3)) reached.push((await tool(name, {})).text);
    expect(reached).toEqual([`${long} {}`, "a.b {}", "a_b {}"]);
    expect(table.map(({ name }: any) => name).slice(2)).toEqual(["mcp__my_server__a_b", "mcp__my_server__either"]);
    expect(table[3].input_schema).toEqual({
      ...object,
      $defs: either.$defs,
      properties: { id: object, a: { type: "array", items: {} }, b: object },
      required: ["id"],
    });
    expect((await tool("mcp__my_server__either", { id: {}, b: null })).text).toBe('either {"id":{}}');
    expect((await tool("mcp__my_server__either", {})).text).toContain("Invalid input");
    expect((await tool("mcp__my_server__python", { x: "a" })).text).toBe('python {"x":"a"}');
    expect(warnings()).toEqual([expect.stringContaining("it has no name"), expect.stringContaining("tool text of")]);
  });

  test("a change of the list is appended, and the table keeps its bytes", async () => {
    const world = await worldWith(
      { s: stdioServer().entry },
      { script: [{ text: "One" }, deferred("mcp__s__fresh"), { text: "Two" }] },
    );
    const { session, tool } = await world.openReady();
    await session.prompt("Hi");
    await tool("mcp__s__change", {});
    await until(() => session.tools.get("mcp__s__fresh"));
    await session.prompt("Again");
    const [first, second, third] = world.requests;
    expect(second!.body.tools).toEqual(first!.body.tools);
    expect(JSON.stringify(second!.body.messages)).toMatch(
      /has changed.*loud.*no longer available: mcp__s__env.*New tools.*mcp__s__fresh/,
    );
    expect(lastMessage(third)).toContain("fresh {}");
  });

  test("the table has the order of the file, whichever server starts first", async () => {
    const [gate, quick] = [tempDir(), stdioServer({ count: 1 })];
    const slow = stdioServer({ count: 1, startsAfter: join(gate, "open") });
    const world = await worldWith({ slow: slow.entry, quick: quick.entry }, { script: [{ text: "Hi" }] });
    const { session } = await world.open();
    await until(() => session.tools.get("mcp__quick__tool_0"));
    writeFiles(gate, { open: "" });
    await session.prompt("Hi");
    expect(declared(world.requests[0]).slice(-2)).toEqual(["mcp__slow__tool_0", "mcp__quick__tool_0"]);
  });
});

describe("servers that misbehave", () => {
  test("one that never starts holds nothing up for long, is reported, and is not left behind", async () => {
    const never = stdioServer({ startsAfter: "/nonexistent" });
    const servers = { never: never.entry, missing: { command: "no such program" }, unset: { url: "${NOT_SET}/mcp" } };
    const script = async () => (await until(() => never.pids()[0])) && { text: "Hi" };
    const world = await worldWith(servers, { script, config: { mcp: { startupWaitMs: 300 } } });
    const { code, stderr } = await world.print("Hi");
    expect(code).toBe(0);
    for (const said of ["never has not started yet", 'program "no such program" was not found', "variable NOT_SET"])
      expect(stderr).toContain(said);
    expect(never.pids().filter(isAlive)).toEqual([]);
  });

  test("none is waited for when the flags leave their tools out", async () => {
    const world = await worldWith(
      { never: stdioServer({ startsAfter: "/nonexistent" }).entry },
      { script: () => ({ text: "Hi" }) },
    );
    for (const flags of [
      ["--tools-preset", "minimal"],
      ["--tools", "read"],
    ])
      expect(await world.print("Hi", flags)).toMatchObject({ code: 0, stderr: "" });
  });

  test("one that is late is usable when it comes, and input is taken meanwhile", async () => {
    const gate = tempDir();
    const late = stdioServer({ startsAfter: join(gate, "open") });
    const world = await worldWith(
      { s: late.entry },
      { script: () => ({ text: "Hi" }), config: { mcp: { startupWaitMs: 0 } } },
    );
    const rpc = startRpc(world);
    await rpc.ask("One");
    writeFiles(gate, { open: "" });
    await until(() => rpc.lines().findLast(({ key }) => key === "mcp").text === undefined);
    await rpc.ask("Two");
    expect(world.requests[1]!.body.tools).toEqual(world.requests[0]!.body.tools);
    expect(lastMessage(world.requests[1])).toMatch(/New tools.*mcp__s__echo/);
  });

  test("noise is skipped, and a death fails its calls at once and is followed by a new start, with nothing repeated", async () => {
    const { entry, logged, pids } = stdioServer({ noisy: true });
    const { tool, mcp } = await (await worldWith({ s: entry })).openReady();
    const hanging = tool("mcp__s__hang", {});
    await until(() => logged().includes("tools/call hang"));
    for (const result of await Promise.all([tool("mcp__s__die", {}), hanging]))
      expect(result).toMatchObject({
        isError: true,
        text: expect.stringMatching(/exited with code 3.*may have partly run/),
      });
    expect(await mcp()).toStartWith("s: failed");
    expect((await tool("mcp__s__echo", {})).text).toBe("echo {}");
    expect(pids()).toHaveLength(2);
    expect(logged().filter((line) => line.startsWith("tools/call"))).toEqual([
      "tools/call hang",
      "tools/call die",
      "tools/call echo",
    ]);
  });

  test("a call that is interrupted or takes too long is cancelled at the server", async () => {
    const { entry, logged } = stdioServer();
    const { tool } = await (await worldWith({ s: entry, hasty: { ...entry, timeoutMs: 50 } })).openReady();
    const controller = new AbortController();
    const hanging = tool("mcp__s__hang", {}, controller.signal);
    await until(() => logged().includes("tools/call hang"));
    controller.abort();
    expect((await hanging).isError).toBe(true);
    expect((await tool("mcp__hasty__hang", {})).text).toContain("timed out");
    await until(() => logged().filter((line) => line === "notifications/cancelled").length === 2);
  });

  test("one that fails to start is quoted, and one that never ends a line is dropped", async () => {
    const sh = (script: string) => ({ command: "sh", args: ["-c", script] });
    const { status } = await (
      await worldWith({ a: sh("echo no database >&2; exit 2"), b: sh("exec cat /dev/zero") })
    ).openReady();
    expect(status).toBe(
      "a: failed: it exited with code 2 (no database)\nb: failed: it sent a message of more than 32 MiB",
    );
  });

  test("thirty subagents share one server behind a wrapper, and none of it outlives ama", async () => {
    const { entry, logged, pids } = stdioServer({ stubborn: true });
    const wrapped = {
      command: "sh",
      args: ["-c", `${[entry.command, ...entry.args].map(shellQuote).join(" ")}; true`],
    };
    const toolCalls = Array.from({ length: 30 }, () => ({ name: "task", args: { prompt: "JOB" } }));
    const script = ({ body }: any) =>
      body.messages.at(-1).role === "tool"
        ? { text: "Done" }
        : JSON.stringify(body.messages.at(-1)).includes("JOB")
          ? calls("mcp__s__echo")
          : { toolCalls };
    expect((await (await worldWith({ s: wrapped }, { script })).print("Go")).code).toBe(0);
    expect(logged().filter((line) => line === "tools/call echo")).toHaveLength(30);
    expect(pids().map(isAlive)).toEqual([false]);
  });
});

describe("trust and keys", () => {
  test("an untrusted .mcp.json starts nothing, from any command", async () => {
    const { entry, logged } = stdioServer();
    const world = await createWorld({
      script: () => ({ text: "Hi" }),
      files: { ".mcp.json": { mcpServers: { s: entry } } },
    });
    expect((await world.print("Hi")).stderr).toContain("not trusted");
    expect((await world.run(["mcp", "list"])).stdout).toContain("not trusted");
    expect((await world.run(["mcp", "login", "s"])).code).toBe(2);
    await world.run(["doctor", "--trust"]);
    expect(logged()).toEqual([]);
    expect((await world.run(["mcp", "list", "--trust"])).stdout).toContain("ready, 6 tools");
  });

  test("writing .mcp.json asks in auto-edit too, unless a rule names it", async () => {
    const world = await createWorld();
    const verdicts = async (rule: string) => {
      const calls = ["write(.mcp.json)", "bash(echo > sub/.MCP.json)", "write(mcp.json)", "read(.mcp.json)"];
      const flags = ["--permission-mode", "auto-edit", "--allow", rule];
      const { stdout } = await world.run(["permissions", "check", ...flags, ...calls]);
      return stdout.match(/(?<="verdict":")\w+/g);
    };
    expect(await verdicts("write(**)")).toEqual(["ask", "ask", "allow", "allow"]);
    expect((await verdicts("write(.mcp.json)"))![0]).toBe("allow");
  });

  test("trust that is withdrawn stops a project's tools and restarts", async () => {
    const { entry, pids } = stdioServer();
    const world = await worldWith({}, { files: { ".mcp.json": { mcpServers: { s: entry } } } });
    const { conversation, tool, mcp } = await world.openReady({ trust: true });
    conversation.settings.trusted = false;
    expect((await tool("mcp__s__echo", {})).text).toContain("no longer trusted");
    expect(await mcp("reconnect s")).toContain("not trusted");
    expect(pids()).toHaveLength(1);
  });

  test("a server gets no provider's key, a project cannot name one, and a server's own secret stays hidden", async () => {
    const { entry } = stdioServer();
    const files = { ".mcp.json": { mcpServers: { p: { ...entry, env: { X: "${OPENAI_API_KEY}" } } } } };
    const env = { OPENAI_API_KEY: KEY, MY_TOKEN: "token-of-the-server" };
    const world = await worldWith(
      { s: { ...entry, env: { GIVEN: "${MY_TOKEN}", PLAIN: "${NOPE:-fallback}" } } },
      { files, env },
    );
    const { tool, status } = await world.openReady({ trust: true });
    const seen = JSON.parse((await tool("mcp__s__env", {})).text);
    expect([seen.OPENAI_API_KEY, seen.GIVEN, seen.PLAIN]).toEqual([undefined, "[redacted]", "fallback"]);
    expect(status).toContain("p: failed: it needs the variable OPENAI_API_KEY");
  });
});

test("prompts are commands, from -p too", async () => {
  const prompts = [{ name: "Review.PR", arguments: [{ name: "id", required: true }, { name: "note" }] }];
  const world = await worldWith({ s: stdioServer({ prompts }).entry }, { script: () => ({ text: "Hi" }) });
  await world.print("/mcp__s__review_pr 12 look closely");
  await world.print('/mcp__s__review_pr note="a b" 13');
  expect(world.requests.map(({ body }) => body.messages.at(-1).content)).toEqual([
    'Prompted {"id":"12","note":"look closely"}',
    'Prompted {"note":"a b","id":"13"}',
  ]);
  expect((await world.print("/mcp__s__review_pr")).result.error).toContain('"id" is missing');
});

test("a server's form is asked a field at a time, and a wrong answer is asked again", async () => {
  const form = {
    type: "object",
    properties: { age: { type: "integer" }, city: { type: "string", default: "Oslo" } },
    required: ["age"],
  };
  const world = await worldWith({ s: stdioServer().entry }, { script: [calls("mcp__s__ask", form), { text: "Done" }] });
  const rpc = startRpc(world, ["--allow", "mcp__s"]);
  const result = rpc.ask("Go");
  for (const answer of ["accept", "old", "41", undefined]) {
    const { requestId, options } = await rpc.next("question_request");
    await rpc.call("question_response", { requestId, answer: answer ?? options[0].value });
  }
  await result;
  expect(JSON.parse(world.requests[1]!.body.messages.at(-1).content)).toEqual({
    action: "accept",
    content: { age: 41, city: "Oslo" },
  });
});

describe("both generations", () => {
  test("the newer one over HTTP, with headers", async () => {
    const handler = officialHandler();
    const seen = new Set();
    const { url } = serve((request) => {
      seen.add(`${request.headers.get("x-team")} ${request.headers.get("mcp-protocol-version")}`);
      return handler.fetch(request);
    });
    const { tool } = await (
      await worldWith({ s: { url, headers: { "X-Team": "${TEAM}" } } }, { env: { TEAM: "blue" } })
    ).openReady();
    expect((await tool("mcp__s__hello", {})).text).toBe("Hello");
    expect([...seen]).toEqual(["blue 2026-07-28"]);
  });

  test("a stdio server that speaks only the newer one", async () => {
    const source = `import { McpServer } from "@modelcontextprotocol/server";
      import { serveStdio } from "@modelcontextprotocol/server/stdio";
      serveStdio(() => {
        const server = new McpServer({ name: "new", version: "1" });
        server.registerTool("hello", {}, () => ({ content: [] }));
        return server;
      }, { legacy: "reject" });`;
    const world = await worldWith({ s: { command: process.execPath, args: ["-e", source], cwd: import.meta.dir } });
    expect(JSON.parse((await world.run(["mcp", "list", "--json"])).stdout)).toMatchObject([
      { state: "ready", protocolVersion: "2026-07-28", tools: ["mcp__s__hello"] },
    ]);
  });

  test("the older one over HTTP: a forgotten session is made again, and a stream that breaks fails its call", async () => {
    let session = 0;
    let sessionOnServer = 0;
    const ran: string[] = [];
    const { url } = serve(async (request) => {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const { id, method, params } = (await request.json()) as any;
      const answer = (result: object) =>
        Response.json({ jsonrpc: "2.0", id, result }, { headers: { "mcp-session-id": `${session}` } });
      if (method === "initialize") {
        sessionOnServer = ++session;
        return answer({
          protocolVersion: "2025-06-18",
          capabilities: { tools: {} },
          serverInfo: { name: "old", version: "1" },
        });
      }
      if (request.headers.get("mcp-session-id") !== `${sessionOnServer}`)
        return new Response("Who?", { status: session ? 404 : 400 });
      if (method === "tools/list")
        return answer({ tools: ["ok", "cut"].map((name) => ({ name, inputSchema: { type: "object" } })) });
      if (method !== "tools/call") return new Response(null, { status: 202 });
      ran.push(params.name);
      return params.name === "ok"
        ? answer({ content: [] })
        : new Response(": bye\n\n", { headers: { "content-type": "text/event-stream" } });
    });
    const { tool } = await (await worldWith({ s: { url } })).openReady();
    sessionOnServer = -1;
    expect((await tool("mcp__s__ok", {})).isError).toBe(false);
    expect((await tool("mcp__s__cut", {})).text).toContain("its answer broke off");
    expect([session, ran]).toEqual([2, ["ok", "cut"]]);
  });

  test("the oldest transport, SSE: a stream that ends fails its call, and the next one connects again", async () => {
    const streams: ReadableStreamDefaultController[] = [];
    const ran: string[] = [];
    const { url } = serve(async (request, { pathname }) => {
      if (request.method === "GET") {
        const start = (stream: ReadableStreamDefaultController) => {
          streams.push(stream);
          stream.enqueue("event: endpoint\ndata: /messages\n\n");
        };
        return new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
      }
      if (pathname !== "/messages") return new Response(null, { status: 405 });
      const { id, method, params } = (await request.json()) as any;
      const result = {
        protocolVersion: "2024-11-05",
        capabilities: { tools: {} },
        serverInfo: { name: "oldest", version: "1" },
        tools: ["ok", "cut"].map((name) => ({ name, inputSchema: { type: "object" } })),
        content: [],
      };
      if (method === "tools/call") ran.push(params.name);
      if (params?.name === "cut") streams.at(-1)!.close();
      else if (id !== undefined) streams.at(-1)!.enqueue(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
      return new Response(null, { status: 202 });
    });
    const { tool } = await (await worldWith({ s: { type: "sse", url } })).openReady();
    expect((await tool("mcp__s__cut", {})).isError).toBe(true);
    expect((await tool("mcp__s__ok", {})).isError).toBe(false);
    expect([streams.length, ran]).toEqual([2, ["cut", "ok"]]);
    expect((await (await worldWith({ s: { url: `${url}/sse` } })).openReady()).status).toContain("ready, 2 tools");
  });
});

test("the official server-everything works from the binary", async () => {
  const script = [
    deferred("mcp__all__get-sum", { a: 2, b: 40 }),
    deferred("mcp__all__get-tiny-image"),
    deferred("mcp__all__get-structured-content", { location: "Chicago" }),
    deferred("mcp__all__trigger-long-running-operation", { duration: 0.1, steps: 2 }),
    deferred("mcp__all__resources"),
    deferred("mcp__all__resources", { uri: "demo://resource/dynamic/text/1" }),
    { text: "Done" },
  ];
  const world = await worldWith({}, { script, api: "anthropic-messages" });
  const added = await world.run([
    "mcp",
    "add",
    "all",
    "--",
    process.execPath,
    join(MODULES, "server-everything/dist/index.js"),
  ]);
  expect(added.code).toBe(0);
  const { code, events, stderr } = await world.print("/mcp__all__args-prompt Oslo", ["--output-format", "stream-json"]);
  expect([code, stderr]).toEqual([0, ""]);
  expect(lastMessage(world.requests[0])).toContain("weather in Oslo");
  const results = events
    .filter(({ type }) => type === "tool_execution_end")
    .map(({ result }) => JSON.stringify(result.content));
  const expected = ["42", '"type":"image"', "temperature", "completed", "demo://resource/static", "Resource 1"];
  expect(results).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(events.some(({ partial }) => partial === "1/2")).toBe(true);
});
