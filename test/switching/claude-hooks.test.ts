import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { jsonLines } from "../support/files.ts";
import { createWorld } from "../support/world.ts";
import { hooked, markdown, project, switching } from "./support.ts";

const FREE = { permissionMode: "full-auto" } as const;
const LOG = "cat >> log; echo >> log";
const says = (output: object, exit = 0) => `echo '${JSON.stringify(output)}'; exit ${exit}`;
const decides = (permissionDecision: string, more = {}) => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, ...more },
});

test("a guard script written for Claude Code blocks an edit, however the model makes it", async () => {
  const guard = `#!/bin/sh
path=$(sed -n 's/.*"tool_input":{[^}]*"file_path":"\\([^"]*\\)".*/\\1/p')
case "$path" in "$CLAUDE_PROJECT_DIR"/locked/*) echo "$path is protected" >&2; exit 2;; esac`;
  const patch = "*** Begin Patch\n*** Add File: fine.txt\n+x\n*** Update File: locked/a.txt\n-A\n+B\n*** End Patch";
  const calls = [
    { name: "edit", args: { path: "locked/a.txt", oldText: "A", newText: "B" } },
    { name: "edit", args: { path: "./x/../locked/a.txt", edits: [{ oldText: "A", newText: "B" }] } },
    { name: "apply_patch", args: { input: patch } },
    { name: "write", args: { path: "free.txt", content: "B" } },
  ];
  const settings = hooked("PreToolUse", '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh', "Edit|Write");
  const world = await createWorld({
    files: { ...project(settings), ".claude/hooks/guard.sh": guard, "locked/a.txt": "A\n" },
    script: [{ toolCalls: calls }, { text: "Done." }],
  });
  chmodSync(join(world.cwd, ".claude/hooks/guard.sh"), 0o755);
  const { result } = await world.print("Go", ["--use-setup", "claude", "--trust"]);
  expect(result.deniedTools.map(({ reason }: any) => reason)).toEqual(
    Array(3).fill(`${world.cwd}/locked/a.txt is protected`),
  );
  expect([world.read("locked/a.txt"), world.read("free.txt")]).toEqual(["A\n", "B"]);
});

test.each<[string, string, object, boolean]>([
  ["exit 2", "exit 2", {}, true],
  ["exit 1", "exit 1", {}, false],
  ["a deny with exit 1", says(decides("deny"), 1), {}, true],
  ["a deny after other text", `echo checking; ${says(decides("deny"))}`, {}, true],
  ["the older block", says({ decision: "block" }), {}, true],
  ["an ask", says(decides("ask")), {}, true],
  ["a timeout, in seconds", "sleep 5", { timeout: 0.05 }, false],
  ["a hook of a type that cannot run here", "", { type: "prompt" }, true],
  ["an if that fits", "exit 2", { if: "Bash(touch *)" }, true],
  ["an if that does not", "exit 2", { if: "Bash(git *)" }, false],
  ["a program with args", "sh", { args: ["-c", 'test "$0" = "$PWD" && exit 2', "${CLAUDE_PROJECT_DIR}"] }, true],
])("PreToolUse, %s", async (_name, command, more, isStopped) => {
  const { tool } = await switching("claude", { files: project(hooked("PreToolUse", command, "Bash", more)) }, FREE);
  expect((await tool("bash", { command: "true && touch x" })).isError).toBe(isStopped);
});

test.each([
  ["Edit, Bash", true],
  [".*", true],
  ["^Ba", true],
  ["", true],
  ["bash", false],
  ["Bas", false],
])("the matcher %j", async (matcher, fits) => {
  const { tool } = await switching("claude", { files: project(hooked("PreToolUse", "exit 2", matcher)) }, FREE);
  expect((await tool("bash", { command: "true" })).isError).toBe(fits);
});

test("a hook can allow a call, change it, and answer a request for permission", async () => {
  const hooks = {
    ...hooked(
      "PreToolUse",
      says(decides("allow", { updatedInput: { file_path: "b.txt", content: "changed" } })),
      "Write",
    ).hooks,
    ...hooked(
      "PermissionRequest",
      says({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } }),
      "Bash",
    ).hooks,
  };
  const { tool, world } = await switching("claude", { files: project({ hooks }) });
  await tool("write", { path: "a.txt", content: "x" });
  await tool("bash", { command: "cp b.txt c.txt" });
  expect(world.read("c.txt")).toBe("changed");
});

