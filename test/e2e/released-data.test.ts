import { expect, test } from "bun:test";
import { workspaceKey } from "../../src/system/paths.ts";
import stored from "../fixtures/data-0.1.0.json";
import { writeFiles } from "../support/files.ts";
import { call, promptParts, toolResults } from "../support/wire.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

/** The whole data folder that the binary of release 0.1.0 left after a session, a memory and a workflow. */
async function worldWithOldData(script: WorldOptions["script"]) {
  const world = await createWorld({ script, files: { "a.txt": "one\n" } });
  const files = Object.entries(stored).map(([name, text]) => [
    name.replace("{{workspace}}", workspaceKey(world.cwd)),
    text.replaceAll("{{root}}", world.root),
  ]);
  writeFiles(world.dataDir, Object.fromEntries(files));
  return world;
}

test("a released session, compacted and rewound, goes on with its prompt, its todo list and no warning", async () => {
  const world = await worldWithOldData([call("todo"), { text: "Resumed." }]);
  expect((await world.print("On", ["-r", "kept"])).result).toMatchObject({ text: "Resumed.", warnings: [] });
  const sent = promptParts(world.requests[0]!).join();
  expect(
    ["Be brief.", "First prompt", "A summary.", "Last answer.", "Abandoned"].map((text) => sent.includes(text)),
  ).toEqual([true, true, true, true, false]);
  expect(toolResults(world.requests[1]!).at(-1)).toBe("[ ] Ship it");
  expect((await world.run(["sessions", "export", "kept"])).stdout).toContain("Looked.");
});

test("a released memory is recalled", async () => {
  const world = await worldWithOldData([{ text: "Tuesday." }]);
  await world.print("When do deploys go out?");
  expect(promptParts(world.requests[0]!).join()).toContain("Deploys go out on Tuesdays");
});

test("a released journal is resumed, and only its unfinished call is paid for", async () => {
  const world = await worldWithOldData([{ text: "New." }]);
  const [{ runId }] = JSON.parse((await world.run(["workflow", "list", "--output-format", "json"])).stdout);
  const { stdout } = await world.run(["workflow", "run", "--resume", runId]);
  expect(JSON.parse(stdout)).toEqual(["From the journal.", "New."]);
});
