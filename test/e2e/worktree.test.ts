import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../support/worktrees.ts";

test("the work is committed to a branch, and the main checkout is as it was", async () => {
  const world = await repository();
  const { code, result } = await world.runs("echo new > a.txt; rm src/b.txt", "--worktree", "--name", "fix");
  expect([code, result.branch, result.warnings]).toEqual([0, "ama/fix", []]);
  expect(result.changedFiles).toEqual(["a.txt", "src/b.txt"]);
  expect(world.git("diff", "--name-status", "HEAD", "ama/fix")).toBe("M\ta.txt\nD\tsrc/b.txt");
  expect([world.read("a.txt"), world.git("status", "--porcelain"), world.leftovers()]).toEqual(["a\n", "", []]);
  expect(world.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a follow-up goes on at the same path, by id, with -c and from another folder", async () => {
  const world = await repository();
  const { result } = await world.runs("pwd > where", "--worktree");
  expect(result.branch).toBe(`ama/${result.sessionId}`);
  const folder = world.git("show", `${result.branch}:where`);
  expect(existsSync(folder)).toBe(false);
  await world.runs("pwd >> where", "-r", result.sessionId);
  await world.runs("pwd >> where", "-c");
  const { result: last } = await world.print("pwd >> where", ["-r", result.sessionId], { cwd: world.home });
  expect(world.git("show", `${last.branch}:where`).split("\n")).toEqual([folder, folder, folder, folder]);
  expect(existsSync(join(world.cwd, "where"))).toBe(false);
  expect((await world.run(["sessions", "list"])).stdout).toContain(result.sessionId.slice(0, 8));
});
