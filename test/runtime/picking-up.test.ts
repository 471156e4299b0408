import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Conversation, type ConversationOptions } from "../../src/runtime/conversation.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { lastMessage } from "../support/agents.ts";
import { afterTest } from "../support/cleanup.ts";
import { joinConversation } from "../support/clients.ts";
import { jsonLines, readText } from "../support/files.ts";
import { startRpc } from "../support/rpc.ts";
import { until } from "../support/wait.ts";
import { call, expectEachExtendsTheLast, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

type World = Awaited<ReturnType<typeof createWorld>>;

async function clientIn(world: World, more: Partial<ConversationOptions> = {}) {
  const settings = await loadSettings(world.cwd, world.env);
  const conversation = new Conversation({ frontEnd: "rpc", settings, attendance: "wait", ...more });
  afterTest(() => conversation.dispose());
  const client = joinConversation(conversation);
  await client.request("subscribe");
  return client;
}

async function kill(rpc: ReturnType<typeof startRpc>) {
  rpc.child.kill("SIGKILL");
  await rpc.child.exited;
}

const bash = (command: string) => ({ name: "bash", args: { command } });
const HALF_DONE = { toolCalls: [bash("echo once >> first; sleep 600"), bash("echo once >> second")] };

async function killedMidCall(script: object[], flags: string[]) {
  const world = await createWorld({ script: [HALF_DONE, ...script] });
  const rpc = startRpc(world, ["--permission-mode", "full-auto", ...flags]);
  await rpc.call("prompt", { message: "Go" });
  await until(() => existsSync(join(world.cwd, "first")));
  await rpc.call("follow_up", { message: "Then this" });
  await rpc.call("follow_up", { message: "And this" });
  await kill(rpc);
  return { world, resume: world.sessionFiles()[0]! };
}

test("after kill -9, the log alone gives the mode, what is left of the limits, the queue and the calls still to run", async () => {
  const { world, resume } = await killedMidCall([{ text: "One." }, { text: "Two." }], ["--max-turns", "3"]);
  const client = await clientIn(world);
  expect(await client.request("open", { resume, pickUp: true })).toMatchObject({
    mode: "full-auto",
    limits: { maxTurns: 3 },
    running: true,
  });
  await client.request("settle");

  expect([world.read("first"), world.read("second")]).toEqual(["once\n", "once\n"]);
  expect(toolResults(world.requests[1]!)).toEqual([expect.stringContaining("partly"), "(no output)"]);
  expect(world.requests.slice(2).map(lastMessage)).toEqual(["Then this"]);
  expect(jsonLines(readText(resume)).at(-1)).toMatchObject({ type: "end", stopReason: "max-turns" });
  expectEachExtendsTheLast(world.requests);
});

test("a plain resume runs nothing by itself, says once what was never sent, and knows which call never began", async () => {
  const { world, resume } = await killedMidCall([{ text: "One." }, { text: "Two." }], ["--max-turns", "1"]);
  const { result } = await world.print("Go on", ["-r", resume]);
  expect(result).toMatchObject({
    stopReason: "completed",
    warnings: [expect.stringMatching(/not been sent: Then this/), expect.stringMatching(/And this/)],
  });
  expect(toolResults(world.requests[1]!)).toEqual([
    expect.stringContaining("partly"),
    expect.stringMatching(/^Not run/),
  ]);
  expect(existsSync(join(world.cwd, "second"))).toBe(false);
  expect((await world.print("Again", ["-r", resume])).result.warnings).toEqual([]);
});

test("an open approval is the same request after a restart, and what was allowed for the session still is", async () => {
  const world = await createWorld({
    script: [
      call("bash", { command: "touch a" }),
      call("bash", { command: "mkdir b" }),
      call("bash", { command: "touch a" }),
      { text: "Done." },
    ],
  });
  const rpc = startRpc(world);
  await rpc.call("prompt", { message: "Go" });
  await rpc.call("permission_response", {
    requestId: (await rpc.next("permission_request")).requestId,
    decision: "allow_session",
  });
  const { requestId } = await rpc.next("permission_request");
  await kill(rpc);

  const client = await clientIn(world);
  await client.request("open", { resume: world.sessionFiles()[0]!, pickUp: true });
  expect(await until(() => client.view.requests[0])).toMatchObject({ requestId, input: { command: "mkdir b" } });
  await client.request("permission_response", { requestId, decision: "allow" });
  await client.request("settle");
  expect([existsSync(join(world.cwd, "b")), client.view.items.at(-1)]).toMatchObject([true, { text: "Done." }]);
});

test("a finished run is not picked up, and its events are numbered above the last process's", async () => {
  const world = await createWorld({ script: [{ text: "Done." }] });
  const { events } = await world.print("Go", ["--output-format", "stream-json"]);
  const client = await clientIn(world);
  const numbers: number[] = [];
  client.listen(({ type, seq }) => void (type === "session_start" && numbers.push(seq)));
  expect(await client.request("open", { resume: world.sessionFiles()[0]!, pickUp: true })).toMatchObject({
    running: false,
  });
  expect(numbers[0]).toBeGreaterThan(events.at(-2).seq);
});

test("a durable conversation has a prompt in its file before it acknowledges it", async () => {
  const held = Promise.withResolvers<undefined>();
  const plugins = [{ name: "slow", attach: (api: any) => void api.hook("UserPromptSubmit", () => held.promise) }];
  const world = await createWorld({ script: [{ text: "Done." }] });
  const client = await clientIn(world, { durable: true, plugins });
  afterTest(() => held.resolve(undefined));
  await client.request("open");
  await client.request("prompt", { message: "Keep me" });
  const copy = join(world.root, "copy.jsonl");
  await Bun.write(copy, readText(world.sessionFiles()[0]!));
  client.tell("abort");

  const next = await clientIn(world);
  await next.request("open", { resume: copy, pickUp: true });
  await next.request("settle");
  expect(world.requests.map(lastMessage)).toEqual(["Keep me"]);
});

test("a request is logged, and its answer is not", async () => {
  const world = await createWorld({ script: [call("bash", { command: "touch a" }), { text: "Done." }] });
  const rpc = startRpc(world);
  await rpc.call("prompt", { message: "Go" });
  const { requestId } = await rpc.next("permission_request");
  await rpc.call("permission_response", { requestId, decision: "allow" });
  await rpc.next("agent_settled");
  const logged = jsonLines(readText(world.sessionFiles()[0]!)).filter(
    ({ type }) => type === "request" || type === "resolved",
  );
  expect(logged.map(({ id, parentId, time, ...body }) => body)).toEqual([
    { type: "request", request: expect.objectContaining({ requestId, toolName: "bash" }) },
    { type: "resolved", requestId },
  ]);
});

test("a run with a schema that is picked up after a reply in text still has to give its value", async () => {
  const answer = call("StructuredOutput", { n: 1 });
  const world = await createWorld({ script: [{ text: "In words." }, answer, answer] });
  await world.print("Go", ["--json-schema", '{"type":"object","required":["n"]}']);
  const resume = world.sessionFiles()[0]!;
  await Bun.write(resume, /^.*In words\.[^\n]*\n/s.exec(readText(resume).split("StructuredOutput now")[0]!)![0]);
  const client = await clientIn(world);
  await client.request("open", { resume, pickUp: true });
  await client.request("settle");
  expect(jsonLines(readText(resume)).findLast(({ type }) => type === "end").outcome.structured).toEqual({ n: 1 });
});
