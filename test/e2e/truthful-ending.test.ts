import { describe, expect, test } from "bun:test";
import { existsSync, statSync } from "node:fs";
import { jsonLines, readText, writeFiles } from "../support/files.ts";
import { until } from "../support/wait.ts";
import { call, expectEachExtendsTheLast, promptParts } from "../support/wire.ts";
import { AMA, createWorld } from "../support/world.ts";

const done = { text: "Done." };
const lastMessage = (request: any) => request.body.messages.at(-1).content;
const hookOn = (event: string, command: string) => ({
  "hooks.json": { hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } },
});
const SCHEMA = ["--json-schema", '{"type":"object","properties":{"n":{"type":"number"}},"required":["n"]}'];

describe("the log records how each run ended, and it is shown", () => {
  test.each([
    [{ fault: { type: "http", status: 401, message: "Bad key" } }, [], "error (auth)", "Bad key"],
    [{ fault: { type: "http", status: 503, headers: { "retry-after": "0" } } }, [], "error (unavailable)", "503"],
    [{ fault: { type: "stall" } }, ["--max-time", "0.3"], "budget (limit)", "--max-time"],
    [done, [], "completed", "Done."],
  ] as const)("%j", async (turn, flags, how, detail) => {
    const world = await createWorld({ script: () => turn });
    const { result } = await world.print("Go", [...flags]);
    const { stopReason, error, errorKind, durationMs } = result;
    const { id: _id, parentId: _parent, time: _time, ...end } = jsonLines(readText(world.sessionFiles()[0]!)).at(-1);
    const outcome = expect.objectContaining({ text: result.text, usage: result.usage });
    expect(end).toEqual({ type: "end", stopReason, error, errorKind, durationMs, outcome });
    const { stdout } = await world.run(["sessions", "show", result.sessionId]);
    expect([stdout.includes(`s: ${how}`), stdout.includes(detail)]).toEqual([true, true]);
  });

  test("one that was killed has no end", async () => {
    const world = await createWorld({ script: [{ fault: { type: "stall" } }] });
    const { child, done } = world.spawn(["-p", "Go"]);
    await until(() => world.requests.length);
    child.kill("SIGKILL");
    await done;
    expect((await world.run(["sessions", "show", world.sessionFiles()[0]!])).stdout).toContain("has not ended");
  });
});

test("the result names the changed files, and what was not in force", async () => {
  const script = [call("bash", { command: "mkdir d; echo B > d/b; rm a" }), done];
  const world = await createWorld({ script, files: { a: "A", c: "C", ".ama/hooks.json": {} } });
  const { result } = await world.print("/fix 12");
  expect(result.changedFiles).toEqual(["a", "d/b"]);
  expect(result.warnings).toEqual([expect.stringContaining("not trusted"), expect.stringContaining("no command /fix")]);
  expect((await world.print("Go", ["--model", "nobody/x"])).result).toMatchObject({ errorKind: "auth", warnings: [] });
});

describe("a log that cannot grow", () => {
  const limited = (blocks: number) => ({ wrapper: ["sh", "-c", `trap '' XFSZ; ulimit -f ${blocks}; exec "$0" "$@"`] });
  const long = "word ".repeat(8000);

  test("keeps a changing call from running, fails the run, and can be continued", async () => {
    const world = await createWorld({ script: [call("bash", { command: "touch made" }, { text: long }), done] });
    const { code, result } = await world.print("Go", [], limited(32));
    expect([code, result.errorKind, world.requests.length]).toEqual([1, "storage", 1]);
    expect(existsSync(`${world.cwd}/made`)).toBe(false);
    expect((await world.print("On", ["-c"])).code).toBe(0);
    expect(promptParts(world.requests[1]!).join()).toContain('"Go"');
  });

  test("fails a run whose last answer is lost, or whose prompt is", async () => {
    const world = await createWorld({ script: [{ text: long }] });
    expect((await world.print("Go", [], limited(32))).result).toMatchObject({ errorKind: "storage", text: long });
    expect([(await world.print(long, [], limited(32))).code, world.requests.length]).toEqual([1, 1]);
  });

  test("is written again if a command deletes it", async () => {
    const world = await createWorld({
      script: [call("bash", { command: 'rm -r "$AMA_DATA_DIR/sessions"' }), done, done],
    });
    const { result } = await world.print("Go", ["--permission-mode", "bypass"]);
    expect(result.warnings).toEqual([expect.stringContaining("written again")]);
    expect(statSync(world.sessionFiles()[0]!).mode & 0o777).toBe(0o600);
    await world.print("On", ["-c"]);
    expectEachExtendsTheLast(world.requests);
  });
});

