import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sandboxSupport } from "../../src/features/os-sandbox/kernel.ts";
import { removeWorktree } from "../../src/features/worktree/remove.ts";
import { SessionLog } from "../../src/session/log.ts";
import { worktreeOf } from "../../src/settings/worktree.ts";
import { commitAll, git, readText, tempDir, writeFiles } from "../support/files.ts";
import { IDLE, startAma } from "../support/interface.ts";
import { startRpc } from "../support/rpc.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";
import { repository } from "../support/worktrees.ts";

type World = Awaited<ReturnType<typeof repository>>;

const JOB = ["--worktree", "--name", "job"];
const AUTO = ["--permission-mode", "full-auto"];
const GIT = "git -c user.name=t -c user.email=t@example.invalid";

const factsOf = (world: World) => worktreeOf(SessionLog.open(world.sessionFiles()[0]!, { readOnly: true }))!;
const changed = (world: World) => world.git("diff", "--name-only", "HEAD", "ama/job").split("\n").filter(Boolean);
const traces = (world: World) => [...world.leftovers(), world.git("branch", "--list", "ama/*")].filter(Boolean);

/** A session whose process was killed after one run, so that its worktree is still there. */
async function killedAfter(world: World, command: string) {
  const rpc = startRpc(world, [...JOB, ...AUTO]);
  await rpc.ask(command);
  rpc.child.kill("SIGKILL");
  await rpc.done;
  return factsOf(world);
}

