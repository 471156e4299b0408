import { expect, test } from "bun:test";
import { commitAll, git, writeFiles } from "../support/files.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

const FINDING = { file: "a.js", line: 2, severity: "high", message: "It divides by zero.\x1b[2J" };
const REPORT = call("StructuredOutput", { findings: [{ ...FINDING, severity: "low", line: 1 }, FINDING] });

async function changed(script: WorldOptions["script"]) {
  const world = await createWorld({ files: { "a.js": "one\n" }, script });
  commitAll(world.cwd);
  git(world.cwd, "branch", "-M", "main");
  git(world.cwd, "checkout", "-qb", "work");
  writeFiles(world.cwd, { "a.js": "one\ncommitted\n" });
  commitAll(world.cwd);
  return world;
}

test("a review sees the branch with what is uncommitted, changes nothing, and gives findings as JSON", async () => {
  const world = await changed([call("write", { path: "b", content: "" }), REPORT]);
  writeFiles(world.cwd, { "new [1].js": "untracked\n", ".env": "hunter2\n" });
  const { code, stdout } = await world.run(["review", "--base", "main", "--json", "--permission-mode", "auto-edit"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { findings: [FINDING, { line: 1 }], withheld: [".env"] }]);
  const sent = JSON.stringify(world.requests[0]!.body);
  expect(["2 +committed", "1 +untracked", "hunter2"].map((text) => sent.includes(text))).toEqual([true, true, false]);
  expect(toolNames(world.requests[0]!).sort()).toEqual(["StructuredOutput", "glob", "grep", "read"]);
  expect(toolResults(world.requests[1]!)[0]).toContain("not enabled");
});

test("/review prints findings by file and line, and the model then knows them", async () => {
  const world = await changed([REPORT, { text: "Fixed." }]);
  const { stdout } = await world.run([], { stdin: "/review\nFix them\n" });
  expect(stdout).toContain("a.js:2: high: It divides by zero.\n\na.js:1: low:");
  expect(stdout).toContain("2 findings in 1 file changed since main.");
  expect(JSON.stringify(world.requests[1]!.body)).toContain("a.js:2: high");
});

test("with nothing to review no model is asked, and a review that fails is no clean one", async () => {
  const world = await changed([{ fault: { type: "http", status: 401 } }, { text: "A prompt." }]);
  expect(await world.run(["review", "--base", "work"])).toMatchObject({
    code: 0,
    stdout: "There are no changes to review.\n",
  });
  expect(await world.run(["review", "--base=--output=x"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is no commit"),
  });
  expect(await world.run(["review"])).toMatchObject({ code: 1, stdout: "" });
  expect((await world.run(["review", "my", "plan", "-p"])).stdout).toBe("A prompt.\n");
});

test("neither an attribute nor a NUL hides a change", async () => {
  const world = await changed([REPORT]);
  writeFiles(world.cwd, {
    ".gitattributes": "*.js binary\n*.py working-tree-encoding=UTF-16LE\n",
    "nul.sh": "# \0\nsecond\n",
    "b.py": "third\n",
    "c.png": Buffer.from([0x89, 0, 0xff]) as any,
  });
  commitAll(world.cwd);
  await world.run(["review", "--locked-down"]);
  const sent = JSON.stringify(world.requests[0]!.body);
  for (const text of ["2 +committed", "2 +second", "Read them:\\nb.py", "c.png differ"]) expect(sent).toContain(text);
});
