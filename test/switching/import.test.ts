// The two fixtures were written by Claude Code 2.1.358 and Codex 0.177.3 on the scripted model. Their own prompts are cut.
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { readClaudeLog } from "../../src/features/other-agents/import/claude-log.ts";
import { readCodexLog } from "../../src/features/other-agents/import/codex-log.ts";
import { importLog } from "../../src/features/other-agents/import/importing.ts";
import { textOf } from "../../src/protocol/content.ts";
import { SessionStore } from "../../src/session/store.ts";
import { readText, writeFiles } from "../support/files.ts";
import { APIS } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

const fixture = (name: string) => join(import.meta.dir, `../fixtures/switching/${name}.jsonl`);
const LOGS = ["claude-code", "codex"];

describe.each(LOGS)("a log of %s", (name) => {
  test.each([...APIS])("goes on from its compaction on %s, with each parallel call's result", async (api) => {
    const world = await createWorld({ api, script: [{ text: "Hi" }] });
    const { sessionId } = await importLog(
      fixture(name),
      world.cwd,
      new SessionStore(join(world.dataDir, "sessions")),
      new Set(),
    );
    const { session } = await world.open({}, { choice: { resume: sessionId } });
    expect(await session.prompt("Go on")).toMatchObject({ text: "Hi", stopReason: "completed" });
    const sent = JSON.stringify(world.requests[0]!.body);
    for (const words of [
      "The user had notes.txt read",
      "The spare key is under",
      "missing.txt: No such",
      "iVBOR",
      "It says",
    ])
      expect(sent).toContain(words);
    expect(sent).not.toMatch(
      /wc -l|Interrupted|system-reminder|command-name|environment_context|signature|exec_command|file_path/,
    );
    const results = session.messages.flatMap((message) => (message.role === "tool" ? message.isError : []));
    expect([results.length, results.filter(Boolean).length]).toEqual([4, 1]);
  });

  test("cut off anywhere, it imports and goes on", async () => {
    const world = await createWorld({ api: "anthropic-messages", script: () => ({ text: "Hi" }) });
    const store = new SessionStore(join(world.dataDir, "sessions"));
    const text = readText(fixture(name));
    const cuts = [
      ...text.matchAll(/"tool_use"|"tool_result"|"function_call(?:_output)?"|isCompactSummary|"compacted"/g),
    ];
    expect(cuts.length).toBeGreaterThan(10);
    const { conversation } = await world.open();
    for (const { index } of cuts) {
      writeFiles(world.root, { "cut.jsonl": text.slice(0, index) });
      const { sessionId, damaged } = await importLog(join(world.root, "cut.jsonl"), world.cwd, store, new Set());
      const session = await conversation.open({ resume: sessionId });
      expect([damaged, (await session.prompt("Go on")).text]).toEqual([1, "Hi"]);
    }
  });
});

test("with no file, this folder's logs are offered; one is imported by its id, whole, without keys, and is not changed", async () => {
  const world = await createWorld({ script: [{ text: "Hi" }] });
  const here = (name: string) => readText(fixture(name)).replaceAll("/home/user/project", world.cwd);
  const claude = `.claude/projects/${world.cwd.replace(/[^a-zA-Z0-9]/g, "-")}/b426e166-03db.jsonl`;
  const original = `\ufeff${here("claude-code").replaceAll("I will look.", `The key is ${KEY}`).replaceAll("\n", "\r\n\r\n")}`;
  writeFiles(world.home, {
    [claude]: original,
    ".codex/sessions/2026/12/30/rollout-2026-12-30T01-42-09-01a2c49c.jsonl": here("codex"),
    ".codex/sessions/2026/12/30/rollout-2026-12-30T01-42-10-0e15e.jsonl": readText(fixture("codex")),
  });
  const offered = JSON.parse((await world.run(["import", "--json"])).stdout).map(
    ({ id, title }: any) => `${id} ${title}`,
  );
  expect(offered.sort()).toEqual(
    ["01a2c49c", "b426e166-03db"].map((id) => `${id} Read notes.txt and count its lines.`),
  );
  const id = (await world.run(["import", "b426"])).stdout.trim();
  const shown = (await world.run(["sessions", "show", id])).stdout;
  expect(shown).toMatch(/wc -l[\s\S]*It says red now/);
  expect(readText(world.sessionFiles()[0]!)).not.toContain(KEY);
  expect((await world.print("Go on", ["-c"])).result).toMatchObject({ sessionId: id, text: "Hi" });
  expect(readText(world.home, claude)).toBe(original);
});

test("what is no such log is refused, and leaves no session", async () => {
  const world = await createWorld({
    files: { "notes.txt": "Hello", "empty.jsonl": '{"type":"session_meta","payload":{}}' },
  });
  for (const [file, why] of [
    ["notes.txt", "not a log"],
    ["empty.jsonl", "no conversation"],
    ["none", "does not exist"],
  ])
    expect(await world.run(["import", file!])).toMatchObject({ code: 5, stderr: expect.stringContaining(why!) });
  expect(world.sessionFiles()).toEqual([]);
});

const words = (steps: any[]) => steps.map((step) => (step.role === "compaction" ? "compaction" : textOf(step.content)));

test("Claude Code: a prompt that was gone back over is left out, a lost line is bridged, and a command is kept", () => {
  const line = (uuid: string, parentUuid: string | null, type: string, content: string, more = {}) => ({
    uuid,
    parentUuid,
    type,
    message: { content },
    ...more,
  });
  const steps = readClaudeLog([
    line("1", null, "user", "First"),
    line("2", "1", "assistant", "One"),
    line("3", "2", "user", "Regretted"),
    line("4", "3", "assistant", "Undone"),
    line("5", "2", "user", "<command-name>/ship</command-name><command-args>now</command-args>"),
    line("6", "5", "user", "Its text", { isMeta: true }),
    line("s", null, "user", "A subagent's", { isSidechain: true }),
    line("8", "lost", "assistant", "Shipped"),
  ]);
  expect(words(steps)).toEqual(["First", "One", "/ship now", "Shipped"]);
});

test("Codex: early logs, a turn that was taken back, and a summary that only OpenAI can read", () => {
  const said = (role: string, text: string) => ({ type: "message", role, content: [{ text }] });
  const steps: any[] = readCodexLog([
    { id: "header" },
    said("user", "First"),
    { type: "function_call", name: "shell", call_id: "c", arguments: '{"command":["bash","-lc","ls -l"]}' },
    { type: "function_call_output", call_id: "c", output: "a.txt" },
    {
      type: "compacted",
      payload: { message: "", replacement_history: [{ type: "compaction", encrypted_content: "x" }] },
    },
    said("user", "Regretted"),
    said("assistant", "Undone"),
    { type: "event_msg", payload: { type: "thread_rolled_back", num_turns: 1 } },
  ]);
  expect(words(steps)).toEqual(["First", "", "a.txt"]);
  expect(steps[1].content[0]).toMatchObject({ name: "bash", input: { command: "ls -l" } });
});