describe("a run", () => {
  test("is committed to a branch, and the main checkout is as it was", async () => {
    const world = await repository();
    const { code, result } = await world.runs("echo new > a.txt; rm src/b.txt", ...JOB);
    expect([code, result.branch, result.warnings]).toEqual([0, "ama/job", []]);
    expect(result.changedFiles).toEqual(["a.txt", "src/b.txt"]);
    expect(world.git("diff", "--name-status", "HEAD", "ama/job")).toBe("M\ta.txt\nD\tsrc/b.txt");
    expect([world.read("a.txt"), world.git("status", "--porcelain"), world.leftovers()]).toEqual(["a\n", "", []]);
    expect(world.git("worktree", "list").split("\n")).toHaveLength(1);
  });

  test("is on the branch before the process is killed", async () => {
    const world = await repository();
    await killedAfter(world, "echo new > a.txt");
    expect(world.git("show", "ama/job:a.txt")).toBe("new");
  });

  test("is committed when a limit or a signal ends it", async () => {
    const world = await repository();
    const ama = world.spawn(["-p", `touch two ${world.root}/began; sleep 60`, ...JOB, ...AUTO]);
    await until(() => existsSync(join(world.root, "began")));
    ama.child.kill("SIGTERM");
    await ama.done;
    expect([changed(world), world.leftovers()]).toEqual([["two"], []]);
    expect((await world.runs("touch one", "--worktree", "--name", "short", "--max-turns", "1")).code).toBe(8);
    expect(world.git("diff", "--name-only", "HEAD", "ama/short")).toBe("one");
  });

  test("begins at --base, in the folder that stands for the one that it was started in", async () => {
    const world = await repository();
    world.git("tag", "old");
    world.git("commit", "-qm", "Later", "--allow-empty");
    await world.print("touch here; echo up > ../a.txt", [...JOB, "--base", "old"], { cwd: join(world.cwd, "src") });
    expect([world.git("rev-parse", "ama/job~"), changed(world)]).toEqual([
      world.git("rev-parse", "old"),
      ["a.txt", "src/here"],
    ]);
  });

  test("fails when its work cannot be committed, and the work stays", async () => {
    const world = await repository();
    const { code, result } = await world.runs(
      'echo new > a.txt; touch "$(git rev-parse --git-dir)/index.lock"',
      ...JOB,
      "--permission-mode",
      "bypass",
    );
    const { folder } = factsOf(world);
    expect([code, result.errorKind, readText(folder, "a.txt")]).toEqual([1, "storage", "new\n"]);
    expect(result.error).toContain(folder);
  });

  test("does not commit a conflict as its solution", async () => {
    const world = await repository();
    world.git("checkout", "-qb", "other");
    writeFiles(world.cwd, { "a.txt": "theirs\n" });
    world.git("commit", "-qam", "Theirs");
    world.git("checkout", "-q", "-");
    const { result } = await world.runs(`echo ours > a.txt; ${GIT} commit -qam Ours; ${GIT} merge other`, ...JOB);
    expect([world.git("show", "ama/job:a.txt"), result.warnings[0]]).toEqual([
      "ours",
      expect.stringContaining("a merge is under way"),
    ]);
    expect(readText(factsOf(world).folder, "a.txt")).toContain("<<<<<<<");
  });

  test("can be rewound after its worktree has gone, by one more commit", async () => {
    const world = await repository();
    await world.runs("touch one", ...JOB);
    await world.runs("touch two; echo new > a.txt", "-c");
    expect((await world.run(["rewind", "job", "--dry-run"])).stdout).toContain("a.txt");
    expect(await world.run(["rewind", "job", "--yes"])).toMatchObject({ code: 0, stderr: "" });
    expect([changed(world), world.leftovers()]).toEqual([["one"], []]);
    await world.run(["rewind", "job", "--turn", "1", "--yes"]);
    await world.runs("touch three", "-c");
    expect([changed(world), world.git("status", "--porcelain")]).toEqual([["three"], ""]);
  });

  test("works in the terminal, where a new session stays in the worktree and paths are shown from it", async () => {
    let turn = 0;
    const script = ({ body }) => {
      const cwd = /Working directory: (\S+)/.exec(JSON.stringify(body))![1];
      return ++turn % 2 ? call("write", { path: `${cwd}/file${turn}`, content: "x" }) : { text: `Done ${turn}.` };
    };
    const world = await repository({}, { script });
    const ama = startAma(world, [...JOB, ...AUTO]);
    await ama.see("Working on the branch ama/job");
    ama.enter("Go");
    await ama.see(/write file1.*Done 2/is);
    await ama.see(IDLE);
    ama.enter("/new");
    await ama.see(/ama\/job.*ama\/job/s);
    ama.enter("Go");
    await until(() => changed(world).length === 2);
    expect(world.git("status", "--porcelain")).toBe("");
  });

  test("works in line mode, and one that was never begun leaves nothing", async () => {
    const world = await repository();
    await world.run([...JOB, ...AUTO], { stdin: "" });
    expect([traces(world), world.sessionFiles()]).toEqual([[], []]);
    await world.run([...JOB, ...AUTO], { stdin: "touch one\n" });
    expect(changed(world)).toEqual(["one"]);
  });

  test("has its worktree to itself beside others that start at the same time", async () => {
    const world = await repository();
    const ran = await Promise.all(
      ["a", "b", "c", "c"].map((name) => world.runs(`touch ${name}`, "--worktree", "--name", name)),
    );
    expect(ran.map(({ code }) => code).sort()).toEqual([0, 0, 0, 2]);
    for (const name of "abc") expect(world.git("diff", "--name-only", "HEAD", `ama/${name}`)).toBe(name);
  });
});

