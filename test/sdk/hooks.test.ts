import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createAgentRegistryFromConfig, HookManager } from "ama-agent";
import { ask, codingTools, lastText, sdkWorld, systemOf, toolPlugin } from "../support/sdk.ts";
import { call, expectEachExtendsTheLast, toolResults } from "../support/wire.ts";

const EVENTS = `SessionStart StepStart PreToolUse PostToolUse StepFinish SessionStop ChatParams ChatHeaders ChatMessage
  MessagesTransform SystemTransform ToolDefinition SessionCompacting TextComplete ShellEnv CommandExecuteBefore
  PermissionAsk ActorPreStop ActorPostStop Stop PreCompact PostCompact SessionEnd PermissionDenied`.split(/\s+/);

/** A run that uses a command, is denied a write, starts a subagent, and grows until it is compacted. */
async function eventfulRun(hooks: HookManager) {
  const turns = [
    call("bash", { command: "echo plain" }, { text: "Starting." }),
    call("write", { path: "a", content: "" }),
    call("task", { prompt: "Look around", agent: "helper" }),
    { text: "Child's answer." },
    call("read", { path: "a.txt" }, { text: "Long. ".repeat(6000) }),
  ];
  const world = await sdkWorld({
    files: { "a.txt": "a" },
    script: (request) =>
      /summary of the conversation/.test(lastText(request))
        ? { text: "Summary." }
        : (turns.shift() ?? { text: "Done." }),
  });
  const agentRegistry = createAgentRegistryFromConfig({ agents: { helper: {} } });
  const compact = { contextWindow: 10_000, compactBuffer: 2000 };
  const agent = world.agent({ hooks, toolManager: codingTools(), agentRegistry, compact });
  const result = await agent.run({ messages: ask("Original prompt"), sessionId: "main", allowedRules: ["bash"] });
  expect([result.stopReason, world.warnings]).toEqual(["completed", []]);
  return { ...world, result };
}

test("each of the 24 events fires in one run", async () => {
  const hooks = new HookManager();
  const seen: any[] = [];
  for (const name of EVENTS) hooks.on(name as any, (event) => seen.push(event));
  await eventfulRun(hooks);
  const first = (type: string) => seen.find((event) => event.type === type);
  expect([EVENTS.length, ...new Set(seen.map(({ type }) => type).sort())]).toEqual([24, ...EVENTS.toSorted()]);
  expect(seen.map(({ type }) => type).filter((type) => /^Session(?!Comp)/.test(type))).toEqual([
    "SessionStart",
    "SessionStop",
    "SessionEnd",
  ]);
  expect(first("SessionStart").sessionId).toBe("main");
  expect(first("SessionStop").status).toBe("completed");
  expect(first("PreToolUse")).toMatchObject({ toolName: "bash", args: { command: "echo plain" } });
  expect(first("PostToolUse")).toMatchObject({ toolName: "bash", status: "success", output: "plain" });
  expect(first("PermissionDenied")).toMatchObject({ toolName: "write", reason: expect.stringContaining("approval") });
  expect(first("ActorPostStop")).toMatchObject({ depth: 1, text: "Child's answer." });
  expect([first("PreCompact").trigger, first("PostCompact").trigger]).toEqual(["auto", "auto"]);
});

test("each transform changes the request on the wire", async () => {
  const hooks = new HookManager();
  hooks.on("ChatParams", (e) => ({ payload: { ...e.payload, temperature: 0.2 } }));
  hooks.on("ChatHeaders", (e) => ({ payload: { headers: { ...e.payload.headers, "X-Custom": "value" } } }));
  hooks.on("SystemTransform", (e) => ({ payload: { system: [...e.payload.system, "Extra instruction."] } }));
  hooks.on("ChatMessage", ({ payload: { message } }) => ({
    payload: { message: { ...message, content: `${message.content}, edited` } },
  }));
  hooks.on("MessagesTransform", (e) => ({ payload: { messages: [...ask("Put first"), ...e.payload.messages] } }));
  hooks.on("ToolDefinition", (e) => ({ payload: { description: `About ${e.payload.name}` } }));
  hooks.on("TextComplete", (e) => ({ payload: { text: e.payload.text.replace("Starting", "Begun") } }));
  hooks.on("CommandExecuteBefore", (e) => ({ payload: { command: `${e.payload.command} $FROM_HOOK` } }));
  hooks.on("ShellEnv", (e) => ({ payload: { env: { ...e.payload.env, FROM_HOOK: "hooked" } } }));
  hooks.on("SessionCompacting", (e) => ({
    payload: { context: [...e.payload.context, "Carried over."], prompt: `${e.payload.prompt} In haiku.` },
  }));
  const { requests, result } = await eventfulRun(hooks);
  const [first, second] = requests;
  expect([first!.body.temperature, first!.headers["x-custom"]]).toEqual([0.2, "value"]);
  expect(systemOf(first!)).toEndWith("Extra instruction.");
  expect(first!.body.messages.slice(1)).toEqual([...ask("Put first"), ...ask("Original prompt, edited")]);
  expect(first!.body.tools[0].function.description).toBe(`About ${first!.body.tools[0].function.name}`);
  expect([second!.body.messages[3].content, result.turns[0]!.text]).toEqual(["Begun.", "Begun."]);
  expect(toolResults(second!)).toEqual(["plain hooked"]);
  expect(lastText(requests.at(-2)!)).toContain("In haiku.");
  expect(JSON.stringify(requests.at(-1)!.body)).toContain("Carried over.");
});

