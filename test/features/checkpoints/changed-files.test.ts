import { expect, test } from "bun:test";
import { tempDir } from "../../support/files.ts";
import { agentWorld, sh, write } from "./support.ts";

async function listening(env = {}) {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  Object.assign(world.env, env);
  const { session } = await world.open();
  const told: unknown[] = [];
  const prompt = async (text: string) => told.push((await session.prompt(text)).changedFiles);
  return { world, prompt, told };
}

test("each run is told the files that it changed in the workspace, and no others", async () => {
  const { world, prompt, told } = await listening();
  await prompt("Nothing");
  world.plan(sh("rm a.txt; touch passing ../outside"), write("new/b.txt", "b"), sh("rm passing"));
  await prompt("Change");
  await prompt("Nothing again");
  expect(told).toEqual([[], ["a.txt", "new/b.txt"], []]);
});

test("what a command changed where no snapshot can be taken is not known", async () => {
  const { world, prompt, told } = await listening({ PATH: tempDir() });
  world.plan(sh("echo b > a.txt"));
  await prompt("Change");
  expect(told).toEqual([undefined]);
});
