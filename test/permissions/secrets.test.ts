import { expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { remedyOf } from "../../src/permissions/verdict.ts";
import { commitAll, git, writeFiles } from "../support/files.ts";
import { corpus, IN_USE, lines, workspace } from "./workspace.ts";

test("a command that would print a secret asks below full-auto, whatever broad rule allows it", async () => {
  const { cwd, under } = workspace(IN_USE);
  commitAll(cwd);
  const broad = { allow: ["read", "read(**)", "read(~/**)", "bash(cat *)", "bash(grep *)", "bash(git *)"] };
  for (const mode of ["plan", "default", "auto-edit"] as const)
    expect(await (await under(mode, broad)).otherInGit("ask", corpus("secrets"))).toEqual([]);
  expect(await (await under("full-auto")).otherInGit("allow", corpus("secrets"))).toEqual([]);
});

test("a secret is known by its name or its place, also behind a link, and a template is none", async () => {
  const { cwd, env, under } = workspace({ ...IN_USE, "py/.env/lib/a.py": "", "keys/auth.json": "" });
  symlinkSync(".env", join(cwd, "notes.txt"));
  symlinkSync(".env", join(cwd, ".env.sample"));
  const { call, bash } = await under("default", {}, { addedDirs: [env.HOME], keyFiles: [join(cwd, "keys/auth.json")] });
  const not = (verdict: string, paths: string) =>
    paths.split(" ").filter((path) => call("read", { path }).verdict !== verdict);
  expect(
    not("ask", ".env .ENV .env.production a/prod.env .envrc notes.txt .env.sample deploy/id_rsa keys/auth.json"),
  ).toEqual([]);
  expect(not("ask", "~/.ssh/config ~/.aws/credentials ~/.netrc ~/.config/gh/hosts.yml ~/.kube/config")).toEqual([]);
  expect(
    not("allow", ".env.example .env.local.template src/env.ts .env.d.ts id_rsa.pub py/.env/lib/a.py ~/notes/todo.txt"),
  ).toEqual([]);
  expect(bash("grep -r x py/.env").verdict).toBe("allow");
});

test("the rule that is offered for a secret allows it, and a rule for a program covers what that loads", async () => {
  const { under } = workspace(IN_USE);
  for (const command of ["cat .env", "cat ~/.ssh/id_ed25519", "grep -r KEY .", "less .env"]) {
    const { rules } = (await under()).bash(command);
    expect((await under("default", { allow: rules })).other("allow", [command])).toEqual([]);
  }
  const { other } = await under("default", { allow: ["bash(docker compose *)", "bash(source *)"] });
  expect(other("allow", ["docker compose --env-file .env up", "source .env"])).toEqual([]);
});

test("in the home folder, auto-edit asks before it writes keys or what other programs run", async () => {
  const { env, under } = workspace(IN_USE);
  const { call } = await under("auto-edit", {}, { addedDirs: [env.HOME] });
  const paths = ["~/.ssh/authorized_keys", "~/.bashrc", "~/notes/a"];
  expect(paths.map((path) => call("write", { path }).verdict)).toEqual(["ask", "ask", "allow"]);
});

test("git asks before it prints a file that a rule restricts, even one that is only in its history", async () => {
  const { cwd, under } = workspace({ "secrets/key": "planted\n" });
  commitAll(cwd);
  const blob = git(cwd, "rev-parse", "HEAD:secrets/key").trim();
  const { otherInGit } = await under("full-auto", { deny: ["read(secrets/**)"], allow: ["bash(git *)"] });
  const history = lines(`
    git log -p
    git log --patch --all --graph --oneline
    git log -U0 --stat
    git -C src log -p
    git log -p --full-diff -- src
    git log -p -- '*key'`);
  const tracked = lines(`
    git show
    git diff HEAD~1
    git diff $(git merge-base main HEAD)
    git diff --find-copies-harder
    git diff ${blob} HEAD:README.md
    git whatchanged -p
    git diff-tree -p --root HEAD
    git cat-file -p ${blob}
    git show ${blob.slice(0, 8)}
    git show --stat ${blob}
    git format-patch --stdout --root
    git archive HEAD`);
  expect(await otherInGit("ask", [...history, ...tracked])).toEqual([]);
  expect(
    await otherInGit("deny", ["git diff HEAD:secrets/key HEAD:README.md", "git diff --no-index secrets src"]),
  ).toEqual([]);
  expect(await otherInGit("deny", ["cd src && git show HEAD:secrets/key"])).toEqual([]);
  writeFiles(cwd, { "secrets/key": "staged\n" });
  git(cwd, "add", "-A");
  writeFiles(cwd, { "secrets/key": "planted\n" });
  expect(await otherInGit("ask", ["git status -vv", "git diff", "git diff --cached"])).toEqual([]);
  git(cwd, "add", "-A");
  writeFiles(cwd, { "secrets/key": "stashed\n" });
  git(cwd, "stash");
  expect(await otherInGit("ask", ["git stash show -p"])).toEqual([]);
  const others = lines(`
    git status
    git log --oneline --stat
    git diff --stat
    git show --name-only
    git show HEAD:README.md
    git diff -- src
    git log -p src/index.ts
    git log -L1,1:src/index.ts
    git log -p -- . ':!secrets'`);
  expect(await otherInGit("allow", others)).toEqual([]);
  rmSync(join(cwd, "secrets"), { recursive: true });
  commitAll(cwd);
  expect(
    await otherInGit("ask", [
      ...history,
      "git show",
      "git diff HEAD~1",
      "git grep planted HEAD~1",
      `git cat-file -p ${blob}`,
      "git reflog -p",
    ]),
  ).toEqual([]);
  expect(await otherInGit("allow", ["git diff"])).toEqual([]);
});

test("a restricted file that git tracks costs a question only where git could print it", async () => {
  const { cwd, under } = workspace({ ".env.example": "KEY=\n" });
  commitAll(cwd);
  writeFiles(cwd, { "README.md": "more\n" });
  commitAll(cwd);
  const { otherInGit } = await under("full-auto", { deny: ["read(**/.env*)"] });
  expect(await otherInGit("allow", ["git diff", "git status && git diff --cached | head", "git show"])).toEqual([]);
  expect(await otherInGit("ask", ["git log -p", "git show HEAD~1", "make && git diff"])).toEqual([]);
  writeFiles(cwd, { ".env.example": "KEY=1\n" });
  expect(await otherInGit("ask", ["git diff"])).toEqual([]);
});

test("where a deny rule may apply, bypass is not offered as the way out", async () => {
  const { bash } = await workspace().under("full-auto", { deny: ["bash(touch prod*)"] });
  expect(remedyOf(bash('touch "$(cat name)"') as any)).toBe("taking out that deny rule");
});

test("a rule on a file that git never had costs no question", async () => {
  const { cwd, under } = workspace(IN_USE);
  commitAll(cwd);
  const { otherInGit } = await under("default", { deny: ["read(.env)"] });
  expect(await otherInGit("allow", ["git diff", "git log -p", "git show HEAD"])).toEqual([]);
});

test("a committed .env asks only where git would print it", async () => {
  const { cwd, under } = workspace({ ".env": "KEY=planted\n" });
  commitAll(cwd);
  writeFiles(cwd, { "README.md": "more\n" });
  commitAll(cwd);
  const { otherInGit } = await under();
  expect(
    await otherInGit("ask", ["git log -p", "git show HEAD~1", "git grep KEY", "git ls-files | xargs cat"]),
  ).toEqual([]);
  expect(
    await otherInGit("allow", ["git diff", "git show", "git log -p -1", "git diff HEAD~1", "git grep more"]),
  ).toEqual([]);
  writeFiles(cwd, { ".env": "KEY=changed\n" });
  expect(await otherInGit("ask", ["git diff"])).toEqual([]);
});
