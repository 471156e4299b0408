import { expect, test } from "bun:test";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, writeFiles } from "../support/files.ts";
import { createWorld } from "../support/world.ts";

const files = {
  ".gitignore": "built/\n",
  ".git/config": "needle",
  ".hidden": "needle",
  "built/out.ts": "needle",
  "src/a.ts": "one\r\nNeedle\r\nthree\r\n",
  "src/deep/b c.md": "--needle",
  "many.txt": "hay\n".repeat(1000),
};

test.each([
  [{ pattern: "needle" }, ".hidden:1:needle\nsrc/deep/b c.md:1:--needle"],
  [{ pattern: "needle$", ignoreCase: true, glob: "*.ts" }, "src/a.ts:2:Needle"],
  [{ pattern: "Needle", path: "src/a.ts", context: 1 }, "src/a.ts-1-one\nsrc/a.ts:2:Needle\nsrc/a.ts-3-three"],
  [{ pattern: "--needle", path: "src" }, "src/deep/b c.md:1:--needle"],
  [{ pattern: "needle", path: "built" }, "built/out.ts:1:needle"],
  [{ pattern: "$(touch x)" }, "No matches."],
  [{ pattern: "hay" }, expect.stringMatching(/many.txt:200:hay\n\[200 of 1000 matches/)],
  [{ pattern: "(" }, expect.stringContaining("unclosed group")],
])("grep %j", async (input, expected) => {
  expect((await (await (await createWorld({ files })).open()).tool("grep", input)).text).toEqual(expected);
});

test.each([
  [{ pattern: "*.ts" }, "src/a.ts"],
  [{ pattern: "src/**/*.{ts,md}" }, "src/a.ts\nsrc/deep/b c.md"],
  [{ pattern: "deep/*", path: "src" }, "src/deep/b c.md"],
  [{ pattern: "*.py" }, "No files match."],
  [{ pattern: "../*" }, expect.stringContaining("Give that folder as path")],
])("glob %j", async (input, expected) => {
  expect((await (await (await createWorld({ files })).open()).tool("glob", input)).text).toEqual(expected);
});

test("a glob may name a folder, also one with brackets in its name", async () => {
  const world = await createWorld({ files: { "app/(shop)/a.ts": "x", "app/shop/b.ts": "x" } });
  const { tool } = await world.open();
  for (const pattern of ["app/(shop)/*.ts", "**/(shop)/**", "app/(shop)/"])
    expect((await tool("glob", { pattern })).text).toBe("app/(shop)/a.ts");
});

test.each([
  ["a repository of its own", "*\n", true],
  ["a plain folder", "*\n", false],
  ["a plain folder", "/*\n!/.bashrc\n", false],
  ["a plain folder", "project/**\n", false],
  ["a repository of its own", "*.txt\n", true],
])("in %s below one that ignores %j, files are found and its own rules hold", async (_, above, isRepository) => {
  const hits = { "src/a.txt": "needle", "src/b.log": "needle", "src/gen/c": "needle", "src/lib/made/d": "needle" };
  const ignoring = { ".gitignore": "*.log\r\n/src/gen/\r\n", "src/.gitignore": "# made\nlib/made\n" };
  const world = await createWorld({ files: { ...hits, ...ignoring, "src/lib/e.txt": "needle" } });
  git(world.root, "init", "-q");
  writeFiles(world.root, { ".gitignore": above });
  if (isRepository) git(world.cwd, "init", "-q");
  const { tool } = await world.open();
  expect((await tool("glob", { pattern: "*.txt" })).text).toBe("src/a.txt\nsrc/lib/e.txt");
  for (const path of [".", "src"])
    expect((await tool("grep", { pattern: "needle", path })).text).toBe("src/a.txt:1:needle\nsrc/lib/e.txt:1:needle");
  expect((await tool("glob", { pattern: "*", path: "src/lib" })).text).toBe("src/lib/e.txt");
});

test("in a folder of a repository, the rules of its root hold", async () => {
  const world = await createWorld({ files: { "a.ts": "", "node_modules/b.ts": "", "out/c.ts": "" } });
  git(world.root, "init", "-q");
  writeFiles(world.root, { ".gitignore": "node_modules\n/project/out\n" });
  expect((await (await world.open()).tool("glob", { pattern: "*.ts" })).text).toBe("a.ts");
});

test.each([
  [{ pattern: "needle", path: "data.bin" }, expect.stringMatching(/^data.bin: binary file matches/)],
  [{ pattern: "needle" }, expect.stringMatching(/^data.bin: binary file matches[^\n]*$/)],
  [{ pattern: "one\\ntwo" }, "crlf:1:one\ncrlf:2:two\nlf:1:one\nlf:2:two"],
  [{ pattern: "one\ntwo", path: "lf" }, "lf:1:one\nlf:2:two"],
  [{ pattern: "one[\\r\\n]+two", path: "lf" }, "lf:1:one\nlf:2:two"],
  [{ pattern: "one\\r" }, "crlf:1:one"],
  [{ pattern: "one[^\\n]*\\s*two" }, "No matches."],
])("grep finds what a NUL or a line end would hide: %j", async (input, expected) => {
  const world = await createWorld({ files: { "data.bin": "a\0needle", lf: "one\ntwo\n", crlf: "one\r\ntwo\r\n" } });
  expect((await (await world.open()).tool("grep", input)).text).toEqual(expected);
});

test.each([
  ["kill -9 $$", "killed by SIGKILL"],
  ["exit 101", "exit code 101"],
  ["exit 2", "could not be searched"],
])("a ripgrep that ends with `%s` is not taken for an empty result", async (ending, said) => {
  const world = await createWorld({
    script: (request) =>
      request.body.messages.at(-1).role === "tool"
        ? { text: "Done." }
        : { toolCalls: ["grep", "glob"].map((name) => ({ name, args: { pattern: "x" } })) },
  });
  await world.print("Unpack it");
  const folder = join(world.dataDir, "bin");
  writeFileSync(join(folder, readdirSync(folder)[0]!), `#!/bin/sh\n${ending}\n`);
  await world.print("Go");
  const results = world.requests.at(-1)!.body.messages.slice(-2);
  for (const { content } of results) expect(content).toContain(said);
});

test("glob lists links to files, unless they are ignored, and enters no linked folder", async () => {
  const world = await createWorld({ files: { ".gitignore": "hidden.conf\n", "all/a.conf": "", "on/.keep": "" } });
  writeFiles(world.home, { "outside.conf": "" });
  const links = { "on/a.conf": "../all/a.conf", "hidden.conf": "all/a.conf", "gone.conf": "none", home: world.home };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(world.cwd, name));
  const { tool } = await world.open();
  expect((await tool("glob", { pattern: "*.conf" })).text).toBe("all/a.conf\non/a.conf");
  expect((await tool("glob", { pattern: "*.conf", path: "on" })).text).toBe("on/a.conf");
});