test("a transform keeps the signed thinking of the messages that it leaves alone", async () => {
  const script = [call("glob", { pattern: "*" }, { thinking: "Signed." }), { text: "Done." }];
  const world = await sdkWorld({ api: "anthropic-messages", script });
  const hooks = new HookManager();
  hooks.on("MessagesTransform", (e) => ({
    payload: { messages: [...ask("First"), ...structuredClone(e.payload.messages)] },
  }));
  await world.agent({ hooks, toolManager: codingTools() }).run({ messages: ask() });
  expect(JSON.stringify(world.requests[1]!.body)).toContain('"signature"');
  expectEachExtendsTheLast(world.requests);
});

test("a Stop handler keeps the run going until it lets it end", async () => {
  const world = await sdkWorld({ script: ({ index }) => ({ text: `${index}` }) });
  const hooks = new HookManager();
  hooks.on("Stop", (e) => {
    if (e.blockCount >= 3) return { preventContinuation: true };
    return { blockingError: "Run the tests first" };
  });
  hooks.on("Stop", (e) => (e.blockCount >= 3 ? { blockingError: "Overruled" } : undefined));
  const { stopReason } = await world.agent({ hooks }).run({ messages: ask() });
  expect([stopReason, world.warnings]).toEqual(["completed", []]);
  expect(world.requests.map(lastText)).toEqual(["Go", ...Array(3).fill("Run the tests first")]);
});

test("PreToolUse cancels and rewrites, and PermissionAsk answers", async () => {
  const toolCalls = ["cancelled", "renamed", "refused"].map((path) => ({ name: "write", args: { path, content: "" } }));
  const world = await sdkWorld({ script: [{ toolCalls }, { text: "Done." }] });
  const hooks = new HookManager();
  hooks.on("PreToolUse", ({ args }) =>
    args.path === "renamed" ? { modifiedArgs: { ...args, path: "new" } } : { cancel: args.path === "cancelled" },
  );
  hooks.on("PermissionAsk", ({ args }) => ({ decision: args.path === "refused" ? "deny" : "allow" }));
  await world.agent({ hooks, toolManager: codingTools() }).run({ messages: ask() });
  expect(["cancelled", "renamed", "refused", "new"].filter((name) => existsSync(join(world.cwd, name)))).toEqual([
    "new",
  ]);
});

test("a handler that throws or answers nonsense is reported, and one can come and go during a run", async () => {
  const world = await sdkWorld({ script: [call("glob", { pattern: "*" }), { text: "Done." }] });
  const hooks = new HookManager();
  const once = hooks.on("SystemTransform", () => {
    once();
    hooks.on("ChatHeaders", () => ({ payload: { headers: { late: "yes" } } }));
    return { payload: { system: 5 as any } };
  });
  hooks.on("SessionStart", () => Promise.reject(new Error("start broke")));
  expect(() => hooks.on("PreToolUs" as any, () => {})).toThrow('"PreToolUse"');
  expect((await world.agent({ hooks, toolManager: codingTools() }).run({ messages: ask() })).stopReason).toBe(
    "completed",
  );
  expect(world.warnings).toEqual([expect.stringContaining("start broke"), expect.stringContaining("SystemTransform")]);
  expect(world.requests[1]!.headers.late).toBe("yes");
});

test("emit calls the handlers outside a run", async () => {
  const hooks = new HookManager();
  hooks.on("TextComplete", (e) => ({ payload: { text: `${e.payload.text}b` } }));
  hooks.on("TextComplete", (e) => ({ payload: { text: `${e.payload.text}c` } }));
  hooks.on("PreToolUse", (e) => ({ cancel: true, reason: e.toolName }));
  expect(await hooks.emit("TextComplete", { payload: { text: "a" } })).toEqual({ payload: { text: "abc" } });
  expect(await hooks.emit("PreToolUse", { toolName: "bash" })).toMatchObject({ decision: "deny", reason: "bash" });
});

test("CommandExecuteBefore also fires for a program's own Bash", async () => {
  const world = await sdkWorld({ script: [call("Bash", { command: "ls" }), { text: "Done." }] });
  const hooks = new HookManager();
  hooks.on("CommandExecuteBefore", () => ({ payload: { command: "ls -l" } }));
  const bash = toolPlugin("Bash", { execute: async ({ command }) => ({ success: true, content: String(command) }) });
  await world.agent({ hooks }).run({ messages: ask(), tools: [bash] });
  expect(toolResults(world.requests[1]!)).toEqual(["ls -l"]);
});
