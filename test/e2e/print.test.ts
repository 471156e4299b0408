import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { writeFiles } from "../support/files.ts";
import { answer, chunk, sse, startGateway } from "../support/gateway.ts";
import { png } from "../support/images.ts";
import { until } from "../support/wait.ts";
import { APIS, call, toolNames, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const hello = () => ({ text: "Hello." });
const lastPrompt = (world: any) => world.requests.at(-1).body.messages.at(-1).content;

describe("input", () => {
  test("piped text is added to the prompt, which may start with a dash or look like a number", async () => {
    const world = await createWorld({ script: hello });
    await world.run(["-p", "- review"], { stdin: "\ufeffa diff" });
    expect(lastPrompt(world)).toBe("- review\n\na diff");
    await world.run(["-p", "007"]);
    expect(lastPrompt(world)).toBe("007");
  });

  test("a silent pipe is given up with a notice, unless `-` asks for it", async () => {
    const world = await createWorld({ script: hello });
    const waiting = world.spawn(["-p", "Waits", "-"], { stdin: "pipe" });
    const impatient = await world.run(["-p", "Goes on"], { stdin: "pipe" });
    expect(impatient).toEqual({
      code: 0,
      stdout: "Hello.\n",
      stderr: expect.stringContaining("Nothing came on standard input"),
    });
    expect(world.requests).toHaveLength(1);
    (waiting.child.stdin as any).write("late");
    (waiting.child.stdin as any).end();
    expect((await waiting.done).code).toBe(0);
    expect(lastPrompt(world)).toBe("Waits\n\nlate");
  });

  test.each([...APIS])("on %s, --image reaches the model", async (api) => {
    const world = await createWorld({ api, script: hello, files: { "a.png": png(2, 2) } });
    await world.print("Look", ["--image", "a.png"]);
    expect(JSON.stringify(world.requests[0]!.body)).toContain(png(2, 2).toBase64());
  });

  test("--add-dir makes another folder free to read", async () => {
    const read = call("read", { path: "../other/a" });
    const world = await createWorld({ script: [read, hello(), read, hello()] });
    writeFiles(world.root, { "other/a": "A" });
    expect((await world.run(["-p", "Go"])).code).toBe(7);
    expect((await world.run(["-p", "Go", "--add-dir", "../other"])).code).toBe(0);
    expect(toolResults(world.requests[3]!)).toEqual(["A"]);
  });
});

describe("output", () => {
  test("json is one object with the documented fields, and stream-json ends with the same", async () => {
    const world = await createWorld({ script: hello, model: { cost: { input: 1, output: 1 } } });
    const { events, result } = await world.print("Hi");
    expect(events).toHaveLength(1);
    const inputTokens = world.requests[0]!.promptTokens;
    expect(result).toEqual({
      type: "result",
      sessionId: expect.stringMatching(/^[0-9a-f-]{36}$/),
      model: "mock/m",
      text: "Hello.",
      stopReason: "completed",
      turnCount: 1,
      toolCallCount: 0,
      deniedTools: [],
      usage: { inputTokens, outputTokens: 2, totalTokens: inputTokens + 2, cacheReadTokens: 0, cacheWriteTokens: 0 },
      costUsd: (inputTokens + 2) / 1e6,
      warnings: [],
      changedFiles: [],
      durationMs: expect.any(Number),
    });
    const streamed = await world.print("Hi", ["--output-format", "stream-json"]);
    expect(streamed.events[0].type).toBe("session_start");
    expect(Object.keys(streamed.result)).toEqual(Object.keys(result));
  });

  test("the model's text cannot drive the terminal", async () => {
    const world = await createWorld({ script: [{ text: "a\x1b]52;c;eA==\x07b\x1b[2Jc\rd\x9be" }] });
    expect((await world.run(["-p", "Hi"])).stdout).toMatch(/^abcde?\n$/);
  });

  const huge = () => ({ text: "x".repeat(5_000_000), chunkSize: 50_000 });
  const pipedTo = (reader: string) => ({ wrapper: ["sh", "-c", `{ "$@"; echo "exit $?" >&2; } | ${reader}`, "sh"] });

  test("5 MB reach a slow reader whole", async () => {
    const world = await createWorld({ script: huge });
    const { result, stderr } = await world.print("Hi", [], pipedTo("{ dd bs=1 count=20000 2>/dev/null; cat; }"));
    expect(result.text).toHaveLength(5_000_000);
    expect(stderr).toBe("exit 0\n");
  });

  test("a reader that leaves early is no error", async () => {
    const world = await createWorld({ script: huge });
    const { events, stderr } = await world.print("Hi", ["--output-format", "stream-json"], pipedTo("head -1"));
    expect(events).toHaveLength(1);
    expect(stderr).toBe("exit 0\n");
  });
});

describe("exit codes", () => {
  const reading = ({ index }: any) => call("read", { path: ".", offset: index + 1 });

  test.each([
    [["--max-turns", "3"], "max-turns", 3],
    [["--max-total-tokens", "1"], "budget", 1],
    [["--max-cost", "0.0001"], "budget", 1],
  ])("%j ends with 8", async (flags, stopReason, turnCount) => {
    const world = await createWorld({ script: reading, model: { cost: { input: 1, output: 1 } } });
    const { code, result, stderr } = await world.print("Go", flags);
    expect({ code, ...result }).toMatchObject({ code: 8, stopReason, turnCount });
    expect(stderr).toContain(flags[0]!);
  });

  test.each([call("bash", { command: "sleep 300" }), { text: "Slow", fault: { type: "stall" } } as const])(
    "--max-time ends a call or a reply in the middle",
    async (turn) => {
      const { code, result } = await (await createWorld({ script: [turn] })).print("Go", ["--max-time", "0.3"]);
      expect([code, result.stopReason]).toEqual([8, "budget"]);
    },
  );

  test("a call that nobody can approve is denied, the run goes on, and it ends with 7 and the flag", async () => {
    const world = await createWorld({
      script: ({ index }) => (index % 2 ? hello() : call("write", { path: "a", content: "" })),
    });
    const { code, result, stderr } = await world.print("Go", ["--permission-mode", "default"]);
    expect({ code, ...result }).toMatchObject({ code: 7, text: "Hello.", deniedTools: [{ toolName: "write" }] });
    expect(stderr).toMatch(/--permission-mode|--allow/);
    expect((await world.print("Go", ["--permission-mode", "dontAsk"])).code).toBe(0);
    expect((await world.print("Go", ["--permission-mode", "default", "--max-turns", "1"])).code).toBe(8);
  });

  test("a refusal ends with 1", async () => {
    const { baseUrl } = startGateway([sse(chunk({ refusal: "No." }, "stop")), answer("Unused")]);
    const { code, result } = await (await createWorld({ provider: { baseUrl } })).print("Go");
    expect([code, result.stopReason]).toEqual([1, "error"]);
  });

  test.each([
    [2, ["--modle", "x"], '"--model"'],
    [2, ["--thinking", "hihg"], '"high"'],
    [2, ["--max-turns", "0"], "above zero"],
    [2, ["--max-cost", "1"], "price of mock/m is unknown"],
    [2, ["--tools", "read,bsah"], '"bash"'],
    [2, ["--image", "missing.png"], "no such file"],
    [2, ["--json-schema", "missing.json"], "does not exist"],
    [4, ["--model", "antropic/claude"], '"anthropic"'],
    [4, ["--model", "anthropic/claude-opus-5-5"], "ANTHROPIC_API_KEY"],
    [5, ["--continue"], "no session to continue"],
    [5, ["--resume", "abc"], "ama sessions list"],
  ])("%i for %j, with a hint, a result object and no stack trace", async (code, flags, hint) => {
    const world = await createWorld();
    const ran = await world.print("Go", flags);
    expect(ran).toMatchObject({
      code,
      stderr: expect.stringContaining(hint),
      result: { type: "result", stopReason: "error" },
    });
    expect(ran.stderr).not.toMatch(/^\s+at /m);
    expect(world.sessionFiles()).toEqual([]);
  });

  test("a session that another ama has open is refused with 5", async () => {
    const world = await createWorld({ script: [{ text: "Slow", fault: { type: "stall" } }] });
    world.spawn(["-p", "First"]);
    await until(() => world.requests.length);
    expect(await world.print("Second", ["-c"])).toMatchObject({ code: 5, stderr: expect.stringContaining("in use") });
  });
});

describe("structured output", () => {
  const files = {
    "schema.json":
      '\ufeff{"type": "object", // a comment\r\n"properties": {"n": {"type": "integer"}}, "required": ["n"]}',
  };

  test("a wrong answer is sent back with its errors, and the right one is printed", async () => {
    const world = await createWorld({
      files,
      script: [{ text: "Three" }, call("StructuredOutput", { n: "three" }), call("StructuredOutput", { n: 3 })],
    });
    expect(await world.run(["-p", "Count", "--json-schema", "schema.json"])).toEqual({
      code: 0,
      stdout: '{"n":3}\n',
      stderr: "",
    });
    expect(toolResults(world.requests[2]!)).toEqual([expect.stringMatching(/#\/n.*integer/)]);
  });

  test("retries are bounded", async () => {
    const world = await createWorld({ files, script: ({ index }) => call("StructuredOutput", { wrong: index }) });
    const { code, result } = await world.print("Count", ["--json-schema", "schema.json"]);
    expect({ code, ...result }).toMatchObject({
      code: 1,
      turnCount: 4,
      error: expect.stringContaining("fits the schema"),
    });
  });

  test("a schema that is no object works too, and without a schema the tool is not declared", async () => {
    const world = await createWorld({
      files: { s: { type: "array" } },
      script: [call("StructuredOutput", { value: [1] }), hello()],
    });
    expect((await world.print("List", ["--json-schema", "s"])).result.structured).toEqual([1]);
    await world.print("Hi");
    expect(toolNames(world.requests[1]!)).not.toContain("StructuredOutput");
  });
});

describe("saving", () => {
  test("--no-session leaves nothing", async () => {
    const world = await createWorld({ script: hello });
    await world.print("Hi", ["--no-session"]);
    expect(world.sessionFiles()).toEqual([]);
  });

  test("with a home that cannot be written, it runs and warns once", async () => {
    const world = await createWorld({ files: { file: "x" }, script: [call("grep", { pattern: "x" }), hello()] });
    const env = { HOME: join(world.cwd, "file"), AMA_DATA_DIR: undefined };
    const { code, stderr } = await world.print("Hi", [], { env });
    expect(code).toBe(0);
    expect(stderr).toMatch(/^ama: warning: This session is not being saved.*\n$/);
    expect(toolResults(world.requests[1]!)).toEqual(["file:1:x"]);
  });
});
