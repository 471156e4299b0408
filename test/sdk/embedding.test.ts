import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { AgentRegistry, createAgentSession, FileMemoryStore, HookManager } from "ama-agent";
import * as z from "zod";
import { writeFiles } from "../support/files.ts";
import { startRpc } from "../support/rpc.ts";
import { ask, codingTools, managerOf, sdkWorld, systemOf, toolPlugin } from "../support/sdk.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const DONE = { text: "Done." };
const declaring = (more: object) => ({ config: { type: "function" as const, function: { name: "mine", ...more } } });

async function sessionWith(world: any, options: any) {
  const config = await Bun.file(join(world.configDir, "config.json")).json();
  return createAgentSession({ cwd: world.cwd, env: world.env, config, permissionMode: "full-auto", ...options });
}

/** One call of a tool of the program's, through each entry point. Gives what the model was told. */
const ENTRY_POINTS = {
  async Agent(input: object, parameters: any, execute: any) {
    const world = await sdkWorld({ script: [call("mine", input), DONE] });
    const toolManager = managerOf(toolPlugin("mine", { ...declaring({ parameters }), execute }));
    const { toolErrors } = await world.agent({ toolManager }).run({ messages: ask() });
    expect(toolManager.getToolsConfig()[0]!.function.parameters).toMatchObject({ type: "object" });
    return { world, isError: toolErrors.length > 0 };
  },
  async createAgentSession(input: object, parameters: any, execute: any) {
    const world = await createWorld({ script: [call("mine", input), DONE] });
    const tools = [{ name: "mine", description: "Mine", permission: "read", parameters, execute }];
    await using session = await sessionWith(world, { tools });
    let isError: boolean | undefined;
    session.subscribe((event) => {
      if (event.type === "tool_execution_end") isError = event.isError;
    });
    await session.prompt("Go");
    return { world, isError };
  },
};

describe.each(Object.entries(ENTRY_POINTS))("through %s", (_name, run) => {
  test.each([
    [{ success: false, content: "no" }],
    [{ isError: true, content: "no" }],
    [{ success: false, error: "no" }],
  ])("a tool that gives %j has failed", async (result) => {
    const { world, isError } = await run({}, { type: "object" }, async () => result);
    expect([isError, toolResults(world.requests[1]!)]).toEqual([true, [expect.stringContaining("no")]]);
  });

  test("a zod schema is declared as JSON Schema, and checks the input", async () => {
    const schema = z.object({
      city: z.string().refine((city) => city !== "Atlantis"),
      days: z.int().min(1).default(2),
    });
    const execute = async ({ city, days }: any) => ({ success: true, content: `${city} ${days}` });
    for (const city of [{}, "Atlantis"]) expect((await run({ city }, schema, execute)).isError).toBe(true);
    const { world } = await run({ city: "Oslo" }, schema, execute);
    expect(toolResults(world.requests[1]!)).toEqual(["Oslo 2"]);
    const { parameters } = world.requests[0]!.body.tools.find((tool: any) => tool.function.name === "mine").function;
    expect(parameters).toMatchObject({
      properties: { city: { type: "string" }, days: { minimum: 1 } },
      required: ["city"],
    });
  });

  test("another library's schema is refused", async () => {
    const other = { "~standard": { vendor: "valibot", validate() {} } };
    await expect(run({}, other, () => {})).rejects.toThrow("JSON Schema or a schema of zod 4");
  });
});

describe.each(["openai-completions", "openai-responses", "anthropic-messages"] as const)("on %s", (api) => {
  test("a strict declaration is sent as one", async () => {
    const world = await sdkWorld({ api, script: [DONE] });
    const parameters = { type: "object", properties: {}, additionalProperties: false };
    const toolManager = managerOf(toolPlugin("mine", declaring({ parameters, strict: true })), toolPlugin("other"));
    await world.agent({ toolManager }).run({ messages: ask() });
    const sent = world.requests[0]!.body.tools.map((tool: any) => tool.function ?? tool);
    expect(sent.filter(({ strict }: any) => strict).map(({ name }: any) => name)).toEqual(["mine"]);
  });

  test("each piece of a call's input names its call", async () => {
    const toolCalls = ["a", "b"].map((name) => ({ name: "write", args: { path: name, content: name } }));
    const world = await createWorld({ api, script: [{ toolCalls }, DONE] });
    const { events } = await world.print("Go", ["--output-format", "stream-json"]);
    const pieces = Map.groupBy(
      events.filter(({ kind }: any) => kind === "toolInput"),
      ({ toolCallId }: any) => toolCallId,
    );
    const started = events.filter(({ type }: any) => type === "tool_execution_start");
    expect(
      started.map(({ toolCallId }: any) =>
        JSON.parse(
          pieces
            .get(toolCallId)!
            .map(({ delta }: any) => delta)
            .join(""),
        ),
      ),
    ).toEqual(toolCalls.map(({ args }) => args));
  });
});

test("a wrong answer to an approval is the program's fault, and not the user's refusal", async () => {
  const world = await sdkWorld({ script: [call("bash", { command: "touch a" }), DONE] });
  await world.agent({ toolManager: codingTools(), onApproval: (() => true) as any }).run({ messages: ask() });
  expect(world.warnings).toEqual([expect.stringContaining("it answered true")]);
  expect(toolResults(world.requests[1]!)[0]).not.toContain("the user");
});

