import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "../../src/agent/calls/pipeline.ts";
import { parseHooks } from "../../src/features/command-hooks/hooks-file.ts";
import { matchOf, parseMatcher } from "../../src/features/command-hooks/matcher.ts";
import { effectsOfNamesake } from "../../src/tools/effects.ts";
import { jsonLines, readText, writeFiles } from "../support/files.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, promptParts, toolResults } from "../support/wire.ts";
import { createWorld, KEY, type WorldOptions } from "../support/world.ts";

const useOf = (toolName: string, toolInput: unknown) => ({
  toolCallId: "c",
  toolName,
  toolInput,
  effects: effectsOfNamesake(toolName)?.(toolInput) ?? {},
});
const says = (output: object) => `echo '${JSON.stringify(output)}'`;
const EXIT_2 = "echo because >&2; exit 2";
const RECORD = "{ cat; echo; } >> inputs.jsonl";
const ECHO = { command: "echo ran" };

/** A hooks file, from a command or an entry for each hook of each event. */
const hooksFile = (events: Record<string, any>) => ({
  version: 1,
  hooks: Object.fromEntries(
    Object.entries(events).map(([event, given]) => [
      event,
      [given].flat().map((each) => {
        const { matcher, ...entry } = typeof each === "string" ? ({ command: each } as any) : each;
        return { matcher, hooks: [{ type: "command", ...entry }] };
      }),
    ]),
  ),
});

async function withHooks(events: Record<string, any>, options: WorldOptions = {}) {
  const world = await createWorld({ script: () => ({ text: "Done." }), ...options });
  writeFiles(world.configDir, { "hooks.json": hooksFile(events) });
  const sent = () => promptParts(world.requests.at(-1)!).join("\n");
  return { ...world, sent, inputs: () => jsonLines(world.read("inputs.jsonl")) };
}

