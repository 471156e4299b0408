import { expect, test } from "bun:test";
import { join } from "node:path";
import { type Files, tempDir } from "./support/files.ts";

function check(files: Files) {
  const { exitCode, stdout } = Bun.spawnSync([
    process.execPath,
    join(import.meta.dir, "../scripts/check-imports.ts"),
    tempDir(files),
  ]);
  return [exitCode, stdout.toString().trim()];
}

test.each([
  [
    { "agent/a.ts": 'import { b } from "./b.ts";', "agent/b.ts": 'import { a } from "./a.ts";' },
    "circle: agent/a.ts > agent/b.ts > agent/a.ts",
  ],
  [
    { "agent/a.ts": 'import type { B } from "./b.ts";', "agent/b.ts": 'await import("./a.ts");' },
    "circle: agent/a.ts > agent/b.ts > agent/a.ts",
  ],
  [{ "interactive/a.ts": 'import type { Session } from "../agent/session.ts";' }, "a client may import only"],
  [{ "acp/a.ts": 'await import("../runtime/conversation.ts");' }, "a client may import only"],
  [{ "cli/print/a.ts": 'import { Run } from "../../agent/run.ts";' }, "a client may import only"],
  [{ "features/a/a.ts": 'import type { Session } from "../../agent/session.ts";' }, "plugins know a session only"],
  [{ "features/a/a.ts": 'import { b } from "../b/b.ts";' }, "features do not import each other"],
  [{ "protocol/a.ts": 'import type { Model } from "../model/types.ts";' }, "model is not below protocol"],
])("the check that CI runs refuses %j", (files, complaint) => {
  expect(check(files)).toEqual([1, expect.stringContaining(complaint)]);
});

test("it lets a client import the protocol", () => {
  expect(check({ "interactive/a.ts": 'import { Client } from "../protocol/client.ts";' })[0]).toBe(0);
});
