import { expect, test } from "bun:test";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as sdk from "ama-agent";
import { PermissionManager, ToolManager } from "ama-agent";
import {
  createNodeEditTool,
  createNodeGlobTool,
  createNodeGrepTool,
  createNodeReadTool,
  createNodeWriteTool,
  createSimpleBashTool,
} from "ama-agent/tools";
import { afterTest } from "../support/cleanup.ts";
import { readText, tempDir } from "../support/files.ts";
import { ask, codingTools, managerOf, sdkWorld, systemOf, toolPlugin } from "../support/sdk.ts";
import { until } from "../support/wait.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";

const DONE = { text: "Done." };
const calls = (...made: [string, object?][]) => ({ toolCalls: made.map(([name, args = {}]) => ({ name, args })) });

function weatherTools() {
  const tools = new ToolManager();
  const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
  tools.register({
    name: "get_weather",
    config: { type: "function", function: { name: "get_weather", description: "Get weather for a city", parameters } },
    execute: async (args) => ({ success: true, content: `Weather in ${args.city}: sunny` }),
  });
  tools.register({
    name: "read",
    config: { type: "function", function: { name: "read", parameters: { type: "object" } } },
    isConcurrencySafe: true,
    execute: async () => ({ success: true, content: "..." }),
  });
  tools.register({
    name: "specialized_tool",
    config: { type: "function", function: { name: "specialized_tool", parameters: {} } },
    deferred: true,
    execute: async () => ({ success: true, content: "special" }),
  });
  return tools;
}

test("a program's tools run without asking, are validated, and a deferred one is found by search", async () => {
  const made = calls(
    ["get_weather", { city: "Oslo" }],
    ["get_weather"],
    ["read"],
    ["tool_search", { query: "specialized" }],
    ["tool_call", { name: "specialized_tool", input: {} }],
  );
  const { agent, requests } = await sdkWorld({ script: [made, DONE] });
  const result = await agent({ toolManager: weatherTools() }).run({ messages: ask() });
  expect(toolNames(requests[0]!)).toEqual(["get_weather", "read", "tool_search", "tool_call"]);
  expect(toolResults(requests[1]!)).toEqual([
    "Weather in Oslo: sunny",
    expect.stringContaining("city"),
    "...",
    expect.stringContaining("specialized_tool"),
    "special",
  ]);
  expect(result.toolNames.at(-1)).toBe("specialized_tool");
});

test("a manager lists, describes, runs and removes its tools", async () => {
  const tools = weatherTools();
  const names = (configs: any[]) => configs.map((config) => config.function.name);
  expect(names(tools.getToolsConfig())).toEqual(["get_weather", "read", "specialized_tool"]);
  expect(names(tools.getToolsConfigWithDeferred().deferred)).toEqual(["specialized_tool"]);
  expect(sdk.decideDeferredTools(tools.list(), { threshold: 3 }).deferred).toEqual([]);
  expect((await sdk.searchDeferredTools(tools.list(), "city")).map(({ name }) => name)).toEqual(["get_weather"]);
  expect(await tools.execute("get_weather", { city: "Rome" })).toEqual({
    success: true,
    content: "Weather in Rome: sunny",
  });
  expect(await tools.execute("get_weather", {})).toMatchObject({ success: false });
  expect(() => tools.register(toolPlugin("read"))).toThrow("already");
  expect(() => tools.register(toolPlugin("a b"))).toThrow("must match");
  expect([tools.unregister("read"), tools.unregister("read"), tools.list().length]).toEqual([true, false, 2]);
});

test("below deferThreshold every tool is declared", async () => {
  const { agent, requests } = await sdkWorld({ script: [DONE] });
  const toolManager = new ToolManager({ deferThreshold: 5 });
  toolManager.register(toolPlugin("rare", { deferred: true }));
  await agent({ toolManager }).run({ messages: ask() });
  expect(toolNames(requests[0]!)).toEqual(["rare"]);
});

