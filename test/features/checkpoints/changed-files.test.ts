import { expect, test } from "bun:test";
import { checkpoints } from "../../../src/features/checkpoints/plugin.ts";
import { tempDir } from "../../support/files.ts";
import { agentWorld, sh, write } from "./support.ts";

async function listening(env = {}) {
  const world = await agentWorld({ files: { "a.txt": "a" }, config: { checkpoints: { enabled: false } } });
  Object.assign(world.env, env);
  const { session } = await world.open();
  const told: unknown[] = [];
  await session.use(checkpoints((_run, files) => told.push(files)));
  return { world, session, told };
}

test("each run is told the files that it changed in the workspace, and no others", async () => {
  const { world, session, told } = await listening();
  await session.prompt("Nothing");
  world.plan(sh("rm a.txt; touch passing ../outside"), write("new/b.txt", "b"), sh("rm passing"));
  await session.prompt("Change");
  await session.prompt("Nothing again");
  expect(told).toEqual([[], ["a.txt", "new/b.txt"], []]);
});

test("what a command changed where no snapshot can be taken is not known", async () => {
  const { world, session, told } = await listening({ PATH: tempDir() });
  world.plan(sh("echo b > a.txt"));
  await session.prompt("Change");
  expect(told).toEqual([undefined]);
});