describe("a Stop hook", () => {
  test("that still objects after its last round fails the run, with its reason", async () => {
    const world = await createWorld({ script: ({ index }) => ({ text: `Try ${index}` }) });
    writeFiles(world.configDir, hookOn("Stop", "echo Tests are red >&2; exit 2"));
    const { code, result } = await world.print("Go");
    expect([code, result.errorKind, result.turnCount]).toEqual([1, "hook", 4]);
    expect(result.error).toContain("Tests are red");
  });

  test("sees a structured answer, and can have it given again", async () => {
    const script = [call("StructuredOutput", { n: 1 }), done, call("StructuredOutput", { n: 2 })];
    const world = await createWorld({ script });
    writeFiles(world.configDir, hookOn("Stop", "if grep -q ':1}'; then echo Not one >&2; exit 2; fi"));
    expect((await world.print("Go", SCHEMA)).result).toMatchObject({ stopReason: "completed", structured: { n: 2 } });
    expect(lastMessage(world.requests[1])).toBe("Not one");
  });
});

describe("--verify", () => {
  const check = ["--verify", "cat fixed"];

  test("sends a failure's output to the model, and completes once it passes", async () => {
    const world = await createWorld({
      script: [done, call("write", { path: "fixed", content: "" }), { text: "Fixed." }],
    });
    const { code, result } = await world.print("Go", check);
    expect([code, result.text]).toEqual([0, "Fixed."]);
    expect(lastMessage(world.requests[1])).toMatch(/cat fixed.*No such file.*\[Exit code 1/s);
    expectEachExtendsTheLast(world.requests);
  });

  test.each([
    [[], done],
    [SCHEMA, call("StructuredOutput", { n: 1 })],
  ])("fails after five more rounds: %j", async (flags, turn) => {
    const world = await createWorld({ script: () => turn });
    const { code, result } = await world.print("Go", [...check, ...flags]);
    expect([code, result.errorKind, world.requests.length]).toEqual([1, "verify", 6]);
    expect(result.error).toContain("No such file");
  });

  test("gets no key, is ended by --max-time, and is not run for a subagent", async () => {
    const world = await createWorld({
      script: [call("task", { prompt: "Look" }), done, done],
      env: { GROQ_API_KEY: "gsk" },
    });
    const { code } = await world.print("Go", [
      "--verify",
      'echo "ran$GROQ_API_KEY" >> runs; sleep 60',
      "--max-time",
      "3",
    ]);
    expect([code, world.read("runs")]).toEqual([8, "ran\n"]);
    expect((await world.run(["-p", "Go", "--verify", " "])).code).toBe(2);
  });
});

describe("a command that is left in the background", () => {
  const start = (command: string) => call("bash", { command, background: true });
  const afterAnswer = "until [ -e answered ]; do sleep 0.02; done; echo 3 tests failed; exit 1";

  test.each([
    ["-p", ["-p", "Go"], undefined],
    ["line mode", [], "Go\n"],
  ])("is waited for under %s, and the model reads its result", async (_name, args, stdin) => {
    const world = await createWorld({ script: [start(afterAnswer), { text: "Started." }, { text: "They failed." }] });
    const { output, done } = world.spawn([...args, "--permission-mode", "full-auto"], { stdin });
    await until(() => /Waiting for bash-/.test(output.stderr + output.stdout), 5000);
    writeFiles(world.cwd, { answered: "" });
    expect((await done).stdout).toEndWith("They failed.\n");
    expect(lastMessage(world.requests[2])).toContain("3 tests failed");
  });

  test.each(["sleep 600", "while :; do echo $((n += 1)); sleep 0.02; done"])(
    "is stopped and named if it never ends: %s",
    async (command) => {
      const world = await createWorld({ script: [start(command), done], config: { tasks: { idleWaitMs: 200 } } });
      const { code, result } = await world.print("Go", ["--permission-mode", "bypass"]);
      expect([code, result.warnings]).toEqual([0, [expect.stringContaining(command)]]);
    },
  );
});

test("a workflow fails when every agent does, and names those that fail when only some do", async () => {
  const script = "return parallel(args.map((prompt) => () => agent(prompt)));";
  const world = await createWorld({
    files: { "w.js": script },
    script: (request) => (lastMessage(request) === "good" ? done : { fault: { type: "http", status: 401 } }),
  });
  const run = async (prompts: string[]) => {
    const ran = await world.run([
      "workflow",
      "run",
      "w.js",
      "--output-format",
      "json",
      "--args",
      JSON.stringify(prompts),
    ]);
    return { code: ran.code, ...JSON.parse(ran.stdout) };
  };
  expect(await run(["a", "b", "c"])).toMatchObject({ code: 1, stopReason: "error", errorKind: "auth" });
  expect(await run(["good", "bad"])).toMatchObject({ code: 0, warnings: [expect.stringContaining('"bad" failed')] });
  expect((await run([])).code).toBe(0);
});

describe("SIGHUP", () => {
  test("ends -p as SIGTERM does, with 129", async () => {
    const world = await createWorld({ script: [{ fault: { type: "stall" } }] });
    writeFiles(world.configDir, hookOn("SessionEnd", "touch ended"));
    const { child, done } = world.spawn(["-p", "Go", "--output-format", "json"]);
    await until(() => world.requests.length);
    child.kill("SIGHUP");
    const { code, stdout } = await done;
    expect([code, jsonLines(stdout)[0]?.stopReason, existsSync(`${world.cwd}/ended`)]).toEqual([129, "aborted", true]);
  });

  test.if(process.platform === "linux")("changes nothing under nohup", async () => {
    const world = await createWorld({ script: [call("bash", { command: "kill -HUP $PPID" }), done] });
    expect((await world.print("Go", ["--permission-mode", "bypass"], { wrapper: ["nohup"] })).code).toBe(0);
  });
});

describe("the permission mode on resume", () => {
  const write = call("write", { path: "a", content: "A" });
  const resume = (world: any, ...flags: string[]) => world.run(["-p", "On", "-c", ...flags]);

  test("is the stricter of the logged and the configured one, which is said, unless a flag decides", async () => {
    const world = await createWorld({ script: [done, write, done, write, done] });
    await world.print("Go");
    expect(await resume(world)).toMatchObject({ code: 7, stderr: expect.stringContaining("was in full-auto mode") });
    expect(await resume(world, "--permission-mode", "auto-edit")).toMatchObject({ code: 0, stderr: "" });
  });

  test("stays plan under a laxer configuration, after a rewind too", async () => {
    const world = await createWorld({
      script: [done, done, write, done],
      config: { permission: { mode: "full-auto" } },
    });
    const { result } = await world.print("One");
    await resume(world, "--permission-mode", "plan");
    await world.run(["rewind", result.sessionId, "--yes"]);
    await resume(world);
    expect(existsSync(`${world.cwd}/a`)).toBe(false);
  });
});

test("money that was spent stays spent after a rewind", async () => {
  const world = await createWorld({ script: () => done, model: { cost: { input: 1000, output: 1000 } } });
  const { result } = await world.print("One");
  await world.print("Two", ["-c"]);
  const total = async () => (await world.run(["sessions", "show", result.sessionId])).stdout.trim().split("\n").at(-1);
  const before = await total();
  await world.run(["rewind", result.sessionId, "--turn", "1", "--yes"]);
  expect([await total(), before]).toEqual([before, expect.stringMatching(/tokens, \$[1-9]/)]);
});

test.each([
  ['(sleep 2.5; echo the diff) | "$0" -p Review'],
  ['(sleep 2.5; echo the diff) | timeout 60 sh -c \'"$0" -p Review; true\' "$0"'],
])("a slow pipeline is read to its end: %s", async (line) => {
  const world = await createWorld({ script: [done] });
  await Bun.spawn(["sh", "-c", line, AMA], { cwd: world.cwd, env: world.env, stderr: "ignore" }).exited;
  expect(lastMessage(world.requests[0])).toBe("Review\n\nthe diff\n");
});

test.if(Boolean(Bun.which("python3")))(
  "a silent pipe that a parent only hands down is left out, and named",
  async () => {
    const world = await createWorld({ script: [done] });
    const parent =
      "import subprocess, sys; p = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE); sys.exit(p.wait())";
    const { code, result } = await world.print("Go", [], { wrapper: ["python3", "-c", parent] });
    expect([code, result.warnings]).toEqual([0, [expect.stringContaining("Nothing came")]]);
  },
);

test("a slip for a command is no prompt", async () => {
  const world = await createWorld({ script: () => done });
  for (const [typed, meant] of [
    ["sesions", "sessions"],
    ["session list", "sessions list"],
    ["login", "auth set"],
    ["--model mock/m Doctor", "doctor"],
  ]) {
    expect(await world.run(typed!.split(" "))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`ama ${meant}`),
    });
  }
  expect(world.requests).toEqual([]);
  for (const args of [
    ["-p", "login"],
    ["--", "sesions"],
    ["login page is broken"],
    ["hello"],
    ["model", "the", "data"],
  ])
    expect((await world.run(args)).code).toBe(0);
});