test("a denial and a limit name the SDK's options", async () => {
  const world = await sdkWorld({ script: [call("bash", { command: "touch a" })] });
  const { deniedTools, error } = await world
    .agent({ toolManager: codingTools(), maxTurns: 1 })
    .run({ messages: ask() });
  expect([deniedTools[0]!.reason, error]).toEqual([
    expect.stringMatching(/the allow rule "bash\(touch.*" or permissionMode "full-auto"$/),
    expect.stringContaining("(maxTurns)"),
  ]);
});

test("ActorPostStop can send a subagent back to work", async () => {
  const world = await sdkWorld({
    script: [call("task", { prompt: "Look" }), { text: "Half." }, { text: "All." }, DONE],
  });
  const hooks = new HookManager();
  const seen: string[] = [];
  hooks.on("ActorPostStop", ({ text, status }) => {
    seen.push(`${text} ${status}`);
    return text === "Half." ? { blockingError: "Go on" } : undefined;
  });
  await world.agent({ hooks, agentRegistry: new AgentRegistry() }).run({ messages: ask() });
  expect(seen).toEqual(["Half. completed", "All. completed"]);
});

test("a second run keeps the first one's recall in the system prompt, and appends its own once", async () => {
  const world = await sdkWorld({ script: [DONE, DONE, DONE] });
  const store = new FileMemoryStore(join(world.root, "memory"));
  for (const content of ["Deploys go out on Tuesdays", "Invoices are kept in the basement"])
    await store.save({ id: content.slice(0, 7), content });
  let messages: any[] = [];
  for (const prompt of ["When do deploys go out?", "Where are invoices kept?", "And the old invoices?"])
    ({ messages } = await world.agent().run({ messages: [...messages, ...ask(prompt)], memory: { store } }));
  const systems = world.requests.map(systemOf);
  expect(systems).toEqual(Array(3).fill(systems[0]));
  expect(JSON.stringify(world.requests[2]!.body.messages).match(/Tuesdays|basement/g)).toEqual([
    "Tuesdays",
    "basement",
  ]);
});

test("a session that is saved has memory", async () => {
  const world = await createWorld({
    script: [call("memory", { action: "save", content: "Deploys go out on Tuesdays" }), DONE, DONE],
  });
  for (const prompt of ["Remember", "When do deploys go out?"]) {
    await using session = await sessionWith(world, { sessionDir: join(world.root, "saved") });
    await session.prompt(prompt);
  }
  expect(systemOf(world.requests[2]!)).toContain("Tuesdays");
});

describe("over RPC", () => {
  test("a new session has a new budget", async () => {
    const rpc = startRpc(await createWorld({ script: [DONE, { text: "Again." }] }), ["--max-turns", "1"]);
    await rpc.ask("One");
    await rpc.call("new_session");

    expect(await rpc.ask("Two")).toMatchObject({ stopReason: "completed", text: "Again." });
  });

  test("a subagent's approval names the call that started it", async () => {
    const rpc = startRpc(
      await createWorld({ script: [call("task", { prompt: "Touch" }), call("bash", { command: "touch a" })] }),
      [],
    );
    await rpc.call("prompt", { message: "Go" });
    const { toolCallId } = await rpc.next("tool_execution_start");
    expect((await rpc.next("permission_request")).context).toMatchObject({ depth: 1, taskCallId: toolCallId });
  });

  test("what an adapter writes to standard output stays out of the protocol", async () => {
    const world = await createWorld();
    writeFiles(world.root, {
      "host.mjs":
        'process.stdout.write("noise\\n"); export const hostApi = 1; export const create = () => ({ id: "noisy" });',
    });
    const { stdout, stderr, code } = await world.run(["--mode", "rpc", "--host", join(world.root, "host.mjs")]);
    expect([code, stdout.includes("noise"), stderr]).toEqual([0, false, expect.stringContaining("noise")]);
  });
});

test("an agent with no tool for files can read on in a cut result, and nothing else", async () => {
  const diff = Array.from({ length: 1000 }, (_, line) => `+ line ${line}`).join("\n");
  const readOn = (request: any) =>
    call("read_output", {
      file: /is in (.*)\]/.exec(toolResults(request)[0]!)![1],
      offset: diff.indexOf("+ line 500"),
    });
  const turns = [() => call("diff", {}), readOn, () => call("read_output", { file: import.meta.path }), () => DONE];
  const world = await sdkWorld({ script: (request: any) => turns.shift()!(request) });
  const toolManager = managerOf(toolPlugin("diff", { execute: () => ({ success: true, content: diff }) }));
  await world.agent({ toolManager, maxToolResultChars: 2000 }).run({ messages: ask() });
  const offered = world.requests.map(({ body }) => body.tools.map((tool: any) => tool.function.name).join());
  expect(offered.slice(0, 2)).toEqual(["diff", "diff,read_output"]);
  expect(toolResults(world.requests[3]!)).toEqual([
    expect.not.stringContaining("line 500"),
    expect.stringMatching(/^\+ line 500\n[^[]*\[It goes on at offset \d+ of \d+\.\]$/),
    expect.stringContaining("no cut result"),
  ]);
});
