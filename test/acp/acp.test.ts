import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { promptContent } from "../../src/acp/content.ts";
import { diffContent } from "../../src/acp/tool-calls.ts";
import { fileDiff } from "../../src/tools/file-diff.ts";
import { afterTest } from "../support/cleanup.ts";
import { jsonLines, tempDir, writeFiles } from "../support/files.ts";
import { answer, chunk, sse, startGateway } from "../support/gateway.ts";
import { officialHandler, serve, stdioServer, worldWith } from "../support/mcp.ts";
import { shipWorld } from "../support/modules.ts";
import { isAlive, until } from "../support/wait.ts";
import { AMA, createWorld } from "../support/world.ts";

const { session } = methods.agent;
const calls = (name: string, args: object) => ({ toolCalls: [{ name, args }] });
const EDIT = calls("edit", { path: "a.txt", oldText: "old", newText: "new" });
const choose = (optionId: string) => () => ({ outcome: { outcome: "selected", optionId } });

/** The protocol's own client, on the binary. It starts outside the workspace, as an editor starts it. */
async function startEditor(world: any, { onAsk = choose("allow"), onForm, capabilities = {}, args = [] }: any = {}) {
  const child = Bun.spawn([AMA, "--mode", "acp", ...args], {
    cwd: world.home,
    env: world.env,
    stdin: "pipe",
    stdout: "pipe",
    stderr: "ignore",
  });
  afterTest(() => {
    child.kill("SIGKILL");
    return child.exited;
  });
  const updates: any[] = [];
  const asked: any[] = [];
  const output = new WritableStream({ write: (bytes) => void child.stdin.write(bytes) });
  const { agent } = client({ name: "test" })
    .onNotification(
      methods.client.session.update,
      ({ params }) => void updates.push({ ...params.update, of: params.sessionId }),
    )
    .onRequest(methods.client.session.requestPermission, (request) => {
      asked.push(request.params);
      return onAsk(request);
    })
    .onRequest(methods.client.elicitation.create, ({ params }) => onForm(params))
    .connect(ndJsonStream(output, child.stdout));
  const hello = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: capabilities,
  });
  const open = (more = {}) => agent.request(session.new, { cwd: world.cwd, mcpServers: [], ...more });
  const prompt = async (sessionId: string, text: string) =>
    (await agent.request(session.prompt, { sessionId, prompt: [{ type: "text", text }] })).stopReason;
  const of = (kind: string) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  const said = (kind = "agent_message_chunk") =>
    of(kind)
      .map(({ content }) => content.text)
      .join("");
  const end = async () => {
    await child.stdin.end();
    return child.exited;
  };
  return { agent, hello, updates, asked, open, prompt, of, said, end };
}

test("the protocol's own client completes a task with an approval, and loads it again", async () => {
  const script = [{ thinking: "Hm", ...EDIT }, { text: "Done" }, { text: "Again" }];
  const world = await createWorld({ script, files: { "a.txt": "one\nold\n" }, api: "anthropic-messages" });
  const editor = await startEditor(world);
  expect(editor.hello).toMatchObject({ protocolVersion: 1, agentCapabilities: { loadSession: true } });
  const { sessionId } = await editor.open();
  expect(await editor.prompt(sessionId, "Change it")).toBe("end_turn");
  expect(world.read("a.txt")).toBe("one\nnew\n");
  const diff = { type: "diff", path: join(world.cwd, "a.txt"), oldText: "one\nold\n", newText: "one\nnew\n" };
  const [{ toolCallId, ...call }] = editor.of("tool_call");
  expect(call).toMatchObject({ kind: "edit", title: "edit a.txt", locations: [{ path: diff.path }] });
  expect(editor.asked).toMatchObject([{ sessionId, toolCall: { toolCallId, content: [diff, {}] } }]);
  expect(editor.asked[0].options.map(({ kind }: any) => kind)).toEqual([
    "allow_once",
    "allow_always",
    "allow_always",
    "reject_once",
  ]);
  expect(editor.of("tool_call_update").at(-1)).toMatchObject({ toolCallId, status: "completed", content: [diff] });
  expect([editor.said(), editor.said("agent_thought_chunk")]).toEqual(["Done", "Hm"]);
  expect(await editor.end()).toBe(0);

  const later = await startEditor(world);
  expect((await later.agent.request(session.list, { cwd: world.cwd })).sessions).toMatchObject([
    { sessionId, title: "Change it" },
  ]);
  await later.agent.request(session.load, { sessionId, cwd: world.cwd, mcpServers: [] });
  expect([later.said("user_message_chunk"), later.said().trim()]).toEqual(["Change it", "Done"]);
  expect(later.of("tool_call_update")).toMatchObject([{ status: "completed", content: [diff] }]);
  await later.prompt(sessionId, "More");
  expect(world.requests[2]!.cachedTokens).toBeGreaterThan(0);
  await later.agent.request(session.close, { sessionId });
  await expect(later.prompt(sessionId, "Hi")).rejects.toThrow(sessionId);
});

