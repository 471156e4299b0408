import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { openWorktree } from "../../src/features/subagents/worktree.ts";
import { promptOf, turnOf } from "../support/agents.ts";
import { commitAll, git, readText, tempDir, writeFiles } from "../support/files.ts";
import { createWorld } from "../support/world.ts";

const GIT = "git -c user.name=t -c user.email=t@example.invalid -c protocol.file.allow=always";

/** A repository, and a way to have an agent run one command in a worktree of it. */
async function repository(files = {}) {
  let command = "";
  const world = await createWorld({
    files: { ".gitignore": "out/\nnode_modules/\ntarget/\n*.log\n", "a.txt": "a\n", "src/b.txt": "b\n", ...files },
    config: { agents: { apart: { worktree: true } } },
    script(request) {
      if (turnOf(request)) return { text: "Done." };
      const task = { name: "task", args: { prompt: "child", agent: "apart" } };
      return { toolCalls: [promptOf(request) === "Go" ? task : { name: "bash", args: { command } }] };
    },
  });
  commitAll(world.cwd);
  const worktrees = join(world.dataDir, "worktrees");
  const agentRuns = async (given: string, ...flags: string[]) => {
    command = given;
    const { result } = await world.print("Go", ["--permission-mode", "bypass", ...flags]);
    const told: string = world.requests.at(-1)!.body.messages.at(-1).content;
    const [kept] = readdirSync(worktrees).map((name) => join(worktrees, name));
    if (kept) expect(told).toContain(kept);
    return { ...result.agents[0], told, kept };
  };
  const filesOn = (branch: string) => git(world.cwd, "diff", "--name-only", "HEAD", branch).trim().split("\n");
  return { ...world, worktrees, agentRuns, filesOn };
}

async function withSubmodule() {
  const [world, library] = [await repository(), tempDir({ "lib.c": "old\n" })];
  commitAll(library);
  git(world.cwd, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib");
  git(world.cwd, "commit", "-qm", "Add the library");
  return world;
}

test.each([
  ["mkdir out; echo work > out/report.csv", "out/report.csv", "out/ (ignored)"],
  ["echo work > src/run.log", "src/run.log", "src/run.log (ignored)"],
  [`git init -q new; cd new; echo work > f; git add f; ${GIT} commit -qm Work; cd ..`, "new/f", "new (a repository"],
  ["git init -q new; echo work > new/f", "new/f", "new (a repository"],
])("after `%s`, the checkout stays and the rest is committed", async (command, path, said) => {
  const world = await repository();
  const { kept, told, branch } = await world.agentRuns(`${command}; echo changed > a.txt`);
  expect([readText(kept, path), world.filesOn(branch)]).toEqual(["work\n", ["a.txt"]]);
  expect(told).toContain(said);
});

test("what a build makes again goes with the checkout", async () => {
  const world = await repository();
  const made = "mkdir -p out/empty node_modules/x/.git target; touch node_modules/x/i.js target/{CACHEDIR.TAG,app}";
  expect(await world.agentRuns(made)).toMatchObject({ kept: undefined, told: "Done." });
});

test.each([
  [`${GIT} submodule update -q --init; echo work > lib/lib.c`],
  [`${GIT} submodule update -q --init; cd lib; echo work > lib.c; ${GIT} commit -qam Work`],
  ["echo work > lib/lib.c"],
])("work in a submodule stays: %s", async (command) => {
  const { kept, told, branch } = await (await withSubmodule()).agentRuns(command);
  expect([readText(kept, "lib/lib.c"), branch]).toEqual(["work\n", undefined]);
  expect(told).toContain("lib (a changed submodule)");
});

test("a submodule that was only checked out is no reason to keep anything", async () => {
  const world = await withSubmodule();
  const { kept, branch } = await world.agentRuns(`${GIT} submodule update -q --init; cp lib/lib.c a.txt`);
  expect([kept, git(world.cwd, "show", `${branch}:a.txt`)]).toEqual([undefined, "old\n"]);
});

test("a file outside a sparse checkout is committed, and nothing that is absent counts as deleted", async () => {
  const world = await repository({ "docs/c.txt": "c\n" });
  git(world.cwd, "sparse-checkout", "set", "src");
  const { branch } = await world.agentRuns("mkdir other; echo new > other/d.txt");
  expect(world.filesOn(branch)).toEqual(["other/d.txt"]);
});

test("commits on the branch survive an agent that leaves it", async () => {
  const world = await repository();
  const { branch } = await world.agentRuns(`echo work > a.txt; ${GIT} commit -qam Work; git checkout -q HEAD~`);
  expect(git(world.cwd, "show", `${branch}:a.txt`)).toBe("work\n");
});

async function encrypting(smudge = "tr n-za-m a-z") {
  const world = await repository({ ".gitattributes": "*.key filter=crypt\n", "old.key": "frperg\n" });
  git(world.cwd, "config", "filter.crypt.clean", `touch ${world.root}/ran; tr a-z n-za-m`);
  git(world.cwd, "config", "filter.crypt.smudge", smudge);
  git(world.cwd, "config", "filter.crypt.required", "true");
  return world;
}

test("in a repository that is not trusted, a filtered file is named, and reaches neither the branch nor git", async () => {
  const world = await encrypting();
  const { kept, told, branch } = await world.agentRuns("echo plain > 'new [1].key'; echo changed > a.txt");
  expect([world.filesOn(branch), readText(kept, "new [1].key")]).toEqual([["a.txt"], "plain\n"]);
  expect(told).toContain("new [1].key (its filter crypt runs only in a trusted folder)");
  expect(git(world.cwd, "cat-file", "--batch-all-objects", "--batch")).not.toContain("plain");
  expect(existsSync(join(world.root, "ran"))).toBe(false);
});

test("in a trusted repository, filters run both ways", async () => {
  const world = await encrypting();
  const { services } = (await world.open()).session;
  const worktree = await openWorktree(services, { cwd: world.cwd, name: "job", runsFilters: () => true });
  expect(readText(worktree.cwd, "old.key")).toBe("secret\n");
  writeFiles(worktree.cwd, { "new.key": "plain\n" });
  const { branch, kept } = await worktree.close("Work");
  expect([git(world.cwd, "show", `${branch}:new.key`), kept]).toEqual(["cynva\n", undefined]);
});

test("under --trust, an agent's file is committed through its filter", async () => {
  const world = await encrypting();
  const { branch, kept } = await world.agentRuns("echo plain > new.key", "--trust");
  expect([git(world.cwd, "show", `${branch}:new.key`), kept]).toEqual(["cynva\n", undefined]);
});

test("a checkout that fails halfway leaves no folder and no branch", async () => {
  const world = await encrypting("false");
  const { services } = (await world.open()).session;
  const opening = openWorktree(services, { cwd: world.cwd, name: "job", runsFilters: () => true });
  await expect(opening).rejects.toThrow(/could not be checked out.*crypt/s);
  expect([readdirSync(world.worktrees), git(world.cwd, "branch", "--list", "ama/*")]).toEqual([[], ""]);
});
