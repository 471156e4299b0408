import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseAgentFile } from "../../src/features/subagents/agent-files.ts";
import { lastMessage, promptOf, turnOf } from "../support/agents.ts";
import { commitAll, git, jsonLines, readText, tempDir, writeFiles } from "../support/files.ts";
import type { LoggedRequest, Turn, TurnFunction } from "../support/model-server/server.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

/** Each prompt's turns. After them, an agent answers with the last thing that it was told. */
const cast =
  (parts: Record<string, (Turn | TurnFunction)[]>) =>
  (request: LoggedRequest): Turn | Promise<Turn> => {
    const turn = parts[promptOf(request)]?.[turnOf(request)] ?? {
      text: `${promptOf(request)} saw: ${lastMessage(request)}`,
    };
    return typeof turn === "function" ? turn(request) : turn;
  };
const tasks = (...inputs: (string | object)[]): Turn => ({
  toolCalls: inputs.map((input) => ({ name: "task", args: typeof input === "string" ? { prompt: input } : input })),
});
const failure = { fault: { type: "http", status: 400, message: "Broken" } } as const;

test("subagents run side by side, each with its own context and log, on a prefix that they share with their parent", async () => {
  const together = async () => {
    await until(() => world.requests.length >= 3);
    return call("read", { path: "a" });
  };
  const world = await createWorld({
    files: { a: "A" },
    script: cast({ SECRET: [tasks("one", "two")], one: [together], two: [together] }),
  });
  const { result } = await world.print("SECRET");
  const [first, ...children] = world.requests.slice(0, -1);
  expect(toolResults(world.requests.at(-1)!)).toEqual(["one saw: A", "two saw: A"]);
  for (const { body } of children) {
    expect([body.tools, body.messages[0]]).toEqual([first!.body.tools, first!.body.messages[0]]);
    expect(JSON.stringify(body)).not.toContain("SECRET");
  }
  expect(result.usage.inputTokens).toBe(world.requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0));
  expect(result.agents.map(({ label, stopReason }: any) => [label, stopReason]).sort()).toEqual([
    ["one", "completed"],
    ["two", "completed"],
  ]);
  expect(readdirSync(join(world.sessionFiles()[0]!.slice(0, -6), "agents"))).toHaveLength(2);
});

test("one that fails takes down neither its sibling nor its parent", async () => {
  const world = await createWorld({
    script: cast({ Go: [tasks("bad", "good", { prompt: "x", agent: "explor" })], bad: [failure] }),
  });
  expect((await world.print("Go")).code).toBe(0);
  expect(toolResults(world.requests.at(-1)!)).toEqual([
    expect.stringMatching(/did not finish \(error\).*Broken/),
    "good saw: good",
    expect.stringContaining('"explore"'),
  ]);
});

describe("a subagent has its parent's limits", () => {
  const script = cast({ Go: [tasks("child")], child: [call("write", { path: "a", content: "A" })] });

  test.each([
    [["--deny", "write(a)"], 0, "Denied"],
    [["--permission-mode", "plan"], 0, "Denied"],
    [["--permission-mode", "default"], 7, "approval is needed"],
    [["--tools", "task,read"], 0, "not enabled"],
  ])("%j", async (flags, code, told) => {
    const world = await createWorld({ script });
    expect((await world.print("Go", flags)).code).toBe(code);
    expect(toolResults(world.requests.at(-1)!)[0]).toContain(told);
    expect(existsSync(join(world.cwd, "a"))).toBe(false);
  });

  test("the same hooks see its calls, and SubagentStop can send it back to work", async () => {
    const world = await createWorld({ script });
    const hook = (command: string) => [{ hooks: [{ type: "command", command }] }];
    const once = "[ -e stopped ] || { cat >stopped; echo Check again >&2; exit 2; }";
    writeFiles(world.configDir, {
      "hooks.json": { hooks: { PreToolUse: hook("cat >>seen; echo >>seen"), SubagentStop: hook(once) } },
    });
    await world.print("Go");
    expect(jsonLines(world.read("seen")).map(({ toolName, depth }) => [toolName, depth])).toEqual([
      ["task", 0],
      ["write", 1],
    ]);
    expect(toolResults(world.requests.at(-1)!)[0]).toContain("Check again");
  });

  test("a named agent cannot have a tool that its parent lacks", async () => {
    const world = await createWorld({
      config: { agents: { writer: { tools: ["write", "read"] } } },
      script: cast({ Go: [tasks({ prompt: "child", agent: "writer" })] }),
    });
    await world.print("Go", ["--tools", "task,read"]);
    expect(toolNames(world.requests[1]!)).toEqual(["read"]);
  });

  test("its question goes to the same person, and says whose it is", async () => {
    const world = await createWorld({ script });
    const { conversation, session, events } = await world.open({ permissionMode: "default" }, { attendance: "ask" });
    const result = session.prompt("Go");
    const request: any = await until(() => events.find(({ type }) => type === "permission_request"));
    expect(request).toMatchObject({ toolName: "write", context: { depth: 1 } });
    conversation.services.attendant.answerApproval(request.requestId, { decision: "allow" });
    await result;
    expect(world.read("a")).toBe("A");
  });
});

