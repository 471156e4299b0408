import { expect, test } from "bun:test";
import { readText } from "../support/files.ts";
import { withTool } from "../support/tools.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

test("a wrong tool name or argument is answered with the nearest right one", async () => {
  const { tool } = await (await createWorld()).open();
  expect((await tool("raed", {})).text).toContain('"read"');
  expect((await tool("read", { pth: "a" })).text).toMatch(/"path" is missing.*Unknown key "pth".*"path"/s);
  expect((await tool("read", { path: ".", offset: null })).isError).toBe(false);
});

test("input that a hook has changed is validated and judged again", async () => {
  const world = await createWorld({ files: { a: "A", b: "B" } });
  const { session, tool } = await world.open({ permissionMode: "dont-ask" });
  let updatedInput: unknown = { path: "b" };
  session.hooks.on("PreToolUse", () => ({ updatedInput }), "test");
  expect((await tool("read", { path: "a" })).text).toBe("B");
  updatedInput = { path: 5 };
  expect((await tool("read", { path: "a" })).text).toContain("Invalid input from a hook");
  updatedInput = { path: `${world.configDir}/config.json` };
  expect((await tool("read", { path: "a" })).text).toStartWith("Denied");
});

test("a call that a tool makes passes the pipeline, and cannot recurse for ever", async () => {
  const world = await createWorld();
  const plugins = [
    withTool("via", ({ name, input }, ctx) => ctx.tools.executeTool(name, input)),
    withTool("again", (_input, ctx) => ctx.tools.executeTool("again", {})),
  ];
  const { tool } = await world.open({ permissionMode: "plan" }, { plugins });
  expect((await tool("via", { name: "write", input: { path: "a", content: "A" } })).text).toStartWith("Denied");
  expect((await tool("again", {})).text).toContain("only 8 deep");
});

test("a long result keeps both ends, and the whole is in a file that the model may read", async () => {
  const whole = `START${"x".repeat(100_000)}END`;
  const { tool } = await (await createWorld()).open(
    { permissionMode: "default" },
    { plugins: [withTool("big", () => whole)] },
  );
  const { text } = await tool("big", {});
  expect(text).toMatch(/^START.*END$/s);
  expect(text.length).toBeLessThanOrEqual(30_000);
  const path = /is in (\S+)\]/.exec(text)![1]!;
  expect(readText(path)).toBe(whole);
  expect((await tool("read", { path })).text).toStartWith("START");
});

test("a tool that throws, or returns rubbish, gives a result all the same", async () => {
  const circular: any = {};
  circular.self = circular;
  const plugins = [
    withTool("throws", () => Promise.reject("Oops")),
    withTool("nothing", () => undefined),
    withTool("odd", () => ({ content: "ok", details: circular })),
  ];
  const { tool } = await (await createWorld()).open({}, { plugins });
  expect(await tool("throws", {})).toMatchObject({ text: "Oops", isError: true });
  expect(await tool("nothing", {})).toMatchObject({ text: "", isError: false });
  expect(await tool("odd", {})).toMatchObject({ text: "ok", details: undefined });
});

test("a key that a tool comes across reaches neither the model nor the log", async () => {
  const world = await createWorld({
    files: { notes: `key=${KEY}` },
    script: [call("read", { path: "notes" }), { text: "Done." }],
  });
  await (await world.open()).session.prompt("Go");
  expect(toolResults(world.requests[1]!)).toEqual(["key=[redacted]"]);
  expect(readText(world.sessionFiles()[0]!)).not.toContain(KEY);
});

test("a deferred tool is found by purpose, and called under its real name", async () => {
  const todos = [{ content: "Fix it", status: "in_progress" }];
  const world = await createWorld({
    script: [
      call("tool_search", { query: "a checklist of steps" }),
      call("tool_call", { name: "todo", input: { todos } }),
      { text: "Done." },
    ],
  });
  const { session } = await world.open();
  const hooked: string[] = [];
  session.hooks.on("PreToolUse", ({ toolName }) => void hooked.push(toolName), "test");
  await session.prompt("Go");
  expect(toolNames(world.requests[2]!)).not.toContain("todo");
  expect(toolResults(world.requests[2]!)).toEqual([expect.stringMatching(/^.*\n\{"name":"todo"/), "[>] Fix it"]);
  expect(hooked).toEqual(["tool_search", "todo"]);
});

test("the minimal preset has four tools, and no way to the others", async () => {
  const world = await createWorld({ script: [call("tool_call", { name: "todo", input: {} }), { text: "Done." }] });
  await (await world.open({ preset: "minimal" })).session.prompt("Go");
  expect(toolNames(world.requests[0]!)).toEqual(["read", "write", "edit", "bash"]);
  expect(toolResults(world.requests[1]!)).toEqual([expect.stringContaining("not enabled")]);
});