test.each([
  ["a refusal", choose("deny")],
  ["an option that was not offered", choose("anything")],
  ["a cancelled dialog", () => ({ outcome: { outcome: "cancelled" } })],
  ["an editor that fails", () => Promise.reject(new Error("broken"))],
])("%s denies the call, and the run goes on", async (_what, onAsk) => {
  const world = await createWorld({ script: [EDIT, { text: "Fine" }], files: { "a.txt": "old" } });
  const editor = await startEditor(world, { onAsk });
  expect(await editor.prompt((await editor.open()).sessionId, "Go")).toBe("end_turn");
  expect(world.read("a.txt")).toBe("old");
  expect(editor.of("tool_call_update").at(-1).status).toBe("failed");
});

test("cancel ends a turn that waits for approval, withdraws the question, and the next prompt works", async () => {
  const world = await createWorld({ script: [EDIT, { text: "Next" }], files: { "a.txt": "old" } });
  let dialog: AbortSignal | undefined;
  const onAsk = ({ signal }: any) => {
    dialog = signal;
    return new Promise(() => {});
  };
  const editor = await startEditor(world, { onAsk });
  const { sessionId } = await editor.open();
  const turn = editor.prompt(sessionId, "Go");
  await until(() => dialog);
  await expect(editor.prompt(sessionId, "Too soon")).rejects.toThrow("in progress");
  await editor.agent.notify(session.cancel, { sessionId });
  expect(await turn).toBe("cancelled");
  await until(() => dialog?.aborted);
  expect([await editor.prompt(sessionId, "On"), world.read("a.txt")]).toEqual(["end_turn", "old"]);
});

test("two sessions keep their own folders, modes and models", async () => {
  const script = ({ body }: any) =>
    body.messages.at(-1).role === "tool" ? { text: "Done" } : calls("write", { path: "x", content: body.model });
  const world = await createWorld({ script, provider: { models: [{ id: "m" }, { id: "other" }] } });
  const elsewhere = tempDir();
  const editor = await startEditor(world, { onAsk: choose("deny") });
  const [first, second] = await Promise.all([editor.open(), editor.open({ cwd: elsewhere })]);
  expect(first.modes?.currentModeId).toBe("default");
  const { sessionId } = second;
  await editor.agent.request(session.setMode, { sessionId, modeId: "auto-edit" });
  const { configOptions } = await editor.agent.request(session.setConfigOption, {
    sessionId,
    configId: "model",
    value: "mock/other",
  });
  expect(configOptions.map(({ currentValue }) => currentValue)).toEqual(["auto-edit", "mock/other", "default"]);
  await expect(editor.agent.request(session.setMode, { sessionId, modeId: "wild" })).rejects.toThrow("wild");
  await Promise.all([editor.prompt(first.sessionId, "Go"), editor.prompt(sessionId, "Go")]);
  expect([existsSync(join(world.cwd, "x")), await Bun.file(join(elsewhere, "x")).text()]).toEqual([false, "other"]);
  expect(editor.of("current_mode_update")).toMatchObject([{ of: sessionId, currentModeId: "auto-edit" }]);
});

test("the editor's MCP servers are the session's, with their prompts as commands, and end with it", async () => {
  const { entry, pids } = stdioServer({ prompts: [{ name: "greet" }] });
  const script = [calls("mcp__tools__env", {}), calls("mcp__web__hello", {}), { text: "Done" }];
  const world = await worldWith({}, { script });
  const editor = await startEditor(world);
  const handler = officialHandler();
  const mcpServers = [
    { name: "tools", ...entry, env: [{ name: "FROM", value: "the editor" }] },
    { name: "web", type: "http", url: serve((request) => handler.fetch(request)).url, headers: [] },
  ];
  const { sessionId } = await editor.open({ mcpServers });
  await until(() => JSON.stringify(editor.of("available_commands_update")).includes("mcp__tools__greet"));
  await editor.prompt(sessionId, "Go");
  expect(editor.asked.map(({ toolCall }) => toolCall.name)).toEqual(["mcp__tools__env", "mcp__web__hello"]);
  expect(JSON.stringify(world.requests[2]!.body.messages)).toMatch(/the editor.*Hello/);
  await editor.agent.request(session.close, { sessionId });
  expect(pids().map(isAlive)).toEqual([false]);
});

