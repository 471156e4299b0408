import { expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { copyEnv } from "../../src/system/env.ts";
import { runGit } from "../../src/system/processes/git.ts";
import { ProcessRunner } from "../../src/system/processes/process.ts";
import { afterTest } from "../support/cleanup.ts";
import { commitAll, git, readText, tempDir, writeFiles } from "../support/files.ts";

test("none of a repository's hooks, filters or helpers run, though plain git runs them", async () => {
  const [cwd, marks, trees] = [
    tempDir({ "a.txt": "a\n", ".gitattributes": "*.txt filter=mine diff=mine\n" }),
    tempDir(),
    tempDir(),
  ];
  commitAll(cwd);
  for (const hook of ["post-checkout", "pre-commit", "reference-transaction"]) {
    writeFiles(cwd, { [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${marks}/${hook}\n` });
    chmodSync(join(cwd, ".git/hooks", hook), 0o755);
  }
  for (const key of [
    "filter.mine.clean",
    "filter.mine.smudge",
    "diff.mine.textconv",
    "diff.external",
    "core.fsmonitor",
  ])
    git(cwd, "config", key, `touch ${marks}/${key}; cat`);
  git(cwd, "config", "filter.mine.required", "true");
  writeFiles(cwd, { "a.txt": "b\n" });

  const processes = new ProcessRunner();
  afterTest(() => processes.dispose());
  const env = {
    PATH: process.env.PATH,
    GIT_INDEX_FILE: join(marks, "index"),
    EMAIL: "test@example.invalid",
    GIT_AUTHOR_NAME: "test",
    GIT_COMMITTER_NAME: "test",
  };
  const run = (...args: string[]) => runGit(processes, args, { cwd, env });
  expect((await run("status", "--short")).stdout).toBe(" M a.txt\n");
  expect((await run("diff")).stdout).toContain("-a\n+b");
  await run("commit", "-am", "Change");
  await run("worktree", "add", "--detach", join(trees, "one"));
  expect(readText(trees, "one/a.txt")).toBe("b\n");
  await expect(run("checkout", "nowhere")).rejects.toThrow(/git checkout failed: .*nowhere/);
  expect(readdirSync(marks)).toEqual([]);

  git(cwd, "worktree", "add", "--detach", join(trees, "two"));
  expect(["post-checkout", "filter.mine.smudge"].map((mark) => existsSync(join(marks, mark)))).toEqual([true, true]);
});

function runner() {
  const processes = new ProcessRunner();
  afterTest(() => processes.dispose());
  return processes;
}

test("the user's git variables hold, but not those that point at another repository", async () => {
  const [cwd, other] = [tempDir(), tempDir({ config: "[safe]\ndirectory = *\n" })];
  commitAll(cwd);
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: join(other, "config"),
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "user.name",
    GIT_CONFIG_VALUE_0: "from a variable",
    GIT_DIR: other,
    GIT_WORK_TREE: other,
    GIT_OBJECT_DIRECTORY: other,
  };
  const run = async (...args: string[]) => (await runGit(runner(), args, { cwd, env })).stdout.trim();
  expect([await run("config", "safe.directory"), await run("config", "user.name")]).toEqual(["*", "from a variable"]);
  expect([await run("rev-parse", "--show-toplevel"), await run("log", "--format=%s")]).toEqual([cwd, "Start"]);
});

test("an approved clone uses the user's credential helper, and not that of the repository that it starts in", async () => {
  const helper = "!f() { echo username=me; echo password=open; }; f";
  const [origin, cwd] = [tempDir({ "a.txt": "a" }), tempDir()];
  const home = tempDir({ ".gitconfig": `[credential]\nhelper = "${helper}"\n` });
  for (const folder of [origin, cwd]) commitAll(folder);
  git(origin, "update-server-info");
  git(cwd, "config", "credential.helper", `!touch ${home}/ran; true`);
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch({ headers, url }) {
      if (headers.get("authorization") !== `Basic ${btoa("me:open")}`)
        return new Response("", { status: 401, headers: { "www-authenticate": "Basic" } });
      const file = Bun.file(join(origin, ".git", new URL(url).pathname));
      return (await file.exists()) ? new Response(file) : new Response("", { status: 404 });
    },
  });
  afterTest(() => server.stop(true));
  const env = { PATH: process.env.PATH, HOME: home };
  await runGit(runner(), ["clone", server.url.href, "copy"], { cwd, env, remote: true });
  expect([readText(cwd, "copy/a.txt"), existsSync(join(home, "ran"))]).toEqual(["a", false]);
});

test("a copy of a Windows environment has its names as they are looked up", () => {
  const env = { Path: "C:\\Git", COMSPEC: "cmd", git_dir: "x", myToken: "t" };
  expect(copyEnv(env, "win32")).toEqual({ PATH: "C:\\Git", ComSpec: "cmd", GIT_DIR: "x", myToken: "t" });
  expect(copyEnv(env, "linux")).toEqual(env);
});