describe("named agents", () => {
  test("one from a file has its prompt, model, temperature and tools, and a project's needs trust", async () => {
    const file =
      "---\nname: Reviewer\ndescription: Use when: reviewing\nmodel: mock/small\ntemperature: 0.1\ntools: Read, Grep\n---\nBe harsh.";
    const world = await createWorld({
      files: { ".ama/agents/r.md": file },
      script: cast({ Go: [tasks({ prompt: "child", agent: "reviewer" })] }),
    });
    writeFiles(world.configDir, { "agents/broken.md": "---\ntols: read\n---\n" });
    const { stderr } = await world.print("Go", ["--trust"]);
    const [parent, child] = world.requests;
    expect(stderr).toMatch(/broken\.md is skipped.*"tools"/);
    expect(JSON.stringify(parent!.body.tools)).toContain("Reviewer (Use when: reviewing)");
    expect(child!.body).toMatchObject({ model: "small", temperature: 0.1 });
    expect(child!.body.messages[0].content).toContain("Be harsh.");
    expect(toolNames(child!)).toEqual(["read", "grep"]);
    await world.print("Go");
    expect(toolResults(world.requests.at(-1)!)[0]).toContain('There is no agent "reviewer"');
  });

  test("explore can change nothing", async () => {
    const attempts = {
      toolCalls: [
        { name: "bash", args: { command: "touch a" } },
        { name: "task", args: { prompt: "x" } },
      ],
    };
    const world = await createWorld({
      script: cast({ Go: [tasks({ prompt: "child", agent: "explore" })], child: [attempts] }),
    });
    await world.print("Go");
    expect(toolResults(world.requests[2]!)).toEqual(Array(2).fill(expect.stringContaining("not enabled")));
  });

  test.each([
    "---\ntools: read, grep\nmaxTurns: 3\nworktree: true\n---\nBody",
    "\ufeff\r\n---\r\nTools:\r\n  - read\r\n  - grep\r\n# a comment\r\nmax_turns: 3\r\nisolation: worktree\r\ncolor: red\r\nmodel: inherit\r\n---\r\n\r\nBody\r\n",
    readText(import.meta.dir, "../fixtures/agent-v1.md"),
  ])("%j", (source) => {
    expect(parseAgentFile(source)).toMatchObject({
      tools: ["read", "grep"],
      maxTurns: 3,
      worktree: true,
      systemPrompt: "Body",
      model: undefined,
    });
  });

  test.each(["temperature: warm", "maxTurns: 0", "tools: {bash: false}", "disallowedTools: bash"])(
    "%j is refused by name",
    (line) => {
      expect(() => parseAgentFile(`---\n${line}\n---\n`)).toThrow(new RegExp(line.split(":")[0]!, "i"));
    },
  );

  test("an empty file is no agent with every tool", () => {
    expect(() => parseAgentFile("\r\n")).toThrow("It is empty.");
  });

  test("a blank list of tools could mean none or all, and is refused", () => {
    expect(() => parseAgentFile("---\ntools:\n---\nReview.")).toThrow('"tools" is blank');
    expect(parseAgentFile("---\ntools: []\n---\nReview.").tools).toEqual([]);
  });

  test("maxTurns ends one that never stops", async () => {
    const script = (request: LoggedRequest) =>
      promptOf(request) === "child"
        ? call("read", { path: ".", offset: request.index })
        : cast({ Go: [tasks({ prompt: "child", agent: "brief" })] })(request);
    const world = await createWorld({ config: { agents: { brief: { maxTurns: 2 } } }, script });
    expect(await world.print("Go")).toMatchObject({ code: 0, result: { agents: [{ stopReason: "max-turns" }] } });
    expect(world.requests).toHaveLength(4);
  });
});

test("an agent in a worktree reports its branch, and leaves the user's files and no trace otherwise", async () => {
  const own = (prompt: string) => ({ prompt, agent: "apart" });
  const world = await createWorld({
    files: { "app/a": "old" },
    config: { agents: { apart: { worktree: true } } },
    script: cast({
      Go: [tasks(own("edits"), own("idles"))],
      edits: [call("edit", { path: "a", oldText: "old", newText: "new" })],
    }),
  });
  commitAll(world.cwd);
  writeFiles(world.cwd, { ".git/hooks/post-checkout": `#!/bin/sh\ntouch ${world.root}/hooked` });
  Bun.spawnSync(["chmod", "+x", join(world.cwd, ".git/hooks/post-checkout")]);
  const { code, result } = await world.print("Go", ["--permission-mode", "auto-edit"], { cwd: join(world.cwd, "app") });
  const { branch } = result.agents.find(({ label }: any) => label.includes("edits"));
  expect(code).toBe(0);
  expect(toolResults(world.requests.at(-1)!)).toEqual([
    expect.stringContaining(`on the branch ${branch}`),
    "idles saw: idles",
  ]);
  expect(git(world.cwd, "show", `${branch}:app/a`)).toBe("new");
  expect(git(world.cwd, "branch", "--list", "ama/*").trim()).toBe(branch);
  expect(git(world.cwd, "worktree", "list").trim().split("\n")).toHaveLength(1);
  expect([world.read("app/a"), git(world.cwd, "status", "--short"), existsSync(join(world.root, "hooked"))]).toEqual([
    "old",
    "",
    false,
  ]);
});

