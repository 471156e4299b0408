import { expect, test } from "bun:test";
import { commitAll, git } from "../support/files.ts";
import { APIS, call, expectEachExtendsTheLast, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const files = {
  "src/sum.sh": "sum() {\n  echo $(($1 - $2))\n}\n",
  "test.sh": '. src/sum.sh\n[ "$(sum 2 3)" = 5 ] && echo PASS || { echo "FAIL: sum 2 3"; exit 1; }\n',
};

test.each([...APIS])("on %s, the binary fixes a failing test and goes on with --continue", async (api) => {
  const world = await createWorld({
    api,
    files,
    script: [
      call("bash", { command: "sh test.sh" }, { thinking: "Run it first.", text: "Running the test." }),
      {
        thinking: "Search.",
        toolCalls: [
          { name: "grep", args: { pattern: "^sum" } },
          { name: "glob", args: { pattern: "*.sh" } },
        ],
      },
      call("read", { path: "src/sum.sh" }),
      call("edit", { path: "src/sum.sh", oldText: "$1 - $2", newText: "$1 + $2" }, { thinking: "A minus 🙂" }),
      call("bash", { command: "sh test.sh" }),
      { thinking: "Done.", text: "Fixed." },
      call("bash", { command: "git diff --name-only" }, { thinking: "Ask git." }),
      { text: "Only src/sum.sh." },
    ],
  });
  commitAll(world.cwd);

  const first = await world.run(["-p", "Fix the test", "--permission-mode", "full-auto", "--thinking", "high"]);
  expect(first).toEqual({ code: 0, stdout: "Fixed.\n", stderr: "" });
  expect(git(world.cwd, "status", "--short")).toBe(" M src/sum.sh\n");
  expect(Bun.spawnSync(["sh", "test.sh"], { cwd: world.cwd }).exitCode).toBe(0);

  const second = await world.print("What changed?", ["--continue"]);
  expect(second.result).toMatchObject({
    text: "Only src/sum.sh.",
    stopReason: "completed",
    turnCount: 2,
    toolCallCount: 1,
  });
  expect(toolResults(world.requests.at(-1)!)).toEqual([
    "FAIL: sum 2 3\n[Exit code 1.]",
    "src/sum.sh:1:sum() {",
    "src/sum.sh\ntest.sh",
    files["src/sum.sh"],
    "Edited src/sum.sh at line 2.",
    "PASS",
    "src/sum.sh",
  ]);
  expectEachExtendsTheLast(world.requests);
  for (const [i, request] of world.requests.slice(1).entries()) {
    expect(request.cachedTokens).toBeGreaterThanOrEqual(world.requests[i]!.promptTokens);
  }
  expect(JSON.stringify(world.requests.at(-1)!.body)).toContain("A minus 🙂");
  expect(world.sessionFiles()).toHaveLength(1);
});
