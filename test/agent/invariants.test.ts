import { expect, setSystemTime, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterTest } from "../support/cleanup.ts";
import { jsonLines, writeFiles } from "../support/files.ts";
import type { Turn } from "../support/model-server/server.ts";
import { withTool } from "../support/tools.ts";
import { APIS, call, expectEachExtendsTheLast, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const turn: fc.Arbitrary<Turn> = fc.record(
  {
    thinking: fc.constantFrom("Hmm", "想 🙂"),
    text: fc.constantFrom("Next.", " ", "好 🙂"),
    toolCalls: fc.array(
      fc.constantFrom(
        { name: "read", args: { path: "sub/a.txt" } },
        { name: "read", args: { path: "missing" } },
        { name: "write", args: { path: "b.txt", content: "B" } },
        { name: "tool_call", args: { name: "todo", input: {} } },
        { name: "unknown", args: {} },
        { name: "edit", rawArgs: "{" },
      ),
      { minLength: 1, maxLength: 3 },
    ),
  },
  { requiredKeys: ["toolCalls"] },
);

const files = { "AGENTS.md": "Rule 0", "sub/AGENTS.md": "A rule for sub", "sub/a.txt": "A" };

test.each([...APIS])("on %s, each request extends the one before, whatever changes in between", async (api) => {
  afterTest(() => setSystemTime());
  const change = fc.constantFrom(
    "midnight",
    "mode",
    "instructions",
    "tool",
    "gate",
    "notice",
    "resume",
    "abort",
    "steer",
  );
  const round = fc.tuple(fc.array(change, { maxLength: 3 }), fc.array(turn, { maxLength: 3 }));
  const property = fc.asyncProperty(fc.array(round, { minLength: 2, maxLength: 5 }), async (rounds) => {
    let turns: Turn[] = [];
    let during = () => {};
    const script = () => {
      during();
      during = () => {};
      return turns.shift() ?? { thinking: "Done", text: "Done." };
    };
    const world = await createWorld({ api, files, script });
    let { conversation, session } = await world.open({ thinking: "high" });
    let serial = 0;
    for (const [changes, planned] of rounds) {
      turns = [...planned];
      for (const what of changes) {
        serial++;
        if (what === "midnight") setSystemTime(new Date(Date.now() + 86_400_000));
        if (what === "mode") session.setMode(session.permissions.mode === "plan" ? "full-auto" : "plan");
        if (what === "instructions") writeFiles(world.cwd, { "AGENTS.md": `Rule ${serial}` });
        if (what === "tool") await session.use(withTool(`late_${serial}`, () => "ok"));
        if (what === "gate")
          session.tools.addGate(({ name }) => (name === "write" ? { reason: "Hidden." } : undefined));
        if (what === "notice") session.notice("Something happened.");
        if (what === "abort") during = () => void session.abort();
        if (what === "steer") during = () => void session.send("Also this.", "steer");
        if (what === "resume" && session.messages.length) {
          await conversation.dispose();
          ({ conversation, session } = await world.open({}, { choice: "latest" }));
        }
      }
      expect((await session.prompt(`Task ${serial}`)).stopReason).not.toBe("error");
    }
    await conversation.dispose();
    expectEachExtendsTheLast(world.requests);
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test.each([...APIS])("a log written on %s and cut at any byte can be sent on every protocol", async (api) => {
  const turns = await fc.sample(turn, { seed: 3, numRuns: 5 });
  const recorded = await createWorld({ api, files, script: [...turns, { text: "Done." }] });
  const { conversation, session } = await recorded.open({ thinking: "high" });
  await session.prompt("Go");
  await conversation.dispose();
  const log = readFileSync(recorded.sessionFiles()[0]!);
  const lineEnds = [...log.keys()].filter((at) => log[at] === 10);
  const cuts = fc.oneof(fc.integer({ min: lineEnds[0]!, max: log.length }), fc.constantFrom(...lineEnds));

  for (const next of APIS) {
    const world = await createWorld({ api: next, files, script: () => ({ text: "Resumed." }) });
    const property = fc.asyncProperty(cuts, async (cut) => {
      const file = join(world.root, "cut.jsonl");
      writeFileSync(file, log.subarray(0, cut));
      const resumed = await world.open({}, { choice: { resume: file } });
      expect((await resumed.session.prompt("Go on")).text).toBe("Resumed.");
      expect(resumed.events.filter(({ type }) => type === "tool_execution_start")).toEqual([]);
      await resumed.conversation.dispose();
    });
    await fc.assert(property, { seed: 4, numRuns: 25 });
  }
});

test("a call is on disk before it runs, and its result before the next request", async () => {
  const batches = fc.array(fc.array(fc.constantFrom("look", "change"), { minLength: 1, maxLength: 5 }), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.asyncProperty(batches, async (planned) => {
    const onDisk = () =>
      jsonLines(readFileSync(world.sessionFiles()[0]!, "utf8")).flatMap(({ message }) => message ?? []);
    const unlogged: number[] = [];
    const turns = planned.map((names) => ({ toolCalls: names.map((name) => ({ name })) }));
    const world = await createWorld({
      script(request) {
        unlogged.push(toolResults(request).length - onDisk().filter(({ role }) => role === "tool").length);
        return turns.shift() ?? { text: "Done." };
      },
    });
    const probe = (_input: unknown, { toolCallId }: any) =>
      String(onDisk().some(({ content }) => content.some(({ id }: any) => id === toolCallId)));
    const plugins = [withTool("look", probe), withTool("change", probe, { permission: "execute" })];
    await (await world.open({}, { plugins })).session.prompt("Go");
    expect(unlogged).toEqual(Array(planned.length + 1).fill(0));
    expect(toolResults(world.requests.at(-1)!)).toEqual(planned.flat().map(() => "true"));
  });
  await fc.assert(property, { seed: 5, numRuns: 15 });
});

test("a tool flag on resume rewrites the prefix, and the log says why", async () => {
  const world = await createWorld({
    api: "anthropic-messages",
    files,
    script: [call("read", { path: "sub/a.txt" }, { thinking: "Hmm" }), { text: "One" }, { text: "Two" }],
  });
  await world.print("1");
  expect((await world.print("2", ["-c", "--tools", "read"])).result.text).toBe("Two");
  expect(world.requests[2]!.body.tools.map(({ name }: any) => name)).toEqual(["read"]);
  const entries = jsonLines(readFileSync(world.sessionFiles()[0]!, "utf8"));
  expect(entries.filter(({ type }) => type === "rewrite")).toMatchObject([{ cause: "flags" }]);
});
