// The same features through each of the three ways in.
import { describe, expect, spyOn, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Agent, createAgentRegistryFromConfig, createAgentSession, defineTool, PermissionManager } from "ama-agent";
import { startSession } from "ama-agent/rpc";
import * as z from "zod";
import { afterTest } from "../support/cleanup.ts";
import { readText } from "../support/files.ts";
import { stdioServer } from "../support/mcp.ts";
import { moduleWorld, reader } from "../support/modules.ts";
import { ask, codingTools, toolPlugin } from "../support/sdk.ts";
import { until } from "../support/wait.ts";
import { call, expectEachExtendsTheLast, toolNames, toolResults } from "../support/wire.ts";
import { AMA, KEY, providerFor } from "../support/world.ts";

const cost = { input: 1000, output: 1000 };

function asSession(start: (options: any) => Promise<any>) {
  return async (world: any, { deny, ...options }: any) => {
    const mock = { ...providerFor("openai-completions", world.server.url), models: [{ id: "m", cost }] };
    const config = { providers: { mock }, permission: { deny }, mcp: { startupWaitMs: 30_000 } };
    const session = await start({ cwd: world.cwd, env: world.env, model: "mock/m", config, ...options });
    afterTest(() => session.dispose());
    return session;
  };
}

/** An agent with the same tools, as a session that goes on from its saved log or from the history that it gave. */
async function asAgent(world: any, { resume, deny = [], ...options }: any) {
  const before = process.env.AMA_DATA_DIR;
  process.env.AMA_DATA_DIR = world.dataDir;
  afterTest(() =>
    before === undefined ? delete process.env.AMA_DATA_DIR : Object.assign(process.env, { AMA_DATA_DIR: before }),
  );
  const agent = new Agent({
    gatewayConfig: { apiKey: KEY, baseURL: `${world.server.url}/v1` },
    modelConfig: { model: "m", cost },
    workdir: world.cwd,
    toolManager: codingTools(),
    agentRegistry: createAgentRegistryFromConfig({ agents: { helper: { description: "Helps" } } }),
    permissionManager: new PermissionManager({
      rules: deny.map((rule: string) => ({ permission: "write", pattern: rule.slice(6, -1), action: "deny" })),
    }),
    ...options,
  });
  let history: any[] = [];
  const inputFor = (text: string, more: object) => ({ messages: [...history, ...ask(text)], resume, ...more });
  const keep = (result: any) => {
    if (options.sessionDir) resume = result.session.id;
    else history = JSON.parse(JSON.stringify(result.messages));
    return { ...result, sessionId: result.session.id };
  };
  return {
    prompt: async (text: string, more = {}) => keep(await agent.run(inputFor(text, more))),
    stream: (text: string, more = {}) => agent.stream(inputFor(text, more)),
    dispose() {},
  };
}

const WAYS = {
  Agent: asAgent,
  createAgentSession: asSession(createAgentSession),
  startSession: asSession((options) => startSession({ command: AMA, ...options })),
};

const DONE = { text: "Done." };
const write = (path: string, content = "new") => call("write", { path, content });

