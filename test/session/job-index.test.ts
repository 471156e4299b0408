import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { JobIndex } from "../../src/session/jobs/job-index.ts";
import { tempDir } from "../support/files.ts";

test("a job that ends while the index is being rebuilt stays in it", () => {
  const index = new JobIndex(tempDir());
  index.begin({ file: "/late.jsonl" });
  const seenByTheRebuild = [["/late.jsonl"], ["/newer.jsonl", "/older.jsonl"]];
  index.end("/late.jsonl");
  index.rebuild([], seenByTheRebuild[1]);
  expect([index.isWhole, [...index.recent()]]).toEqual([true, seenByTheRebuild.flat()]);
});

test("the list of ended jobs stays small, and keeps the latest in their order", () => {
  const data = tempDir();
  const index = new JobIndex(data);
  const files = Array.from({ length: 300 }, (_, i) => `/${"x".repeat(4000)}/${i}.jsonl`);
  for (const file of files) index.end(file);
  expect([...index.recent().take(100)]).toEqual(files.slice(-100).reverse());
  expect(statSync(join(data, "jobs/recent")).size).toBeLessThan(1024 * 1024);
});
