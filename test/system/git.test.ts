import { expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { runGit } from "../../src/system/git.ts";
import { ProcessRunner } from "../../src/system/process.ts";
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
