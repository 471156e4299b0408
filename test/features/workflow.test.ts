import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runWorkflow } from "../../src/features/workflow/engine.ts";
import { lastMessage, promptOf, turnOf } from "../support/agents.ts";
import { commitAll, git, jsonLines, readText, writeFiles } from "../support/files.ts";
import { startAma } from "../support/interface.ts";
import type { LoggedRequest } from "../support/model-server/server.ts";
import { until } from "../support/wait.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

const shout = (request: LoggedRequest) =>
  promptOf(request) === "bad"
    ? ({ fault: { type: "http", status: 400, message: "Broken" } } as const)
    : { text: promptOf(request).toUpperCase() };

async function withWorkflow(script: string, options: WorldOptions = {}) {
  const world = await createWorld({ script: shout, ...options });
  writeFiles(world.cwd, { "w.js": script });
  const run = async (...flags: string[]) => {
    const ran = await world.run(["workflow", "run", "w.js", "--output-format", "json", ...flags]);
    return { ...ran, ...jsonLines(ran.stdout)[0] };
  };
  const asked = (from = 0) => world.requests.slice(from).map(promptOf);
  return { world, run, asked };
}

const journalled = (dataDir: string): string[] =>
  [...new Bun.Glob("workflows/*/*.jsonl").scanSync({ cwd: dataDir, absolute: true })].flatMap((file) => [
    ...readText(file)
      .matchAll(/"ama\.workflow\.call".*"label":"([^"]*)".*\n/g)
      .map(([, label]) => label!),
  ]);

test("phases, parallel branches, a failed one, args and the log", async () => {
  const { world, run } = await withWorkflow(`\ufeffexport const meta = {\r\n  name: "research", description: "d" }
    phase("Research")
    const found = await parallel([() => agent(args.topic), () => agent("bad"), () => { throw new Error("Oops") }, () => agent("b")])
    phase("Sum up")
    const last = await agent("join " + found.map((each) => each?.result))
    log(meta.name, maxConcurrency, budget.spent() > 0, budget.remaining())
    return { nulls: found.map((each) => each === null), last, failed: (await agent("bad")).diagnostics.stopReason }`);
  const { code, stderr, runId, result, phases, budget } = await run("--args", '{"topic": "a"}');
  expect(code).toBe(0);
  expect(result).toMatchObject({
    nulls: [false, true, true, false],
    last: {
      result: "JOIN A,,,B",
      diagnostics: { stopReason: "completed", turnCount: 1, toolCallCount: 0, toolNames: [] },
    },
    failed: "error",
  });
  expect(phases).toMatchObject([
    { title: "Research", status: "completed", agents: 3, completed: 2, failed: 1 },
    { title: "Sum up", agents: 2 },
  ]);
  expect(budget.usage.inputTokens).toBe(
    world.requests.reduce((sum, { status, promptTokens }) => sum + (status === 200 ? promptTokens : 0), 0),
  );
  expect(stderr).toStartWith(`run: ${runId}\n`);
  for (const line of ["Oops (line 4)", '"bad" failed', "research 8 true null"]) expect(stderr).toContain(line);

  expect((await world.run(["workflow", "list"])).stdout).toMatch(
    new RegExp(`${runId.slice(0, 8)} .* completed +research`),
  );
  expect((await world.run(["workflow", "show", runId.slice(0, 8)])).stdout).toMatch(
    /Research: completed, 2 of 3 done.*join A,,,B +\d+ +JOIN/s,
  );
  expect(JSON.parse((await world.run(["sessions", "stats", "--json"])).stdout).total.requests).toBe(3);
  expect((await world.print("Hi", ["-c"])).code).toBe(5);
  await world.run(["workflow", "delete", runId]);
  expect(await world.run(["workflow", "show", runId])).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("no workflow run"),
  });
});

