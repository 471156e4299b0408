import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { ADJUSTMENTS } from "../../src/model/adjustments.ts";
import { RequestEncoder } from "../../src/model/request-encoder.ts";
import { sendableMessages } from "../../src/model/transcript.ts";
import { loadAdapter } from "../../src/model/transport.ts";
import type { Message, Model } from "../../src/model/types.ts";
import { NO_USAGE } from "../../src/model/usage.ts";
import { writeFiles } from "../support/files.ts";
import { png } from "../support/images.ts";
import { withTool } from "../support/tools.ts";
import { APIS, call, PROTOCOLS, toolResults } from "../support/wire.ts";
import { createWorld, providerFor } from "../support/world.ts";

function anyMessage() {
  const id = fc.constantFrom("", "a", "b", "c|d", "x".repeat(400));
  const text = fc.record({ type: fc.constant("text"), text: fc.constantFrom("", " \n", "hi") });
  const content = fc.array(fc.oneof(text, fc.constant({ type: "image", mimeType: "image/png", data: "AA==" })), {
    maxLength: 3,
  });
  const block = fc.oneof(
    text,
    fc.constant({ type: "thinking", text: "hmm", replay: { signature: "foreign", encrypted_content: "foreign" } }),
    fc.record({
      type: fc.constant("toolCall"),
      id,
      name: fc.constantFrom("read", "", "a.b c"),
      input: fc.constant({}),
    }),
  );
  const from = { model: { provider: "other", id: "o" }, finishReason: "stop", usage: NO_USAGE };
  return fc.oneof(
    content.map((content) => ({ role: "user", content })),
    fc
      .tuple(fc.array(block, { maxLength: 4 }), fc.constantFrom(...APIS))
      .map(([content, api]) => ({ role: "assistant", content, api, ...from })),
    fc.record({
      role: fc.constant("tool"),
      toolCallId: id,
      toolName: fc.constant("read"),
      content,
      isError: fc.boolean(),
    }),
  );
}

test("any history at all encodes to a request that each protocol accepts", async () => {
  for (const api of APIS) {
    const adapter = await loadAdapter(api);
    const model: Model = { provider: "p", id: "m", api, baseUrl: "", compat: {} };
    const property = fc.property(fc.array(anyMessage(), { maxLength: 12 }), (history) => {
      const messages = sendableMessages(history as Message[], model);
      const json = JSON.stringify(adapter.encode({ model, system: ["Be brief."], tools: [], messages }, messages));
      PROTOCOLS[api].validate(JSON.parse(json));
      expect(json).not.toContain("foreign");
    });
    await fc.assert(property, { seed: 2, numRuns: 400 });
  }
});