describe("filters", () => {
  async function encrypting({ clean = "tr a-z n-za-m", smudge = "tr n-za-m a-z", required = "true" } = {}) {
    const world = await repository({ ".gitattributes": "*.key filter=crypt\n", "old.key": "frperg\n" });
    for (const [key, value] of Object.entries({ clean, smudge, required }))
      world.git("config", `filter.crypt.${key}`, value);
    writeFiles(world.cwd, { "old.key": "secret\n" });
    return world;
  }
  const objects = (world: World) => world.git("cat-file", "--batch-all-objects", "--batch");
  const WRITE = "echo pla''in > new.key";

  test("run both ways in a trusted repository, and find git-crypt's keys", async () => {
    const hasKey = 'test -f "$(git rev-parse --git-dir)/git-crypt/keys/default" &&';
    const world = await encrypting({ clean: `${hasKey} tr a-z n-za-m`, smudge: `${hasKey} tr n-za-m a-z` });
    writeFiles(world.cwd, { ".git/git-crypt/keys/default": "key" });
    expect((await world.runs(`${WRITE}; cp old.key a.txt`, ...JOB, "--trust")).result.warnings).toEqual([]);
    expect([world.git("show", "ama/job:new.key", "ama/job:a.txt"), world.leftovers()]).toEqual(["cynva\nsecret", []]);
  });

  test("do not run in any other, where such a file is named and kept out of git", async () => {
    const world = await encrypting();
    const { result } = await world.runs(`${WRITE}; echo new > a.txt`, ...JOB);
    const { folder } = factsOf(world);
    expect([changed(world), readText(folder, "new.key")]).toEqual([["a.txt"], "plain\n"]);
    expect(result.warnings.join("\n")).toContain(
      `only in ${folder}: new.key (its filter crypt runs only in a trusted folder)`,
    );
    expect(world.told()).toContain("is not trusted (old.key)");
    expect(objects(world)).not.toContain("plain");
  });

  test("that fail store nothing unfiltered, although git would", async () => {
    const world = await encrypting({ clean: "false", required: "false" });
    const { code } = await world.runs(WRITE, ...JOB, "--trust");
    expect([code, readText(factsOf(world).folder, "new.key")]).toEqual([1, "plain\n"]);
    expect(objects(world)).not.toContain("plain");
  });

  test("that fail during the checkout end the start, and leave nothing", async () => {
    const world = await encrypting({ smudge: "false" });
    const { code, result } = await world.runs("touch one", ...JOB, "--trust");
    expect([code, world.requests, traces(world)]).toEqual([2, [], []]);
    expect(result.error).toMatch(/could not be checked out.*crypt/s);
    expect(world.git("worktree", "list").split("\n")).toHaveLength(1);
  });
});

describe("the start", () => {
  test.each([
    [["--name", "taken"], "ama/taken exists already"],
    [["--name", "taken/below"], "cannot be made"],
    [["--name", "two words"], "cannot be a branch"],
    [["--name", "../main"], "cannot be a branch"],
    [["--name", "/x"], "cannot be a branch"],
    [["--base", "nowhere"], "names no commit"],
    [["--base=--all"], "names no commit"],
  ])("fails before any request with %j, and resets no branch", async (flags, said) => {
    const world = await repository();
    world.git("branch", "ama/taken");
    const before = world.git("for-each-ref");
    const { code, result } = await world.runs("touch one", "--worktree", ...flags);
    expect([code, result.error]).toEqual([2, expect.stringContaining(said)]);
    expect([world.requests, world.git("for-each-ref"), world.leftovers()]).toEqual([[], before, []]);
  });

  test("needs a repository, and --base needs --worktree", async () => {
    const world = await repository();
    expect((await world.print("touch one", JOB, { cwd: world.home })).result.error).toContain("needs a git repository");
    expect((await world.runs("touch one", "--base", "HEAD")).code).toBe(2);
    expect(world.requests).toEqual([]);
  });

  test("that fails later frees the name again", async () => {
    const world = await repository();
    expect((await world.runs("touch one", ...JOB, "--model", "nobody/m")).result.error).toContain("nobody");
    expect(traces(world)).toEqual([]);
  });
});