test("--append-system-prompt adds to the instructions and --name names the session, and both last", async () => {
  const world = await createWorld({ script: () => done, files: { "more.md": "Answer in Latin." } });
  await world.print("Go", ["--append-system-prompt", "@more.md", "--name", "latin"]);
  expect(world.requests[0]!.body.messages[0].content).toMatch(/^You are ama.*Answer in Latin\./s);
  await world.print("On", ["-r", "latin"]);
  expectEachExtendsTheLast(world.requests);
});

test("what a command left running is named, and what has ended is not", async () => {
  const commands = [
    "(sleep 60; echo ok > r.txt) >/dev/null 2>&1 &",
    "true & wait",
    "setsid sleep 61 >/dev/null 2>&1 &",
  ];
  const world = await createWorld({
    script: [...commands.map((command) => call("bash", { command })), { text: "Done." }],
  });
  const { warnings } = (await world.print("Go")).result;
  expect(warnings).toEqual([commands[0]!, commands[2]!].map((command) => expect.stringContaining(command)));
});

test("polling that fails is no loop, though a call that fails at once is", async () => {
  const ending = async (command: string) => {
    const world = await createWorld({ script: [...Array(5).fill(call("bash", { command })), { text: "Done." }] });
    return (await world.print("Go")).result.stopReason;
  };
  const commands = ["sleep 1; echo pending; exit 8", "echo pending; exit 8"];
  expect(await Promise.all(commands.map(ending))).toEqual(["completed", "text-loop-recovery"]);
}, 20_000);

