import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { answer, chunk, sse, startGateway } from "../support/gateway.ts";
import { png } from "../support/images.ts";
import { APIS, call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const done = { text: "Done." };
const refusal = (status: number, message: string) =>
  ({ fault: { type: "http", status, message, headers: { "retry-after": "0" } } }) as const;

describe("a reply that is no answer", () => {
  const written = [
    "I will write it.\n<function=write><parameter=path>a</parameter><parameter=content>A</parameter></function>",
    'Here: <tool_call>\n{"name": "write", "arguments": {"path": "a"}}\n</tool_call>',
    '<function_calls>\n<invoke name="bash">\n<parameter name="command">ls</parameter>\n</invoke>\n</function_calls>\nAll done.',
    '[TOOL_CALLS]read[ARGS]{"path": "a"}',
    '{"name": "read", "parameters": {"path": "a"}}',
  ];

  test.each(["", " \n", ...written])("%j is asked for again, and fails the run if it stays so", async (text) => {
    const world = await createWorld({ script: ({ index }) => (index === 1 ? done : { text }) });
    expect((await world.print("Go")).result).toMatchObject({ stopReason: "completed", text: "Done." });
    const { code, result } = await world.print("Go");
    expect([code, result.errorKind, result.turnCount]).toEqual([1, "no-answer", 4]);
  });

  test.each([
    `Like this:\n\`\`\`xml\n${written[0]}\n\`\`\``,
    "Qwen writes `<function=write>` and ends with `</function>`",
    "It printed <function=write> as text, so turn on the parser.",
    '{"name": "Ada", "parameters": {}}',
  ])("but %j is one", async (text) => {
    const world = await createWorld({ script: [{ text }] });
    expect((await world.print("Go")).result).toMatchObject({ stopReason: "completed", text });
  });
});

describe("thinking in tags", () => {
  test.each([...APIS])("on %s, is thinking, in the stream too", async (api) => {
    const world = await createWorld({
      api,
      script: [{ text: "<think>Two and <two.</think>\n\nIt is 4.", chunkSize: 3 }, done],
    });
    const { result, events } = await world.print("Go", ["--output-format", "stream-json"]);
    const streamed = (kind: string) => events.flatMap((event) => (event.kind === kind ? event.delta : [])).join("");
    expect([result.text, streamed("text"), streamed("thinking")]).toEqual(["It is 4.", "It is 4.", "Two and <two."]);
    expect((await world.print("On", ["-c"])).code).toBe(0);
  });

  test.each([
    ["Qwen writes <think>this</think> first.", "Qwen writes <think>this</think> first."],
    ["<think> is a tag.", "<think> is a tag."],
    ["<th", "<th"],
    ["Two and two.\n</think>\n\nIt is 4.", "It is 4."],
    ["\n<think>\n</think>Use </think> to close it.", "Use </think> to close it."],
  ])("%j is the answer %j", async (text, meant) => {
    const world = await createWorld({ script: [{ text, chunkSize: 2 }] });
    expect((await world.print("Go")).result.text).toBe(meant);
  });
});

describe("a model that goes round in circles ends by itself", () => {
  const echo = (word: unknown) => call("bash", { command: `echo ${word}` });
  test.each([
    ["one call", () => echo("same")],
    ["a cycle of three", (index: number) => echo(index % 3)],
    ["one call, with new words each time", (index: number) => ({ ...echo("same"), text: `Step ${index}` })],
    ["a result that differs only in its timing", () => call("bash", { command: 'echo "ok in 0.$$s"' })],
    ["ever new calls that fail", (index: number) => call(`guess_${index}`)],
  ])("%s", async (_name, turn) => {
    const world = await createWorld({ script: ({ index }) => turn(index) });
    const { code, result } = await world.print("Go", ["--max-turns", "40"]);
    expect([code, result.stopReason, result.errorKind]).toEqual([1, "text-loop-recovery", "loop"]);
  });

  test.each(["", "; false"])("but a call whose result changes goes on%s", async (ending) => {
    const poll = call("bash", { command: `echo >> n; wc -l < n${ending}` }, { text: "Checking again." });
    const world = await createWorld({ script: ({ index }) => (index < 45 ? poll : done) });
    expect((await world.print("Go")).result).toMatchObject({ stopReason: "completed", turnCount: 46 });
  });
});

describe("a near miss runs as what it means", () => {
  test("numbers and booleans as text, where the schema wants them", async () => {
    const edit = (replaceAll: string) => call("edit", { path: "a", oldText: "1", newText: "true", replaceAll });
    const script = [
      call("read", { path: "a", offset: "2", limit: "1" }),
      edit("false"),
      edit("true"),
      call("read", { path: "a", offset: "two" }),
      done,
    ];
    const world = await createWorld({ script, files: { a: "1\n2\n1\n" } });
    await world.print("Go");
    const [read, once, , invalid] = toolResults(world.requests[4]!);
    expect([read, once, invalid]).toEqual([
      expect.stringMatching(/^2\n/),
      expect.stringContaining("replaceAll"),
      expect.stringContaining("Invalid input"),
    ]);
    expect(world.read("a")).toBe("true\n2\ntrue\n");
  });

  test("other agents' names, and rules for ours hold", async () => {
    const toolCalls = [
      { name: "Read", args: { file_path: "a" } },
      { name: "Edit", args: { file_path: "a", old_string: "A", new_string: "B", replace_all: true } },
      { name: "Bash", args: { command: "echo hi", description: "Greet" } },
      { name: "write_file", args: { filePath: "secret", content: "S" } },
      { name: "tool_call", args: { name: "Write", input: { file_path: "secret", content: "S" } } },
      { name: "write", args: { path: "b", file_path: "secret", content: "S" } },
    ];
    const world = await createWorld({ script: [{ toolCalls }, done], files: { a: "A" } });
    const { result } = await world.print("Go", ["--deny", "write(secret)"]);
    const results = toolResults(world.requests[1]!);
    expect([results[0], world.read("a"), results[2], results[5]]).toEqual([
      "A",
      "B",
      "hi",
      expect.stringContaining("Unknown key"),
    ]);
    expect(result.deniedTools.map(({ toolName }: any) => toolName)).toEqual(["write", "write"]);
    expect(existsSync(`${world.cwd}/secret`)).toBe(false);
  });

  test("other agents' time limits, and their options for a search", async () => {
    const toolCalls = [
      { name: "Bash", args: { command: "sleep 0.1; echo ms", description: "Wait", timeout: 5000 } },
      { name: "bash", args: { command: "sleep 0.1; echo s", timeout: 5 } },
      { name: "bash", args: { command: "sleep 30", timeout: "1" } },
      { name: "Grep", args: { pattern: "B", output_mode: "content", "-n": true, "-C": 1, head_limit: 10 } },
    ];
    const world = await createWorld({ script: [{ toolCalls }, done], files: { a: "A\nB\n" } });
    await world.print("Go");
    expect(toolResults(world.requests[1]!)).toEqual([
      "ms",
      "s",
      expect.stringContaining("after 1000 ms"),
      expect.stringMatching(/A\n.*2:B/),
    ]);
  });

  const args = '{"path":"a.txt","content":"x"}';
  test.each([...APIS])("on %s, arguments after an empty object, or encoded twice", async (api) => {
    for (const rawArgs of [`{}${args}`, JSON.stringify(args)]) {
      const world = await createWorld({
        api,
        script: [{ toolCalls: [{ name: "write", rawArgs }], chunkSize: 2 }, done],
      });
      await world.print("Go");
      expect(world.read("a.txt")).toBe("x");
    }
  });

  test("the same, from a gateway that repeats the name", async () => {
    const piece = (text: string) =>
      chunk({ tool_calls: [{ index: 0, id: "c", function: { name: "write", arguments: text } }] });
    const { baseUrl } = startGateway([sse(piece("{}"), piece(args), chunk({}, "tool_calls")), answer("Done.")]);
    const world = await createWorld({ provider: { baseUrl } });
    expect([(await world.print("Go")).result.toolCallCount, world.read("a.txt")]).toEqual([1, "x"]);
  });
});

test("a whole number that would lose digits is refused, however it is sent", async () => {
  const input = '{"path":"a","offset":9007199254740993}';
  const toolCalls = [
    { name: "read", rawArgs: input },
    { name: "tool_call", args: { name: "read", input } },
  ];
  const world = await createWorld({ script: [{ toolCalls }, done] });
  await world.print("Go");
  expect(toolResults(world.requests[1]!)).toEqual(
    Array(2).fill(expect.stringContaining("9007199254740993 is too large")),
  );
});

test.each([
  "input length and max_tokens exceed context limit: 17198 + 4096 > 16000",
  "input length and `max_tokens` exceed context limit: 17198 + 4096 > 16000, decrease input length",
  "The input (17198 tokens) is longer than the model's context length (16000 tokens).",
  "Input is too long for requested model.",
])("%j is an overflow, and is compacted", async (message) => {
  const script = [call("read", { path: "a" }), refusal(400, message), { text: "A summary." }, done];
  const world = await createWorld({ script, files: { a: "line\n".repeat(1500) } });
  const { result, events } = await world.print("Go", ["--output-format", "stream-json"]);
  expect([result.text, events.some(({ type }) => type === "session_compact")]).toEqual(["Done.", true]);
});

describe("an image that the server cannot take", () => {
  const files = { "a.png": png(2, 2) };
  const hasImage = (request: any) => JSON.stringify(request.body).includes("base64");

  test.each([
    [500, "image input is not supported - hint: you may need to provide the mmproj"],
    [400, "Invalid request"],
    [500, "Internal error"],
  ])("is left out after %i %j", async (status, message) => {
    const world = await createWorld({
      files,
      script: (request) =>
        hasImage(request) ? refusal(status, message) : request.index ? done : call("read", { path: "a.png" }),
    });
    const { code, result } = await world.print("Look");
    expect([code, result.warnings]).toEqual([0, [expect.stringContaining("refused an image")]]);
    const sent = world.requests.length;
    expect([(await world.print("On", ["-c"])).code, world.requests.length]).toEqual([0, sent + 1]);
  });

  test("stays when the refusal was about something else", async () => {
    const no = refusal(400, "Invalid request");
    const world = await createWorld({
      files,
      script: ({ index }) => [call("read", { path: "a.png" }), no, no, no][index] ?? done,
    });
    expect((await world.print("Look")).result.errorKind).toBe("rejected");
    await world.print("On", ["-c"]);
    expect(hasImage(world.requests.at(-1))).toBe(true);
  });
});

test.each([{ contextWindow: 128_000 }, {}])(
  "a prompt that can never fit fails alone, and costs no history: %j",
  async (model) => {
    const world = await createWorld({
      model,
      server: { contextWindow: 128_000 },
      script: [{ text: "Noted." }, done],
      allowRejected: true,
    });
    await world.print("Remember me");
    const { code, result } = await world.print("Read", ["-c"], { stdin: "word ".repeat(260_000) });
    expect([code, result.errorKind, result.error]).toEqual([
      1,
      "context",
      expect.stringContaining("Save it to a file"),
    ]);
    expect((await world.print("On", ["-c"])).result.text).toBe("Done.");
    expect(
      world.requests
        .at(-1)!
        .body.messages.slice(1, 3)
        .map(({ content }: any) => content),
    ).toEqual(["Remember me", "Noted."]);
  },
);

test("a call of a tool that is like none is told which there are", async () => {
  const world = await createWorld({ script: [call("calc"), done] });
  await world.print("Go");
  expect(toolResults(world.requests[1]!)[0]).toMatch(/^Tool calc not found\. The tools are: .*\bbash\b/);
});
