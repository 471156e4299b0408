import { expect, test } from "bun:test";
import { join } from "node:path";
import { writeFiles } from "../../support/files.ts";
import { until } from "../../support/wait.ts";
import { binaryWorld, edit, pathsOf, sh, write } from "./support.ts";

const files = { "a.txt": "a\n", "api/b.txt": "b\n" };
const pause = "touch ../started; until [ -e ../go ]; do sleep 0.01; done";

/** Does `meanwhile` while a command of another session is running, and gives both outcomes. */
async function duringCommand<T>(world: any, meanwhile: () => Promise<T>): Promise<[string, T]> {
  const running = world.turn([sh(`echo changed > a.txt; ${pause}; touch mine`)]);
  await until(() => world.has("../started"));
  const outcome = await meanwhile();
  writeFiles(world.root, { go: "" });
  return [await running, outcome];
}

test("what the user and another session change between a turn's calls is left alone, even by --overwrite", async () => {
  const world = await binaryWorld({ files });
  const id = await world.turn([
    sh("touch one"),
    () => world.turn([write("feature.ts", "B's"), sh("echo B > api/b.txt")]),
    () => writeFiles(world.cwd, { "a.txt": "a\nthe user's\n", "user.txt": "new" }),
    sh("echo agent >> a.txt"),
  ]);
  const result = await world.rewind(id, "--overwrite");
  expect([result.code, pathsOf(result.files), result.conflicts]).toEqual([0, ["a.txt", "one"], []]);
  expect(world.read("a.txt")).toBe("a\nthe user's\n");
});

test.each([false, true])(
  "what a session writes while another's command runs is its own (hooks: %p)",
  async (hooked) => {
    const world = await binaryWorld({ files });
    const hooks = { PostToolUse: [{ hooks: [{ type: "command", command: "true" }] }] };
    if (hooked) writeFiles(world.configDir, { "hooks.json": { version: 1, hooks } });
    const [a, b] = await duringCommand(world, () =>
      world.turn([write("new/feature.ts", "B's"), edit("api/b.txt", "b", "c"), edit("api/b.txt", "c", "d")]),
    );
    const result = await world.rewind(a);
    expect([result.code, pathsOf(result.files), result.conflicts]).toEqual([0, ["a.txt", "mine"], []]);
    expect(pathsOf((await world.rewind(b)).files)).toEqual(["api/b.txt", "new", "new/feature.ts"]);
  },
);

test("what changes while two commands run is a conflict for both, also from a folder further in", async () => {
  const world = await binaryWorld({ files });
  const [a, b] = await duringCommand(world, () =>
    world.turn([sh("echo B > feature.ts; echo B > b.txt")], [], { cwd: join(world.cwd, "api") }),
  );
  const result = await world.rewind(a);
  expect([result.code, pathsOf(result.files)]).toEqual([1, ["a.txt", "mine"]]);
  expect(pathsOf(result.conflicts)).toEqual(["api/b.txt", "api/feature.ts"]);
  expect(pathsOf((await world.rewind(b)).conflicts)).toEqual(["b.txt", "feature.ts"]);
  expect(world.read("api/feature.ts")).toBe("B\n");
});

test("another session's rewind during a command is not the command's work", async () => {
  const world = await binaryWorld({ files });
  const b = await world.turn([sh("rm api/b.txt")]);
  const [a] = await duringCommand(world, () => world.rewind(b));
  await world.rewind(a);
  expect(world.read("api/b.txt")).toBe("b\n");
});

test.each([false, true])("what is done after a kill is not the killed call's work (resumed: %p)", async (resumed) => {
  const world = await binaryWorld({ files });
  const { child, done } = world.start([sh(`rm a.txt; touch mine; ${pause}`)]);
  await until(() => world.has("../started"));
  child.kill("SIGKILL");
  await done;
  const killed = world.sessionFiles()[0]!;
  const b = await world.turn([sh("echo B > feature.ts")]);
  writeFiles(world.cwd, { "api/b.txt": "the user's" });
  if (resumed) await world.turn([write("later", "x")], ["-r", killed]);
  expect(pathsOf((await world.rewind(killed, "--turn", "1")).conflicts)).toEqual(["api/b.txt", "feature.ts"]);
  expect(["a.txt", "mine", "later"].map(world.has)).toEqual([true, false, false]);
  expect(await world.rewind(b)).toMatchObject({ files: [{ path: "feature.ts" }], conflicts: [] });
});

test("between calls, what a background command names is the agent's, and any other change is a conflict", async () => {
  const world = await binaryWorld({ files: { ...files, "../do.sh": "echo x > a.txt; touch ../done" } });
  const id = await world.turn([
    sh(`(${pause}; echo y > named; sh ../do.sh) > /dev/null 2>&1 &`),
    () => writeFiles(world.root, { go: "" }),
    () => until(() => world.has("../done")),
  ]);
  expect(await world.rewind(id)).toMatchObject({ code: 1, files: [{ path: "named" }], conflicts: [{ path: "a.txt" }] });
});

test("what hooks change after a call, or as the turn ends, is the agent's", async () => {
  const world = await binaryWorld({ files });
  const running = (command: string) => [{ hooks: [{ type: "command", command }] }];
  const hooks = { PostToolUse: running("echo formatted > api/b.txt"), Stop: running("echo checked >> a.txt") };
  writeFiles(world.configDir, { "hooks.json": { version: 1, hooks } });
  const id = await world.turn([edit("a.txt", "a", "b")]);
  expect([world.read("a.txt"), world.read("api/b.txt")]).toEqual(["b\nchecked\n", "formatted\n"]);
  expect((await world.rewind(id)).code).toBe(0);
  expect([world.read("a.txt"), world.read("api/b.txt")]).toEqual(["a\n", "b\n"]);
});