test.each([...APIS])("on %s, reusing old turns gives the body that encoding them all would", async (api) => {
  const adapter = await loadAdapter(api);
  const compats = [{}, { cacheControl: true, assistantAfterToolResult: true }, { toolCallIds: "nine-alphanumerics" }];
  const models = compats.map((compat) => ({ provider: "other", id: "o", api, baseUrl: "", compat }));
  const change = fc.oneof(
    { weight: 20, arbitrary: fc.record({ add: fc.array(anyMessage(), { minLength: 1, maxLength: 5 }) }) },
    fc.record({ drop: fc.nat(6) }),
    fc.record({ replace: fc.nat(), by: anyMessage() }),
    fc.record({ model: fc.constantFrom(...models) }),
    fc.record({ system: fc.constantFrom([], ["Be brief."], ["Be kind."]) }),
    fc.record({ adjustments: fc.subarray(Object.values(ADJUSTMENTS)) }),
  );
  let [encoded, inAll] = [0, 0];
  const counting = {
    ...adapter,
    encode(request: any, messages: Message[]) {
      encoded += messages.length;
      return adapter.encode(request, messages);
    },
  };
  const changes = fc.array(change, { minLength: 60, maxLength: 60 });
  const property = fc.property(changes, fc.integer({ min: 1, max: 4 }), (changes: any[], batch) => {
    const encoder = new RequestEncoder(batch);
    let request: any = { model: models[batch % 3], system: [], tools: [], messages: [] };
    for (const { add = [], drop = 0, replace, by, ...settings } of changes) {
      const messages = [...request.messages, ...add];
      if (by && messages.length) messages[replace % messages.length] = by;
      request = { ...request, ...settings, messages: messages.slice(0, -drop || undefined) };
      const whole = sendableMessages(request.messages, request.model);
      inAll += whole.length;
      expect(JSON.stringify(encoder.encode(counting, request))).toBe(JSON.stringify(adapter.encode(request, whole)));
    }
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
  expect(encoded).toBeLessThan(inAll / 2);
});

const pairs = APIS.flatMap((from) => APIS.filter((to) => to !== from).map((to) => [from, to] as const));

test.each(pairs)(
  "a switch from %s to %s drops signatures and remaps a long call id, the same way each time",
  async (api, next) => {
    const id = "x".repeat(400);
    const script = [
      { thinking: "Secret plan", toolCalls: [{ name: "read", args: { path: "a" }, id }] },
      ...["One", "Two", "Three"].map((text) => ({ text })),
    ];
    const world = await createWorld({ api, script, files: { a: "A" } });
    const providers = { mock: providerFor(api, world.server.url), other: providerFor(next, world.server.url) };
    writeFiles(world.configDir, { "config.json": { defaultModel: "mock/m", providers } });
    const { conversation, session } = await world.open({ thinking: "high" });
    await session.prompt("1");
    expect(JSON.stringify(world.requests[1]!.body)).toContain("Secret plan");
    await conversation.setModel("other/n");
    await session.prompt("2");
    expect((await session.prompt("3")).text).toBe("Three");
    const [second, third] = world.requests.slice(2);
    expect(JSON.stringify(second!.body)).not.toMatch(/Secret plan|x{100}/);
    expect(toolResults(second!)).toEqual(["A"]);
    expect(third!.cachedTokens).toBeGreaterThanOrEqual(second!.promptTokens);
  },
);

describe("something in the history that the provider refuses", () => {
  const refuse = (message: string) => ({ fault: { type: "http", status: 400, message } }) as const;

  test.each([
    ["a signature", { thinking: "Old thought", text: "One" }, "Invalid `signature` in `thinking` block", "Old thought"],
    ["an image", call("read", { path: "a.png" }), "Could not process image", '"base64"'],
  ])("%s is left out after one retry, on resume too", async (name, first, message, trace) => {
    const script = [first, refuse(message), { text: "Two" }, { text: "Three" }];
    const world = await createWorld({ api: "anthropic-messages", script, files: { "a.png": png(4, 4) } });
    const { conversation, session, warnings } = await world.open();
    if (name === "a signature") await session.prompt("1");
    expect((await session.prompt("2")).text).toBe("Two");
    expect(warnings()).toContainEqual(expect.stringContaining("left out from now on"));
    await conversation.dispose();
    await (await world.open({}, { choice: "latest" })).session.prompt("3");
    expect(world.requests.map(({ body }) => JSON.stringify(body).includes(trace))).toEqual([false, true, false, false]);
  });

  test("a refusal that the repair does not mend ends the run", async () => {
    const script = [{ thinking: "Hmm", text: "One" }, refuse("Invalid signature"), refuse("Invalid signature")];
    const world = await createWorld({ api: "anthropic-messages", script });
    const { session } = await world.open();
    await session.prompt("1");
    expect((await session.prompt("2")).stopReason).toBe("error");
    expect(world.requests).toHaveLength(3);
  });
});

test.each([...APIS])("on %s, half an emoji never goes out: not from a cut, a tool or a stored session", async (api) => {
  const world = await createWorld({
    api,
    script: [call("faces", { odd: false }), call("faces", { odd: true }), { text: "One" }, { text: "Two" }],
  });
  const faces = withTool("faces", ({ odd }) => ({ content: `${odd ? "\ud83d" : ""}${"🙂".repeat(40_000)}` }));
  const { conversation, session } = await world.open({}, { plugins: [faces] });
  await session.prompt("MARK");
  await conversation.dispose();
  const [file] = world.sessionFiles();
  writeFileSync(file!, readFileSync(file!, "utf8").replaceAll("MARK", "\\ud83d"));
  expect((await (await world.open({}, { choice: "latest" })).session.prompt("\ude42")).text).toBe("Two");
});

test("a huge image is scaled down, and an empty or broken one becomes a note, before they enter the history", async () => {
  const image = (data: string) => ({ type: "image", mimeType: "image/png", data });
  const content = [png(9000, 900).toBase64(), "", "%%%", png(300, 300).subarray(0, 60).toBase64()].map(image);
  const world = await createWorld({ api: "anthropic-messages", script: [call("shots"), { text: "Seen" }] });
  const { session } = await world.open({}, { plugins: [withTool("shots", () => ({ content }))] });
  await session.prompt("Look");
  const [scaled, ...notes] = session.messages.find(({ role }) => role === "tool")!.content as any[];
  expect(await new Bun.Image(Uint8Array.fromBase64(scaled.data)).metadata()).toMatchObject({
    width: 2000,
    height: 200,
  });
  expect(notes.map(({ text }) => text)).toEqual(Array(3).fill(expect.stringContaining("cannot be read")));
});

test.each([...APIS])("on %s, malformed and cut-off arguments are never run", async (api) => {
  const rawArgs = '{"path":"a.txt","content":"half';
  const world = await createWorld({
    api,
    script: [
      { toolCalls: [{ name: "write", rawArgs }] },
      { toolCalls: [{ name: "write", rawArgs }], finish: "length" },
      { text: "Sorry." },
    ],
  });
  expect((await (await world.open()).session.prompt("Go")).text).toBe("Sorry.");
  expect(() => world.read("a.txt")).toThrow("ENOENT");
  expect(toolResults(world.requests[2]!)).toEqual([
    expect.stringContaining("not valid JSON"),
    expect.stringContaining("cut off"),
  ]);
});