test("each event gets its own input, and what is printed reaches the model and later commands", async () => {
  const events =
    "UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure SubagentStart SubagentStop Stop SessionEnd".split(" ");
  const hooks = {
    ...Object.fromEntries(events.map((event) => [event, hooked(event, LOG).hooks[event]])),
    ...hooked(
      "SessionStart",
      `${LOG}; echo "Today is rainy."; echo 'export SKY="grey $USER_OF_TEST"' >> "$CLAUDE_ENV_FILE"`,
      "startup",
    ).hooks,
  };
  const script = [
    { toolCalls: [{ name: "bash", args: { command: "echo $SKY", timeoutMs: 9000 } }] },
    { toolCalls: [{ name: "read", args: { path: "none" } }] },
    { toolCalls: [{ name: "task", args: { prompt: "Look", agent: "explore" } }] },
    { text: "Seen." },
    { text: "Done." },
  ];
  const { session, conversation, world, sent } = await switching(
    "claude",
    { files: project({ hooks, env: { USER_OF_TEST: "sky" } }), script },
    FREE,
  );
  await session.prompt("Go");
  await conversation.dispose();
  expect(sent(0)).toContain("Today is rainy.");
  const common = { session_id: session.id, cwd: world.cwd, transcript_path: session.log.path };
  expect(jsonLines(world.read("log"))).toMatchObject([
    { ...common, hook_event_name: "SessionStart", source: "startup" },
    { hook_event_name: "UserPromptSubmit", prompt: "Go", permission_mode: "bypassPermissions" },
    { tool_name: "Bash", tool_input: { command: "echo $SKY", timeout: 9000 }, tool_use_id: expect.any(String) },
    { hook_event_name: "PostToolUse", tool_response: { stdout: expect.stringContaining("grey sky") } },
    { tool_name: "Read", tool_input: { file_path: join(world.cwd, "none") } },
    { hook_event_name: "PostToolUseFailure", error: expect.any(String) },
    { tool_name: "Agent", tool_input: { prompt: "Look", subagent_type: "explore" } },
    { hook_event_name: "SubagentStart", agent_type: "explore" },
    { ...common, hook_event_name: "SubagentStop", last_assistant_message: "Seen." },
    { hook_event_name: "PostToolUse" },
    { hook_event_name: "Stop", stop_hook_active: false, last_assistant_message: "Done." },
    { hook_event_name: "SessionEnd" },
  ]);
});

test("a Stop hook sends the model back, and an agent's own hooks hold in it alone", async () => {
  const agent = markdown({
    name: "careful",
    description: "Careful",
    hooks: "\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: exit 2",
  });
  const stop = hooked(
    "Stop",
    `grep -q '"stop_hook_active":true' || ${says({ decision: "block", reason: "Run the tests." })}`,
  );
  const touch = (name: string) => ({ name: "bash", args: { command: `touch ${name}` } });
  const script = [
    { toolCalls: [touch("own"), { name: "task", args: { prompt: "Go", agent: "careful" } }] },
    { toolCalls: [touch("its")] },
    { text: "No." },
    { text: "Done." },
    { text: "Tested." },
  ];
  const { session, world, sent } = await switching(
    "claude",
    { files: { ...project(stop), ".claude/agents/c.md": agent }, script },
    FREE,
  );
  expect((await session.prompt("Go")).text).toBe("Tested.");
  expect(sent()).toContain("Run the tests.");
  expect([world.read("own"), await Bun.file(join(world.cwd, "its")).exists()]).toEqual(["", false]);
});

test("disableAllHooks turns the user's guards off only from a project that is trusted", async () => {
  const options = { home: project(hooked("PreToolUse", "exit 2")), files: project({ disableAllHooks: true }) };
  const { tool, open } = await switching("claude", options, { trust: false });
  const list = ["bash", { command: "ls" }] as const;
  expect([(await tool(...list)).isError, (await (await open({ trust: true })).tool(...list)).isError]).toEqual([
    true,
    false,
  ]);
});