test("commands, the todo list as a plan, and questions as buttons or as a form", async () => {
  const todo = calls("tool_call", { name: "todo", input: { todos: [{ content: "Step", status: "pending" }] } });
  const world = await createWorld({ script: [todo, { text: "Planned" }] });
  const editor = await startEditor(world, { onAsk: choose("0") });
  const { sessionId } = await editor.open();
  const names = (await until(() => editor.of("available_commands_update")[0])).availableCommands.map(
    ({ name }: any) => name,
  );
  expect([names.includes("compact"), names.includes("new")]).toEqual([true, false]);
  await editor.prompt(sessionId, "Plan");
  expect(editor.of("plan")).toMatchObject([{ entries: [{ content: "Step", status: "pending" }] }]);
  await editor.prompt(sessionId, "/new");
  await editor.prompt(sessionId, "/mode");
  expect(editor.said()).toMatch(/not available in an editor.*The mode is plan/s);

  const onForm = () => ({ action: "accept", content: { choice: "full-auto" } });
  const modern = await startEditor(world, { onForm, capabilities: { elicitation: { form: {} } } });
  await modern.prompt((await modern.open()).sessionId, "/mode");
  expect(modern.said()).toContain("The mode is full-auto");
});

test("/panel shows a module's card, and a button that writes waits for a yes", async () => {
  const world = await shipWorld();
  const answers = ["No", "Yes"];
  const onAsk = ({ params }: any) => {
    const answer = answers.shift();
    return choose(params.options.find(({ name }: any) => name === answer).optionId)();
  };
  const editor = await startEditor(world, { onAsk });
  const { sessionId } = await editor.open();
  await editor.prompt(sessionId, "/panel");
  expect(editor.said()).toContain("Shipped: nothing");
  await editor.prompt(sessionId, "/panel ship go");
  expect(JSON.stringify(editor.asked)).toMatch(/Ship it\?.*Version 7/);
  expect(world.read("shipped")).toBe("");
  await editor.prompt(sessionId, "/panel ship go");
  expect(world.read("shipped")).toBe("prod\n");
});

test("failures carry their cause, and warnings and a host adapter reach the editor", async () => {
  const script = [{ fault: { type: "http", status: 400, message: "No such thing" } } as const, EDIT];
  const world = await createWorld({ script, files: { ".mcp.json": "{}" } });
  writeFiles(world.home, {
    "host.mjs": 'export const hostApi = 1; export const create = (api) => (api.ui.notify("HOSTED"), { id: "h" });',
  });
  const args = ["--host", "host.mjs", "--max-turns", "2"];
  const editor = await startEditor(world, { args, capabilities: { session: { notices: {} } } });
  await expect(editor.open({ cwd: "relative" })).rejects.toThrow("absolute path");
  await expect(
    editor.agent.request(session.load, { sessionId: "none", cwd: world.cwd, mcpServers: [] }),
  ).rejects.toThrow("no session");
  const { sessionId } = await editor.open();
  await expect(editor.prompt(sessionId, "Go")).rejects.toThrow("No such thing");
  expect(await editor.prompt(sessionId, "Go")).toBe("max_turn_requests");
  expect(
    editor
      .of("notice")
      .map(({ title }) => title)
      .join(),
  ).toMatch(/not trusted.*HOSTED/);

  writeFiles(world.configDir, { "config.json": {} });
  await expect((await startEditor(world)).open()).rejects.toMatchObject({ code: -32000 });
});

test("a bad or oversized line gets an error, and the next line works", async () => {
  const initialize = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1 } });
  const unknown = JSON.stringify({ jsonrpc: "2.0", id: 2, method: "nothing" });
  const stdin = ["{oops", "[]", "x".repeat(33 * 2 ** 20), initialize, unknown].join("\n");
  const { code, stdout } = await (await createWorld()).run(["--mode", "acp"], { stdin });
  const answers = jsonLines(stdout).map(({ id, error }) => `${id} ${error?.code}`);
  expect([code, answers.sort()]).toEqual([0, ["1 undefined", "2 -32601", "null -32600", "null -32700", "null -32700"]]);
});