test("100 agents killed halfway repeat no finished call, and an edit reruns only that call and what depends on it", async () => {
  const source = (edit: string) => `
    const prompts = Array.from({ length: 90 }, (_, i) => (i === 42 ? "item 42${edit}" : "item " + i));
    const items = await parallel(prompts.map((prompt) => () => agent(prompt)));
    const groups = await parallel(Array.from({ length: 10 }, (_, g) => () => agent(g + " " + items.slice(g * 9, g * 9 + 9).map((item) => item.result), { label: "group " + g })));
    return groups.map((group) => group.result);`;
  let stallFrom = 50;
  const { world, run, asked } = await withWorkflow(source(""), {
    script: (request) => ({ ...shout(request), ...(request.index >= stallFrom && { fault: { type: "stall" } }) }),
  });
  const { child, output, done } = world.spawn(["workflow", "run", "w.js"]);
  await until(() => world.requests.length === 58);
  child.kill("SIGKILL");
  await done;
  const runId = /^run: (\S+)/.exec(output.stderr)![1]!;
  const finished = journalled(world.dataDir);
  expect(finished.toSorted()).toEqual(asked().slice(0, 50).sort());

  stallFrom = Number.POSITIVE_INFINITY;
  const resumed = await run("--resume", runId);
  expect(asked(58)).toHaveLength(50);
  expect(asked(58).filter((prompt) => finished.includes(prompt))).toEqual([]);
  expect(resumed).toMatchObject({ code: 0, runId, phases: [{ agents: 100, completed: 100, reused: 50 }] });
  expect(resumed.result[9]).toEndWith("ITEM 88,ITEM 89");

  writeFiles(world.cwd, { "w.js": source(" edited") });
  expect((await world.run(["workflow", "run", "--resume", runId])).code).toBe(0);
  expect(asked(108)).toEqual(["item 42 edited", expect.stringMatching(/^4 ITEM 36.*42 EDITED/)]);
});

test("a script error names its line and keeps the journal, in which equal calls are told apart by their turn", async () => {
  const start = 'const a = await agent("same");\nconst b = await agent("same");\n';
  const { world, run } = await withWorkflow(`${start}a.b.c`, { script: ({ index }) => ({ text: `answer ${index}` }) });
  const failed = await run();
  expect(failed).toMatchObject({
    code: 1,
    error: expect.stringMatching(/TypeError.*\(line 3\)/),
    stderr: expect.stringContaining(`--resume ${failed.runId}`),
  });
  writeFiles(world.cwd, { "w.js": `${start}return [a, b, await agent("same")].map(({ result }) => result)` });
  expect((await run("--resume", failed.runId)).result).toEqual(["answer 0", "answer 1", "answer 2"]);
});