describe("what git does not have", () => {
  const LOCAL = {
    ".env": "TOKEN=1\n",
    "out/deep/é [1].json": "{}",
    "out/other": "",
    "notes.txt": "",
    "a.txt": "edited\n",
  };
  const LIST = "\ufeff# Local files\r\n\r\n.env\r\nout/**/*.json\r\nnotes.txt\r\n";
  const SETUP = {
    worktree: { setup: 'mkdir node_modules; cp .env node_modules/env; echo "$AMA_REPOSITORY" > node_modules/from' },
  };

  test("is named to the user and the model, and without trust nothing is copied or run", async () => {
    const [world, library] = [
      await repository({ ".worktreeinclude": LIST, ".ama/config.json": SETUP }),
      tempDir({ "lib.c": "" }),
    ];
    commitAll(library);
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib");
    world.git("commit", "-qm", "Add the library");
    writeFiles(world.cwd, LOCAL);
    const { result } = await world.runs("ls -A > seen", ...JOB);
    const lacks =
      "uncommitted changes (a.txt, notes.txt); ignored files (.env, out/); the contents of submodules (lib)";
    for (const text of [result.warnings.join("\n"), JSON.stringify(world.requests[0]!.body)])
      expect(text).toContain(lacks);
    expect(result.warnings[0]).toContain("Skipped .worktreeinclude and worktree.setup");
    expect(world.git("show", "ama/job:seen")).not.toMatch(/\.env|node_modules/);
  });

  test("is copied and set up with trust, each time, and is neither committed nor a reason to keep the worktree", async () => {
    const world = await repository({ ".worktreeinclude": LIST, ".ama/config.json": SETUP });
    writeFiles(world.cwd, LOCAL);
    for (const flags of [JOB, ["-c"]]) {
      await world.runs("cat node_modules/* out/deep/* >> seen; ls out >> seen", ...flags, "--trust");
      expect([changed(world), world.leftovers()]).toEqual([["seen"], []]);
    }
    expect(world.git("show", "ama/job:seen")).toBe(`TOKEN=1\n${world.cwd}\n{}deep\n`.repeat(2).trim());
  });

  test.each([
    ["echo MORE=b >> .env", ".env (ignored)"],
    ["echo > .gitignore", ".env (ignored in the main checkout)"],
  ])("stays out of the branch and keeps the worktree after `%s`", async (command, said) => {
    const world = await repository({ ".worktreeinclude": ".env\n", ".env": "TOKEN=1\n" });
    const { result } = await world.runs(command, ...JOB, "--trust");
    expect(changed(world)).not.toContain(".env");
    expect([result.warnings.join("\n"), existsSync(join(factsOf(world).folder, ".env"))]).toEqual([
      expect.stringContaining(said),
      true,
    ]);
  });

  test("is a reason to ask for trust", async () => {
    const world = await repository({ ".worktreeinclude": LIST, ".ama/config.json": SETUP, ".env": "TOKEN=1\n" });
    const ama = startAma(world, [...JOB, ...AUTO, "cp node_modules/env seen"], { env: { TERM: "dumb" } });
    await ama.see(/Do you trust.*\.worktreeinclude.*\.ama\/config\.json.*go on without/s);
    ama.enter("2");
    await ama.see("Done.");
    await until(() => changed(world).length);
    expect(world.git("show", "ama/job:seen")).toBe("TOKEN=1");
  });

  test("a setup that fails or is interrupted ends the start, and leaves nothing", async () => {
    const world = await repository(
      {},
      { config: { worktree: { setup: 'touch half; echo "No luck"; test "$WAIT" && touch "$WAIT" && sleep 60' } } },
    );
    const { code, result } = await world.runs("touch one", ...JOB, "--trust");
    expect([code, result.error, traces(world)]).toEqual([3, expect.stringContaining("No luck\n[Exit code 1.]"), []]);
    const WAIT = join(world.root, "began");
    const ama = world.spawn(["-p", "touch one", ...JOB, "--trust"], { env: { WAIT } });
    await until(() => existsSync(WAIT));
    ama.child.kill("SIGINT");
    expect([(await ama.done).code, traces(world), world.requests]).toEqual([130, [], []]);
  });
});