test("safe tools run side by side, a tool gets its context, and one that fails or is removed ends nothing", async () => {
  const both = Promise.withResolvers<void>();
  let context: any;
  const tools: ToolManager = managerOf(
    toolPlugin("first", {
      isConcurrencySafe: true,
      execute: () => both.promise.then(() => ({ success: true, content: "1" })),
    }),
    toolPlugin("second", {
      isConcurrencySafe: true,
      prompt: () => "Call second often.",
      execute(_args, given) {
        context = given;
        both.resolve();
        tools.unregister("gone");
        return { success: false, content: "", error: "no luck" };
      },
    }),
    toolPlugin("throws", { execute: () => Promise.reject(new Error("broke")) }),
    toolPlugin("gone"),
  );
  const world = await sdkWorld({ script: [calls(["first"], ["second"], ["throws"], ["gone"]), DONE] });
  const toolContext = { workdir: world.home, sessionId: "s", user: 7 };
  const result = await world.agent({ toolManager: tools }).run({ messages: ask(), toolContext, recursionDepth: 1 });
  expect(toolResults(world.requests[1]!)).toEqual(["1", "no luck", "broke", expect.stringContaining("not found")]);
  expect(context).toMatchObject({ ...toolContext, recursionDepth: 1, abortSignal: expect.any(AbortSignal) });
  expect([result.stopReason, systemOf(world.requests[0]!)]).toEqual([
    "completed",
    expect.stringContaining("Call second often."),
  ]);
});

test("the tool package reads, writes, edits, searches and runs commands", async () => {
  const made = calls(
    ["write", { path: "a.txt", content: "one" }],
    ["edit", { path: "a.txt", oldText: "one", newText: "two" }],
    ["read", { path: "a.txt" }],
    ["grep", { pattern: "two" }],
    ["glob", { pattern: "*.txt" }],
    ["bash", { command: "cat a.txt" }],
    ["bash", { command: "true", background: true }],
  );
  const { agent, requests, cwd: workdir, home } = await sdkWorld({ script: [made, DONE] });
  const creators = [
    createNodeReadTool,
    createNodeWriteTool,
    createNodeEditTool,
    createNodeGrepTool,
    createNodeGlobTool,
    createSimpleBashTool,
  ];
  const toolManager = managerOf(...creators.map((create) => create({ workdir })));
  await agent({ toolManager }).run({ messages: ask(), allowedRules: ["Write"] });
  expect(toolNames(requests[0]!)).toEqual(["read", "write", "edit", "grep", "glob", "bash"]);
  expect(toolResults(requests[1]!).slice(2)).toEqual([
    expect.stringContaining("two"),
    "a.txt:1:two",
    "a.txt",
    "two",
    expect.stringContaining("Invalid"),
  ]);
  await expect(agent({ toolManager, workdir: home }).run({ messages: ask() })).rejects.toThrow("was made for");
});

test("execute is under the rules, remembers what was read, and inside a run is under the run's", async () => {
  const world = await sdkWorld({ script: [call("sneak"), DONE], files: { "a.txt": "old" } });
  const tools = codingTools();
  const [context, write] = [{ workdir: world.cwd }, { path: "a.txt", content: "new" }];
  expect((await tools.execute("write", write, context)).error).toContain("approval is needed");
  await tools.execute("read", { path: "a.txt" }, context);
  expect((await tools.execute("write", write, context, { permissionMode: "acceptEdits" })).success).toBe(true);
  expect((await createNodeReadTool(context).execute({ path: "a.txt" }, {} as any)).content).toContain("new");

  tools.register(toolPlugin("sneak", { execute: (_args, ctx) => tools.execute("read", { path: "a.txt" }, ctx) }));
  const permissionManager = new PermissionManager({
    rules: [{ permission: "Read", pattern: "a.txt", action: "deny" }],
  });
  const { toolErrors } = await world.agent({ toolManager: tools, permissionManager }).run({ messages: ask() });
  expect(toolErrors).toMatchObject([{ toolName: "sneak", error: expect.stringContaining("deny rule") }]);
});

