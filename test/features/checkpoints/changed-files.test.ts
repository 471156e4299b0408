import { expect, test } from "bun:test";
import { tempDir } from "../../support/files.ts";
import { agentWorld, binaryWorld, sh, write } from "./support.ts";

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

const answered = { name: "StructuredOutput", args: { ok: true } };
const SCHEMA = ["--json-schema", '{"type":"object","properties":{"ok":{"type":"boolean"}}}'];

test.each([
  ["after a change", [write("n.txt", "n\n")], []],
  ["in a turn that changed nothing", [], []],
  ["after a structured answer", [write("n.txt", "n\n"), answered], SCHEMA],
])("what --verify changes %s is the agent's", async (_when, steps, args) => {
  const world = await binaryWorld({ files: { "a.txt": "a\n" } });
  const { stdout } = await world.start(steps, ["--verify", "echo fmt >> n.txt; echo fmt >> a.txt", ...args]).done;
  const { sessionId, changedFiles } = JSON.parse(stdout);
  expect(changedFiles).toEqual(["a.txt", "n.txt"]);
  expect([(await world.rewind(sessionId)).code, world.read("a.txt"), world.has("n.txt")]).toEqual([0, "a\n", false]);
});