describe("a tree of agents that never stops", () => {
  const spawning = ({ index }: LoggedRequest) => ({
    ...tasks(`a${index}`, `b${index}`, `c${index}`),
    text: `Notes ${index}`,
    delayMs: index % 3,
  });

  test("passes a token budget only by the requests in flight, and reports what each agent spent", async () => {
    const limit = 60_000;
    const world = await createWorld({ script: spawning });
    const { session } = await world.open({ limits: { maxTotalTokens: limit } });
    const { budget } = session.services;
    const spentWhenSent: number[] = [];
    const { transport } = session.services;
    session.services.transport = (...args) => {
      spentWhenSent.push(budget.spent.inputTokens + budget.spent.outputTokens);
      return transport(...args);
    };
    const { stopReason, usage, agents } = await session.prompt("Go");
    expect(stopReason).toBe("budget");
    expect(spentWhenSent).toHaveLength(world.requests.length);
    expect(Math.max(...spentWhenSent)).toBeLessThan(limit);
    expect(usage.totalTokens).toBeGreaterThanOrEqual(limit);
    expect(usage.inputTokens).toBe(world.requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0));
    expect(Math.max(...agents!.map(({ depth }) => depth))).toBe(3);
    expect(agents!.filter(({ depth }) => depth === 1)).toMatchObject(
      Array(3).fill({ stopReason: "budget", text: expect.stringContaining("Notes") }),
    );
  });

  test("ends -p with 8 and a table", async () => {
    const world = await createWorld({ script: spawning, model: { cost: { input: 100, output: 100 } } });
    const { code, stdout, stderr } = await world.run(["-p", "Go", "--max-cost", "1"]);
    expect([code, stdout]).toEqual([8, "Notes 0\n"]);
    expect(stderr).toMatch(/What each agent spent.*a0 +budget +\d+ +\$\d.*Notes.*--max-cost/s);
  });
});

test("a 429 for one agent holds back the others", async () => {
  let refused: LoggedRequest | undefined;
  const limited = (request: LoggedRequest): Turn => {
    if (refused) return { text: "Done." };
    refused = request;
    return { fault: { type: "http", status: 429, headers: { "retry-after-ms": "400" } } };
  };
  const later = async () => {
    await until(() => warnings().length);
    return call("read", { path: "." });
  };
  const world = await createWorld({ script: cast({ Go: [tasks("one", "two")], one: [limited], two: [later] }) });
  const { session, warnings } = await world.open();
  await session.prompt("Go");
  const next = world.requests.find((request) => promptOf(request) === "two" && turnOf(request) === 1)!;
  expect(next.arrivedAt - refused!.arrivedAt).toBeGreaterThan(390);
});

test.each([false, true])("an abort reaches every descendant (background: %p)", async (background) => {
  const stall = { text: "Never", fault: { type: "stall" } } as const;
  const world = await createWorld({
    script: cast({
      Go: [tasks({ prompt: "child", background }), stall],
      child: [tasks("grandchild")],
      grandchild: [call("bash", { command: "echo $$ >pid.tmp; mv pid.tmp pid; sleep 300" })],
    }),
  });
  const { session, conversation } = await world.open({}, { frontEnd: "rpc" });
  const result = session.prompt("Go");
  await until(() => existsSync(join(world.cwd, "pid")));
  await session.abort();
  expect((await result).agents).toMatchObject([{ stopReason: "aborted" }, { stopReason: "aborted" }]);
  expect([isAlive(Number(world.read("pid"))), conversation.services.tasks.live(), session.run]).toEqual([
    false,
    [],
    undefined,
  ]);
});

test("replay plays a subagent's turns too", async () => {
  const write = (path: string) => [call("write", { path, content: path })];
  const world = await createWorld({ script: cast({ Go: [tasks("one", "two")], one: write("1"), two: write("2") }) });
  const { sessionId } = (await world.print("Go")).result;
  const cwd = tempDir();
  expect((await world.run(["replay", sessionId, "--permission-mode", "full-auto"], { cwd })).code).toBe(0);
  expect(readdirSync(cwd).sort()).toEqual(["1", "2"]);
});
