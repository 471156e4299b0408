import { expect, test } from "bun:test";
import { ToolManager } from "ama-agent";
import { ask, codingTools, managerOf, sdkWorld, systemOf, toolPlugin } from "../support/sdk.ts";
import { APIS, call, expectEachExtendsTheLast } from "../support/wire.ts";

const stored = (messages: unknown) => JSON.parse(JSON.stringify(messages));
const thinking = "Let me see.";

test.each([...APIS])("on %s, a history keeps the cache, failures and what was read", async (api) => {
  const script = [
    call("read", { path: "a" }, { thinking }),
    call("read", { path: "missing" }, { thinking }),
    { text: "Read.", thinking },
    call("write", { path: "a", content: "new" }),
    { text: "Written." },
  ];
  const world = await sdkWorld({ api, script, files: { a: "old" } });
  const agent = world.agent({ toolManager: codingTools(), permissionMode: "acceptEdits" });
  const first = await agent.run({ messages: ask("Read") });
  expect(first.messages.filter(({ role }) => role === "tool").map(({ is_error }) => is_error)).toEqual([
    undefined,
    true,
  ]);
  await agent.run({ messages: [...stored(first.messages), ...ask("Write")] });
  expect(world.read("a")).toBe("new");
  expectEachExtendsTheLast(world.requests);
});

test("signed thinking is dropped when the history or the system prompt has been changed", async () => {
  const world = await sdkWorld({ api: "anthropic-messages", script: () => ({ text: "Hi.", thinking }) });
  const { messages } = await world.agent().run({ messages: ask("One") });
  const runs = [
    { messages: [...messages, ...ask("Two")] },
    { messages: [...messages, ...ask("Two")], systemPrompt: "Other" },
    { messages: [...ask("Edited"), messages[1]!, ...ask("Two")] },
    { messages: [messages[0]!, { ...messages[1]!, content: "Edited" }, ...ask("Two")] },
  ];
  for (const input of runs) expect((await world.agent().run(input)).stopReason).toBe("completed");
  expect(world.requests.slice(1).map(({ body }) => JSON.stringify(body).includes("signature"))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test("a saved session goes on with the agent's present prompt and tools, and its id cannot choose a path", async () => {
  const world = await sdkWorld({ script: [{ text: "Hi." }, call("late"), { text: "Done." }] });
  const sessionDir = `${world.root}/saved`;
  const { session } = await world
    .agent({ sessionDir, systemPrompt: "Old" })
    .run({ messages: ask(), sessionId: "pr-7" });
  expect(session).toMatchObject({ id: "pr-7", file: expect.stringMatching(/pr-7\.jsonl$/) });
  const agent = world.agent({ sessionDir, systemPrompt: "New", tools: [toolPlugin("late")] });
  expect((await agent.run({ messages: ask(), resume: "pr-7" })).toolResults).toMatchObject([{ output: "late ran" }]);
  expect(systemOf(world.requests[1]!)).toStartWith("New");
  await expect(agent.run({ messages: ask(), sessionId: "pr-7" })).rejects.toThrow("give it as resume");
  await expect(agent.run({ messages: ask(), sessionId: "../out" })).rejects.toThrow("names its file");
});

test("a guard may read and change filePath, and tool names match in any letter case", async () => {
  const write = call("write", { path: "a", content: "A" });
  const world = await sdkWorld({ script: [write, { text: "Done." }, write, { text: "Done." }] });
  const agent = world.agent({ toolManager: codingTools(), permissionMode: "acceptEdits" });
  const ran = await agent.run({
    messages: ask(),
    onToolCall: ({ args }) => ({ modifiedArgs: { ...args, filePath: `${args.filePath}.txt` } }),
  });
  const script = 'const r = await agent("Go"); return [r.diagnostics.toolNames.includes("Write"), r]';
  const [inside, { diagnostics }]: any = (await agent.runWorkflow({ script })).result;
  expect([
    world.read("a.txt"),
    ran.toolNames.includes("Write"),
    inside,
    diagnostics.toolNames.includes("Write"),
  ]).toEqual(["A", true, true, true]);
  expect(diagnostics.toolNames.includes("Edit")).toBe(false);
});

test("a tool's prompt is told where it works, and an MCP result by which client it came", async () => {
  const world = await sdkWorld({ script: [{ text: "Hi." }] });
  const toolManager = managerOf(toolPlugin("own", { prompt: (args) => `${args?.team} works in ${args?.workdir}` }));
  await world.agent({ toolManager }).run({ messages: ask(), toolContext: { team: "Blue" } });
  expect(systemOf(world.requests[0]!)).toContain(`Blue works in ${world.cwd}`);

  const { registerMcpClient } = await import("ama-agent");
  const tools = new ToolManager();
  const client: any = {
    listTools: async () => ({ tools: [{ name: "hi", inputSchema: { type: "object" } }] }),
    callTool: async () => ({ content: [{ type: "text", text: "Hello" }] }),
  };
  await registerMcpClient(tools, client, { serverName: "s", clientName: "mine" });
  expect(await tools.execute("mcp__s__hi")).toMatchObject({ content: "Hello", metadata: { clientName: "mine" } });
});
