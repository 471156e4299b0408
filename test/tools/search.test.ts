import { expect, test } from "bun:test";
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