describe("the repository's", () => {
  test("trust, saved rules and memory hold in the worktree, also for an ama that is started in it", async () => {
    const world = await repository({
      ".ama/hooks.json": { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] } },
    });
    writeFiles(world.configDir, {
      "permissions.json": { version: 1, workspaces: { [world.cwd]: { allow: ["bash(touch *)"] } } },
    });
    await world.run(["permissions", "trust"]);
    await world.run(["memory", "add", "The zebra file must be kept empty"]);
    const rpc = startRpc(world, JOB);
    await rpc.ask("touch zebra file");
    expect([changed(world), world.told()]).toEqual([
      ["file", "hooked", "zebra"],
      expect.stringContaining("must be kept empty"),
    ]);
    const asking = rpc.ask("mkdir made");
    await rpc.call("permission_response", {
      requestId: (await rpc.next("permission_request")).requestId,
      decision: "always",
    });
    await asking;
    expect(Object.keys(JSON.parse(readText(world.configDir, "permissions.json")).workspaces)).toEqual([world.cwd]);

    const inside = { cwd: factsOf(world).folder };
    expect((await world.run(["memory", "list"], inside)).stdout).toContain("zebra");
    const { result } = await world.print("touch more", ["--permission-mode", "default"], inside);
    expect([result.deniedTools, result.warnings]).toEqual([[], []]);
  });

  test("deny rules hold in both checkouts, and the main one is outside the workspace", async () => {
    const script: object[] = [];
    const rules = { permission: { deny: ["read(src/b.txt)"] } };
    const world = await repository(
      { ".ama/config.json": rules },
      { script: () => script.shift() ?? { text: "Done." } },
    );
    const write = (path: string) => call("write", { path, content: "x" });
    script.push(
      call("read", { path: "b.txt" }),
      call("read", { path: `${world.cwd}/src/b.txt` }),
      write("ok"),
      write(`${world.cwd}/src/no`),
    );
    const { result } = await world.print("Go", [...JOB, "--permission-mode", "auto-edit"], {
      cwd: join(world.cwd, "src"),
    });
    expect(result.deniedTools.map(({ reason }) => /deny|outside/.exec(reason)?.[0])).toEqual([
      "deny",
      "deny",
      "outside",
    ]);
    expect(changed(world)).toEqual(["src/ok"]);
  });

  test("modules' tasks can be seen from the worktree, where MCP servers and hooks from above run", async () => {
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
    const mcpServers = { here: { command: "sh", args: ["-c", "touch served"] } };
    const world = await repository({ ".ama/hooks.json": { hooks }, "src/.mcp.json": { mcpServers } });
    const wait = "until test -e served; do sleep 0.02; done";
    await world.print(wait, [...JOB, "--trust"], { cwd: join(world.cwd, "src") });
    expect([changed(world), world.git("status", "--porcelain")]).toEqual([["hooked", "src/served"], ""]);

    const { session, tool } = await world.open({ worktree: {} });
    const spec = {
      kind: "module",
      label: "Indexing",
      workspace: world.cwd,
      run: async () => ({ state: "ok", text: "" }),
    } as const;
    session.services.tasks.start(spec);
    expect((await tool("long_tasks_list", {})).text).toContain("Indexing");
  });

  const sandboxed = test.skipIf("problem" in sandboxSupport());

  sandboxed("git takes a commit from the sandbox, which cannot reach hooks, settings or other branches", async () => {
    const world = await repository();
    const tries = [".git/hooks/pre-commit", ".git/config", "a.txt"].map((path) => `echo "# x" >> ${world.cwd}/${path}`);
    const config = world.read(".git/config");
    const command = `touch one; git add one; ${GIT} commit -qm Mine; git branch other; ${tries.join("; ")}`;
    await world.runs(command, ...JOB, "--sandbox", "--permission-mode", "bypass");
    world.git("pack-refs", "--all");
    await world.runs(`${GIT} commit -qm Again --allow-empty`, "-c", "--sandbox");
    expect(world.git("log", "--format=%s", "ama/job")).toBe("Again\nMine\nStart");
    expect([world.read(".git/config"), world.read("a.txt"), world.git("branch", "--list", "other")]).toEqual([
      config,
      "a\n",
      "",
    ]);
    expect(existsSync(join(world.cwd, ".git/hooks/pre-commit"))).toBe(false);
  });

  sandboxed("files are not written through a link that a sandboxed command has left for git", async () => {
    const world = await repository();
    const command = `touch one; ln -s ${world.cwd}/a.txt "$(git rev-parse --git-dir)/COMMIT_EDITMSG"`;
    const { code } = await world.runs(command, ...JOB, "--sandbox", "--permission-mode", "bypass");
    expect([code, world.read("a.txt")]).toEqual([1, "a\n"]);
  });
});

