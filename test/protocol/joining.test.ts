import { expect, test } from "bun:test";
import * as fc from "fast-check";
import type { Client } from "../../src/protocol/client.ts";
import type { NumberedEvent } from "../../src/protocol/events.ts";
import { MAX_ITEMS } from "../../src/protocol/view.ts";
import { Conversation } from "../../src/runtime/conversation.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { afterTest, runCleanups } from "../support/cleanup.ts";
import { joinConversation } from "../support/clients.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

const TURNS = {
  text: { text: "A reply in several pieces.", chunkSize: 5 },
  thinking: { thinking: "Let me see.", text: "Seen.", chunkSize: 4 },
  read: call("glob", { pattern: "*" }),
  approval: call("bash", { command: "touch made; echo made" }),
  question: call("ask_user", { question: "Which?", options: ["This", "That"] }),
  background: call("bash", { command: "touch later", background: true }),
  subagent: call("task", { prompt: "Look" }),
  retried: { fault: { type: "http", status: 503, headers: { "retry-after": "0" } } },
};

const ACTS: Record<string, (client: Client) => Promise<unknown>> = {
  prompt: (client) => client.request("prompt", { message: "Go", queue: "follow_up" }),
  steer: (client) => client.request("steer", { message: "Turn" }),
  settle: (client) => client.request("settle"),
  abort: (client) => client.request("abort"),
  mode: (client) => client.request("set_mode", { mode: "auto-edit" }),
  shell: (client) => client.request("run_shell", { command: "echo typed" }),
  fresh: (client) => client.request("new_session"),
  resume: (client) => client.request("resume"),
  name: (client) => client.request("run_command", { name: "name", args: "Mine" }),
  drop: (client) => client.request("drop_turn"),
};

const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

async function attended(options: WorldOptions) {
  const world = await createWorld(options);
  const conversation = new Conversation({
    frontEnd: "rpc",
    settings: await loadSettings(world.cwd, world.env),
    attendance: "wait",
  });
  afterTest(() => conversation.dispose());
  return { world, conversation };
}

test("a client that joins at any event ends with the view of one that saw everything", async () => {
  const seen = new Set<string>();
  const turns = fc.array(fc.constantFrom(...Object.values(TURNS)), { minLength: 4, maxLength: 8 });
  const acts = fc.array(fc.constantFrom("prompt", "settle", ...Object.keys(ACTS)), { minLength: 3, maxLength: 9 });
  const property = fc.asyncProperty(turns, acts, async (script, steps) => {
    const left: any[] = [...script];
    const { conversation } = await attended({ script: () => left.shift() ?? { text: "Done." } });
    const first = joinConversation(conversation);
    const latecomers: Client[] = [];
    const events: NumberedEvent[] = [];
    await first.request("subscribe");
    first.listen((event) => {
      events.push(event);
      seen.add(event.type);
      const late = joinConversation(conversation, { isDistant: events.length % 2 === 0 });
      late.tell("subscribe");
      latecomers.push(late);
      if (event.type === "permission_request")
        late.tell("permission_response", { requestId: event.requestId, decision: "allow" });
      if (event.type === "question_request")
        late.tell("question_response", { requestId: event.requestId, answer: "This" });
    });
    await first.request("open");
    // One that is out of turn is refused, which is a case like any other.
    for (const step of ["prompt", ...steps]) await ACTS[step]!(first).catch(() => {});
    await first.request("settle", { tasks: true });
    await Promise.all(latecomers.map((late) => late.request("get_requests")));

    expect(events.map(({ seq }) => seq)).toEqual([...new Set(events.map(({ seq }) => seq))].sort((a, b) => a - b));
    expect(first.view.state).toEqual(await first.request("get_state"));
    for (const late of latecomers) expect(plain(late.view)).toEqual(plain(first.view));
    await runCleanups();
  });
  await fc.assert(property, { seed: 15, numRuns: 30, endOnFailure: true });
  const kinds = [
    "message_update",
    "permission_request",
    "question_request",
    "task_update",
    "queue_update",
    "retry",
    "snapshot",
  ];
  expect(kinds.filter((kind) => !seen.has(kind))).toEqual([]);
});

test("a request that opened with no client there is in the snapshot, and any client may answer it", async () => {
  const { world, conversation } = await attended({
    script: [call("write", { path: "a", content: "A" }), { text: "Done." }],
  });
  const starter = joinConversation(conversation);
  await starter.request("open");
  await starter.request("prompt", { message: "Write it" });
  await starter.close();
  await until(() => conversation.feed.view.requests.length);

  const late = joinConversation(conversation, { isDistant: true });
  await late.request("subscribe");
  expect(late.view).toMatchObject({
    state: { running: true },
    requests: [{ type: "permission_request", toolName: "write" }],
    items: [
      { kind: "prompt", text: "Write it" },
      { kind: "call", toolName: "write" },
    ],
  });
  await late.request("permission_response", { requestId: late.view.requests[0]!.requestId, decision: "allow" });
  await late.request("settle");
  expect([world.read("a"), late.view.requests]).toEqual(["A", []]);
});

test("a snapshot is bounded, and says how much came before it", async () => {
  const { conversation } = await attended({});
  const client = joinConversation(conversation);
  await client.request("open");
  for (let i = 0; i < MAX_ITEMS + 50; i++) conversation.warn(`Number ${i}`);
  await client.request("subscribe");
  const { earlier, items } = client.view;
  expect([earlier, items.length, items[0]]).toMatchObject([50, MAX_ITEMS, { message: "Number 50" }]);
});

test.each([false, true])(
  "a bad command gets an error, and the conversation goes on (distant: %p)",
  async (isDistant) => {
    const gate = Promise.withResolvers<void>();
    const { conversation } = await attended({ script: () => gate.promise.then(() => ({ text: "Still here." })) });
    const client: any = joinConversation(conversation, { isDistant });
    const codeOf = (type: string, fields?: object) => client.request(type, fields).catch((error: any) => error.code);
    expect(await codeOf("prompt", { message: "Too early" })).toBe("failed");
    await client.request("open");
    expect(await codeOf("open")).toBe("invalid");
    expect(await codeOf("promt", { message: "Go" })).toBe("unknown_command");
    expect(await codeOf("constructor")).toBe("unknown_command");
    expect(await codeOf("prompt", { message: 5 })).toBe("invalid");
    expect(await codeOf("prompt", { message: "Go", wiat: true })).toBe("invalid");
    expect(await codeOf("permission_response", { requestId: "none", decision: "allow" })).toBe("failed");
    const running = client.request("prompt", { message: "Go", wait: true });
    expect(
      await Promise.all([codeOf("prompt", { message: "Again" }), codeOf("new_session"), codeOf("drop_turn")]),
    ).toEqual(["busy", "busy", "busy"]);
    gate.resolve();
    expect((await running).result.text).toBe("Still here.");
  },
);
