import { expect, spyOn, test } from "bun:test";
import { join } from "node:path";
import { lockSession } from "../../src/session/log-file.ts";
import { tryLock } from "../../src/system/lock.ts";
import { tempDir } from "../support/files.ts";

test("a start waits out a listing's look at the lock, and is refused by a writer", () => {
  const file = join(tempDir({}), "session.jsonl");
  const look = tryLock(`${file}.lock`)!;
  using _pause = spyOn(Bun, "sleepSync").mockImplementationOnce(() => look.release());
  const writer = lockSession(file);
  expect(() => lockSession(file)).toThrow("in use by another ama");
  writer.release();
});