test("each --append-system-prompt counts", async () => {
  const world = await createWorld({ script: [done], files: { "more.md": "Second." } });
  await world.print("Go", ["--append-system-prompt", "First.", "--append-system-prompt", "@more.md"]);
  expect(world.requests[0]!.body.messages[0].content).toContain("First.\n\nSecond.");
});

test("a name that was given twice in a folder means the latest", async () => {
  const world = await createWorld({ script: () => done });
  await world.print("Monday", ["--name", "nightly"]);
  const { sessionId } = (await world.print("Tuesday", ["--name", "nightly"])).result;
  await world.print("Another");
  expect((await world.print("On", ["-r", "nightly"])).result?.sessionId).toBe(sessionId);
});

test("a fallback that cannot be used is refused by its flag's name", async () => {
  const world = await createWorld();
  const { code, result } = await world.print("Go", ["--fallback-model", "nope/f"]);
  expect([code, result.error]).toEqual([4, expect.stringMatching(/^--fallback-model: There is no provider "nope"/)]);
});

test("a workflow's argument that would lose digits is refused", async () => {
  const world = await createWorld({ files: { "w.js": "return args" } });
  const { code, stderr } = await world.run(["workflow", "run", "w.js", "--args", '{"id": 9007199254740993}']);
  expect([code, stderr]).toEqual([2, expect.stringContaining("as a string")]);
});
