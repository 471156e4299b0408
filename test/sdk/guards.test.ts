import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createAgentSession, HookManager, PermissionManager, type ToolPlugin } from "ama-agent";
import { createNodeReadTool, createNodeWriteTool, createSimpleBashTool } from "ama-agent/tools";
import { writeFiles } from "../support/files.ts";
import { ask, codingTools, managerOf, sdkWorld, toolPlugin } from "../support/sdk.ts";
import { call } from "../support/wire.ts";

const renamed = (tool: ToolPlugin, name: string): ToolPlugin => ({
  ...tool,
  name,
  config: { type: "function", function: { ...tool.config.function, name } },
});

test.each([
  [{ rules: [{ permission: "bash", acton: "deny" }] }, 'Did you mean "action"?'],
  [{ rules: [{ permission: "bash", patern: "git*", action: "allow" }] }, 'Did you mean "pattern"?'],
  [{ rules: [{ permission: "bash", pattern: "", action: "allow" }] }, "must not be empty"],
  [{ rules: [{ permission: "bash", pattern: /rm/, action: "deny" }] }, "must be a string"],
  [{ rules: [{ tool: "bash", action: "deny" }] }, '"rules[0].permission" is missing'],
  [{ mode: "plan" }, 'Did you mean "permissionMode"?'],
])("a policy that would allow more than it says is refused: %j", (options: any, message) => {
  expect(() => new PermissionManager(options)).toThrow(message);
  if (options.rules) expect(() => new PermissionManager().addTemporaryRules(options.rules)).toThrow(TypeError);
});

test("a rule for a misspelt tool is named", async () => {
  const { agent, warnings } = await sdkWorld({ script: [{ text: "Hi" }] });
  const permissionManager = new PermissionManager({ rules: [{ permission: "Shell", action: "allow" }, "Write"] });
  await agent({ toolManager: codingTools(), permissionManager }).run({ messages: ask() });
  expect(warnings).toEqual([expect.stringMatching(/Shell .* names no tool.*"bash"/)]);
  const guarded = new PermissionManager({ rules: [{ permission: "Wirte", action: "deny" }] });
  const run = agent({ toolManager: codingTools(), permissionManager: guarded }).run({ messages: ask() });
  await expect(run).rejects.toThrow("the deny rule Wirte names no tool");
});

test("a built-in tool is judged as itself under another name, and inside another tool", async () => {
  const [read, write] = [createNodeReadTool(), createNodeWriteTool()];
  const toolManager = managerOf(
    renamed(read, "read_file"),
    renamed(createSimpleBashTool(), "shell"),
    toolPlugin("save", { execute: write.execute }),
    { name: "read", config: read.config, execute: read.execute },
  );
  const toolCalls = [
    { name: "read_file", args: { path: "a.txt" } },
    { name: "read_file", args: { path: ".env" } },
    { name: "read", args: { path: "../outside.txt" } },
    { name: "shell", args: { command: "ls; touch denied" } },
    { name: "shell", args: { command: "mkdir asked" } },
    { name: "save", args: { path: "b.env", content: "x" } },
  ];
  const files = { "a.txt": "Open", ".env": "Closed" };
  const { agent, root, cwd } = await sdkWorld({ script: [{ toolCalls }, { text: "Done" }], files });
  writeFiles(root, { "outside.txt": "Closed" });
  const permissionManager = new PermissionManager({
    rules: [
      { permission: "read", pattern: ".env", action: "deny" },
      { permission: "write", pattern: "*.env", action: "deny" },
      { permission: "bash", pattern: "touch*", action: "deny" },
    ],
  });
  const asked: unknown[] = [];
  const onApproval = ({ toolName, input }: any) => {
    asked.push(input);
    return toolName === "bash" ? "allow" : "deny";
  };
  const result = await agent({ toolManager, permissionManager, onApproval }).run({ messages: ask() });
  expect(result.deniedTools.map(({ toolName }) => toolName).sort()).toEqual(["bash", "read", "read", "write"]);
  expect(asked).toEqual([{ path: "../outside.txt" }, { command: "mkdir asked" }]);
  expect(result.toolResults.map(({ output }) => output)).toEqual([expect.stringContaining("Open"), "(no output)"]);
  expect(readdirSync(cwd).sort()).toEqual([".env", "a.txt", "asked"]);
});

