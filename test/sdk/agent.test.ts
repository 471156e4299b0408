import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import {
  Agent,
  type AgentEvent,
  createSkillTool,
  FileMemoryStore,
  HookManager,
  isPromptTooLongError,
  parseSkillMarkdown,
  renderAvailableSkills,
  SkillRegistry,
} from "ama-agent";
import { ask, codingTools, lastText, managerOf, sdkWorld, systemOf, toolPlugin } from "../support/sdk.ts";
import { APIS, call, expectEachExtendsTheLast, toolNames, toolResults } from "../support/wire.ts";
import { KEY } from "../support/world.ts";

test("a run sends only what the program gave, reads no file of the project's, and saves nothing", async () => {
  const files = { "AGENTS.md": "Project rule.", ".ama/config.json": "{ broken", ".ama/hooks.json": "{ broken" };
  const { agent, requests, cwd } = await sdkWorld({ script: [{ text: "Hi.", thinking: "Greet." }], files });
  const result = await agent().run({ messages: [{ role: "user", content: "Hello!" }], sessionId: "my-session" });
  expect(result).toMatchObject({
    text: "Hi.",
    reasoning: "Greet.",
    turnCount: 1,
    toolCallCount: 0,
    stopReason: "completed",
  });
  expect(result.session).toMatchObject({ id: "my-session", status: "completed", steps: [{ step: 1 }] });
  expect(result.usage.totalTokens).toBe(result.usage.inputTokens + result.usage.outputTokens);
  expect(requests[0]!.body).toMatchObject({ model: "gpt-4o", messages: ask("Hello!") });
  expect(requests[0]!.body.tools).toBeUndefined();
  expect(requests[0]!.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(readdirSync(cwd).sort()).toEqual([".ama", "AGENTS.md"]);
});

test("a query is one request, whose calls are not run and whose failure is thrown", async () => {
  const tooLong = { fault: { type: "http", status: 413, message: "prompt is too long" } } as const;
  const world = await sdkWorld({ script: [{ text: "4" }, call("write", { path: "a", content: "x" }), tooLong] });
  const agent = world.agent({ toolManager: codingTools(), permissionMode: "bypass" });
  expect((await agent.query({ messages: [{ role: "user", content: "What is 2+2?" }] })).text).toBe("4");
  const { toolCalls, finishReason } = await agent.query({ messages: ask() });
  expect(toolCalls).toMatchObject([{ toolName: "write", input: { path: "a" } }]);
  expect([finishReason, existsSync(join(world.cwd, "a"))]).toEqual(["toolUse", false]);
  expect(isPromptTooLongError(await agent.query({ messages: ask() }).catch((error) => error))).toBe(true);
});

test.each(APIS)("on %s a run calls tools, sums itself up, and can be gone on from", async (api) => {
  const script = [
    call("read", { path: "README.md" }, { text: "Looking. ", thinking: "Hm." }),
    call("absent"),
    { text: "A demo." },
    { text: "Yes." },
  ];
  const world = await sdkWorld({ api, script, files: { "README.md": "# Demo" } });
  const agent = world.agent({ toolManager: codingTools() });
  const r = await agent.run({ messages: ask("Read README.md and summarize"), sessionId: "task-1" });
  expect(r).toMatchObject({ text: "Looking. A demo.", turnCount: 3, toolCallCount: 2, toolNames: ["read", "absent"] });
  expect(r.turns.map(({ text }) => text)).toEqual(["Looking. ", "", "A demo."]);
  expect(r.toolResults).toMatchObject([{ toolName: "read", output: expect.stringContaining("# Demo") }]);
  expect(r.toolErrors).toMatchObject([{ toolName: "absent" }]);
  expect(r.events.flatMap((event) => (event.type === "text-delta" ? event.text : [])).join("")).toBe(r.text);
  expect([...new Set(r.turns[0]!.events.map(({ type }) => type))]).toEqual([
    "step-start",
    "reasoning-delta",
    "text-delta",
    "tool-input-delta",
    "tool-call",
    "tool-result",
    "step-finish",
  ]);
  expectEachExtendsTheLast(world.requests);
  expect((await agent.run({ messages: [...r.messages, ...ask("Sure?")] })).text).toBe("Yes.");
  expect(toolResults(world.requests[3]!)).toEqual(toolResults(world.requests[2]!));
});

test("a run's settings go on the wire, over the agent's", async () => {
  const { agent, requests } = await sdkWorld({ script: () => ({ text: "Ok." }) });
  const made = agent({ systemPrompt: "Agent's.", modelConfig: { model: "a", temperature: 1, maxTokens: 50 } });
  await made.run({ messages: ask("Refactor this module"), temperature: 0.1 });
  const tools = [{ type: "function", function: { name: "extra", parameters: {} } } as const];
  const messages = [{ role: "system", content: "Message's." } as const, ...ask("Write a blog post")];
  await made.run({
    messages,
    temperature: 0.8,
    topP: 0.9,
    maxTokens: 9,
    model: "org/b",
    systemPrompt: "Run's.",
    tools,
    toolChoice: "none",
  });
  expect(requests[0]!.body).toMatchObject({ model: "a", temperature: 0.1, max_tokens: 50 });
  expect(systemOf(requests[0]!)).toBe("Agent's.");
  expect(requests[1]!.body).toMatchObject({
    model: "org/b",
    temperature: 0.8,
    top_p: 0.9,
    max_tokens: 9,
    tool_choice: "none",
  });
  expect(systemOf(requests[1]!)).toStartWith("Run's.\n\nMessage's.");
  expect(toolNames(requests[1]!)).toEqual(["extra"]);
});

test("a gateway's body, headers and key are sent as they are written", async () => {
  const { agent, base, requests } = await sdkWorld({ script: [{ text: "Ok." }] });
  const defaultHeaders = { "custom-provider-name": "base64encoded", "feature-phase-name": "$HOME" };
  const gatewayConfig = {
    ...base.gatewayConfig,
    apiKey: "!echo",
    extraBody: { enable_thinking: false },
    defaultHeaders,
  };
  await agent({ gatewayConfig, modelConfig: { model: "deepseek-v4" } }).run({ messages: ask() });
  expect(requests[0]!.body).toMatchObject({ model: "deepseek-v4", enable_thinking: false });
  expect(requests[0]!.headers).toMatchObject({ ...defaultHeaders, authorization: "Bearer !echo" });
});

test("onToolCall blocks and rewrites, and onToolResult sees every call", async () => {
  const writes = [
    { path: "empty", content: " " },
    { path: "../out", content: "x" },
    { path: "a", content: "x" },
    { path: "move", content: "x" },
  ];
  const world = await sdkWorld({
    script: [{ toolCalls: writes.map((args) => ({ name: "write", args })) }, { text: "Ok." }],
  });
  const seen: any[] = [];
  const before = Date.now();
  const result = await world.agent({ toolManager: codingTools(), permissionMode: "acceptEdits" }).run({
    messages: ask(),
    onToolCall: (ctx) => {
      const args = ctx.args as { path: string; content: string };
      if (ctx.toolName === "write" && !args.content?.trim()) return { allow: false, reason: "content is empty" };
      if (args.path?.includes("../")) return { allow: false, reason: "outside" };
      if (args.path === "move") return { modifiedArgs: { ...args, path: "moved" } };
      args.path = "mutated";
      throw new Error("hook broke");
    },
    onToolResult: (ctx) => {
      seen.push(ctx);
      throw new Error("observer broke");
    },
  });
  expect(readdirSync(world.cwd).sort()).toEqual(["a", "moved"]);
  expect(seen.map((ctx) => [ctx.args.path, ctx.error ? "error" : "ok", ctx.result?.success])).toEqual([
    ["empty", "error", undefined],
    ["../out", "error", undefined],
    ["a", "ok", true],
    ["moved", "ok", true],
  ]);
  expect(seen.every(({ startedAt, durationMs }) => startedAt >= before && durationMs >= 0)).toBe(true);
  expect(toolResults(world.requests[1]!)[0]).toContain("content is empty");
  expect(result.stopReason).toBe("completed");
  expect(world.warnings.join()).toMatch(/hook broke.*observer broke/);
});

test("with onStreamEvent no event is kept, and a slow or failing listener gets each in order", async () => {
  const world = await sdkWorld({ script: [call("a"), call("b"), call("c"), { text: "Done here.", chunkSize: 2 }] });
  const seen: AgentEvent[] = [];
  const result = await world.agent({ toolManager: managerOf(...["a", "b", "c"].map((name) => toolPlugin(name))) }).run({
    messages: ask(),
    onStreamEvent: async (event) => {
      await new Promise(setImmediate);
      seen.push(event);
      if (event.type === "tool-call") throw new Error("listener broke");
    },
  });
  expect(result.events).toHaveLength(0);
  expect(result.turns.flatMap(({ events }) => events)).toHaveLength(0);
  expect(result.toolCalls).toHaveLength(3);
  expect(result.toolResults).toHaveLength(3);
  expect(result.stopReason).toBe("completed");
  expect(seen.flatMap((event) => (event.type === "text-delta" ? event.text : [])).join("")).toBe("Done here.");
  expect(seen.at(-1)!.type).toBe("finish");
  expect(world.warnings).toEqual(["onStreamEvent failed: listener broke"]);
});

test("each way to end has its stopReason", async () => {
  const end = async (script: any, input: object = {}) => {
    const world = await sdkWorld({ script });
    const result = await world.agent({ toolManager: managerOf(toolPlugin("t")) }).run({ messages: ask(), ...input });
    return { ...result, sent: world.requests.map(lastText) };
  };
  expect(await end(({ index }: any) => call("t", { index }), { maxTurns: 10 })).toMatchObject({
    stopReason: "max-turns",
    turnCount: 10,
  });
  expect(await end([], { messages: [] })).toMatchObject({ stopReason: "aborted", sent: [] });
  expect(await end([], { abortSignal: AbortSignal.abort() })).toMatchObject({ stopReason: "aborted", messages: ask() });
  const controller = new AbortController();
  const stalled = [{ text: "Half an answer", chunkSize: 4, fault: { type: "stall", afterEvents: 3 } }];
  const onStreamEvent = ({ type }: AgentEvent) => type === "text-delta" && controller.abort();
  expect(await end(stalled, { abortSignal: controller.signal, onStreamEvent })).toMatchObject({
    stopReason: "aborted",
    text: expect.stringMatching(/^Half/),
  });
  const refused = await end([{ fault: { type: "http", status: 401, message: `bad key ${KEY}` } }]);
  expect([refused.stopReason, refused.error!.includes(KEY)]).toEqual(["error", false]);
  expect(
    await end(({ index }: any) => ({ text: `${index}`, finish: "length" }), { continuationPrompt: "More." }),
  ).toMatchObject({
    stopReason: "truncated",
    text: "0123",
    sent: ["Go", ...Array(3).fill(expect.stringContaining("More."))],
  });
  const textLoopRecovery = { triggerCount: 2, maxRecoveries: 2, mildPrompt: "Mild.", strongPrompt: "Strong." };
  expect(await end(() => call("t", {}, { text: "Again." }), { textLoopRecovery })).toMatchObject({
    stopReason: "text-loop-recovery",
    sent: ["Go", "t ran", expect.stringContaining("Mild."), expect.stringContaining("Strong.")],
  });
});

const structuredOutputTool = toolPlugin("StructuredOutput", {
  config: { type: "function", function: { name: "StructuredOutput", parameters: { type: "object", required: ["n"] } } },
  execute: async () => ({ success: true, content: "Accepted.", metadata: { agentRunStop: true } }),
});
const forced = (name: string) => ({ type: "function", function: { name } }) as const;

test("structured output forces its tool, asks again for a wrong answer, and ends with the data", async () => {
  const script = [{ text: "Four." }, call("StructuredOutput", {}), call("StructuredOutput", { n: 4 })];
  const { agent, requests } = await sdkWorld({ script });
  const result = await agent().run({ messages: ask(), toolChoice: forced("StructuredOutput"), structuredOutputTool });
  expect([result.stopReason, result.structured]).toEqual(["completed", { n: 4 }]);
  expect(result.toolResults[0]).toMatchObject({ output: { n: 4 }, metadata: { agentRunStop: true } });
  expect(requests.map(({ body }) => body.tool_choice)).toEqual(Array(3).fill(forced("StructuredOutput")));
});

test("a forced call is forced until it succeeds, and any tool can end the run", async () => {
  const { agent, requests } = await sdkWorld({ script: [call("t"), call("StructuredOutput", { n: 1 })] });
  const toolManager = managerOf(toolPlugin("t"), structuredOutputTool);
  const result = await agent({ toolManager }).run({ messages: ask(), toolChoice: forced("t") });
  expect([result.stopReason, ...requests.map(({ body }) => body.tool_choice)]).toEqual([
    "completed",
    forced("t"),
    undefined,
  ]);
});

test("memory is recalled into the system prompt, by default or as the program says", async () => {
  const { agent, requests, cwd } = await sdkWorld({ script: () => ({ text: "Ok." }) });
  const store = new FileMemoryStore(join(cwd, ".sirius/memory"));
  await store.save({ id: "r", content: "The refactoring stopped at parser.ts", metadata: { by: "test" } });
  const messages = ask("Go on with the refactoring");
  await agent().run({ messages, memory: { store } });
  await agent().run({
    messages,
    memory: {
      store,
      recallQuery: (messages) => messages[messages.length - 1]!.content,
      format: (hits) => `Earlier:\n${hits.map((h) => h.content).join("\n")}`,
    },
  });
  expect(systemOf(requests[0]!)).toMatch(/<recalled_memories>.*parser\.ts/s);
  expect(systemOf(requests[1]!)).toBe("Earlier:\nThe refactoring stopped at parser.ts");
  expect(await store.search("parser")).toMatchObject([{ id: "r", metadata: { by: "test" } }]);
  await store.delete("r");
  expect(await store.recall("refactoring")).toEqual([]);
});

test.each([false, true])("skills are listed, and loaded by the model (createSkillTool: %p)", async (own) => {
  const { agent, requests } = await sdkWorld({ script: [call("skill", { name: "pdf" }), { text: "Ok." }] });
  const registry = new SkillRegistry();
  registry.register(parseSkillMarkdown("# My Skill\n---\nname: my-skill\ndescription: ..."));
  registry.register(parseSkillMarkdown("---\nname: pdf\ndescription: Reads PDFs\n---\nUse pdftotext."));
  await agent({ skillRegistry: registry, toolManager: own ? managerOf(createSkillTool(registry)) : undefined }).run({
    messages: ask(),
  });
  expect(registry.list().map(({ name }) => name)).toEqual(["my-skill", "pdf"]);
  expect(systemOf(requests[0]!)).toContain(renderAvailableSkills(registry.list()));
  expect(toolResults(requests[1]!)[0]).toContain("Use pdftotext.");
});

test("bad arguments are named before anything is sent", async () => {
  const { agent, base, requests } = await sdkWorld();
  const bad: [object, string][] = [
    [{ messages: undefined }, "messages"],
    [{ messages: [{ role: "usr", content: "x" }] }, "messages[0].role"],
    [{ messages: [{ role: "tool", content: "x" }] }, "tool_call_id"],
    [
      { messages: [{ role: "user", content: [{ type: "image_url", image_url: { url: "a.png" } }] }] },
      "messages[0].content",
    ],
    [{ temperature: 3 }, "temperature"],
    [{ maxTurns: 0 }, "maxTurns"],
    [{ allowedRules: ["bash(x"] }, "is not a rule"],
    [{ permissionMode: "acceptEdit" }, "no permission mode"],
    [{ toolContext: { workdir: join(base.workdir, "absent") } }, "is not a folder"],
    [{ tools: [{ type: "function" }] }, "cannot be registered"],
  ];
  for (const [input, message] of bad) await expect(agent().run({ messages: ask(), ...input })).rejects.toThrow(message);
  expect(() => new Agent({ ...base, gatewayConfig: { baseUrl: "x" } as any })).toThrow('"baseURL"');
  expect(() => new Agent({ ...base, modelConfig: undefined as any })).toThrow("modelConfig");
  expect(requests).toEqual([]);
});

test("an abort ends a run whose onToolCall never answers, and the call does not run", async () => {
  const { agent } = await sdkWorld({ script: [call("t")] });
  const controller = new AbortController();
  const onToolCall = () => new Promise<undefined>(() => controller.abort());
  const result = await agent({ toolManager: managerOf(toolPlugin("t")) }).run({
    messages: ask(),
    onToolCall,
    abortSignal: controller.signal,
  });
  expect([result.stopReason, result.toolResults]).toEqual(["aborted", []]);
});

test("a value of the wrong kind is named, and so is an option that nothing reads", async () => {
  const { agent, warnings, requests, cwd } = await sdkWorld({ script: [{ text: "Hi" }] });
  for (const key of ["toolManager", "permissionManager", "telemetry", "skillRegistry", "onApproval"])
    expect(() => agent({ [key]: {} })).toThrow(`"${key}" must be a`);
  expect(() => agent({ hooks: [] })).toThrow('"hooks" must be a');
  expect(() => agent({ hooks: { PreToolUse: [] } })).toThrow("The handler for PreToolUse is not a function.");
  expect(() => agent({ hooks: { PreTooluse() {} } })).toThrow('Did you mean "PreToolUse"?');
  const toolManager = managerOf(toolPlugin("weather"), toolPlugin("later", { deferred: true }));
  const forcing = (name: string) => ({ toolChoice: { type: "function", function: { name } } });
  const bad: [object, string][] = [
    [{ abortSignal: new AbortController() }, "must be an AbortSignal"],
    [{ memory: new FileMemoryStore(cwd) }, "must be a MemoryStore"],
    [forcing("wether"), 'Did you mean "weather"?'],
    [forcing("later"), "is deferred"],
  ];
  for (const [input, message] of bad)
    await expect(agent({ toolManager }).run({ messages: ask(), ...input })).rejects.toThrow(message);
  expect([requests, warnings]).toEqual([[], []]);

  await agent({ colour: 1 } as any).run({ messages: ask(), topK: 3 } as any);
  expect(warnings).toEqual([
    'Agent takes no "colour", so it has no effect.',
    'run takes no "topK", so it has no effect. Did you mean "topP"?',
  ]);
});

test("with toolChoice none, no tool runs although the server sends a call", async () => {
  const { agent } = await sdkWorld({ script: [call("t"), { text: "Done" }] });
  const result = await agent({ toolManager: managerOf(toolPlugin("t")) }).run({ messages: ask(), toolChoice: "none" });
  expect(result).toMatchObject({ text: "Done", toolResults: [], deniedTools: [{ toolName: "t" }] });
});

test("an aborted query throws, and does not pass its start off as the answer", async () => {
  const { agent } = await sdkWorld({ script: [{ text: "A".repeat(500), fault: { type: "stall" } }] });
  const controller = new AbortController();
  const onStreamEvent = ({ type }: AgentEvent) => type === "text-delta" && controller.abort(new Error("Enough"));
  await expect(agent().query({ messages: ask(), abortSignal: controller.signal, onStreamEvent })).rejects.toThrow(
    "Enough",
  );
});

test("an abort also ends the wait for a store, a checkpoint, or a handler outside the loop", async () => {
  const { agent } = await sdkWorld({ script: () => ({ text: "Hi" }) });
  const stuckIn = (work: (never: () => Promise<never>, abortSignal: AbortSignal) => Promise<any>) => {
    const controller = new AbortController();
    return work(() => new Promise(() => controller.abort()), controller.signal).then(
      (result) => result.stopReason ?? result.success,
      (error) => error.name,
    );
  };
  const on = (name: any, handler: () => unknown) => {
    const hooks = new HookManager();
    hooks.on(name, handler);
    return { hooks };
  };
  const messages = ask();
  const script = 'export const meta = { name: "a", description: "b" }; await agent("One"); await agent("Two")';
  const outcomes = await Promise.all([
    stuckIn((never, abortSignal) => agent(on("SessionStart", never)).run({ messages, abortSignal })),
    stuckIn((never, abortSignal) => agent(on("SessionEnd", never)).run({ messages, abortSignal })),
    stuckIn((never, abortSignal) => agent(on("ChatHeaders", never)).query({ messages, abortSignal })),
    stuckIn((recall, abortSignal) => agent().run({ messages, abortSignal, memory: { store: { recall } as any } })),
    stuckIn((onCheckpoint, abortSignal) => agent().runWorkflow({ script, abortSignal, onCheckpoint })),
    stuckIn((never, abortSignal) =>
      managerOf(toolPlugin("t")).execute("t", {}, { abortSignal }, on("PreToolUse", never)),
    ),
  ]);
  expect(outcomes).toEqual(["aborted", "completed", "AbortError", "aborted", "aborted", false]);
});

test.each([
  [401, "gatewayConfig.apiKey"],
  [404, "gatewayConfig.baseURL"],
  [413, "compact option"],
  [400, "that gatewayConfig suits"],
])("the advice after HTTP %d is for a program, which has no flags", async (status, advice) => {
  const { agent } = await sdkWorld({ script: [{ fault: { type: "http", status } }] });
  const { error } = await agent().run({ messages: ask() });
  expect(error).toContain(advice);
  expect(error).not.toMatch(/ama |--/);
});

test("a journal that is still text is refused", async () => {
  const { agent } = await sdkWorld();
  await expect(agent().runWorkflow({ script: "", resumeFrom: "[]" as any })).rejects.toThrow("list of journal entries");
});
