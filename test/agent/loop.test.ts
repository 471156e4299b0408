import { describe, expect, test } from "bun:test";
import { textOf } from "../../src/protocol/content.ts";
import { aborted, withTool } from "../support/tools.ts";
import { until } from "../support/wait.ts";
import { call, expectEachExtendsTheLast, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const transcript = (session: any) => session.messages.map(({ role, content }: any) => `${role}: ${textOf(content)}`);

test("neighbouring reads run side by side, and a write waits for them and holds up the rest", async () => {
  const order: string[] = [];
  const execute = async ({ id, waitFor }: any) => {
    order.push(`+${id}`);
    if (waitFor) await until(() => order.includes(waitFor));
    else await new Promise(setImmediate);
    order.push(`-${id}`);
    return id;
  };
  const toolCalls = [
    { name: "look", args: { id: "a", waitFor: "-b" } },
    { name: "look", args: { id: "b", waitFor: "+a" } },
    { name: "change", args: { id: "c" } },
    { name: "change", args: { id: "d" } },
    { name: "look", args: { id: "e" } },
  ];
  const world = await createWorld({ script: [{ toolCalls }, { text: "Done." }] });
  const plugins = [withTool("look", execute), withTool("change", execute, { permission: "execute" })];
  await (await world.open({}, { plugins })).session.prompt("Go");
  expect(order.join(" ")).toMatch(/^(\+a \+b|\+b \+a) -b -a \+c -c \+d -d \+e -e$/);
  expect(toolResults(world.requests[1]!)).toEqual(["a", "b", "c", "d", "e"]);
});

test("steering is read before the next turn, and each follow-up after the model has finished", async () => {
  const world = await createWorld({ script: [call("work"), { text: "First" }, { text: "Second" }, { text: "Third" }] });
  const work = () => {
    session.send("Later", "follow_up");
    session.send("Last", "follow_up");
    session.send("Now", "steer");
    return "ok";
  };
  const { session, events } = await world.open({}, { plugins: [withTool("work", work)] });
  expect(await session.prompt("Go")).toMatchObject({ text: "Third", turnCount: 4 });
  expect(transcript(session).slice(2)).toEqual([
    "tool: ok",
    "user: Now",
    "assistant: First",
    "user: Later",
    "assistant: Second",
    "user: Last",
    "assistant: Third",
  ]);
  expect(events.filter(({ type }) => type === "agent_settled")).toHaveLength(1);
  expectEachExtendsTheLast(world.requests);
});

test("a run's events come in order, and a delta holds only what is new", async () => {
  const world = await createWorld({
    files: { a: "A" },
    script: [call("read", { path: "a" }), { text: "abcdef", chunkSize: 2 }],
  });
  const { session, events } = await world.open();
  await session.prompt("Go");
  const turn = (...calls: string[]) => ["turn_start", "message_start", "message_end", ...calls, "turn_end"];
  expect(events.map(({ type }) => type).filter((type) => type !== "message_update")).toEqual([
    ...["session_start", "before_agent_start", "agent_start", "user_message"],
    ...turn("tool_execution_start", "tool_execution_end"),
    ...turn(),
    ...["agent_before_settle", "agent_end", "agent_settled"],
  ] as any);
  expect(events.flatMap((event: any) => (event.kind === "text" ? event.delta : []))).toEqual(["ab", "cd", "ef"]);
});

describe("abort", () => {
  test("in a stream, it keeps the text so far, and the session goes on", async () => {
    const world = await createWorld({
      api: "anthropic-messages",
      script: [{ thinking: "Hmm", text: "x".repeat(100), chunkSize: 1, fault: { type: "stall" } }, { text: "Again" }],
    });
    const { session, events } = await world.open();
    const result = session.prompt("Go");
    await until(() => events.some((event: any) => event.kind === "text"));
    await session.abort();
    expect(await result).toMatchObject({ stopReason: "aborted", text: expect.stringMatching(/^x+$/) });
    expect((await session.prompt("On")).text).toBe("Again");
  });

  test("in the second of three calls, each gets one result and the third never runs", async () => {
    const ran: number[] = [];
    const step = async ({ n }: any, { signal }: any) => {
      ran.push(n);
      if (n === 1) return "ok";
      void session.abort();
      await aborted(signal);
      throw new Error("Stopped");
    };
    const world = await createWorld({
      script: [{ toolCalls: [1, 2, 3].map((n) => ({ name: "step", args: { n } })) }, { text: "Again" }],
    });
    const { session } = await world.open({}, { plugins: [withTool("step", step, { permission: "execute" })] });
    expect((await session.prompt("Go")).stopReason).toBe("aborted");
    await session.prompt("On");
    expect(ran).toEqual([1, 2]);
    expect(toolResults(world.requests[1]!)).toEqual([
      "ok",
      expect.stringContaining("may have partly run"),
      expect.stringContaining("Not run"),
    ]);
  });

  test("at every event of a run, it leaves a session that can go on", async () => {
    for (let at = 1, reached = true; reached; at++) {
      const turns = [call("write", { path: "a", content: "A" }, { thinking: "Hmm", text: "Writing." })];
      const world = await createWorld({ api: "anthropic-messages", script: () => turns.shift() ?? { text: "Done." } });
      const { session } = await world.open();
      let seen = 0;
      const stop = session.subscribe(() => void (++seen === at && session.abort()));
      expect(["aborted", "completed"]).toContain((await session.prompt("Go")).stopReason);
      stop();
      reached = seen >= at;
      expect(await session.prompt("On")).toMatchObject({ stopReason: "completed", text: "Done." });
    }
  });

  test("a tool that ignores it does not hold the run", async () => {
    const world = await createWorld({ script: [call("hang")] });
    const hang = () => new Promise(() => void session.abort());
    const { session } = await world.open({}, { plugins: [withTool("hang", hang)] });
    expect((await session.prompt("Go")).stopReason).toBe("aborted");
  });
});

describe("recovery", () => {
  test("a reply that hits the output limit is continued, and joined", async () => {
    const world = await createWorld({ script: [{ text: "One, ", finish: "length" }, { text: "two." }] });
    expect(await (await world.open()).session.prompt("Go")).toMatchObject({
      text: "One, two.",
      stopReason: "completed",
    });
  });

  test("one that always does ends as truncated", async () => {
    const world = await createWorld({ script: ({ index }) => ({ text: `${index}`, finish: "length" }) });
    expect(await (await world.open()).session.prompt("Go")).toMatchObject({ text: "0123", stopReason: "truncated" });
  });

  test.each([
    ["a failing call", call("read", { path: "missing" })],
    ["the same words and call", call("read", { path: "." }, { text: "Let me look." })],
  ])("%s, repeated, gets two nudges and then ends the run", async (_name, turn) => {
    const world = await createWorld({ script: () => turn });
    const { session } = await world.open();
    expect(await session.prompt("Go")).toMatchObject({ stopReason: "text-loop-recovery", turnCount: 5 });
    expect(transcript(session).filter((line: string) => line.includes("repeating yourself"))).toHaveLength(2);
  });

  test("identical calls that succeed get one notice, and go on", async () => {
    const world = await createWorld({
      script: ({ index }) => (index < 8 ? call("read", { path: "." }) : { text: "Done." }),
    });
    const { session } = await world.open();
    expect((await session.prompt("Go")).stopReason).toBe("completed");
    expect(transcript(session).filter((line: string) => line.includes("same call"))).toHaveLength(1);
  });
});

test("a second prompt during a run is refused, and a listener that throws stops nothing", async () => {
  const world = await createWorld({ script: [{ text: "Done." }] });
  const { session, warnings } = await world.open();
  session.subscribe(({ type }) => {
    if (type === "turn_start") throw new Error("Oops");
  });
  const result = session.prompt("Go");
  await expect(session.prompt("Again")).rejects.toMatchObject({ code: "busy" });
  expect((await result).text).toBe("Done.");
  expect(warnings()).toEqual([expect.stringContaining("Oops")]);
});