test("a tool may call one of another manager, under the run's rules and only so deep", async () => {
  const inner = managerOf(
    toolPlugin("fine"),
    toolPlugin("barred"),
    toolPlugin("again", { execute: (args, context) => inner.execute("again", args, context) }),
    createNodeReadTool({ workdir: join(import.meta.dir, "..") }),
  );
  const outer = toolPlugin("outer", { execute: ({ name }, context) => inner.execute(String(name), {}, context) });
  const script = [...["fine", "barred", "again", "read"].map((name) => call("outer", { name })), { text: "Done" }];
  const { agent } = await sdkWorld({ script });
  const permissionManager = new PermissionManager({ rules: [{ permission: "barred", action: "deny" }] });
  const result = await agent({ toolManager: managerOf(outer), permissionManager }).run({ messages: ask() });
  expect(result.toolResults).toMatchObject([{ output: "fine ran" }]);
  expect(result.toolErrors.map(({ error }) => /deny rule|8 deep|was made for/.exec(error)?.[0])).toEqual([
    "deny rule",
    "8 deep",
    "was made for",
  ]);
});

test("a tool whose prompt() throws is reported, and still runs", async () => {
  const { agent, warnings } = await sdkWorld({ script: [call("t"), { text: "Done" }] });
  const prompt = () => {
    throw new Error("No guidance");
  };
  const result = await agent({ toolManager: managerOf(toolPlugin("t", { prompt })) }).run({ messages: ask() });
  expect([result.toolResults.length, warnings]).toEqual([1, ["The prompt() of the tool t failed: No guidance"]]);
});

test("a manager's relative paths start from the run's folder, and not from the process's", async () => {
  const toolCalls = [
    { name: "write", args: { path: "plan.md", content: "x" } },
    { name: "read", args: { path: "../home/notes.txt" } },
  ];
  const { agent, home, read } = await sdkWorld({ script: [{ toolCalls }, { text: "Done" }] });
  writeFiles(home, { "notes.txt": "Notes" });
  const options = { permissionMode: "plan" as const, planFilePath: "plan.md", additionalDirectories: ["../home"] };
  const permissionManager = new PermissionManager(options);
  const result = await agent({ toolManager: codingTools(), permissionManager }).run({ messages: ask() });
  expect([result.toolErrors, read("plan.md")]).toEqual([[], "x"]);
});

test("formatCompactParams words an approval", async () => {
  const { agent, cwd } = await sdkWorld({ script: [call("deploy", { to: "staging" }), { text: "Done" }] });
  const deploy = toolPlugin("deploy", {
    permissionGate: "sdk",
    formatCompactParams: ({ to }, { workdir }) => `${workdir} to ${to}`,
  });
  const facts: string[] = [];
  const onApproval = ({ preview }: any) => void facts.push(...preview.facts);
  await agent({ toolManager: managerOf(deploy), onApproval }).run({ messages: ask() });
  expect(facts).toContain(`${cwd} to staging`);
});

test("a guard that is misspelt, or given where nothing reads it, throws", async () => {
  const { agent, requests } = await sdkWorld({ script: () => ({ text: "Hi" }) });
  for (const key of ["permisionManager", "hook", "permissions", "onToolCall"])
    expect(() => agent({ [key]: {} })).toThrow(`takes no "${key}"`);
  await expect(agent().run({ messages: ask(), onToolcall() {} } as any)).rejects.toThrow('mean "onToolCall"');
  await expect(createAgentSession({ env: {}, limit: {} } as any)).rejects.toThrow('mean "limits"');
  expect(requests).toEqual([]);
});

test.each([
  ["differently is denied", "c", []],
  ["alike runs so", "b", ["b"]],
])("a call that two handlers change %s", async (_name, second, ran) => {
  const { agent } = await sdkWorld({ script: [call("t", { path: "a" }), { text: "Done" }] });
  const paths: unknown[] = [];
  const hooks = new HookManager();
  hooks.on("PreToolUse", () => ({ modifiedArgs: { path: "b" } }));
  const tool = { ...toolPlugin("t"), execute: async (args: any) => String(paths.push(args.path)) };
  const onToolCall = () => ({ modifiedArgs: { path: second } });
  await agent({ toolManager: managerOf(tool), hooks }).run({ messages: ask(), onToolCall });
  expect(paths).toEqual(ran);
});