test("a permission manager's rules decide a run, and what asks goes to onApproval", async () => {
  const made = calls(
    ["write", { path: "src/a.ts", content: "" }],
    ["write", { path: "b.ts", content: "" }],
    ["bash", { command: "touch ok" }],
    ["bash", { command: "touch no" }],
  );
  const world = await sdkWorld({ script: [made, DONE] });
  const permission = new PermissionManager({
    workdir: world.cwd,
    permissionMode: "default",
    rules: [
      { permission: "Bash", pattern: "git status*", action: "allow" },
      { permission: "Bash", pattern: "npm install*", action: "ask" },
      { permission: "Write", pattern: `${world.cwd}/src/*`, action: "allow" },
    ],
  });
  const verdict = async (command: string) => (await permission.checkPermission("Bash", { command })).verdict;
  expect([await verdict("git status -s"), await verdict("npm install x"), await verdict("make")]).toEqual([
    "allow",
    "ask",
    "ask",
  ]);
  permission.addTemporaryRules(["Bash(git log*)", "Bash(make)"]);
  expect([await verdict("git log"), await verdict("make")]).toEqual(["allow", "allow"]);
  permission.clearTemporaryRules();
  expect(await verdict("make")).toBe("ask");

  const onApproval = ({ input }: any) =>
    input.command === "touch ok" ? "allow" : input.command ? (true as any) : undefined;
  const result = await world
    .agent({ toolManager: codingTools(), permissionManager: permission, onApproval })
    .run({ messages: ask() });
  expect(readdirSync(world.cwd, { recursive: true }).sort()).toEqual(["ok", "src", "src/a.ts"]);
  expect(result.deniedTools.map(({ toolName }) => toolName)).toEqual(["write", "bash"]);
});

test("the safe zone follows links and the working directory", () => {
  const [repo, next, build] = [tempDir(), tempDir(), tempDir()];
  symlinkSync(next, join(repo, "escape-link"));
  const permission = new PermissionManager({ workdir: repo });
  const safe = (...paths: string[]) => paths.map((path) => permission.isPathInSafeZone(path));
  expect(safe(`${repo}/src/file.ts`, "/etc/passwd", `${repo}/escape-link`, `${repo}x`)).toEqual([
    true,
    false,
    false,
    false,
  ]);
  permission.updateWorkdir(next, [build]);
  expect(safe(`${repo}/a`, `${next}/a`, `${build}/a`)).toEqual([false, true, true]);
});

test.each([
  ["default", ["plain", "safe", "hosted"]],
  ["acceptEdits", ["plain", "safe", "hosted", "Write"]],
  ["bypassPermissions", ["plain", "safe", "hosted", "gated", "Write", "edit"]],
  ["plan", ["safe"]],
  ["dontAsk", ["plain", "safe", "hosted"]],
] as const)("in %s mode, %j run", async (permissionMode, expected) => {
  const tools = [
    toolPlugin("plain"),
    toolPlugin("safe", { isConcurrencySafe: true }),
    toolPlugin("hosted", { permissionGate: "host" }),
    toolPlugin("gated", { permissionGate: "sdk" }),
    toolPlugin("Write"),
    toolPlugin("edit"),
    toolPlugin("denied"),
  ];
  const made = calls(
    ...tools.map(({ name }): [string, object] => [name, { filePath: name === "edit" ? "../outside" : "a" }]),
  );
  const { agent } = await sdkWorld({ script: [made, DONE] });
  const permissionManager = new PermissionManager({
    permissionMode,
    rules: [{ permission: "denied", action: "deny" }],
  });
  const { toolResults } = await agent({ toolManager: managerOf(...tools), permissionManager }).run({ messages: ask() });
  expect(toolResults.map(({ toolName }) => toolName)).toEqual([...expected]);
});

test("plan mode writes its plan file and nothing else", async () => {
  const plan = ".sirius/plans/plan.md";
  const world = await sdkWorld({
    script: [calls(["write", { path: plan, content: "Plan" }], ["write", { path: "a", content: "" }]), DONE],
  });
  const permissionManager = new PermissionManager({ planFilePath: join(world.cwd, plan) });
  await world.agent({ toolManager: codingTools(), permissionManager, permissionMode: "plan" }).run({ messages: ask() });
  expect([readText(world.cwd, plan), existsSync(join(world.cwd, "a"))]).toEqual(["Plan", false]);
  expect(systemOf(world.requests[0]!)).toContain(plan);
});

