// The streams are what llama.cpp sent for SmolLM2-135M-Instruct on the evaluation's tasks, byte for byte.
import { describe, expect, test } from "bun:test";
import { jsonLines, readText } from "../support/files.ts";
import { answer, chunk, sse, startGateway } from "../support/gateway.ts";
import { createWorld } from "../support/world.ts";

const real = (name: string) => readText(import.meta.dir, `../fixtures/streams/${name}.sse`);
const cutOff = (content: string) => sse(chunk({ content }, "length"), "[DONE]");

/** Runs the binary on these replies, the last of them again and again, and then continues its log. */
async function play(replies: string[], args: string[] = []) {
  const gateway = startGateway(() => replies[gateway.bodies.length - 1] ?? replies.at(-1)!);
  const world = await createWorld({
    script: [{ text: "Went on." }],
    config: { providers: { small: { baseUrl: gateway.baseUrl } } },
  });
  const { code, result } = await world.print("Go", ["--model", "small/m", ...args]);
  const end = jsonLines(readText(world.sessionFiles()[0]!)).at(-1);
  expect([end.type, end.stopReason, end.errorKind]).toEqual(["end", result.stopReason, result.errorKind]);
  expect((await world.print("On", ["-c", "--model", "mock/m"])).result.text).toBe("Went on.");
  const told = gateway.bodies.slice(1).map(({ messages }) => JSON.stringify(messages.at(-1).content));
  return { code, result, told };
}

test("a model that only talks has completed, unless --verify says otherwise", async () => {
  const { code, result } = await play([real("only-talks")]);
  expect([code, result.changedFiles, result.usage.outputTokens]).toEqual([0, [], 41]);
  const verified = await play([real("only-talks")], ["--verify", "test -e VERSION"]);
  expect([verified.code, verified.result.errorKind]).toEqual([1, "verify"]);
});

test("a server that counts too few tokens to have shown the tools is suspected of that", async () => {
  const { result } = await play([real("only-talks")]);
  expect(result.warnings).toEqual([expect.stringContaining("may not be shown the tools")]);
  expect((await play([real("writes-file"), answer("Done.")])).result.warnings).toEqual([]);
});

describe("a reply that reaches the output limit", () => {
  test("by looping is not joined to the next", async () => {
    expect((await play([real("runs-away"), answer("It is 4.")])).result.text).toBe("It is 4.");
    expect((await play([cutOff("It is"), answer(" 4.")])).result.text).toBe("It is 4.");
  });

  test.each([
    ["a line", real("runs-away")],
    ["a word", cutOff(`It is ${"very ".repeat(500)}ve`)],
    [
      "a paragraph",
      cutOff(`${"Let me think again about what the user wants, and check it twice. ".repeat(3)}\n`.repeat(9)),
    ],
    ["its thinking", sse(chunk({ reasoning_content: "Wait, no. ".repeat(200) }, "length"), "[DONE]")],
  ])("by repeating %s is not asked to go on", async (_name, reply) => {
    const { code, result, told } = await play([reply]);
    expect([code, result.errorKind, result.turnCount]).toEqual([1, "loop", 3]);
    expect(told).toEqual(Array(2).fill(expect.stringContaining("repeating yourself")));
  });

  test.each([
    ["prose and code", real("cut-off")],
    ["a table of zeros", cutOff(`[${"0, ".repeat(500)}`)],
    ["rows that differ", cutOff(Array.from({ length: 200 }, (_, row) => `| item ${row} | none |\n`).join(""))],
  ])("with %s is", async (_name, reply) => {
    const { code, told } = await play([reply, answer("The rest.")]);
    expect([code, told]).toEqual([0, [expect.stringContaining("Go on from")]]);
  });
});

describe("a reply that says a nudge back", () => {
  test.each([
    ["word for word", real("cut-off"), real("echoes-notice")],
    ["in other words", real("cut-off"), real("retells-notice")],
    ["after an empty one", answer(""), answer("Go on with the task, or give your answer.")],
  ])("%s is no answer", async (_name, first, echo) => {
    const { code, result } = await play([first, echo]);
    expect([code, result.errorKind]).toEqual([1, "no-answer"]);
    expect((await play([first, echo, answer("It is 4.")])).result).toMatchObject({ text: "It is 4." });
  });

  test("is one when it quotes the nudge and goes on, or when there was no nudge", async () => {
    const quoting = answer("You said: Go on with the task, or give your answer. It is 4.");
    expect((await play([answer(""), quoting])).code).toBe(0);
    expect((await play([real("retells-notice")])).code).toBe(0);
  });
});

// For these, the server's template was changed to show the tools and three example calls.
describe("a model that calls tools", () => {
  test("has a good call run, and is told what is wrong with a bad one", async () => {
    const { result, told } = await play([real("bad-encoding"), real("writes-file"), answer("Done.")]);
    expect(told).toEqual([expect.stringContaining("encoding"), expect.stringContaining("Created a.txt")]);
    expect(result.changedFiles).toEqual(["a.txt"]);
  });

  test.each([
    ["as Qwen's template does", real("invents-result")],
    ["as Mistral's does", answer('[TOOL_RESULTS]{"content": "All tests pass."}[/TOOL_RESULTS]')],
    ["as DeepSeek's does", answer("<｜tool▁output▁begin｜>All tests pass.<｜tool▁output▁end｜>")],
    ["in other tags", answer("\n<function_results>All tests pass.</function_results>\nFixed.")],
  ])("has not answered when it writes a result itself, %s", async (_name, invented) => {
    const { code, result, told } = await play([real("writes-file"), invented]);
    expect([code, result.errorKind]).toEqual([1, "no-answer"]);
    expect(told[1]).toContain("Only a tool");
  });

  test.each(["Qwen wraps a result in <tool_response> tags.", "```\n<tool_response>\nOK\n</tool_response>\n```"])(
    "may quote one: %j",
    async (text) => expect((await play([answer(text)])).result).toMatchObject({ stopReason: "completed", text }),
  );
});