describe("cleaning up", () => {
  const remove = (world: World) => removeWorktree(factsOf(world), { env: world.env });

  test("keeps a live session's worktree, which no second process may enter by a fork", async () => {
    const world = await repository();
    const rpc = startRpc(world, [...JOB, ...AUTO]);
    const { sessionId } = await rpc.ask("touch one");
    const { folder } = factsOf(world);
    expect(await remove(world)).toEqual({
      removed: false,
      kept: [`The worktree ${folder} stays: a session is using it.`],
    });
    await rpc.call("fork");
    expect((await world.runs("touch two", "-r", sessionId)).result.error).toContain("in use");
    expect((await rpc.ask("touch three")).branch).toBe("ama/job");
    expect(changed(world)).toEqual(["one", "three"]);
  });

  test("keeps whatever is not on the branch, and says where", async () => {
    const world = await repository();
    const { folder } = await killedAfter(world, "touch one");
    const keeps = async (said: string) =>
      expect(await remove(world)).toEqual({
        removed: false,
        kept: [expect.stringMatching(RegExp(`${folder}.*${said}`, "s"))],
      });
    writeFiles(folder, { "a.txt": "edited\n", new: "", "out/report": "" });
    await keeps("a.txt .not committed., new .not committed., out/ .ignored.");
    rmSync(join(folder, "out"), { recursive: true });
    git(folder, "checkout", "-q", "--detach");
    commitAll(folder);
    await keeps("apart from the branch");
    git(folder, "checkout", "-qB", "ama/job");
    world.git("worktree", "lock", folder);
    await keeps("locked");
  });

  test("leaves another's worktree at that path alone, and does not work in it", async () => {
    const [world, other] = [await repository(), tempDir({ theirs: "" })];
    await world.runs("touch one", ...JOB);
    const { folder } = factsOf(world);
    commitAll(other);
    git(other, "worktree", "add", "-q", folder);
    expect((await remove(world)).kept[0]).toContain("no longer a worktree");
    expect((await world.runs("touch two", "-c")).code).toBe(5);
    expect([existsSync(join(folder, "theirs")), git(folder, "status", "--porcelain")]).toEqual([true, ""]);
  });

  test("leaves the user's own worktree of the same repository at that path alone", async () => {
    const world = await repository();
    await world.runs("touch one", ...JOB);
    const { folder } = factsOf(world);
    world.git("worktree", "add", "-qb", "mine", folder);
    expect((await remove(world)).removed).toBe(false);
    expect((await world.runs("touch two", "-c")).code).toBe(5);
    expect([existsSync(join(folder, "a.txt")), world.git("rev-parse", "mine")]).toEqual([
      true,
      world.git("rev-parse", "HEAD"),
    ]);
  });

  test("deletes the branch only once it is merged", async () => {
    const world = await repository();
    await killedAfter(world, "touch one");
    expect(await remove(world)).toEqual({ removed: true, kept: [expect.stringContaining("The branch ama/job stays")] });
    expect([changed(world), world.leftovers()]).toEqual([["one"], []]);
    world.git("merge", "-q", "ama/job");
    expect([await remove(world), traces(world)]).toEqual([{ removed: true, kept: [] }, []]);
  });
});