test.each([
  ['await agent("a", { modle: "x" })', /"modle".*"model".*line 1/],
  ["\nawait agent()", /"prompt" is missing.*line 2/],
  ['await parallel(agent("a"), 1)', /parallel takes a list/],
  ["const a = {}; a.a = a; await parallel([async () => { throw a }])", /circular/],
  ["export const meta = { maxConcurrency: 0 }", /maxConcurrency" must be at least 1/],
  ['\n\nimport fs from "fs"', /SyntaxError.*line 3/],
])("%j is explained", async (script, error) => {
  expect(await (await withWorkflow(script)).run()).toMatchObject({ code: 1, error: expect.stringMatching(error) });
});

test("code that a prompt quotes, and a local variable named meta, stay as they were written", async () => {
  const quoted = "Review:\nexport const meta = 1\nexport default app\n  export function f() {}";
  const { run, asked } = await withWorkflow(`const prompt = \`${quoted}\`
export const meta = { maxConcurrency: 3 }
export async function ask() {
  const meta = { name: 1 }
  await agent(prompt)
  return meta
}
export default [await ask(), maxConcurrency]`);
  expect((await run()).result).toEqual([{ name: 1 }, 3]);
  expect(asked()).toEqual([quoted]);
});

test("an import is refused in words", async () => {
  const { run } = await withWorkflow('import fs from "node:fs"\nreturn 1');
  expect((await run()).error).toEndWith("(line 1) A workflow can import nothing.");
});

test("a script in an endless loop is ended", async () => {
  const { session } = await (await createWorld()).open();
  const options = {
    ...session.services,
    runAgent: (call, signal) => session.runAgent(call, signal),
    signal: new AbortController().signal,
    maxIdleMs: 200,
  };
  expect((await runWorkflow({ ...options, script: "for (;;);" })).error).toContain("no agent at work");
});

test("schema, agent and model reach the call, and diagnostics name its tools", async () => {
  const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const { world, run } = await withWorkflow(
    `return agent("count", ${JSON.stringify({ schema, agent: "explore", model: "mock/other" })})`,
    {
      script: [
        call("glob", { pattern: "*" }),
        call("StructuredOutput", { n: "x" }),
        call("StructuredOutput", { n: 1 }),
      ],
    },
  );
  expect((await run()).result).toMatchObject({
    result: { n: 1 },
    diagnostics: { toolNames: ["glob", "StructuredOutput", "StructuredOutput"], turnCount: 3 },
  });
  expect([world.requests[0]!.body.model, toolNames(world.requests[0]!)]).toEqual([
    "other",
    ["read", "grep", "glob", "StructuredOutput"],
  ]);
});

test.each([
  [[], 3],
  [["--max-concurrency", "5"], 5],
])("with %j, %i agents work at once", async (flags, expected) => {
  let [now, most] = [0, 0];
  const script = async () => {
    most = Math.max(most, ++now);
    await until(() => most >= expected);
    now--;
    return { text: "Done." };
  };
  const source =
    "export const meta = { maxConcurrency: 3 }; await parallel([...Array(20).keys()].map((i) => () => agent('n' + i)))";
  await (await withWorkflow(source, { script })).run(...flags);
  expect(most).toBe(expected);
});

test("at the budget it ends with 8, the partial results and what each agent spent, and can be resumed", async () => {
  const { world, run } = await withWorkflow(
    "return (await parallel([...'abcdef'].map((p) => () => agent(p)))).map((each) => each?.result)",
  );
  const cut = await run("--max-total-tokens", "1500", "--max-concurrency", "1");
  expect(cut).toMatchObject({
    code: 8,
    stopReason: "budget",
    result: ["A", "B", null, null, null, null],
    budget: { total: 1500, remaining: 0 },
  });
  expect(cut.agents.map(({ usage }: any) => usage.inputTokens)).toEqual(
    world.requests.map(({ promptTokens }) => promptTokens),
  );
  expect((await run("--resume", cut.runId)).result).toEqual([..."ABCDEF"]);
  expect(world.requests).toHaveLength(6);
  expect((await run("--max-cost", "1")).code).toBe(2);
});

test("an agent that needs approval never waits: the run ends with 7, and a resume tries that call again", async () => {
  const script = (request: LoggedRequest) =>
    turnOf(request) ? { text: "Done." } : call("write", { path: "a", content: "A" });
  const { world, run } = await withWorkflow('await agent("write")', { script });
  const denied = await run();
  expect(denied).toMatchObject({
    code: 7,
    stderr: expect.stringMatching(/write was denied.*(--allow|--permission-mode)/),
  });
  expect((await run("--resume", denied.runId, "--permission-mode", "auto-edit")).code).toBe(0);
  expect(world.read("a")).toBe("A");
});

test.each([
  ["SIGINT", [], 130],
  ["the time limit", ["--max-time", "1"], 8],
])("%s stops the agents at work, and a run in progress cannot be resumed twice", async (_name, flags, code) => {
  const { world, run } = await withWorkflow("for (;;) await agent('a')", {
    script: () => ({ text: "Never", fault: { type: "stall" } }),
  });
  const { child, output, done } = world.spawn(["workflow", "run", "w.js", ...flags]);
  if (!flags.length) {
    await until(() => world.requests.length && output.stderr);
    expect((await run("--resume", /^run: (\S+)/.exec(output.stderr)![1]!)).code).toBe(5);
    child.kill("SIGINT");
  }
  expect((await done).code).toBe(code);
});

test("a journal of format version 1 resumes with no request", async () => {
  const world = await createWorld();
  mkdirSync(world.dataDir);
  const file = join(world.root, "run.jsonl");
  await Bun.write(
    file,
    readFileSync(join(import.meta.dir, "../fixtures/workflow-v1.jsonl"), "utf8").replaceAll("/project", world.cwd),
  );
  expect(await world.run(["workflow", "run", "--resume", file])).toMatchObject({ code: 0, stdout: "HELLO\n" });
});

describe("the model's tool", () => {
  const script =
    'phase("Only"); return (await parallel(args.items.map((item) => () => agent(item)))).map((each) => each.result)';

  test.each([false, true])("runs a workflow and gives its result (background: %p)", async (background) => {
    const start = call("tool_call", {
      name: "workflow",
      input: { path: "w.js", args: { items: ["a", "b"] }, background },
    });
    const world = await createWorld({
      files: { "w.js": script },
      script: (request) =>
        promptOf(request) !== "Go" ? shout(request) : turnOf(request) ? { text: lastMessage(request) } : start,
    });
    const { result } = await world.print("Go");
    expect(result.text).toMatch(/Workflow \S+ completed\.\nOnly: completed, 2 of 2 done.*\nResult:\n\["A","B"\]/);
    expect(journalled(world.dataDir).sort()).toEqual(["a", "b"]);
    expect(toolNames(world.requests[0]!)).not.toContain("workflow");
  });

  test("asks first, and is not for subagents", async () => {
    const world = await createWorld({
      script: [call("tool_call", { name: "workflow", input: { script } }), { text: "Done." }],
    });
    const { tool, session } = await world.open({ permissionMode: "auto-edit" });
    expect((await tool("workflow", { script })).text).toContain("approval is needed");
    session.setMode("bypass");
    await tool("task", { prompt: "child" });
    expect(toolResults(world.requests[1]!)[0]).toContain("a subagent cannot start a workflow");
  });
});

describe("the examples", () => {
  async function example(name: string, script: (prompt: string, request: LoggedRequest) => any, args = {}) {
    const { world, run } = await withWorkflow("", {
      files: { a: "old" },
      script: (request) => script(promptOf(request), request),
    });
    cpSync(join(import.meta.dir, `../../examples/workflows/${name}.js`), join(world.cwd, "w.js"));
    commitAll(world.cwd);
    return { world, ...(await run("--args", JSON.stringify(args), "--permission-mode", "auto-edit")) };
  }
  const answer = (value: object) => call("StructuredOutput", value);

  test("review-changes keeps the findings that survive a second look", async () => {
    const { result } = await example("review-changes", (prompt) => {
      if (prompt.startsWith("List")) return answer({ files: ["a", "b"] });
      if (prompt.startsWith("Review")) return answer({ findings: [{ line: 1, problem: "Wrong" }] });
      return answer({ real: prompt.includes("b:1"), reason: "" });
    });
    expect(result).toEqual({ findings: [{ file: "b", line: 1, problem: "Wrong" }], notReviewed: [] });
  });

  test("investigate answers from its notes", async () => {
    const script = (prompt: string) =>
      prompt.startsWith("Split") ? answer({ questions: ["q1", "q2"] }) : { text: `re ${prompt}` };
    expect((await example("investigate", script, { question: "Why?" })).result).toEndWith(
      "## q1\nre q1\n\n## q2\nre q2",
    );
  });

  test("best-of leaves a branch for each attempt, and names one", async () => {
    const { world, result } = await example(
      "best-of",
      (prompt, request) => {
        if (prompt.startsWith("These")) return answer({ branch: /## (\S+)/.exec(prompt)![1], reason: "" });
        return turnOf(request) ? { text: "Done." } : call("write", { path: "new", content: prompt });
      },
      { task: "Do it" },
    );
    expect(new Set(result.branches).size).toBe(3);
    expect(git(world.cwd, "show", `${result.branch}:new`)).toContain("smallest change");
    expect(existsSync(join(world.cwd, "new"))).toBe(false);
  });
});

test("on a terminal, a phase's live row keeps its counts, however long its title", async () => {
  const files = { "w.js": 'phase("迁移\\n".repeat(40)); await agent("Go");' };
  const world = await createWorld({ files, script: [{ fault: { type: "stall" } }] });
  await startAma(world, ["workflow", "run", "w.js"]).see(/^迁.*…: running, 0 of 1 done$/m);
});