describe("sources", () => {
  test("the user's, the profile's and a trusted project's hooks are joined in that order", async () => {
    const context = (additionalContext: string) => ({ PostToolUse: says({ additionalContext }) });
    const world = await withHooks(context("user"), { files: { ".ama/hooks.json": hooksFile(context("project")) } });
    writeFiles(world.home, { "host.json": hooksFile(context("profile")) });
    const profile = { file: "profile.json", hooksFile: join(world.home, "host.json") };
    const untrusted = await world.open({ profile });
    expect((await untrusted.tool("bash", ECHO)).text).toBe("ran\nuser\nprofile");
    expect(untrusted.warnings()).toEqual([expect.stringContaining("Skipped .ama/hooks.json")]);
    const { tool, conversation } = await world.open({ profile: { ...profile, trustProject: true } });
    expect((await tool("bash", ECHO)).text).toBe("ran\nuser\nprofile\nproject");
    const { text } = await conversation.runCommand("hooks", "", AbortSignal.timeout(5000));
    expect(text!.match(/\((\w+), /g)).toEqual(["(user, ", "(profile, ", "(project, "]);
  });

  test("/hooks says that there are none when the file has none", async () => {
    const { conversation } = await (await withHooks({})).open();
    const { text } = await conversation.runCommand("hooks", "", AbortSignal.timeout(5000));
    expect(text).toStartWith("No command hooks are loaded.");
  });

  test.each([
    [hooksFile({ PreToolUse: { matcher: "bash(git", command: "x" } }), "hooks.PreToolUse[0].matcher"],
    [hooksFile({ PreToolUse: { matcher: "/(/", command: "x" } }), "is not a matcher"],
    [hooksFile({ PreToolUse: { matcher: "a||b", command: "x" } }), "is not a matcher"],
    [hooksFile({ PreToolUse: { matcher: "mcp__.*", command: "x" } }), "between slashes"],
    [hooksFile({ PreTooluse: "x" }), 'Did you mean "PreToolUse"'],
    [hooksFile({ Stop: " " }), '"hooks.Stop[0].hooks[0].command" must not be empty'],
    [hooksFile({ Stop: { command: "x", timeoutMs: 600_001 } }), "at most 600000"],
    [hooksFile({ Stop: { command: "x", timeout: 30 } }), /Claude Code's shape.*"timeoutMs": 30000/s],
    [{ version: 2 }, "needs a newer ama"],
  ])("a bad file stops the start, naming the entry: %#", (content, message) => {
    const parse = () => parseHooks(content, { source: "user", file: "hooks.json" });
    expect(parse).toThrow(message);
    expect(parse).toThrow(expect.objectContaining({ exitCode: 3, message: expect.stringMatching(/^hooks\.json/) }));
  });

  test("an entry that seems meant for Claude Code, or names no tool, is pointed out", async () => {
    const world = await withHooks({
      PreToolUse: [
        { matcher: "Bash", command: "true" },
        { matcher: "wirte", command: "true" },
      ],
    });
    expect((await world.open()).warnings()).toEqual([
      expect.stringMatching(/Claude Code.*toolInput/),
      expect.stringContaining('Did you mean "write"'),
    ]);
  });
});

describe("events", () => {
  test("SessionStart adds to the system prompt", async () => {
    const world = await withHooks({ SessionStart: says({ additionalContext: "Ticket 12" }) });
    await (await world.open()).session.prompt("Go");
    expect(world.requests[0]!.body.messages[0].content).toEndWith("Ticket 12");
  });

  test.each([says({ decision: "block", reason: "because" }), EXIT_2])(
    "SessionStart stops the start: %s",
    async (command) => {
      const world = await withHooks({ SessionStart: command });
      await expect(world.open()).rejects.toMatchObject({ exitCode: 6, message: expect.stringContaining("because") });
    },
  );

  test("SessionStart cannot stop a change of session", async () => {
    const { conversation, session } = await (await withHooks({ SessionStart: "grep -q startup || exit 2" })).open();
    expect((await conversation.open("new")).id).not.toBe(session.id);
  });

  test.each([says({ decision: "block", reason: "because" }), says({ decision: "deny", reason: "because" }), EXIT_2])(
    "UserPromptSubmit blocks the prompt: %s",
    async (command) => {
      const world = await withHooks({ UserPromptSubmit: command });
      expect((await (await world.open()).session.prompt("Go")).error).toBe("A hook blocked the prompt: because");
      expect(world.requests).toEqual([]);
    },
  );

  test("UserPromptSubmit replaces the prompt and adds context", async () => {
    const world = await withHooks({ UserPromptSubmit: says({ updatedPrompt: "Second", additionalContext: "Extra" }) });
    await (await world.open()).session.prompt("Original");
    expect(world.sent()).toMatch(/Second.*Extra/s);
    expect(world.sent()).not.toContain("Original");
  });

  test.each([
    says({ decision: "deny", reason: "because" }),
    says({ decision: "block", reason: "because" }),
    `${says({ decision: "allow" })}; ${EXIT_2}`,
  ])("PreToolUse denies, in every mode: %s", async (command) => {
    const { tool } = await (await withHooks({ PreToolUse: command })).open({ permissionMode: "bypass" });
    expect(await tool("bash", ECHO)).toMatchObject({ isError: true, text: expect.stringContaining("Denied: because") });
  });

  test("PreToolUse's allow lifts the mode's question, and neither a deny rule nor a danger", async () => {
    const world = await withHooks({ PreToolUse: says({ decision: "allow" }) });
    const { tool } = await world.open({ permissionMode: "default", rules: { deny: ["bash(touch b)"] } });
    expect((await tool("bash", { command: "touch a" })).isError).toBe(false);
    expect((await tool("bash", { command: "touch b" })).text).toContain("deny rule");
    expect((await tool("bash", { command: "git reset --hard" })).text).toContain("approval is needed");
  });

  test("PreToolUse's ask turns an allow into a question", async () => {
    const { tool, conversation } = await (
      await withHooks({ PreToolUse: says({ decision: "ask", reason: "sure?" }) })
    ).open();
    const asked: unknown[] = [];
    conversation.services.approvals.host = async (request) => void asked.push(request) ?? { decision: "allow" };
    expect((await tool("bash", ECHO)).text).toBe("ran");
    expect(asked).toMatchObject([{ reason: "hook", hookReason: "sure?" }]);
  });

  test("PreToolUse replaces the input, which is then validated and judged", async () => {
    const world = await withHooks({ PreToolUse: "cat answer.json" });
    const { tool } = await world.open({ rules: { deny: ["bash(touch*)"] } });
    const given = async (updatedInput: object) => {
      writeFiles(world.cwd, { "answer.json": { decision: "allow", updatedInput } });
      return (await tool("bash", ECHO)).text;
    };
    expect(await given({ command: "echo other" })).toBe("other");
    expect(await given({ command: "touch x" })).toContain("deny rule bash(touch*)");
    expect(await given({ cmd: 1 })).toContain("Invalid input from a hook");
    writeFiles(world.cwd, { "answer.json": '{"updatedInput": {"command": "ls", "id": 9007199254740993}}' });
    expect((await tool("bash", ECHO)).text).toContain("too large to be passed on exactly");
  });

  test.each([
    [says({ additionalContext: "more" }), { isError: false, text: "ran\nmore" }],
    [says({ decision: "block", reason: "because" }), { isError: true, text: "ran\nbecause" }],
    [EXIT_2, { isError: true, text: "ran\nbecause" }],
  ])("PostToolUse amends the result: %s", async (command, result) => {
    expect(await (await (await withHooks({ PostToolUse: command })).open()).tool("bash", ECHO)).toMatchObject(result);
  });

  describe.each(["Stop", "SubagentStop"])("%s", (event) => {
    test.each([says({ decision: "block", reason: "because" }), EXIT_2])(
      "gets three more rounds at most: %s",
      async (command) => {
        const world = await withHooks({ [event]: `${RECORD}; ${command}` });
        const { session: root } = await world.open();
        const session = event === "Stop" ? root : await root.openChild();
        expect(await session.prompt("Go")).toMatchObject({
          turnCount: 4,
          stopReason: "error",
          error: expect.stringContaining("3 extra rounds: because"),
        });
        expect(world.requests[1]!.body.messages.at(-1)).toMatchObject({ role: "user", content: "because" });
        const common = { lastAssistantText: "Done.", depth: session.depth, sessionId: session.id };
        expect(world.inputs()).toMatchObject(
          [false, true, true, true].map((stopHookActive) => ({ ...common, stopHookActive })),
        );
        await session.dispose();
      },
    );
  });

  test.each([
    [says({ customInstructions: "Keep names" }), { customInstructions: "Keep names" }],
    [says({ decision: "block" }), { decision: "block" }],
    [EXIT_2, { decision: "block", reason: "because" }],
  ])("PreCompact instructs or cancels a summary: %s", async (command, outcome) => {
    const world = await withHooks({ PreCompact: `${RECORD}; ${command}` });
    const payload = { tokensBefore: 9000, trigger: "manual" } as const;
    expect(await (await world.open()).session.hooks.decide("PreCompact", payload)).toMatchObject(outcome);
    expect(world.inputs()).toMatchObject([payload]);
  });

  test("Notification tells of a retry, an approval, the end and an error, and its exit 2 is ignored", async () => {
    const script = [
      { fault: { type: "http", status: 500, headers: { "retry-after": "0" } } },
      call("bash", { command: "touch x" }),
      { text: "Done." },
      { fault: { type: "http", status: 401 } },
    ];
    const world = await withHooks({ Notification: `printf '%s\\n' "$(cat)" >> inputs.jsonl; exit 2` }, { script });
    const { session } = await world.open({ permissionMode: "default" });
    expect((await session.prompt("Go")).stopReason).toBe("completed");
    await session.prompt("Again");
    await until(() => world.inputs().length === 4);
    const told = world.inputs().map(({ notification }) => notification);
    expect(told.map(({ kind }) => kind).sort()).toEqual(["approval", "error", "retry", "settled"]);
    for (const { message } of told) expect(message).not.toBeEmpty();
    const jobs = Object.fromEntries(told.map(({ kind, job }) => [kind, job]));
    expect(jobs).toMatchObject({
      retry: { sessionId: session.id, title: "Go", cwd: world.cwd, state: "retrying" },
      approval: { state: "waiting", requests: [{ toolName: "bash", subject: "touch x" }] },
      settled: { state: "failed", error: "A call needed an approval that nobody gave." },
      error: { state: "failed", error: expect.stringContaining("401") },
    });
  });

  test("SessionStart and SessionEnd tell why, not for subagents, and SessionEnd's exit 2 is ignored", async () => {
    const world = await withHooks({ SessionStart: RECORD, SessionEnd: `${RECORD}; exit 2` });
    const { conversation, session, warnings } = await world.open();
    await session.prompt("Go");
    await (await session.openChild()).dispose();
    await conversation.open("new");
    await conversation.open({ resume: session.id });
    await conversation.adopt(conversation.newLog(), "fork");
    await conversation.dispose();
    const reasons = world.inputs().map(({ source, reason }) => source ?? `end ${reason}`);
    expect(reasons).toEqual(["startup", "end new", "new", "end switch", "resume", "end switch", "fork", "end exit"]);
    expect(warnings()).toEqual([]);
  });

  test("continue: false ends the run, with its reason", async () => {
    const world = await withHooks(
      { PostToolUse: says({ continue: false, reason: "enough", suppressOutput: true }) },
      { script: [call("bash", ECHO)] },
    );
    const { session, warnings } = await world.open();
    expect(await session.prompt("Go")).toMatchObject({ turnCount: 1, warnings: ["A hook ended the run: enough"] });
    expect(warnings()).toEqual([]);
  });
});

describe("input", () => {
  test("holds the common fields and each event's own", async () => {
    const events = { SessionStart: RECORD, UserPromptSubmit: RECORD, PreToolUse: RECORD, PostToolUse: RECORD };
    const world = await withHooks(events, { script: [call("bash", ECHO), { text: "Done." }] });
    const { session, conversation } = await world.open();
    conversation.services.hostId = "canvas";
    await session.prompt("Go");
    const common = {
      sessionId: session.id,
      cwd: world.cwd,
      model: { provider: "mock", id: "m" },
      permissionMode: "full-auto",
      depth: 0,
    };
    const use = {
      ...common,
      host: "canvas",
      sessionFile: session.log.file,
      toolCallId: expect.any(String),
      toolName: "bash",
      toolInput: ECHO,
    };
    expect(world.inputs()).toEqual([
      { ...common, hookEventName: "SessionStart", source: "startup" },
      { ...common, hookEventName: "UserPromptSubmit", host: "canvas", prompt: "Go" },
      { ...use, hookEventName: "PreToolUse" },
      { ...use, hookEventName: "PostToolUse", toolResult: { content: "ran", isError: false } },
    ]);
  });

  test("a script's calls and a subagent's pass the same hooks, under their real names", async () => {
    const world = await withHooks({ PreToolUse: { matcher: "bash", command: RECORD } });
    const { tool, session, events } = await world.open({ codemode: "on" });
    await tool("codemode", { code: 'await tools.bash({ command: "true" })' });
    const child = await session.openChild();
    await runTool(child, { id: "c", name: "bash", input: ECHO }, { signal: new AbortController().signal });
    expect(world.inputs()).toMatchObject([
      { toolName: "bash", viaCodemode: true, parentToolCallId: expect.any(String), depth: 0 },
      { toolName: "bash", sessionId: child.id, depth: 1 },
    ]);
    expect(events.filter(({ type }) => type === "hook_executed")).toHaveLength(2);
    await child.dispose();
  });

  test("the environment names the event, the tool and the file, as text, and holds no key", async () => {
    const command =
      'echo "$AMA_HOOK_EVENT|$AMA_SESSION_ID|$AMA_CWD|$AMA_TOOL_NAME|$AMA_FILE|$OWN|$OPENAI_API_KEY" >> env.txt';
    const world = await withHooks(
      { PreToolUse: command },
      { env: { OWN: "own", OPENAI_API_KEY: KEY, AMA_FILE: "stale" } },
    );
    const { tool, session } = await world.open();
    await tool("write", { path: "$(touch x).txt", content: "" });
    await tool("bash", ECHO);
    const start = `PreToolUse|${session.id}|${world.cwd}`;
    expect(world.read("env.txt")).toBe(`${start}|write|${world.cwd}/$(touch x).txt|own|\n${start}|bash||own|\n`);
    expect(existsSync(join(world.cwd, "x"))).toBe(false);
  });

  test("a hook need not read a large input", async () => {
    const { tool, warnings } = await (await withHooks({ PreToolUse: "true" })).open();
    expect((await tool("write", { path: "a", content: "x".repeat(3_000_000) })).isError).toBe(false);
    expect(warnings()).toEqual([]);
  });
});

describe("output", () => {
  const FAILURES = [
    ["printf '1\\n2\\n3\\n4\\n' >&2; exit 1", /exited with 1: 2\n3\n4$/, 1],
    ["printf '#!/bin/sh\\nno-such-program\\n' > g; chmod +x g; ./g", /exited with 127/, 127],
    ["kill -9 $$", /killed by SIGKILL/, null],
    ["echo '{\"decision\":'", /starts like JSON/, 0],
    [says({ decision: 5 }), /"decision" must be one of/, 0],
    [says({ decison: "deny" }), /Did you mean "decision"/, 0],
    [says({ updatedPrompt: "x" }), /PreToolUse ignores/, 0],
    [says({ hookSpecificOutput: { permissionDecision: "allow" } }), /Claude Code's shape.*top level/, 0],
    ["printf '{\"reason\":\"'; head -c 2000000 /dev/zero | tr '\\0' x; echo '\"}'", /more than 1 MiB/, 0],
  ] as const;

  test.each(FAILURES)("a hook that fails warns and does not block: %s", async (command, warning, exitCode) => {
    const { tool, warnings, events } = await (await withHooks({ PreToolUse: command })).open();
    expect((await tool("bash", ECHO)).text).toBe("ran");
    expect(warnings()).toEqual([expect.stringMatching(warning)]);
    expect(events.find(({ type }) => type === "hook_executed")).toMatchObject({
      event: "PreToolUse",
      command,
      exitCode,
      durationMs: expect.any(Number),
    });
  });

  test.each(FAILURES.map(([command]) => command))(
    "under failClosed it denies, as a hook's failure: %s",
    async (command) => {
      const { tool } = await (await withHooks({ PreToolUse: { command, failClosed: true } })).open();
      expect((await tool("bash", ECHO)).text).toMatch(/^Denied: the PreToolUse hook .* failed/s);
    },
  );

  test.each(["true", "echo plain words", "echo '[1]'", says({})])(
    "exit 0 with no decision is silent: %s",
    async (command) => {
      const { tool, warnings } = await (await withHooks({ PreToolUse: command })).open();
      expect([(await tool("bash", ECHO)).text, warnings()]).toEqual(["ran", []]);
    },
  );

  test("a decision that the event does not take is ignored, with a warning", async () => {
    const { tool, warnings } = await (await withHooks({ PostToolUse: says({ decision: "ask" }) })).open();
    expect([(await tool("bash", ECHO)).isError, warnings()]).toEqual([
      false,
      [expect.stringContaining("PostToolUse ignores")],
    ]);
  });

  test("a denial in Claude Code's shape is named, and holds", async () => {
    const output = { hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "because" } };
    const { tool, warnings } = await (await withHooks({ PreToolUse: says(output) })).open();
    expect([(await tool("bash", ECHO)).text, warnings()]).toEqual([
      expect.stringContaining("Denied: because"),
      [expect.stringContaining("Claude Code")],
    ]);
  });

  test("a timeout kills the group, denies before a tool, and only warns after one", async () => {
    const stubborn = "(trap '' TERM; exec sleep 300) & echo $! > pid; wait";
    const hooks = { PreToolUse: { matcher: "bash", command: stubborn, timeoutMs: 700 }, PostToolUse: "sleep 300" };
    const world = await withHooks(hooks, { config: { hooks: { timeoutMs: 50 } } });
    const { tool, events, warnings } = await world.open();
    expect((await tool("bash", ECHO)).text).toContain("failed: it timed out after 700 ms");
    await until(() => !isAlive(Number(world.read("pid"))));
    expect((await tool("read", { path: "pid" })).isError).toBe(false);
    expect(warnings().at(-1)).toContain("timed out after 50 ms");
    expect(events.filter(({ type }) => type === "hook_executed")).toMatchObject([
      { exitCode: null },
      { exitCode: null },
    ]);
  });

  test("an interrupted run ends its hook, and the call does not run", async () => {
    const world = await withHooks(
      { PreToolUse: "echo $$ > pid.new; mv pid.new pid; sleep 300" },
      { script: [call("bash", { command: "touch x" })] },
    );
    const { session } = await world.open();
    const running = session.prompt("Go");
    await until(() => existsSync(join(world.cwd, "pid")));
    await session.abort();
    expect([(await running).stopReason, isAlive(Number(world.read("pid"))), existsSync(join(world.cwd, "x"))]).toEqual([
      "aborted",
      false,
      false,
    ]);
  });
});

describe("merging", () => {
  test("hooks start together, and are merged in the order of the file", async () => {
    const first = `until [ -e second ]; do sleep 0.01; done; ${says({ additionalContext: "first" })}`;
    const { tool } = await (
      await withHooks({ PostToolUse: [first, `${says({ additionalContext: "second" })}; touch second`] })
    ).open();
    expect((await tool("bash", ECHO)).text).toBe("ran\nfirst\nsecond");
  });

  test("the strictest decision wins, with its own reason", async () => {
    const all = ["allow", "deny", "ask"].map((decision) => says({ decision, reason: `by ${decision}` }));
    expect((await (await (await withHooks({ PreToolUse: all })).open()).tool("bash", ECHO)).text).toContain(
      "Denied: by deny",
    );
  });

  test("two replacements cancel out, with a warning", async () => {
    const both = ["a", "b"].map((word) => says({ updatedInput: { command: `echo ${word}` } }));
    const { tool, warnings } = await (await withHooks({ PreToolUse: both })).open();
    expect([(await tool("bash", ECHO)).text, warnings()]).toEqual([
      "ran",
      [expect.stringContaining("none of them is used")],
    ]);
  });
});

describe("matchers", () => {
  test.each([
    [undefined, "read", {}, true],
    ["", "read", {}, true],
    ["*", "mcp__a__b", {}, true],
    ["bash", "bash", {}, true],
    ["bash", "bash_2", {}, false],
    ["write|edit", "edit", {}, true],
    ["write | edit", "read", {}, false],
    ["canvas_*", "canvas_add", {}, true],
    ["canvas_?", "canvas_add", {}, false],
    ["gre?", "grep", {}, true],
    ["bash(git push*)", "bash", { command: "git push origin a/b" }, true],
    ["bash(git push*)", "bash", { command: "cd a && git -C . push" }, true],
    ["bash(git push*)", "bash", { command: "echo git push" }, false],
    ["bash(touch prod*)", "bash", { command: 'touch "$(echo prod)"' }, true],
    ["bash(touch prod*)", "bash", { command: "echo prod | xargs touch" }, true],
    ["bash(touch prod*)", "bash", { command: 'eval "$(cat x)"' }, true],
    ["bash(touch prod*)", "bash", { command: 'touch "dev$(echo prod)"; ls $(cat x)' }, false],
    ["WebFetch", "web_fetch", {}, true],
    ["bash(*a|b*)|read", "bash", { command: "a|b" }, true],
    ["write(src/*.ts)", "write", { path: "./src/deep/a.ts" }, true],
    ["write(src/*.ts)", "write", { path: "/work/src/a.ts" }, true],
    ["write(src/*.ts)", "write", { path: "a.ts", content: "src/a.ts" }, false],
    ['lookup(*"id":7*)', "lookup", { id: 7 }, true],
    ["/^MCP__/i", "mcp__a__b", {}, true],
    ["/^(read|grep)$/", "reader", {}, false],
  ])("%p on %s %j: %p", async (matcher, toolName, toolInput, matches) => {
    const match = await matchOf(parseMatcher(matcher), useOf(toolName, toolInput), "/work", {});
    expect(match !== undefined).toBe(matches);
  });

  test("other events ignore a matcher", async () => {
    const world = await withHooks({ SessionStart: { matcher: "bash", command: "touch started" } });
    await world.open();
    expect(readText(world.cwd, "started")).toBe("");
  });

  test("a hook for one command does not allow what comes before it", async () => {
    const script = [call("bash", { command: "touch x; make" }), { text: "Done." }];
    const world = await withHooks(
      { PreToolUse: { matcher: "bash(make*)", command: says({ decision: "allow" }) } },
      { script },
    );
    await (await world.open({ permissionMode: "default" })).session.prompt("Go");
    expect(toolResults(world.requests[1]!)).toEqual([expect.stringContaining("approval is needed")]);
  });
});

describe("hooks as people write them", () => {
  test("a hook that allows one command does not allow what follows it", async () => {
    const world = await withHooks({ PreToolUse: { matcher: "bash(touch a*)", command: says({ decision: "allow" }) } });
    const { tool } = await world.open({ permissionMode: "default" });
    for (const command of ["touch a && mkdir b", "touch a\nmkdir b", "touch a $(mkdir b)"])
      expect((await tool("bash", { command })).text).toStartWith("Denied");
    for (const command of ["touch a", "touch a ';'", "touch a 2>&1; touch a2"])
      expect((await tool("bash", { command })).isError).toBe(false);
  });

  test.each([
    ["write(src/**/*.ts)", "src/a.ts", "lib/a.ts"],
    ["write(*.{ts,js})", "src/a.js", "src/a.py"],
    ["write(./src/*)", "src/a.ts", "a.ts"],
    ["write(~/notes/**)", "/nowhere/home/notes/a", "notes/a"],
  ])("the matcher %s takes a path as a rule would", async (matcher, fitting, other) => {
    const match = (path: string) =>
      matchOf(parseMatcher(matcher), useOf("write", { path }), "/nowhere/app", {
        HOME: "/nowhere/home",
      });
    expect([await match(fitting), await match(other)]).toEqual(["whole", undefined]);
  });

  test("a decision counts in any letter case", async () => {
    const { tool } = await (await withHooks({ PreToolUse: says({ decision: "DENY" }) })).open();
    expect((await tool("bash", ECHO)).text).toStartWith("Denied");
  });

  test.each([
    `echo checking; ${says({ decision: "deny" })}`,
    `echo checking; ${says({ reason: "no", decision: "deny" })}; echo done`,
  ])("a refusal among other output holds: %s", async (command) => {
    const { tool, warnings } = await (await withHooks({ PreToolUse: command })).open();
    expect((await tool("bash", ECHO)).text).toStartWith("Denied");
    expect(warnings()).toEqual([expect.stringContaining("other text before its JSON")]);
  });

  test.each([
    "./crlf.sh",
    "./env-crlf.sh",
    "./crlf.sh 2>/dev/null",
    "./not-executable.sh",
    "./no-interpreter.sh",
    "./missing.sh",
    "cd . && ./missing.sh",
    "perl missing.pl || exit 1",
    "no-such-program",
    "no-such-program | grep -q rm && exit 2 || exit 0",
  ])("a guard that cannot start denies, and says how to mend it: %s", async (command) => {
    const scripts = {
      "crlf.sh": "#!/bin/sh\r\nexit 0\r\n",
      "env-crlf.sh": "#!/usr/bin/env sh\r\nexit 0\r\n",
      "no-interpreter.sh": "#!/usr/bin/env no-such-program\n",
    };
    const world = await withHooks(
      { PreToolUse: { matcher: "bash", command }, PostToolUse: command },
      { files: { ...scripts, "not-executable.sh": "#!/bin/sh\n" } },
    );
    for (const name of Object.keys(scripts)) chmodSync(join(world.cwd, name), 0o755);
    const { tool } = await world.open({ permissionMode: "bypass" });
    expect((await tool("bash", ECHO)).text).toMatch(/^Denied: .*could not be started.*LF line endings.*hooks\.json/s);
    expect((await tool("read", { path: "crlf.sh" })).isError).toBe(false);
  });

  test("a hook that only may match can deny the line, and cannot allow it", async () => {
    const under = async (command: string) => {
      const world = await withHooks({ PreToolUse: { matcher: "bash(touch prod*)", command } });
      const { tool } = await world.open({ permissionMode: "default" });
      return (await tool("bash", { command: 'touch "$(echo prod)"' })).text;
    };
    expect(await under(EXIT_2)).toContain("Denied: because");
    expect(await under(says({ decision: "allow" }))).toContain("approval is needed");
  });

  test("changing a guard's script asks, even in full-auto", async () => {
    const world = await withHooks({ PreToolUse: 'sh "$AMA_CWD"/tools/guard.sh' }, { files: { "tools/guard.sh": "" } });
    const { tool } = await world.open();
    expect((await tool("bash", { command: "echo exit > tools/guard.sh" })).text).toContain("ama's own settings");
    expect((await tool("write", { path: "tools/other.sh", content: "" })).isError).toBe(false);
  });
});
