import { expect, test } from "bun:test";
import { hostname } from "node:os";
import { shortHash } from "../../src/system/hash.ts";
import { workspaceKey } from "../../src/system/paths.ts";
import stored from "../fixtures/server-v1.json";
import { writeFiles } from "../support/files.ts";
import { byPrompt, serverWorld } from "../support/server.ts";

test("what a server stored in version 1 is listed, and goes on with its starter's environment", async () => {
  const world = await serverWorld({ script: byPrompt({}) });
  const values = {
    root: world.root,
    host: hostname(),
    workspace: workspaceKey(world.cwd),
    data: shortHash(world.dataDir),
  };
  const files = JSON.stringify(stored).replace(/\{\{(\w+)\}\}/g, (_all, name: keyof typeof values) => values[name]);
  writeFiles(world.root, JSON.parse(files));
  const jobs = await world.jobs();
  expect(jobs.map(({ title, state }) => `${title} ${state}`)).toEqual(["Ask waiting", "Finish done"]);
  await world.ama(["jobs", "approve", "asker"]);
  await world.jobIn("done", jobs[0].sessionId);
  expect(world.address().url).toStartWith("http://127.0.0.1:");
  expect(world.read("ran")).toBe("starter\n");
  expect(await world.ama(["schedule", "list"])).toMatch(/yearly/);
  await world.jobIn("done", await world.ama(["schedule", "run", "yearly"]));
});