describe("a follow-up", () => {
  test("goes on at the same path, by id, with -c and from another folder", async () => {
    const world = await repository();
    const { result } = await world.runs("pwd > where", "--worktree");
    expect(result.branch).toBe(`ama/${result.sessionId}`);
    const folder = world.git("show", `${result.branch}:where`);
    expect(existsSync(folder)).toBe(false);
    await world.runs("pwd >> where", "-r", result.sessionId);
    await world.runs("pwd >> where", "-c", "--worktree");
    const { result: last } = await world.print("pwd >> where", ["-r", result.sessionId], { cwd: world.home });
    expect(world.git("show", `${last.branch}:where`).split("\n")).toEqual([folder, folder, folder, folder]);
    expect(existsSync(join(world.cwd, "where"))).toBe(false);
    expect((await world.run(["sessions", "list"])).stdout).toContain(result.sessionId.slice(0, 8));
  });

  test("finds its worktree although a line of the log is damaged", async () => {
    const world = await repository();
    await world.runs("touch one", ...JOB);
    const [file = ""] = world.sessionFiles();
    writeFileSync(file, readFileSync(file, "utf8").replace('"folder"', '"folder'));
    await world.runs("touch two", "-c");
    expect(changed(world)).toEqual(["one", "two"]);
  });

  test("moves a conversation into the worktree, and out again for a session that has none", async () => {
    const world = await repository();
    const [apart, plain] = [await world.runs("touch one", ...JOB), await world.runs("true")];
    const rpc = startRpc(world, AUTO);
    await rpc.call("resume", { sessionId: apart.result.sessionId });
    await rpc.ask("touch two");
    await rpc.call("resume", { sessionId: plain.result.sessionId });
    expect((await rpc.ask("touch three")).branch).toBeUndefined();
    await rpc.end();
    expect([changed(world), world.git("status", "--porcelain"), world.leftovers()]).toEqual([
      ["one", "two"],
      "?? three",
      [],
    ]);
  });

  test("is picked up with what a killed run had not yet committed", async () => {
    const world = await repository();
    const ama = world.spawn(["-p", `touch one ${world.root}/began; sleep 60`, ...JOB, ...AUTO]);
    await until(() => existsSync(join(world.root, "began")));
    ama.child.kill("SIGKILL");
    await ama.done;
    const choice = { resume: "job", pickUp: true };
    const { session, conversation } = await world.open({}, { choice, durable: true });
    expect((await session.lastResult)?.branch).toBe("ama/job");
    await conversation.dispose();
    expect([changed(world), existsSync(factsOf(world).folder)]).toEqual([["one"], true]);
  });

  test("never commits absent files as deleted: not of a folder that was deleted, nor of a checkout cut short", async () => {
    const world = await repository();
    const { folder } = await killedAfter(world, "touch one");
    rmSync(folder, { recursive: true });
    await world.runs("touch two", "-c");
    world.git("worktree", "add", "-q", "--no-checkout", "--lock", "--reason", "initializing", folder, "ama/job");
    await world.runs("touch three", "-c");
    await world.runs('cd ..; rm -rf "$OLDPWD"; mkdir "$OLDPWD"', "-c", "--permission-mode", "bypass");
    expect(changed(world)).toEqual(["one", "three", "two"]);
  });

  test.each([
    ["the branch is gone", (world: World) => world.git("branch", "-D", "ama/job"), "Its branch is gone"],
    ["the branch is checked out", (world: World) => world.git("checkout", "-q", "ama/job"), "already"],
    [
      "something else is at its path",
      (world: World) => mkdirSync(join(factsOf(world).folder, "mine"), { recursive: true }),
      "no longer a worktree",
    ],
    [
      "the log no longer says where it is",
      (world: World) => {
        const [file = ""] = world.sessionFiles();
        writeFileSync(file, readFileSync(file, "utf8").replaceAll('"folder"', '"fodder"'));
      },
      "damaged",
    ],
  ])("is refused when %s, and the history stays readable", async (_name, spoil, said) => {
    const world = await repository();
    await world.runs("touch one", ...JOB);
    spoil(world);
    const { code, result } = await world.runs("touch two", "-c");
    expect([code, result.error, world.requests.length]).toEqual([5, expect.stringContaining(said), 2]);
    expect(world.git("status", "--porcelain")).toBe("");
    expect((await world.run(["sessions", "show", "job"])).stdout).toContain("touch one");
  });
});
