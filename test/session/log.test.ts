import { expect, test } from "bun:test";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { userMessage } from "../../src/model/messages.ts";
import { textOf } from "../../src/protocol/content.ts";
import { SessionLog } from "../../src/session/log.ts";
import { jsonLines, readText, tempDir } from "../support/files.ts";
import { toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const say = (log: SessionLog, text: string) => log.append({ type: "message", message: userMessage(text) });
const texts = (log: SessionLog) => log.state.messages.map(({ content }) => textOf(content));

function saved(...messages: string[]): string {
  const path = join(tempDir(), "s.jsonl");
  const log = SessionLog.create({ id: "s", cwd: "/", path });
  for (const text of messages) say(log, text);
  log.close();
  return path;
}

test("a file that ends mid-line keeps its whole records, and goes on from a fresh line", () => {
  const path = saved("a", "b");
  appendFileSync(path, '{"id":3,"parentId":2,"type":"mess');
  const log = SessionLog.open(path);
  say(log, "c");
  log.close();
  expect(texts(SessionLog.open(path, { readOnly: true }))).toEqual(["a", "b", "c"]);
});

test("a damaged line in the middle costs that entry alone, with a warning", () => {
  const path = saved("a", "b", "c");
  writeFileSync(path, readText(path).replace('"text":"b"', '"text":'));
  const warnings: string[] = [];
  expect(texts(SessionLog.open(path, { readOnly: true, onWarning: (message) => warnings.push(message) }))).toEqual([
    "a",
    "c",
  ]);
  expect(warnings).toEqual([expect.stringContaining("damaged")]);
});

test("a log that an editor has saved with a BOM, CRLF and blank lines opens whole", () => {
  const path = saved("a", "b");
  writeFileSync(path, `\ufeff${readText(path).replaceAll("\n", "\r\n\r\n")}`);
  expect(texts(SessionLog.open(path, { readOnly: true }))).toEqual(["a", "b"]);
});

test("a second writer is refused until the first has closed", () => {
  const path = saved("a");
  const first = SessionLog.open(path);
  expect(() => SessionLog.open(path)).toThrow("in use");
  first.close();
  SessionLog.open(path).close();
});

test("a branch leaves the file as it was, and only adds to it", () => {
  const path = saved("a", "b");
  const before = readText(path);
  const log = SessionLog.open(path);
  log.branchFrom(1, "test");
  say(log, "c");
  log.close();
  expect(readText(path)).toStartWith(before);
  expect(texts(SessionLog.open(path, { readOnly: true }))).toEqual(["a", "c"]);
});

test("a later format version is refused, and the file is left alone", () => {
  const path = saved("a");
  writeFileSync(path, readText(path).replace('"version":1', '"version":2'));
  const before = readFileSync(path);
  expect(() => SessionLog.open(path)).toThrow("needs a newer ama");
  expect(readFileSync(path)).toEqual(before);
});

test("a session of format version 1 opens whole, and goes on with the same prefix", async () => {
  const world = await createWorld({ api: "anthropic-messages", script: [{ text: "Resumed." }] });
  const file = join(world.root, "old.jsonl");
  cpSync(join(import.meta.dir, "../fixtures/session-v1.jsonl"), file);
  const entries = jsonLines(readText(file)).slice(1);
  expect([...SessionLog.open(file, { readOnly: true }).entries()]).toEqual(entries);
  const { session } = await world.open({}, { choice: { resume: file } });
  expect((await session.prompt("On")).text).toBe("Resumed.");
  const { prefix } = entries.findLast(({ type }) => type === "rewrite").snapshot;
  expect(world.requests[0]!.body.system.map(({ text }: any) => text)).toEqual(
    prefix.sections.map(({ text }: any) => text),
  );
  expect(toolResults(world.requests[0]!)).toEqual(["hello\n"]);
  expect(JSON.stringify(world.requests[0]!.body)).not.toContain("An abandoned branch");
});

test("a second opening takes over what the first read, unless the file has grown or is damaged", () => {
  const path = saved("a", "b");
  const look = () => SessionLog.open(path, { readOnly: true });
  const [first, stale] = [look(), look()];
  const log = SessionLog.open(path, { readBefore: first });
  expect(log.state).toBe(first.state);
  say(log, "c");
  log.close();
  expect(texts(SessionLog.open(path, { readOnly: true, readBefore: stale }))).toEqual(["a", "b", "c"]);

  writeFileSync(path, readText(path).replace('"text":"b"', '"text":'));
  const warnings: string[] = [];
  SessionLog.open(path, { readOnly: true, readBefore: look(), onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringContaining("damaged")]);
});
