import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { HostApi } from "ama-agent/host";
import { FORWARDED_EVENTS } from "../../src/features/host/types.ts";
import type { Overrides } from "../../src/settings/settings.ts";
import { writeFiles } from "../support/files.ts";
import { openInterface } from "../support/interface.ts";
import { lastText, systemOf } from "../support/sdk.ts";
import { until } from "../support/wait.ts";
import { call, expectEachExtendsTheLast, toolNames, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const DONE = { text: "Done." };
const { signal } = new AbortController();

/** Overrides that load `create` as a host adapter, and the api that it was given. */
function hosted(create: (api: HostApi) => any = () => {}) {
  const host = { api: undefined as unknown as HostApi, overrides: {} as Overrides };
  host.overrides = {
    host: import.meta.path,
    importUserCode: async () => ({
      hostApi: 1,
      async create(api: HostApi) {
        host.api = api;
        return { id: "test", ...(await create(api)) };
      },
    }),
  };
  return host;
}

const tool = (name: string, execute: any, more = {}) =>
  ({ name, description: "A tool", parameters: {}, permission: "read", execute, ...more }) as const;

test("a host sees every event, with its payload", async () => {
  const long = { text: "Long. ".repeat(5000) };
  const world = await createWorld({
    script: [
      call("bash", { command: "touch a" }),
      call("write", { path: "b", content: "" }),
      DONE,
      DONE,
      { text: "Summary." },
    ],
    model: { contextWindow: 12_000 },
    config: { compaction: { auto: false } },
  });
  writeFiles(world.configDir, {
    "hooks.json": { hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } },
  });
  const names = [...FORWARDED_EVENTS, "tool_call", "tool_result"] as const;
  const seen: [string, any][] = [];
  const { overrides } = hosted((api) => {
    for (const name of names) api.events.on(name, (event) => seen.push([name, event]));
    api.events.on("agent_start", () => seen.push(["removed", {}]))();
    api.approvals.setBroker({ ask: ({ toolName }) => (toolName === "bash" ? "allow" : "deny") });
  });
  const { conversation, session } = await world.open({ ...overrides, permissionMode: "default" });
  await session.prompt(long.text);
  session.hooks.on("SystemTransform", ({ system }) => ({ system: ["Spoils the cache.", ...system] }), "test");
  await session.prompt("More");
  await conversation.runCommand("compact", "", signal);
  await conversation.setModel("mock/other");
  await conversation.dispose();
  const all = (name: string) => seen.flatMap(([each, event]) => (each === name ? [event] : []));
  expect([...new Set(seen.map(([name]) => name))].sort()).toEqual([...names].sort());
  expect(all("session_start")).toEqual([{ sessionId: session.id, cwd: world.cwd, reason: "startup" }]);
  expect(all("tool_call")).toEqual([
    { toolCallId: expect.any(String), toolName: "bash", input: { command: "touch a" } },
  ]);
  expect(all("tool_result")).toMatchObject([{ toolName: "bash", isError: false }]);
  expect(all("tool_approval_resolved").map(({ decision }) => decision)).toEqual(["allow", "deny"]);
  expect([all("turn_start")[0], all("agent_end")[0]]).toEqual([{}, { stopReason: "completed", willRetry: false }]);
  const amount = expect.any(Number);
  expect(all("before_agent_start")).toEqual([{ prompt: long.text }, { prompt: "More" }]);
  expect(all("tool_approval_requested")[0]).toEqual({ requestId: expect.any(String), toolName: "bash" });
  expect(all("hook_executed")[0]).toMatchObject({ event: "Stop", command: "true", exitCode: 0, durationMs: amount });
  expect(all("cache_miss")[0]).toMatchObject({ missedTokens: amount, reason: expect.any(String), idleMs: amount });
  expect(all("context_pressure")[0]).toMatchObject({ percent: amount, threshold: 70, remainingTokens: amount });
  expect(all("session_compact")).toMatchObject([{ tokensBefore: amount }]);
  expect(all("model_select")).toEqual([{ model: { provider: "mock", id: "other" } }]);
});