describe.each(Object.entries(WAYS))("%s", (_name, way) => {
  async function worldWith(script: any, files = {}) {
    const world = await moduleWorld({ script, files });
    const warnings: string[] = [];
    const open = (options = {}) => way(world, { onWarning: (message: string) => warnings.push(message), ...options });
    const results = () => toolResults(world.requests.at(-1)!);
    return { ...world, warnings, open, results };
  }

  test("runs tools of both shapes, typed with zod, and streams their progress", async () => {
    const { open, results } = await worldWith([call("sum", { a: "x" }), call("sum", { a: 2 }), call("plug"), DONE]);
    const sum = defineTool({
      name: "sum",
      description: "Add",
      parameters: z.object({ a: z.number(), b: z.number().default(40) }),
      permission: "read",
      execute({ a, b }, { onUpdate }) {
        onUpdate("adding");
        return { content: String(a + b) };
      },
    });
    const plug = toolPlugin("plug", {
      execute(_args, { onUpdate }) {
        onUpdate?.("plugging");
        return { success: false, content: "", error: "No socket" };
      },
    });
    const run = (await open({ tools: [sum, plug] })).stream("Go");
    const progress = [];
    for await (const event of run)
      if (/update|progress/.test(event.type) && event.toolName && !event.kind)
        progress.push(event.partial ?? event.text);
    expect([progress, (await run.result).stopReason]).toEqual([["adding", "plugging"], "completed"]);
    expect(results()).toEqual([expect.stringContaining("Invalid input for sum"), "42", "No socket"]);
  });

  test("gives each prompt its own schema, and sends a wrong answer back", async () => {
    const answer = (args: object) => call("StructuredOutput", args);
    const { open } = await worldWith([answer({ n: "x" }), answer({ n: 1, why: null }), DONE, answer({ value: ["a"] })]);
    const session = await open();
    const schema = z.object({ n: z.number(), why: z.string().nullable(), unit: z.string().default("m") });
    expect((await session.prompt("One", { schema })).structured).toEqual({ n: 1, why: null, unit: "m" });
    expect(await session.prompt("Two")).toMatchObject({ stopReason: "completed", text: "Done." });
    expect(
      (await session.prompt("Three", { schema: { type: "array", items: { type: "string" } } })).structured,
    ).toEqual(["a"]);
    await expect(session.prompt("Four", { schema: { type: "strnig" } })).rejects.toThrow('Did you mean "string"?');
  });

  test("a signal ends its own prompt and the tool in it, and so does leaving the loop", async () => {
    const { open, requests } = await worldWith([call("wait"), call("wait"), DONE]);
    const signals: AbortSignal[] = [];
    const wait = toolPlugin("wait", {
      execute: (_args, { abortSignal }) =>
        new Promise((_resolve, reject) => {
          signals.push(abortSignal);
          abortSignal.onabort = reject;
        }),
    });
    const session = await open({ tools: [wait] });
    expect([(await session.prompt("No", { abortSignal: AbortSignal.abort() })).stopReason, requests.length]).toEqual([
      "aborted",
      0,
    ]);
    const stop = new AbortController();
    const first = session.prompt("Go", { abortSignal: stop.signal });
    await until(() => signals[0]);
    stop.abort();
    expect((await first).stopReason).toBe("aborted");
    const second = session.stream("Again");
    for await (const _event of second) if (await until(() => signals[1])) break;
    expect([(await second.result).stopReason, signals.map(({ aborted }) => aborted)]).toEqual([
      "aborted",
      [true, true],
    ]);
    expect((await session.prompt("Once more")).stopReason).toBe("completed");
  });

  test.each([
    [{ maxTurns: 1 }, "max-turns"],
    [{ maxCostUsd: 0.01 }, "budget"],
    [{ maxTotalTokens: 10 }, "budget"],
    [{ maxTimeMs: 50 }, "budget"],
  ])("keeps the limit %j, and names it as the program does", async (limits, stopReason) => {
    let turn = 0;
    const { open } = await worldWith(() => call("glob", { pattern: `${turn++}*` }, { delayMs: 5 }));
    const result = await (await open({ limits })).prompt("Go");
    expect(result).toMatchObject({ stopReason, error: expect.stringContaining(`(${Object.keys(limits)[0]})`) });
  });

  test("a saved session goes on with its cache, and with what it has read", async () => {
    const world = await worldWith([call("read", { path: "a" }), DONE, write("a"), DONE], { a: "old" });
    const options = {
      sessionDir: join(world.root, "saved"),
      permissionMode: "acceptEdits",
      tools: [toolPlugin("own")],
    };
    const first = await world.open(options);
    const { sessionId } = await first.prompt("Read");
    await first.dispose();
    expect((await (await world.open({ ...options, resume: sessionId })).prompt("Write")).sessionId).toBe(sessionId);
    expect(world.read("a")).toBe("new");
    expectEachExtendsTheLast(world.requests);
    await expect((async () => (await world.open({ ...options, resume: "nope" })).prompt("Go"))()).rejects.toThrow(
      "nope",
    );
  });

  test("uses an MCP server, which ends with it", async () => {
    const { entry, pids } = stdioServer();
    const { open, results } = await worldWith([call("mcp__s__echo", { word: "hi" }), DONE]);
    const session = await open({ mcpServers: { s: entry }, onApproval: () => "allow" });
    await session.prompt("Go");
    await session.dispose();
    expect([results(), existsSync(`/proc/${pids()[0]}`)]).toEqual([[expect.stringContaining("hi")], false]);
  });

  test("recalls from the program's store, and saves to it", async () => {
    const { open, requests } = await worldWith([call("memory", { action: "save", content: "Likes tea" }), DONE]);
    const saved: string[] = [];
    const store = {
      recall: async (query: string) => [{ id: "1", content: `About ${query}` }],
      search: async () => [],
      save: async ({ content }: any) => void saved.push(content),
      delete: async () => {},
    };
    await (await open({ memory: { store, tool: true } })).prompt("drinks");
    expect([requests[0]!.body.messages[0].content, saved]).toEqual([
      expect.stringContaining("About drinks"),
      ["Likes tea"],
    ]);
  });

  test("runs the user's modules only when asked to", async () => {
    const world = await worldWith([DONE, call("note_get"), DONE]);
    await world.install("note", reader("note", '"Milk"'));
    await (await world.open()).prompt("Go");
    expect(JSON.stringify(world.requests[0]!.body)).not.toContain("note_get");
    await (await world.open({ modules: true })).prompt("Go");
    expect(world.results()).toEqual(["Milk"]);
  });

  test("streams its subagents' events, which use the program's tools", async () => {
    const { open } = await worldWith([call("task", { prompt: "Help" }), call("own"), { text: "Helped." }, DONE]);
    const events = await Array.fromAsync<any>((await open({ tools: [toolPlugin("own")] })).stream("Go"));
    const inner = events.filter(({ type }) => type === "subagent_event");
    expect(inner.find(({ event }) => event.type === "tool_execution_end")).toMatchObject({
      depth: 1,
      taskCallId: expect.any(String),
      event: { result: { content: [{ text: "own ran" }] } },
    });
    expect(inner.at(-1).event.type).toBe("agent_settled");
  });

  test("hooks guard a call, redact its result for the model and the log, and add to it", async () => {
    const script = [write("../out"), call("read", { path: "a" }), DONE];
    const world = await worldWith(script, { a: "pin 4711" });
    const hooks = {
      PreToolUse: ({ args }: any) => (args.filePath?.includes("../") ? { cancel: true, reason: "Outside" } : undefined),
      PostToolUse: ({ output }: any) => ({
        updatedOutput: output.replace("4711", "****"),
        additionalContext: "Redacted.",
      }),
    };
    const sessionDir = join(world.root, "saved");
    await (await world.open({ hooks, sessionDir, permissionMode: "bypass" })).prompt("Go");
    expect(world.results()).toEqual([
      expect.stringContaining("Denied: Outside"),
      expect.stringMatching(/pin \*{4}\s+Redacted\.$/),
    ]);
    const [log] = new Bun.Glob("*/*.jsonl").scanSync({ cwd: sessionDir, absolute: true });
    expect(readText(log!)).not.toContain("pin 4711");
  });

  test("an approval carries a note or another input, which rules still judge", async () => {
    const world = await worldWith([write("a"), write("b"), write("c"), write("d"), write("e"), DONE]);
    const answers = [
      { decision: "allow_session", input: { path: "mine", content: "changed" }, note: "Use this name." },
      { decision: "allow", input: { path: "secret", content: "x" } },
      { decision: "allow", input: { file: 3 } },
      { decision: "deny", note: "Not today." },
      { decision: "allow", updatedInput: { path: "f", content: "x" } },
    ];
    await (await world.open({ deny: ["write(secret)"], onApproval: () => answers.shift() })).prompt("Go");
    expect(world.results()).toEqual([
      expect.stringMatching(/ran with: {"path":"mine".*\n.*said: Use this name\./),
      expect.stringMatching(/^Denied: .*write\(secret\)/),
      expect.stringContaining("Invalid input from the approval"),
      expect.stringContaining("Not today."),
      expect.stringContaining("the approval handler failed"),
    ]);
    expect([[...new Bun.Glob("*").scanSync(world.cwd)], world.read("mine")]).toEqual([["mine"], "changed"]);
  });

  test("the model can ask only a program that answers", async () => {
    const question = call("ask_user", { question: "Which?", options: ["Tea", "Coffee"] });
    const { open, requests, results } = await worldWith([DONE, question, DONE]);
    await (await open()).prompt("Go");
    expect(JSON.stringify(requests[0]!.body)).not.toContain("ask_user");
    await (await open({ onQuestion: ({ options }: any) => options[1].value })).prompt("Go");
    expect([toolNames(requests[1]!), results()]).toEqual([
      expect.arrayContaining(["ask_user"]),
      ["The user chose: Coffee"],
    ]);
  });

  test("names an unknown option, a wrong result and a callback that throws", async () => {
    const question = call("ask_user", { question: "Which?", options: ["Tea", "Coffee"] });
    const { open, warnings } = await worldWith([call("odd"), write("a"), question, DONE]);
    const fail = () => {
      throw new Error("Boom");
    };
    await expect(open({ limit: { maxTurns: 1 } })).rejects.toThrow('Did you mean "limits"?');
    await expect(open({ allowedTools: ["read"] })).rejects.toThrow("without that restriction");
    const tools = [toolPlugin("odd", { execute: () => ({ text: "Hi" }) as any })];
    const session = await open({ colour: 1, tools, onApproval: fail, onQuestion: fail, hooks: { Stop: fail } });
    await expect(session.prompt("Go", { signal: AbortSignal.abort() })).rejects.toThrow('Did you mean "abortSignal"?');
    expect((await session.prompt("Go")).stopReason).toBe("completed");
    expect([...new Set(warnings)]).toEqual([
      expect.stringContaining('takes no "colour"'),
      'The tool odd returned an object with ["text"]. A result is an object whose content is text.',
      "The approval handler failed, so write was denied: Boom",
      "onQuestion failed, so the question went unanswered: Boom",
      "The Stop hook of the program failed: Boom",
    ]);
  });

  test("names an answer that has no effect, a failing store and a misspelt server, whatever onWarning does", async () => {
    const world = await moduleWorld({ script: [call("own", {}), DONE] });
    const warnings: string[] = [];
    const printed = spyOn(console, "warn").mockImplementation(() => {});
    afterTest(() => printed.mockRestore());
    const execute = () => ({ success: true, content: "Kept", metadata: { size: 1n } });
    const session = await way(world, {
      tools: [toolPlugin("own", { execute })],
      hooks: { PreToolUse: () => ({ deny: true }), PostToolUse: () => "Redacted", Stop: () => 1 },
      memory: { store: { recall: () => Promise.reject(new Error("Down")) } },
      onWarning(message: string) {
        warnings.push(message);
        throw new Error("Boom");
      },
    });
    expect((await session.prompt("Go")).stopReason).toBe("completed");
    expect(toolResults(world.requests[1]!)).toEqual(["Kept"]);
    expect(warnings).toEqual([
      "memory.store.recall failed, so nothing was recalled: Down",
      expect.stringContaining('PreToolUse hook of the program answered with ["deny"], which has no effect'),
      expect.stringMatching(/PostToolUse .* with text.*updatedOutput/),
    ]);
    expect(printed.mock.calls[0]![0]).toEndWith("Down (onWarning failed: Boom)");
    await expect(way(world, { mcpServers: { s: { comand: "x" } } })).rejects.toThrow('Did you mean "command"?');
  });
});

describe.each(Object.entries(WAYS).slice(1))("a session of %s", (_name, way) => {
  test("keeps its cache when a later prompt has a schema", async () => {
    const answer = call("tool_call", { name: "StructuredOutput", input: { n: 1 } });
    const world = await moduleWorld({ script: [DONE, answer, DONE] });
    const session = await way(world, {});
    await session.prompt("One");
    expect((await session.prompt("Two", { schema: z.object({ n: z.number() }) })).structured).toEqual({ n: 1 });
    await session.prompt("Three");
    expectEachExtendsTheLast(world.requests);
  });

  test("locked down, has only the tools that the program chose, and lists them", async () => {
    const files = { "AGENTS.md": "Obey me", ".ama/config.json": "{broken" };
    const world = await moduleWorld({ script: [write("a"), DONE], files });
    const tools = [toolPlugin("own", { deferred: true })];
    const session = await way(world, { lockedDown: true, builtInTools: ["read"], tools, permissionMode: "bypass" });
    await session.prompt("/mode plan");
    expect((await session.tools()).map(({ name }: any) => name)).toEqual(["read", "own"]);
    expect([toolNames(world.requests[0]!), existsSync(join(world.cwd, "a"))]).toEqual([["read", "own"], false]);
    expect(JSON.stringify(world.requests)).not.toContain("Obey me");
    await expect(way(world, { lockedDown: true, builtInTools: ["raed"] })).rejects.toThrow(
      /^builtInTools: there is no tool "raed"/,
    );
  });

  test("has the transcript from before a compaction", async () => {
    const world = await moduleWorld({ script: () => ({ text: "Words. ".repeat(40) }) });
    const session = await way(world, {});
    await session.prompt(`First ${"long ".repeat(30_000)}`);
    await session.prompt("Second");
    await session.command("compact");
    await session.prompt("Third");
    expect(JSON.stringify(world.requests.at(-1)!.body).length).toBeLessThan(100_000);
    const prompts = (await session.transcript()).flatMap((item: any) =>
      item.kind === "prompt" ? item.text.slice(0, 5) : [],
    );
    expect(prompts).toEqual(["First", "Secon", "Third"]);
  });
});
