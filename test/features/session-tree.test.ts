import { expect, test } from "bun:test";
import { existsSync, utimesSync } from "node:fs";
import { rewindSession } from "../../src/features/checkpoints/live.ts";
import { forkSession } from "../../src/features/session-tree/fork.ts";
import { Conversation } from "../../src/runtime/conversation.ts";
import { markdownPieces } from "../../src/session/markdown.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { afterTest } from "../support/cleanup.ts";
import { readText } from "../support/files.ts";
import { APIS, call, expectEachExtendsTheLast } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const { signal } = new AbortController();
const done = () => ({ thinking: "Hm.", text: "Done." });

test.each([...APIS])("on %s, /tree moves between branches, each of which goes on where it was", async (api) => {
  const world = await createWorld({ api, script: done });
  const { conversation, session } = await world.open({ thinking: "high" });
  await session.prompt("One");
  await session.prompt("Two");
  await conversation.runCommand("tree", "1", signal);
  await session.prompt("Other");
  expect((await conversation.runCommand("tree", "", signal)).text).toBe(
    "#1 One\n├─ #2 Two\n└─ #3 Other  (you are here)",
  );
  await conversation.runCommand("tree", "#2", signal);
  await conversation.dispose();
  await world.print("Three", ["-c"]);
  const [one, two, other, three] = world.requests as any[];
  expectEachExtendsTheLast([one, two, three]);
  expectEachExtendsTheLast([one, other]);
  expect(JSON.stringify(three.body)).not.toContain("Other");
});

test("a fork extends its parent's requests, can rewind its turns, leaves it alone, and is not counted twice", async () => {
  const world = await createWorld({
    script: [call("write", { path: "a", content: "a" }), done, done, done],
    model: { cost: { input: 1e6, output: 0 } },
  });
  const { conversation, session, events } = await world.open();
  await session.prompt("One");
  await session.prompt("Two");
  const original = readText(session.log.file!);
  const fork = await forkSession(conversation, { turn: 2, name: "Try it" });
  expect(fork).toMatchObject({ parentSession: session.id, prompt: "Two" });
  expect(events.findLast(({ type }) => type === "session_start")).toMatchObject({
    reason: "fork",
    sessionId: fork.sessionId,
  });
  await conversation.session.prompt("Instead");
  expectEachExtendsTheLast([world.requests[1]!, world.requests[3]!]);
  expect((await rewindSession(conversation.session, { turn: 1 })).files).toMatchObject([
    { path: "a", action: "delete" },
  ]);
  expect(readText(session.log.file!)).toBe(original);

  const tokens = world.requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0);
  const { rows } = JSON.parse((await world.run(["sessions", "stats", "--json", "--days", "2"])).stdout);
  expect(rows).toMatchObject([{ model: "mock/m", requests: 4, inputTokens: tokens, costUsd: tokens }]);
  expect((await world.run(["sessions", "list"])).stdout).toContain("[Try it] One");
});

test("sessions are found by words and by name, and prune spares the named, the recent and the open", async () => {
  const world = await createWorld({ script: done });
  const files: string[] = [];
  for (const prompt of ["Fix the 数据库迁移 (v2)", "Named", "Recent", "Open"]) {
    const { sessionId } = (await world.print(prompt)).result;
    files.push(world.sessionFiles().find((file) => file.includes(sessionId))!);
  }
  const sessions = (...args: string[]) => world.run(["sessions", ...args]);
  expect((await sessions("search", "迁移", "FIX", "(v2)")).stdout).toMatch(
    /^\w{8} .*\n {4}user: Fix the 数据库迁移 \(v2\)\n$/,
  );
  expect((await sessions("search", "fix", "absent")).stdout).toContain("no matches");
  await sessions("name", files[1]!, "My", "work");
  expect((await world.print("More", ["-r", "my work"])).result.sessionId).toBe(
    /[\w-]{36}(?=\.jsonl)/.exec(files[1]!)![0],
  );

  await world.open({}, { choice: { resume: files[3]! } });
  for (const file of [files[0]!, files[1]!, files[3]!]) utimesSync(file, 1, 1);
  expect((await sessions("prune")).code).toBe(2);
  expect((await sessions("prune", "--dry-run")).code).toBe(0);
  expect(files.map(existsSync)).toEqual([true, true, true, true]);
  expect((await sessions("prune", "--yes")).stderr).toContain("in use");
  expect(files.map(existsSync)).toEqual([false, true, true, true]);
});

test("an export is Markdown in which no text can break out of its place", async () => {
  const hostile = "```\n</details><script>alert(1)</script>\n\x1b]0;title\x07";
  const world = await createWorld({
    files: { "a.md": hostile },
    script: [call("read", { path: "a.md" }, { text: "<img src=x> and `a<b>`\n```js\nopen" }), done],
  });
  const { session } = await world.open();
  session.log.rename("<b>My</b> work");
  await session.prompt("Read it");
  const markdown = [...markdownPieces(session.log)].join("");
  expect((await world.run(["sessions", "export", session.id])).stdout).toBe(markdown);
  const html = Bun.markdown.html(markdown);
  expect(html).toMatch(
    /<h1>&lt;b&gt;My.*<h2>User<\/h2>\n<p>Read it.*<code>a&lt;b&gt;<\/code>.*<strong>read<\/strong>.*<p>Done\.<\/p>/s,
  );
  for (const live of ["<script", "<img", "\x1b"]) expect(html).not.toContain(live);
});

test("an export shows a command as shell whatever the tool's name, and hides no other input", async () => {
  const script = [call("Bash", { command: "echo a" }), call("bash", { command: "echo b", timeout: 7 }), done];
  const { session } = await (await createWorld({ script })).open();
  await session.prompt("Go");
  session.log.append({
    type: "message",
    message: {
      ...(session.messages.at(-1) as any),
      content: [{ type: "toolCall", id: "t", name: "remote", input: { command: "echo c", host: "web" } }],
    },
  });
  const markdown = [...markdownPieces(session.log)].join("");
  for (const text of ["```sh\necho a\n", "```sh\necho b\n", '"timeout": 7', "```sh\necho c\n", '"host": "web"'])
    expect(markdown).toContain(text);
});

test("with no data folder, a session still compacts, forks and rewinds", async () => {
  const world = await createWorld({ script: [call("bash", { command: "touch made" }), done, done] });
  const settings = await loadSettings(
    world.cwd,
    world.env,
    { permissionMode: "full-auto" },
    { config: world.configDir },
  );
  const conversation = new Conversation({ frontEnd: "sdk", settings, attendance: "ask" });
  afterTest(() => conversation.dispose());
  await (await conversation.open()).prompt("One");
  expect((await conversation.runCommand("compact", "", signal)).text).toStartWith("Compacted");
  await forkSession(conversation);
  expect((await rewindSession(conversation.session)).files).toMatchObject([{ path: "made", action: "delete" }]);
  expect([conversation.session.messages, existsSync(world.dataDir)]).toEqual([[], false]);
});