test("mentions keep their place in the prompt, and attachments follow it", () => {
  const content = promptContent([
    { type: "text", text: "Compare" },
    { type: "resource_link", name: "a", uri: "file:///p/a%20b.ts" },
    { type: "text", text: "with " },
    { type: "resource", resource: { uri: "file:///p/c.ts#L1:2", text: "let c" } },
  ]);
  expect(content.map((block: any) => block.text)).toEqual([
    "Compare @/p/a b.ts with @/p/c.ts#L1:2",
    '<attachment from="/p/c.ts#L1:2">\nlet c\n</attachment>',
  ]);
});

test.each([
  ["", "a\n"],
  ["a\nb", "a\nc"],
  ["a", "a\n"],
  ["-- x\n@@ y\n", "++ z\n"],
])("a diff from %j to %j gives both texts back", (before, after) => {
  expect(diffContent("/f", fileDiff("f", before, after))).toEqual([
    { type: "diff", path: "/f", oldText: before || null, newText: after },
  ]);
});

test("loading a session that is open, before it is saved or twice at once, leaves one that works", async () => {
  const world = await createWorld({
    script: [{ text: "One" }, { text: "Two" }],
    config: { mcp: { startupWaitMs: 30_000 } },
  });
  const editor = await startEditor(world);
  const { sessionId } = await editor.open();
  const load = (mcpServers: any[]) => editor.agent.request(session.load, { sessionId, cwd: world.cwd, mcpServers });
  await load([]);
  expect(await editor.prompt(sessionId, "Go")).toBe("end_turn");

  const { entry, pids } = stdioServer();
  await Promise.all([1, 2].map(() => load([{ name: "s", ...entry, env: [] }])));
  expect(await editor.prompt(sessionId, "Go on")).toBe("end_turn");
  await editor.agent.request(session.close, { sessionId });
  expect(pids().length).toBeGreaterThan(0);
  await until(() => !pids().some(isAlive));
});

test("a refused prompt is not sent again, unless calls have run, and then the editor is given another reason", async () => {
  const refusal = sse(chunk({ refusal: "No." }, "stop"));
  const look = sse(chunk({ tool_calls: [{ id: "a", function: { name: "read", arguments: '{"path":"."}' } }] }, "stop"));
  const { baseUrl, bodies } = startGateway([refusal, look, refusal, answer("Yes.")]);
  const editor = await startEditor(await createWorld({ provider: { baseUrl } }));
  const { sessionId } = await editor.open();
  const reasons = [];
  for (const text of ["One", "Two", "Three"]) reasons.push(await editor.prompt(sessionId, text));
  expect(reasons).toEqual(["refusal", "end_turn", "end_turn"]);
  expect(bodies[3].messages.flatMap(({ role, content }: any) => (role === "user" ? content : []))).toEqual([
    "Two",
    "Three",
  ]);
});

test("a blob that is text reaches the model, and any other is named to both", async () => {
  const world = await createWorld({ script: [{ text: "Seen." }] });
  const editor = await startEditor(world);
  const blob = (uri: string, content: string) =>
    ({ type: "resource", resource: { uri, blob: btoa(content) } }) as const;
  const prompt = [blob("memory://a.json", '{"a":1}'), blob("memory://b.pdf", "%PDF\0\xff")];
  await editor.agent.request(session.prompt, { ...(await editor.open()), prompt });
  expect(world.requests[0]!.body.messages.at(-1).content).toMatch(/\{"a":1\}.*b\.pdf.*left out/s);
  expect(editor.said()).toContain("b.pdf");
});

test("the model can be changed during a turn, and a load replays what compaction has dropped", async () => {
  const world = await createWorld({
    script: [EDIT, { text: "First answer" }, { text: "A summary" }],
    files: { "a.txt": "old" },
  });
  const editor = await startEditor(world, {
    async onAsk({ params: { sessionId } }: any) {
      await editor.agent.request(session.setConfigOption, { sessionId, configId: "model", value: "mock/other" });
      return choose("allow")();
    },
  });
  const { sessionId } = await editor.open();
  await editor.prompt(sessionId, "First prompt");
  expect(world.requests.map(({ body }) => body.model)).toEqual(["m", "other"]);
  await editor.prompt(sessionId, "/compact");
  await editor.end();
  const later = await startEditor(world);
  await later.agent.request(session.load, { sessionId, cwd: world.cwd, mcpServers: [] });
  expect([later.said("user_message_chunk"), later.said().trim()]).toEqual(["First prompt", "First answer"]);
});
