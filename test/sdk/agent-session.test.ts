import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createAgentSession } from "ama-agent";
import { writeFiles } from "../support/files.ts";
import { systemOf } from "../support/sdk.ts";
import { expectEachExtendsTheLast, toolResults } from "../support/wire.ts";
import { createWorld, providerFor, type WorldOptions } from "../support/world.ts";

async function setUp(options: WorldOptions) {
  const world = await createWorld(options);
  const config = { providers: { own: providerFor("openai-completions", world.server.url) } };
  return { ...world, options: { cwd: world.cwd, env: world.env, config, model: "own/m" } };
}

test("a session has the whole agent, streams its events, and leaves the user's files alone", async () => {
  const toolCalls = [
    { name: "write", args: { path: "a", content: "x" } },
    { name: "bash", args: { command: "ls" } },
    { name: "my_tool" },
  ];
  const world = await setUp({ script: [{ toolCalls }, { text: "Done." }, { text: "Again." }] });
  writeFiles(world.configDir, { "config.json": "{ broken", "hooks.json": "{ broken", "AGENTS.md": "The user's own." });
  await using session = await createAgentSession({
    ...world.options,
    hooks: {
      hooks: { PreToolUse: [{ matcher: "bash", hooks: [{ type: "command", command: "echo no shell >&2; exit 2" }] }] },
    },
    tools: [
      {
        name: "my_tool",
        description: "Mine",
        parameters: {},
        permission: "read",
        execute: () => ({ content: "mine" }),
      },
    ],
    onApproval: ({ toolName }) => (toolName === "write" ? "allow" : "deny"),
  });
  const types: string[] = [];
  const unsubscribe = session.subscribe(({ type }) => types.push(type));
  const running = session.prompt("Go");
  await expect(session.prompt("Too soon")).rejects.toMatchObject({ code: "busy" });
  expect(await running).toMatchObject({ text: "Done.", stopReason: "completed", sessionId: session.id });
  expect(toolResults(world.requests[1]!).slice(1)).toEqual([expect.stringContaining("no shell"), "mine"]);
  expect([world.read("a"), types.at(-1), types.includes("message_update")]).toEqual(["x", "agent_settled", true]);
  unsubscribe();
  const count = types.length;
  expect(session.followUp("More")).toBe("started");
  await session.idle();
  expect([types.length, session.messages.at(-1)]).toEqual([count, { role: "assistant", content: "Again." }]);
  expect((await session.command("/permissions")).text).toContain("default");
  expectEachExtendsTheLast(world.requests);
  expect(systemOf(world.requests[0]!)).not.toContain("The user's own.");
  expect([session.file, existsSync(world.dataDir), readdirSync(world.home)]).toEqual([undefined, false, []]);
});

test("asked to, it saves and resumes, or uses the user's files", async () => {
  const world = await setUp({ script: () => ({ text: "Ok." }) });
  const sessionDir = join(world.root, "saved");
  const first = await createAgentSession({ ...world.options, sessionDir });
  await first.prompt("One");
  await first.dispose();
  await expect(first.prompt("Late")).rejects.toThrow("closed");
  await using second = await createAgentSession({ ...world.options, sessionDir, resume: first.id });
  await second.prompt("Two");
  expect(second.file).toStartWith(sessionDir);
  expectEachExtendsTheLast(world.requests);

  await using own = await createAgentSession({ cwd: world.cwd, env: world.env, userFiles: true });
  await own.prompt("Three");
  expect([own.model, world.sessionFiles()]).toEqual(["mock/m", [own.file!]]);
});

test("a limit or a prompt that cannot be meant is refused", async () => {
  const { options, requests } = await setUp({});
  await expect(createAgentSession({ ...options, limits: { maxTurn: 1 } as any })).rejects.toThrow('"maxTurns"?');
  await expect(createAgentSession({ ...options, thinking: "lots" as any })).rejects.toThrow('"thinking" must be');
  await using session = await createAgentSession(options);
  await expect(session.prompt({ role: "user", content: "Go" } as any)).rejects.toThrow("A prompt is text");
  expect(() => session.steer(" ")).toThrow("must not be empty");
  expect(requests).toEqual([]);
});

test("a listener that always throws costs one warning", async () => {
  const world = await setUp({ script: [{ text: "Done." }] });
  const warnings: string[] = [];
  await using session = await createAgentSession({ ...world.options, onWarning: (text) => warnings.push(text) });
  session.subscribe(() => {
    throw new Error("broke");
  });
  expect((await session.prompt("Go")).text).toBe("Done.");
  expect(warnings).toEqual([expect.stringContaining("broke")]);
});

test("an env that says nothing of proxies keeps the process's", async () => {
  const toolCalls = [{ name: "bash", args: { command: 'echo "($ALL_PROXY)"' } }];
  const world = await setUp({ script: ({ index }) => (index % 2 ? { text: "Done." } : { toolCalls }) });
  process.env.ALL_PROXY = world.server.url;
  try {
    for (const env of [world.env, { ...world.env, NO_PROXY: "*" }]) {
      await using session = await createAgentSession({ ...world.options, env, permissionMode: "full-auto" });
      await session.prompt("Go");
    }
  } finally {
    delete process.env.ALL_PROXY;
  }
  expect([1, 3].map((index) => toolResults(world.requests[index]!)[0])).toEqual([`(${world.server.url})`, "()"]);
});