test("an adapter outlives a change of session, and is disposed of once, after shutdown and the SessionEnd hook", async () => {
  const world = await createWorld({ script: () => DONE });
  const hook = (name: string) => [{ hooks: [{ type: "command", command: `echo ${name} >> order` }] }];
  writeFiles(world.configDir, {
    "hooks.json": { hooks: { SessionStart: hook("SessionStart"), SessionEnd: hook("SessionEnd") } },
  });
  const note = (text: string) => appendFileSync(join(world.cwd, "order"), `${text}\n`);
  const host = hosted((api) => {
    api.tools.register(tool("my_tool", () => ({ content: "" })));
    api.events.on("session_start", ({ reason, sessionId }) => note(`${reason}:${sessionId === api.session.id()}`));
    api.events.on("session_shutdown", () => Bun.sleep(50));
    api.events.on("session_shutdown", () => note("shutdown"));
    return { dispose: () => note("dispose") };
  });
  const { conversation, session } = await world.open(host.overrides);
  const { api } = host;
  expect([api.version, api.agent.name, api.mode, Object.isFrozen(api.env)]).toEqual([1, "ama", "print", true]);
  expect([api.session.file(), api.session.cwd(), api.session.model()]).toEqual([
    undefined,
    world.cwd,
    { provider: "mock", id: "m" },
  ]);
  await session.prompt("One");
  expect(api.session.file()).toBe(world.sessionFiles()[0]!);
  await (await conversation.open("new")).prompt("Two");
  expect([api.session.id(), toolNames(world.requests[1]!).at(-1)]).toEqual([conversation.session.id, "my_tool"]);
  await conversation.dispose();
  expect(world.read("order").trim().split("\n")).toEqual([
    "startup:true",
    "SessionStart",
    "SessionEnd",
    "new:true",
    "SessionStart",
    "shutdown",
    "SessionEnd",
    "dispose",
  ]);
});

test("a host's tool has the whole context, and works in subagents and scripts", async () => {
  const world = await createWorld({
    files: { "a.txt": "text", "rules.md": "Rule from a file." },
    script: [
      call("my_outer"),
      call("my_depth"),
      { text: "Child." },
      call("codemode", { code: "return (await tools.my_depth({})).depth + 5" }),
      call("my_end"),
    ],
  });
  const { overrides } = hosted((api) => {
    api.instructions.add({ kind: "file", path: "rules.md" });
    api.tools.register(
      tool("my_depth", (_: unknown, { depth }: any) => ({ content: `depth ${depth}`, structured: { depth } })),
    );
    api.tools.register(
      tool("my_end", () => ({ content: "Bye", terminate: true }), {
        promptSnippet: "ends it",
        promptGuidelines: ["End well."],
      }),
    );
    api.tools.register(
      tool("my_outer", async (_: unknown, ctx: any) => {
        ctx.session.appendCustom("mine", 7);
        ctx.onUpdate("halfway");
        const read = await ctx.tools.executeTool("read", { path: "a.txt" });
        const child = await ctx.spawnSubagent({ prompt: "Look" });
        return {
          content: [read.content[0].text, child.text, ctx.session.lastCustom("mine"), ctx.readFiles.size].join("|"),
          details: "unseen",
        };
      }),
    );
  });
  const { session, events } = await world.open({ ...overrides, codemode: "on" });
  expect((await session.prompt("Go")).stopReason).toBe("completed");
  expect(systemOf(world.requests[0]!)).toMatch(/my_end: ends it.*End well\..*Rule from a file\.$/s);
  expect(toolResults(world.requests[2]!)).toEqual(["depth 1"]);
  expect(toolResults(world.requests[4]!)).toEqual([
    expect.stringMatching(/text.*\|Child\..*\|7\|1$/s),
    expect.stringMatching(/5$/),
  ]);
  expect(events).toContainEqual(expect.objectContaining({ partial: "halfway" }));
  expect(JSON.stringify(world.requests[4]!.body)).not.toContain("unseen");
});

test("a host's tool may mark a file as read, and one that reads may still ask to run alone", async () => {
  const toolCalls = [{ name: "my_mark" }, { name: "my_mark" }, { name: "write", args: { path: "a", content: "new" } }];
  const world = await createWorld({ files: { a: "old" }, script: [{ toolCalls }, DONE] });
  const steps: string[] = [];
  let context: any;
  const mark = async (_: unknown, ctx: any) => {
    steps.push("start");
    await new Promise(setImmediate);
    steps.push("end");
    ctx.markRead("a");
    context = { ...ctx };
    return { content: "Marked" };
  };
  const { overrides } = hosted((api) => api.tools.register(tool("my_mark", mark, { executionMode: "sequential" })));
  const { session } = await world.open({ ...overrides, thinking: "low" });
  await session.prompt("Go");
  expect([steps.join(), world.read("a")]).toEqual(["start,end,start,end", "new"]);
  expect(context).toMatchObject({
    cwd: world.cwd,
    sessionId: session.id,
    sessionFile: world.sessionFiles()[0],
    model: { provider: "mock", id: "m" },
    thinkingLevel: "low",
    outputDir: expect.stringContaining(world.dataDir),
  });
});

