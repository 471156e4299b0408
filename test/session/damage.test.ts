import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { markdownPieces } from "../../src/session/markdown.ts";
import { readText } from "../support/files.ts";
import { call, promptParts } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const done = { text: "Done." };

async function busyWorld() {
  const turns = [
    call("todo", { todos: [{ content: "Plan", status: "pending" }] }, { thinking: "Hmm" }),
    call("write", { path: "a", content: "A" }),
    done,
  ];
  const world = await createWorld({ script: () => turns.shift() ?? done });
  const { conversation, session } = await world.open({ appendedPrompt: "More." });
  await session.prompt("First");
  await conversation.dispose();
  return { world, file: session.log.file!, id: session.id };
}

test("with one letter changed in any key, a log opens, can be exported and goes on", async () => {
  const { world, file } = await busyWorld();
  const lines = readText(file).split("\n");
  const tried = new Set<string>();
  for (const [index, line] of lines.entries()) {
    const kind =
      line && JSON.stringify([JSON.parse(line).type, JSON.parse(line).customType, JSON.parse(line).message?.role]);
    for (const { 1: key, index: at } of line.matchAll(/"(\w+)":/g)) {
      // Inside a tool's schema, a key is the tool's own business.
      if (tried.has(kind + key) || (at > line.indexOf('"properties"') && line.includes('"properties"'))) continue;
      tried.add(kind + key);
      writeFileSync(file, lines.with(index, `${line.slice(0, at + 1)}X${line.slice(at + 2)}`).join("\n"));
      const { conversation, session } = await world.open({}, { choice: "latest" });
      const outcome = { kind, key, ...(await session.prompt("On")) };
      expect(outcome).toMatchObject({ kind, key, error: undefined, text: "Done." });
      expect([...markdownPieces(session.log)].join("")).toContain("On");
      await conversation.runCommand("compact", "", new AbortController().signal);
      await conversation.dispose();
    }
  }
  expect(tried.size).toBeGreaterThan(80);
});

test.each([
  ['"sections":[{"name":"base","text"', '"sections":[{"name":"base","tuxt"', /damaged \(entry \d+\)/],
  ['"ama.told","data":{"sections"', '"ama.told","data":{"sektions"', /damaged \(ama.told\)/],
  ['"stopReason"', '"stopRaison"', /damaged \(its last entry\)/],
])("the damage is named: %s", async (whole, damaged, named) => {
  const { world, file } = await busyWorld();
  writeFileSync(file, readText(file).replace(whole, damaged));
  const { code, result } = await world.print("On", ["-c"]);
  expect([code, result.warnings]).toEqual([0, [expect.stringMatching(named)]]);
  expect(promptParts(world.requests.at(-1)!).join()).toContain('"First"');
});

test("a log whose start is NULs is listed, goes on with the rest, and can be deleted", async () => {
  const { world, file, id } = await busyWorld();
  const whole = Buffer.from(readText(file));
  writeFileSync(file, whole.fill(0, 0, 4096));
  expect(await world.run(["sessions", "list"])).toMatchObject({
    stdout: expect.stringContaining(id.slice(0, 8)),
    stderr: expect.stringContaining("damaged"),
  });
  const { result } = await world.print("On", ["-c"]);
  expect(result).toMatchObject({ sessionId: id, text: "Done.", warnings: [expect.stringContaining("its first line")] });
  expect(promptParts(world.requests.at(-1)!).join()).toContain("Plan");

  writeFileSync(file, whole.fill(0));
  expect((await world.print("On", ["-c"])).code).toBe(5);
  expect((await world.run(["sessions", "list"])).stdout).toContain(id.slice(0, 8));
  expect([(await world.run(["sessions", "delete", id.slice(0, 8)])).code, world.sessionFiles()]).toEqual([0, []]);
});
