import { expect, test } from "bun:test";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { rewindSession, workspaceOf } from "../../../src/features/checkpoints/live.ts";
import { prune, removeAbandonedStores } from "../../../src/features/checkpoints/prune.ts";
import { recordsOf } from "../../../src/features/checkpoints/records.ts";
import { workspaceKey } from "../../../src/system/paths.ts";
import { commitAll, git, readText, tempDir, writeFiles } from "../../support/files.ts";
import { until } from "../../support/wait.ts";
import { expectEachExtendsTheLast } from "../../support/wire.ts";
import { agentWorld, edit, fingerprint, sh, write } from "./support.ts";

const { signal } = new AbortController();

test("ama rewind previews, restores what commands changed, leaves .git alone, and can be undone", async () => {
  const files = {
    ".gitignore": "node_modules/\n",
    "notes.txt": "mine\n",
    "a.txt": "one\n",
    "node_modules/x/i.js": "x",
  };
  const world = await agentWorld({ files });
  commitAll(world.cwd);
  const before = fingerprint(world.cwd);
  world.plan(sh("rm notes.txt; sed 's/one/two/' a.txt > b && mv b a.txt; touch made"));
  const { sessionId } = (await world.print("Tidy up")).result;
  const after = fingerprint(world.cwd);

  const preview = await world.run(["rewind", sessionId, "--dry-run"]);
  expect(preview.stdout).toBe(
    [
      "Back to before turn 1: Tidy up",
      "The conversation goes back.",
      "Files:",
      "  restore   a.txt",
      "  delete    made",
      "  recreate  notes.txt",
      "Not in snapshots, and left as they are:",
      "  .git: git's own data",
      "  node_modules: ignored\n",
    ].join("\n"),
  );
  expect(await world.run(["rewind", sessionId])).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect(await world.run(["rewind", sessionId, "--turn", "2"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has 1 turn"),
  });
  expect(fingerprint(world.cwd)).toEqual(after);

  expect((await world.run(["rewind", sessionId, "--yes"], { cwd: world.home })).code).toBe(0);
  expect(fingerprint(world.cwd)).toEqual(before);
  expect((await world.run(["rewind", sessionId, "--undo", "--yes"])).code).toBe(0);
  expect(fingerprint(world.cwd)).toEqual(after);
  await world.print("And now?", ["-c"]);
  expectEachExtendsTheLast(world.requests);
});

test("what the user changes after a turn survives, with their index, and conflicts are named", async () => {
  const world = await agentWorld({ files: { "both.txt": "1\n", "agent.txt": "1\n", "user.txt": "1\n" } });
  commitAll(world.cwd);
  const { session } = await world.open();
  world.plan(sh("echo 2 > both.txt; echo 2 > agent.txt; mkdir out; touch out/made"));
  await session.prompt("Go");
  writeFiles(world.cwd, { "both.txt": "3\n", "user.txt": "3\n", "fresh.txt": "3\n", "out/mine": "3\n" });
  git(world.cwd, "add", "user.txt");
  const theirs = fingerprint(world.cwd);

  const result = await rewindSession(session);
  expect(result.conflicts.map(({ path }) => path)).toEqual(["both.txt", "out"]);
  const { "out/made": _made, ...rest } = theirs;
  expect(fingerprint(world.cwd)).toEqual({ ...rest, "agent.txt": expect.stringMatching(/ 1\n$/) });

  await rewindSession(session, { undo: true });
  await rewindSession(session, { overwrite: true });
  expect([world.read("both.txt"), world.read("out/mine")]).toEqual(["1\n", "3\n"]);
  await rewindSession(session, { undo: true });
  expect(fingerprint(world.cwd)).toEqual(theirs);
});

test("an edit between two turns is a conflict for a rewind past it, and none for the later turn", async () => {
  const world = await agentWorld({ files: { "a.txt": "start\n" } });
  const { session } = await world.open();
  world.plan(sh("echo agent >> a.txt"));
  await session.prompt("One");
  writeFiles(world.cwd, { "a.txt": "start\nagent\nuser\n" });
  world.plan(sh("echo again >> a.txt"));
  await session.prompt("Two");
  expect(await rewindSession(session, { turn: 1, dryRun: true })).toMatchObject({
    files: [],
    conflicts: [{ path: "a.txt" }],
  });
  await rewindSession(session, { restore: "files" });
  expect(world.read("a.txt")).toBe("start\nagent\nuser\n");
  await session.prompt("Three");
  expect(JSON.stringify(world.requests.at(-1)!.body)).toContain("put these files back to an earlier state: a.txt");
  expectEachExtendsTheLast(world.requests);
});

test("a call that the user makes between turns is not taken for the agent's", async () => {
  const world = await agentWorld();
  const { session, tool } = await world.open();
  world.plan(sh("touch by-agent"));
  await session.prompt("Go");
  await tool("bash", { command: "touch by-user" });
  await rewindSession(session);
  expect(readdirSync(world.cwd)).toEqual(["by-user"]);
});

test("a folder that the user has replaced with a link is not written through", async () => {
  const world = await agentWorld({ files: { "dir/a.txt": "a", "dir/b.txt": "b" } });
  const elsewhere = tempDir();
  const { session } = await world.open();
  world.plan(sh("rm dir/a.txt"));
  await session.prompt("Go");
  rmSync(join(world.cwd, "dir"), { recursive: true });
  symlinkSync(elsewhere, join(world.cwd, "dir"));
  expect((await rewindSession(session, { overwrite: true })).conflicts).toMatchObject([{ path: "dir/a.txt" }]);
  expect(readdirSync(elsewhere)).toEqual([]);
});

test("write and edit take no snapshot", async () => {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  const { session } = await world.open();
  world.plan(write("b", "b"), edit("a.txt", "a", "b"));
  await session.prompt("Change");
  expect([...recordsOf(session.log)].filter((record) => "tree" in record)).toEqual([]);
  expect((await rewindSession(session)).files.map(({ path }) => path)).toEqual(["a.txt", "b"]);
});

test("a run that only reads takes no snapshot", async () => {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  const { session } = await world.open();
  world.plan(
    { name: "read", args: { path: "a.txt" } },
    { name: "glob", args: { pattern: "*" } },
    sh("ls -l | head -3"),
  );
  await session.prompt("Look");
  expect(existsSync(join(world.dataDir, "checkpoints"))).toBe(false);
});

test.each([
  "echo x > b",
  "cat a.txt | tee b",
  "sort -o b a.txt",
  "ls $(touch b)",
  "find . -name a.txt -delete",
  "sed -i s/a/b/ a.txt",
])("`%s` is not taken for a command that only reads", async (command) => {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  const { session } = await world.open({ permissionMode: "bypass" });
  world.plan(sh(command));
  await session.prompt("Go");
  expect((await rewindSession(session)).files.length).toBeGreaterThan(0);
});

test("a huge file and a nested repository's history stay out and are reported; its files are restored", async () => {
  const world = await agentWorld({ files: { "huge.bin": "", "vendor/lib/code.c": "int a;\n" } });
  truncateSync(join(world.cwd, "huge.bin"), 5 * 1024 ** 3);
  git(join(world.cwd, "vendor/lib"), "init", "-q");
  const { session } = await world.open({ permissionMode: "bypass" });
  world.plan(sh("rm -rf huge.bin vendor"));
  await session.prompt("Go");
  expect((await rewindSession(session)).unrecoverable).toEqual([
    { path: "huge.bin", reason: "deleted, and was in no snapshot (too large)" },
    { path: "vendor/lib/.git", reason: "deleted, and was in no snapshot (git's own data)" },
  ]);
  expect(world.read("vendor/lib/code.c")).toBe("int a;\n");
  expect(Number.parseInt(Bun.spawnSync(["du", "-sk", world.dataDir]).stdout.toString(), 10)).toBeLessThan(1000);
});

test("write and edit are covered in an ignored folder and outside the workspace", async () => {
  const world = await agentWorld({ files: { ".gitignore": "dist/\nout/\n", "dist/a.js": "a" } });
  const outside = tempDir({ "b.txt": "a" });
  const before = [fingerprint(world.cwd), fingerprint(outside)];
  const { session } = await world.open();
  world.plan(edit("dist/a.js", "a", "b"), edit(join(outside, "b.txt"), "a", "b"), write("out/x/y.txt", "new"));
  await session.prompt("Go");
  expect([world.read("dist/a.js"), readText(outside, "b.txt")]).toEqual(["b", "b"]);
  expect((await rewindSession(session)).unrecoverable).toEqual([]);
  expect([fingerprint(world.cwd), fingerprint(outside)]).toEqual(before);
});

test.each([
  ["without git", () => ({ PATH: tempDir() }), "git is not installed"],
  ["in a home folder", (cwd: string) => ({ HOME: cwd }), "home folder"],
])("%s, write and edit are covered, and the user is told", async (_where, envFor, reason) => {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  Object.assign(world.env, envFor(world.cwd));
  const before = fingerprint(world.cwd);
  const { session, warnings } = await world.open();
  world.plan(edit("a.txt", "a", "b"), write("new/b.txt", "b"));
  await session.prompt("Go");
  expect(warnings()).toEqual([expect.stringContaining(reason)]);
  expect(await rewindSession(session)).toMatchObject({ complete: true, gaps: [] });
  expect(fingerprint(world.cwd)).toEqual(before);
  world.plan(sh("echo b > a.txt"));
  await session.prompt("Go");
  expect(await rewindSession(session)).toMatchObject({ complete: false, gaps: [expect.stringContaining(reason)] });
  expect(fingerprint(world.cwd)).toEqual(before);
});

test("a workspace that a repository above ignores is still covered, and the data folder inside it is not", async () => {
  const world = await agentWorld({ files: { "src/a.txt": "a" } });
  writeFiles(world.root, { ".gitignore": "*\n" });
  git(world.root, "init", "-q");
  world.env.AMA_DATA_DIR = join(world.cwd, "data");
  const { session } = await world.open();
  world.plan(sh("rm src/a.txt"));
  await session.prompt("Go");
  expect(await rewindSession(session)).toMatchObject({ files: [{ path: "src/a.txt" }], leftOut: [{ path: "data" }] });
});

test("a turn that was killed can be rewound, with a word on what is uncertain", async () => {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  world.plan(sh("rm a.txt; touch started; sleep 30"));
  const { child, done } = world.spawn(["-p", "Go", "--permission-mode", "full-auto"]);
  await until(() => existsSync(join(world.cwd, "started")));
  expect((await world.run(["rewind", world.sessionFiles()[0]!, "--yes"])).code).toBe(5);
  child.kill("SIGKILL");
  await done;
  expect((await world.run(["rewind", world.sessionFiles()[0]!, "--yes"])).stdout).toContain("did not end cleanly");
  expect(readdirSync(world.cwd)).toEqual(["a.txt"]);
});

test("a subagent's changes belong to its root's turn", async () => {
  const world = await agentWorld();
  const { session } = await world.open();
  const execute = async () => {
    const child = await session.openChild();
    await child.prompt("Help");
    await child.dispose();
    return { content: "ok" };
  };
  session.tools.add({ name: "delegate", description: "", parameters: { type: "object" }, permission: "read", execute });
  world.plan({ name: "delegate" });
  world.plan(sh("touch by-child"));
  await session.prompt("Go");
  expect((await rewindSession(session)).files).toMatchObject([{ path: "by-child", action: "delete" }]);
});

test("pruning bounds age and size, and an expired turn is reported and never replaced by another", async () => {
  const world = await agentWorld({ files: { "a.txt": "0" } });
  const { session } = await world.open();
  for (const n of [1, 2, 3]) {
    world.plan(sh(`echo ${n} > a.txt`));
    await session.prompt(`Turn ${n}`);
  }
  const { store } = workspaceOf(session);
  const trees = [...recordsOf(session.log)].flatMap((record: any) => record.tree ?? []);
  expect(git(store.gitDir, "show", `${trees[0]}:a.txt`)).toBe("0");
  utimesSync(join(store.refsDir, `tree-${trees[0]}`), 1, 1);
  prune(store);
  expect(trees.map((id) => store.has(id))).toEqual([false, true, true, true, true, true]);
  prune(store, { maxAgeMs: Number.POSITIVE_INFINITY, maxBytes: 1 });
  expect(trees.map((id) => store.has(id))).toEqual([false, false, false, true, true, true]);
  expect((await rewindSession(session, { turn: 1, dryRun: true })).gaps).toEqual([expect.stringContaining("expired")]);

  const abandoned = join(world.dataDir, "checkpoints", "old");
  mkdirSync(abandoned);
  utimesSync(abandoned, 1, 1);
  removeAbandonedStores(join(world.dataDir, "checkpoints"));
  expect([existsSync(abandoned), existsSync(store.gitDir)]).toEqual([false, true]);
});

test("a change that keeps a file's size and time is seen", async () => {
  const world = await agentWorld({ files: { "a.txt": "aaa" } });
  const file = join(world.cwd, "a.txt");
  utimesSync(file, 1000, 1000);
  await until(async () => Date.now() - (await Bun.file(file).stat()).ctimeMs > 100);
  const { session } = await world.open();
  world.plan(sh("touch other"));
  await session.prompt("One");
  writeFileSync(file, "bbb");
  utimesSync(file, 1000, 1000);
  world.plan(sh("rm a.txt"));
  await session.prompt("Two");
  await rewindSession(session);
  expect(world.read("a.txt")).toBe("bbb");
});

test("/rewind asks for a turn and a scope and hands the prompt back; /diff shows commands' changes", async () => {
  const world = await agentWorld({ files: { "a.txt": "one\n" } });
  const { conversation, session } = await world.open({ saveSessions: false }, { attendance: "ask" });
  world.plan(sh("echo two > a.txt"));
  await session.prompt("First");
  world.plan(sh("echo new > b.txt; chmod 700 a.txt"));
  await session.prompt("Second");
  const { text: diff } = await conversation.runCommand("diff", "", signal);
  expect(diff).toMatch(/# a.txt: mode \d+ to 700\n.*-one\n\+two\n--- b.txt\n.*\+new$/s);

  const answers = ["2", "both"];
  const bodies: unknown[] = [];
  conversation.subscribe((event) => {
    if (event.type !== "question_request") return;
    bodies.push(event.body ?? event.options.map(({ label }) => label));
    conversation.services.attendant.answerQuestion(event.requestId, answers.shift());
  });
  expect(await conversation.runCommand("rewind", "", signal)).toMatchObject({ draft: "Second" });
  expect(bodies[0]).toEqual(["Turn 2: Second", "Turn 1: First"]);
  expect(bodies[1]).toContain("delete    b.txt");
  expect(readdirSync(world.cwd)).toEqual(["a.txt"]);
  expect(JSON.stringify(session.messages)).not.toContain("Second");
  expect(await conversation.runCommand("rewind", "1", signal)).toEqual({ text: "Nothing was changed." });
  expect(existsSync(join(world.dataDir, "checkpoints"))).toBe(false);
});

test("what a turn starts to ignore, or makes too large for an ignored file, is still restored", async () => {
  const world = await agentWorld({
    files: { ".gitignore": "*.log\n.env\n", "data/a.txt": "a", "small.log": "a", ".env": "a" },
  });
  const before = fingerprint(world.cwd);
  const { session } = await world.open();
  world.plan(
    sh(
      "echo data/ >> .gitignore; echo b > data/a.txt; head -c 2000000 /dev/zero >> small.log; rm .env; mkdir .env; touch .env/x",
    ),
  );
  await session.prompt("Go");
  await rewindSession(session);
  expect(fingerprint(world.cwd)).toEqual(before);
});

test("a session that was resumed in another folder is rewound in each by itself", async () => {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  const twin = tempDir({ "a.txt": "a" });
  world.plan(sh("rm a.txt"));
  const { sessionId } = (await world.print("One")).result;
  world.plan(sh("rm a.txt"));
  await world.print("Two", ["-r", sessionId], { cwd: twin });
  const rewindIn = (cwd: string) => world.run(["rewind", sessionId, "--turn", "1", "--files-only", "--yes"], { cwd });
  expect((await rewindIn(world.cwd)).stdout).toContain(`while it worked in ${twin}`);
  expect([readdirSync(world.cwd), readdirSync(twin)]).toEqual([["a.txt"], []]);
  await rewindIn(twin);
  expect(readdirSync(twin)).toEqual(["a.txt"]);
});

test("checkpoints and a name of format 1 still open", async () => {
  const world = await agentWorld({ files: { "made.txt": "made\n" } });
  chmodSync(join(world.cwd, "made.txt"), 0o644);
  const fixture = (name: string) => readText(import.meta.dir, "../../fixtures", name);
  const key = workspaceKey(world.cwd);
  writeFiles(join(world.dataDir, "sessions", key), {
    "old.jsonl": fixture("checkpoints-v1.jsonl").replaceAll("/project", world.cwd),
    "old/name.json": fixture("session-name-v1.json"),
  });
  for (const [path, base64] of Object.entries<string>(JSON.parse(fixture("checkpoints-v1-objects.json"))))
    writeFiles(join(world.dataDir, "checkpoints", key, "objects"), { [path]: Uint8Array.fromBase64(base64) });
  expect((await world.run(["rewind", "Tidy up", "--yes"])).code).toBe(0);
  expect(fingerprint(world.cwd)).toEqual({ notes: "40750 ", "notes/key": "100600 secret\r\n" });
});

test("a large folder is one line of the preview, and hides no other change", async () => {
  const files = Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`big/${i % 2}/${i}`, "x"]));
  const world = await agentWorld({ files: { ...files, "z.txt": "z" } });
  const { conversation, session } = await world.open({ permissionMode: "bypass" });
  world.plan(sh("rm -r big z.txt"));
  await session.prompt("Go");
  const { text } = await conversation.runCommand("rewind", "", signal);
  expect(text).toContain("  recreate  big/, with 62 paths in it\n  recreate  z.txt\nNothing was changed.");
});