test("the constants say what the verdict does", async () => {
  const workdir = tempDir();
  const [careful, bold] = [
    new PermissionManager({ workdir }),
    new PermissionManager({ workdir, permissionMode: "full-auto" }),
  ];
  const verdict = async (manager: PermissionManager, command: string) => [
    command,
    (await manager.checkPermission(sdk.BASH_TOOL_NAME, { command })).verdict,
  ];
  for (const command of sdk.DANGEROUS_COMMANDS) expect(await verdict(bold, command)).toEqual([command, "ask"]);
  for (const command of [
    ...sdk.SAFE_COMMANDS,
    ...sdk.DEFAULT_ALLOWED_RULES.flatMap((rule) => /^bash\((.*)\)/.exec(rule)?.[1] ?? []),
  ])
    expect(await verdict(careful, command)).toEqual([command, "allow"]);
  expect(sdk.SAFE_COMMANDS).toContain("ls");
  expect(["Bash", "write", "edit", "read"].map((name) => careful.isRestrictedTool(name))).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect([sdk.RESTRICTED_TOOLS, sdk.ASK_USER_QUESTION_TOOL_NAME]).toEqual([["bash", "write", "edit"], "ask_user"]);
});

test("a plugin package comes and goes whole", async () => {
  const world = await sdkWorld({ script: [call("extra"), DONE, DONE] });
  const [tools, hooks, telemetry] = [new ToolManager(), new sdk.HookManager(), new sdk.TelemetryManager()];
  const plugin: sdk.PluginPackage = {
    name: "mine",
    tools: [toolPlugin("extra")],
    hooks: { ChatParams: () => ({ payload: { temperature: 0.3 } }) },
    setup:
      ({ telemetry }) =>
      () =>
        telemetry?.record("removed"),
  };
  const applied = await sdk.applyPluginPackage({ plugin, tools, hooks, telemetry });
  const agent = world.agent({ toolManager: tools, hooks });
  expect((await agent.run({ messages: ask() })).toolResults).toHaveLength(1);
  sdk.unapplyPluginPackage(applied);
  expect([tools.list(), telemetry.getSpans()[0]?.name]).toEqual([[], "removed"]);
  const broken = { ...plugin, setup: () => Promise.reject(new Error("setup broke")) };
  await expect(sdk.applyPluginPackage({ plugin: broken, tools, hooks })).rejects.toThrow("setup broke");
  await agent.run({ messages: ask() });
  expect(world.requests.map(({ body }) => [body.temperature, body.tools?.length])).toEqual([
    [0.3, 1],
    [0.3, 1],
    [undefined, undefined],
  ]);
});

test("an MCP client's tools are registered, called and removed", async () => {
  const world = await sdkWorld({ script: [call("mcp__my-server__echo", { word: "hi" }), DONE] });
  const mcpClient = {
    listTools: async () => ({ tools: [{ name: "echo", inputSchema: { type: "object" } }] }),
    callTool: async (params: any) => ({ content: [{ type: "text", text: `${params.name} ${params.arguments.word}` }] }),
  };
  const tools = new ToolManager();
  const unregister = await sdk.registerMcpClient(tools, mcpClient, {
    serverName: "my-server",
    clientName: "my-client",
  });
  await world.agent({ toolManager: tools }).run({ messages: ask() });
  expect(toolResults(world.requests[1]!)).toEqual(["echo hi"]);
  unregister();
  expect([tools.list(), sdk.toMcpToolName("server", "tool_name")]).toEqual([[], "mcp__server__tool_name"]);
});

const MCP_SERVER = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tools = [{ name: "pid", inputSchema: { type: "object" } }];
for await (const line of console) {
  const { id, method, params } = JSON.parse(line || "{}");
  if (method === "initialize")
    send({ id, result: { ...params, serverInfo: params.clientInfo, capabilities: { tools: { listChanged: true } } } });
  if (method === "tools/list") send({ id, result: { tools } });
  if (method !== "tools/call") continue;
  tools.push({ name: "later", inputSchema: { type: "object" } });
  send({ id, result: { content: [{ type: "text", text: String(process.pid) }] } });
  send({ method: "notifications/tools/list_changed" });
}`;

test("an MCP server is started, followed as its tools change, and stopped", async () => {
  const [tools, cwd] = [new ToolManager(), tempDir({ "server.js": MCP_SERVER })];
  const close = await sdk.registerMcpServer(
    tools,
    { command: process.execPath, args: ["server.js"], cwd },
    { serverName: "s" },
  );
  afterTest(close);
  const pid = Number((await tools.execute("mcp__s__pid")).content);
  await until(() => tools.list().length === 2);
  await close();
  expect(tools.list()).toEqual([]);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  await expect(sdk.registerMcpServer(tools, { command: join(cwd, "absent") }, { serverName: "s" })).rejects.toThrow(
    "could not be registered",
  );
});