test("tools are disabled and listed, and one that comes late is announced without a rewrite", async () => {
  const world = await createWorld({
    script: [call("task", { prompt: "x" }), DONE, call("tool_call", { name: "my_late", input: {} }), DONE],
  });
  const host = hosted((api) => api.tools.disable("task"));
  const { session } = await world.open(host.overrides);
  await session.prompt("One");
  host.api.tools.register(tool("my_late", (_: unknown, ctx: any) => ({ content: typeof ctx.spawnSubagent })));
  host.api.instructions.add({ kind: "text", text: "A late rule." });
  await session.prompt("Two");
  for (const name of ["read", "my_late"])
    expect(() => host.api.tools.register(tool(name, () => {}))).toThrow(
      expect.objectContaining({ code: "tool_exists" }),
    );
  expect(host.api.tools.list().filter((name) => /^(read|task|my_late)$/.test(name))).toEqual(["read", "my_late"]);
  expect(toolNames(world.requests[0]!)).not.toContain("task");
  expect(lastText(world.requests[2]!)).toMatch(/A late rule.*my_late/s);
  expect(toolResults(world.requests[3]!)).toEqual([expect.stringContaining("not enabled"), "undefined"]);
  expectEachExtendsTheLast(world.requests);
});

test("a tool takes the place of a built-in one that the first release did not have", async () => {
  const names = ["web_search", "terminal", "apply_patch", "lsp", "modules_update", "panels_order", "panels_clear"];
  const config = { lsp: true, webSearch: { engine: "provider" } };
  const world = await createWorld({ script: [...names.map((name) => call(name, {})), DONE], config });
  const host = hosted((api) => {
    for (const name of names) api.tools.register(tool(name, () => ({ content: `my ${name}` })));
  });
  const { session } = await world.open({ ...host.overrides, permissionMode: "full-auto" });
  await session.prompt("Go");
  expect(toolResults(world.requests.at(-1)!)).toEqual(names.map((name) => `my ${name}`));
});

test("the last broker is asked before the interface, and cannot lift a deny rule or change a call", async () => {
  const world = await createWorld({ env: { AMA_APPROVAL_TIMEOUT_MS: "200" } });
  const host = hosted((api) => api.approvals.setBroker({ ask: () => "deny" }));
  const { conversation, tool: run } = await world.open(
    { ...host.overrides, permissionMode: "default", rules: { deny: ["write(denied)"] } },
    { attendance: "ask" },
  );
  conversation.subscribe((event) => {
    if (event.type === "permission_request")
      conversation.services.attendant.answerApproval(event.requestId, { decision: "deny", note: "by the interface" });
  });
  const write = async (path: string, ask?: any) => {
    if (ask) host.api.approvals.setBroker({ ask });
    return (await run("write", { path, content: "x" })).text;
  };
  expect(await write("a", () => undefined)).toContain("by the interface");
  expect(await write("a", () => Promise.reject(new Error("broker broke")))).toMatch(/^Denied.*broker broke/);
  let waited: AbortSignal | undefined;
  const silent = (_: unknown, given: AbortSignal) => {
    waited = given;
    return new Promise(() => {});
  };
  expect(await write("a", silent)).toStartWith("Denied");
  expect(waited!.aborted).toBe(true);
  expect(await write("denied", () => "allow")).toContain("deny rule");
  await write("a", (request: any) => Object.assign(request.input, { path: "denied" }) && "allow_session");
  expect([world.read("a"), await write("a", () => "deny")]).toEqual(["x", expect.not.stringContaining("Denied")]);
});

test("the last warming handler that is still registered decides, and a failing one leaves the built-in decision", async () => {
  const host = hosted();
  const { session } = await (await createWorld()).open(host.overrides);
  const builtIn = {
    action: "warm",
    phase: "idle",
    promptTokens: 1,
    warmCost: 1,
    missCost: 2,
    probability: 0.15,
  } as const;
  const action = async () => (await session.hooks.transform("WarmDecision", builtIn)).action;
  host.api.cache!.onWarmingDecision(async ({ phase }) => (phase === "idle" ? "stop" : "warm"));
  const remove = host.api.cache!.onWarmingDecision(() => Promise.reject(new Error("broke")));
  expect(await action()).toBe("warm");
  remove();
  expect(await action()).toBe("stop");
});

test("in the terminal a host's messages, notices, status and tool rows are shown", async () => {
  const world = await createWorld({ script: [call("my_tool"), DONE] });
  let queued: unknown;
  const host = hosted((api) => {
    api.ui.notify("Host is up");
    api.ui.setStatus("h", "canvas ready");
    const execute = async () => {
      queued = await api.messages.sendUser("And this", "canvas");
      return { content: "" };
    };
    api.tools.register(
      tool("my_tool", execute, { renderCall: () => ["own call"], renderResult: () => ["own result"] }),
    );
  });
  const screen = await openInterface(world, host.overrides);
  expect([host.api.mode, await host.api.messages.sendUser("Look it up")]).toEqual(["interactive", "started"]);
  for (const text of [
    "Host is up",
    "canvas ready",
    "↳ host Look it up",
    "own call",
    "own result",
    "↳ canvas And this",
    "Done.",
  ])
    await screen.see(text);
  host.api.ui.setStatus("h");
  await screen.gone("canvas ready");
  await until(() => !screen.conversation.session.run);
  expect([queued, screen.conversation.session.messages[0]]).toMatchObject(["queued", { origin: "host" }]);
});
