import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { commitAll, writeFiles } from "../support/files.ts";
import { call, expectEachExtendsTheLast } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const rulesIn = (request: any) => JSON.stringify(request.body).match(/RULE-\w+/g);

test("the user's instructions come first, then the repository's from the root down, and a subfolder's on first touch", async () => {
  const world = await createWorld({
    files: {
      "AGENTS.md": "\ufeffRULE-root\r\n",
      "CLAUDE.md": "RULE-shadowed",
      "app/claude.md": "RULE-app",
      "app/lib/AGENTS.md": "RULE-lib",
      "app/lib/a": "",
      "other/AGENTS.md": "RULE-other",
    },
    script: [call("read", { path: "lib/a" }), call("read", { path: "lib/a" }), { text: "Done." }],
  });
  commitAll(world.cwd);
  writeFiles(world.root, { "AGENTS.md": "RULE-above", "config/AGENTS.md": "RULE-user" });
  await world.print("Go", [], { cwd: join(world.cwd, "app") });
  expect(rulesIn(world.requests[0])).toEqual(["RULE-user", "RULE-root", "RULE-app"]);
  expect(rulesIn(world.requests[2])).toEqual(["RULE-user", "RULE-root", "RULE-app", "RULE-lib"]);
  expectEachExtendsTheLast(world.requests);
});

test("a change is appended with the next prompt", async () => {
  const world = await createWorld({ files: { "AGENTS.md": "RULE-old" }, script: () => ({ text: "Done." }) });
  const { session } = await world.open();
  await session.prompt("1");
  writeFiles(world.cwd, { "AGENTS.md": "RULE-new" });
  await session.prompt("2");
  expect(rulesIn(world.requests[1])).toEqual(["RULE-old", "RULE-new"]);
});

test("a repository cannot send one of the user's files to the model through a link", async () => {
  const world = await createWorld({ script: [{ text: "Done." }] });
  writeFiles(world.home, { private: "RULE-private" });
  symlinkSync(join(world.home, "private"), join(world.cwd, "AGENTS.md"));
  expect((await world.print("Go")).stderr).toContain("outside the project");
  expect(rulesIn(world.requests[0])).toBeNull();
});

test("--system-prompt replaces the built-in text, and keeps the project's", async () => {
  const world = await createWorld({
    files: { "AGENTS.md": "RULE-root", own: "RULE-own" },
    script: [{ text: "Done." }],
  });
  await world.print("Go", ["--system-prompt", "@own"]);
  expect(rulesIn(world.requests[0])).toEqual(["RULE-own", "RULE-root"]);
  expect(JSON.stringify(world.requests[0]!.body)).not.toContain("You are ama");
});
