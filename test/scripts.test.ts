import { expect, test } from "bun:test";
import { join } from "node:path";

// The type checker skips the scripts, and CI runs neither the benchmark nor the llama.cpp check.
test("every name that a script imports from the project exists", async () => {
  const cwd = join(import.meta.dir, "../scripts");
  const entrypoints = [...new Bun.Glob("**/*.ts").scanSync({ cwd, absolute: true })];
  const { logs, outputs } = await Bun.build({ entrypoints, target: "bun", packages: "external", throw: false });
  expect(logs.map(({ message }) => message)).toEqual([]);
  expect(outputs.length).toBeGreaterThanOrEqual(entrypoints.length);
});
